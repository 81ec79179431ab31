//! A scripted model beside mock tools, for the tests of `llm` steps and agents.

use std::{cell::RefCell, collections::HashMap, time::Duration};

use futures::{FutureExt, future::LocalBoxFuture};
use planwire_engine::{
    Document,
    host::{Host, HostError, Request, Response},
    model::{ModelSettings, Provider},
    run::{CallId, Decision, Entry, Question, Run, RunEvent, RunOptions, StepState, Supervisor},
};
use planwire_run::{ItemDecision, LoopItem, Note, debug::Notes};
use serde_json::{Value, json};

use crate::{
    fake_host::{FakeHost, Reply, json_body},
    model_server::settings,
    running::{API, Ran, options, tool, workflow},
};

/// The step `a` is an agent, whose only tool is the read `find`.
pub fn finder() -> Document {
    let agent = json!({"name": "a", "agent": {"tools": ["find"]}});
    workflow(json!([agent, tool("find", "POST", json!({"read_only": true}))]), json!([{"name": "a"}]))
}

/// A reply that calls these tools, with each one's arguments in two pieces where the protocol allows it.
pub fn calls(provider: Provider, calls: &[(&str, Value)]) -> Reply {
    if provider == Provider::Ollama {
        let calls: Value =
            calls.iter().map(|(name, args)| json!({"function": {"name": name, "arguments": args}})).collect();
        return Reply::json(json!({"message": {"content": "", "tool_calls": calls}, "done": true, "eval_count": 7}));
    }
    let pieces = calls.iter().enumerate().flat_map(|(index, (name, args))| {
        let args = args.to_string();
        let (start, rest) = args.split_at(1);
        [
            json!({"index": index, "id": format!("id{index}"), "function": {"name": name, "arguments": start}}),
            json!({"index": index, "function": {"arguments": rest}}),
        ]
    });
    let choices = pieces.map(|piece| json!({"delta": {"tool_calls": [piece]}}));
    let choices = choices.chain([json!({"delta": {}, "finish_reason": "tool_calls"})]);
    Reply::chunks(choices.map(|choice| format!("data: {}\n\n", json!({"choices": [choice]}))))
}

struct WithModel<'a>(&'a FakeHost, &'a ModelSettings);

impl Host for WithModel<'_> {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, HostError>> {
        self.0.send(request)
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'_, ()> {
        self.0.sleep(duration)
    }

    fn now_ms(&self) -> u64 {
        self.0.now_ms()
    }

    fn model(&self) -> Option<ModelSettings> {
        Some(self.1.clone())
    }
}

/// A person in one chat session. Each run goes on from `journal`.
pub struct Session {
    pub settings: ModelSettings,
    pub decision: Decision,
    /// The item that is skipped at its approval.
    pub skipped: Option<Value>,
    pub stop_ms: u64,
    pub is_dry: bool,
    pub tools: fn(&Request) -> Reply,
    pub journal: RefCell<Vec<Entry>>,
    pub memory: RefCell<HashMap<String, Value>>,
    pub asked: RefCell<Vec<Question>>,
    pub streamed: RefCell<Vec<(String, String)>>,
    pub notes: RefCell<Notes>,
}

impl Session {
    pub fn new(provider: Provider) -> Self {
        Self::with(settings(provider))
    }

    pub fn with(settings: ModelSettings) -> Self {
        let (journal, memory, asked, streamed, notes) = Default::default();
        let tools = |request: &Request| Reply::json(json!({"got": json_body(request)})).after_ms(10);
        let (decision, stop_ms) = (Decision::Approve, u64::MAX);
        Self {
            settings,
            decision,
            skipped: None,
            stop_ms,
            is_dry: false,
            tools,
            journal,
            memory,
            asked,
            streamed,
            notes,
        }
    }

    /// A new run, in which the model gives these replies in turn and then the last for ever.
    pub fn run(&self, document: &Document, input: Value, replies: Vec<Reply>) -> Ran {
        self.journal.take();
        self.resume(document, input, replies)
    }

    pub fn resume(&self, document: &Document, input: Value, mut replies: Vec<Reply>) -> Ran {
        let tools = self.tools;
        let host = FakeHost::new(move |request| match replies.len() {
            _ if request.url.starts_with(API) => tools(request),
            1 => replies[0].clone(),
            _ => replies.remove(0),
        });
        let options = RunOptions { input, journal: self.journal.borrow().clone(), ..options() };
        let (run, mut events) = (Run::prepare(document, options).unwrap(), Vec::new());
        let run = if self.is_dry { run.dry() } else { run };
        let (with_model, stop) = (WithModel(&host, &self.settings), host.sleep(Duration::from_millis(self.stop_ms)));
        let outcome = host.block_on(run.execute_with(&with_model, self, stop, |event| events.push(event)));
        Ran { outcome, events, host }
    }
}

impl Supervisor for Session {
    fn decide(&self, question: Question) -> LocalBoxFuture<'_, Decision> {
        self.asked.borrow_mut().push(question);
        async { self.decision.clone() }.boxed_local()
    }

    fn save<'a>(&'a self, entries: &'a [Entry]) -> LocalBoxFuture<'a, Result<(), String>> {
        self.journal.borrow_mut().extend_from_slice(entries);
        async { Ok(()) }.boxed_local()
    }

    fn streamed(&self, call: &CallId, text: &str) {
        self.streamed.borrow_mut().push((call.to_string(), text.to_owned()));
    }

    fn settle_item(&self, question: Question, item: LoopItem) -> LocalBoxFuture<'_, Option<ItemDecision>> {
        let skips = self.skipped.as_ref() == Some(&*item.value);
        self.decide(question)
            .map(move |it| Some(if skips { ItemDecision::Skip } else { ItemDecision::Call(it) }))
            .boxed_local()
    }

    fn noted(&self, call: &CallId, note: Note) {
        self.notes.borrow_mut().take_in(call, note);
    }

    fn recall(&self, step: String) -> LocalBoxFuture<'_, Result<Option<Value>, String>> {
        async move { Ok(self.memory.borrow().get(&step).cloned()) }.boxed_local()
    }

    fn remember(&self, step: String, memory: Value) -> LocalBoxFuture<'_, Result<(), String>> {
        self.memory.borrow_mut().insert(step, memory);
        async { Ok(()) }.boxed_local()
    }
}

impl Ran {
    /// The bodies of the requests to the model.
    pub fn chats(&self) -> Vec<Value> {
        self.host.requests().iter().filter(|request| !request.url.starts_with(API)).map(json_body).collect()
    }

    /// The bodies of the requests to tools.
    pub fn tool_calls(&self) -> Value {
        self.host.requests().iter().filter(|request| request.url.starts_with(API)).map(json_body).collect()
    }

    /// The turns and calls that have ended, with a `!` after those that did not succeed.
    pub fn trace(&self) -> Vec<String> {
        let ended = self.events.iter().filter_map(|event| match event {
            RunEvent::Inside { event, .. } => match &**event {
                RunEvent::Ended { step, state: StepState::Done(_), .. } => Some(step.clone()),
                RunEvent::Ended { step, .. } => Some(format!("{step}!")),
                _ => None,
            },
            _ => None,
        });
        ended.collect()
    }
}

/// The text of a request's last message.
pub fn last_said(chat: &Value) -> &str {
    chat["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap()
}
