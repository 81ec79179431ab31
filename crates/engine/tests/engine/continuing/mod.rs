//! Going on with a run on the edited workflow, and retrying its failed items.

mod edits;
mod retries;
mod simulation;

use std::{cell::RefCell, collections::HashSet, rc::Rc, time::Duration};

use futures::{FutureExt, future::LocalBoxFuture};
use planwire_check::Checked;
use planwire_connect::provider::Provider;
use planwire_engine::{
    Document,
    host::{Host, Request},
    run::{Decision, Entry, Question, Refusal, Run, Supervisor},
};
use planwire_run::{Again, ItemDecision, Line, LoopItem, Pass, Repeat, SavedRun};
use serde_json::Value;

use crate::fake_host::{FakeHost, Reply, json_body};
use crate::model_server::settings;
use crate::running::{API, Ran, options};

/// One workflow's journal, the server that it calls, and the person who answers.
struct Desk {
    lines: RefCell<Vec<Line>>,
    /// The calls that the server refuses, as `put 2`.
    refused: Rc<RefCell<HashSet<String>>>,
    /// What the model says next.
    replies: Rc<RefCell<Vec<Reply>>>,
    decision: Decision,
    asked: RefCell<Vec<Question>>,
    again: Again,
    stop_ms: u64,
    /// What the last rehearsal named.
    repeats: RefCell<Vec<Repeat>>,
}

/// A tool's name and the values of its arguments.
fn label(request: &Request) -> String {
    let body = request.body.as_ref().map(|_| json_body(request)).unwrap_or_default();
    let values = body.as_object().into_iter().flat_map(|fields| fields.values());
    let values = values.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
    Vec::from_iter([request.url.rsplit('/').next().unwrap().to_owned()].into_iter().chain(values)).join(" ")
}

fn calls(ran: &Ran) -> Vec<String> {
    ran.host.requests().iter().filter(|request| request.url.starts_with(API)).map(label).collect()
}

impl Desk {
    fn refusing(calls: &[&str]) -> Self {
        let (lines, replies, asked, repeats) = Default::default();
        let refused = Rc::new(RefCell::new(calls.iter().map(|call| call.to_string()).collect()));
        Self {
            lines,
            refused,
            replies,
            decision: Decision::Approve,
            asked,
            again: Again::Send,
            stop_ms: u64::MAX,
            repeats,
        }
    }

    fn recover(&self) {
        self.refused.borrow_mut().clear();
    }

    fn saved(&self) -> SavedRun {
        self.lines.borrow().iter().cloned().collect()
    }

    fn prepare(&self, document: &Document, pass: Option<Pass>) -> Result<Run, Refusal> {
        Run::prepare_saved(&Checked::new(document), options(), &[], self.saved(), pass)
    }

    /// A new run, or a plain resume.
    fn run(&self, document: &Document) -> Ran {
        self.go(document, None)
    }

    fn edited(&self, document: &Document) -> Ran {
        self.go(document, Some(Pass::default()))
    }

    fn retry(&self, document: &Document) -> Ran {
        self.go(document, Some(Pass::retrying(true)))
    }

    fn go(&self, document: &Document, pass: Option<Pass>) -> Ran {
        let (refused, replies) = (self.refused.clone(), self.replies.clone());
        let host = FakeHost::new(move |request| match request.url.starts_with(API) {
            false => replies.borrow_mut().remove(0),
            true if refused.borrow().contains(&label(request)) => Reply::json("no".into()).status(503).after_ms(10),
            true => Reply::json(request.body.as_ref().map(|_| json_body(request)).unwrap_or_default()).after_ms(10),
        });
        let host = host.with_model(settings(Provider::Ollama));
        let (run, mut events) = (self.prepare(document, pass).unwrap(), Vec::new());
        let rehearsal = host.block_on(run.rehearse(&host, &|_| Some(Decision::Approve)));
        assert!(host.requests().is_empty(), "a rehearsal sends nothing");
        self.repeats.replace(rehearsal.repeats.clone());
        self.asked.take();
        let (run, stop) = (run.deciding(&rehearsal, |_| self.again), host.sleep(Duration::from_millis(self.stop_ms)));
        let outcome = host.block_on(run.execute_with(&host, self, stop, |event| events.push(event)));
        Ran { outcome, events, host }
    }

    /// The earlier writes that were named, with a `?` after those that only may be sent again.
    fn named(&self) -> Vec<String> {
        let repeats = self.repeats.borrow();
        let marked = |repeat: &Repeat| repeat.earlier.join(", ") + if repeat.due.is_some() { "" } else { "?" };
        repeats.iter().map(marked).collect()
    }
}

impl Supervisor for Desk {
    fn decide(&self, question: Question) -> LocalBoxFuture<'_, Decision> {
        self.asked.borrow_mut().push(question);
        async { self.decision.clone() }.boxed_local()
    }

    /// The first item is skipped.
    fn settle_item(&self, question: Question, item: LoopItem) -> LocalBoxFuture<'_, Option<ItemDecision>> {
        let is_first = item.call.item == Some(0);
        self.decide(question)
            .map(move |it| Some(if is_first { ItemDecision::Skip } else { ItemDecision::Call(it) }))
            .boxed_local()
    }

    fn save<'a>(&'a self, _: &'a [Entry]) -> LocalBoxFuture<'a, Result<(), String>> {
        unreachable!("whole lines are saved")
    }

    fn save_lines<'a>(&'a self, lines: &'a [Line]) -> LocalBoxFuture<'a, Result<(), String>> {
        let stored: Vec<Line> = serde_json::from_str(&serde_json::to_string(lines).unwrap()).unwrap();
        self.lines.borrow_mut().extend(stored);
        async { Ok(()) }.boxed_local()
    }

    fn save_file(&self, name: String, _: String) -> LocalBoxFuture<'_, Result<String, String>> {
        async { Ok(name) }.boxed_local()
    }

    fn stored(&self, _: String) -> LocalBoxFuture<'_, Result<Option<Value>, String>> {
        async { Ok(None) }.boxed_local()
    }
}

const NONE: [&str; 0] = [];
