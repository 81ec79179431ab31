//! One turn of the model: asked within the run's budgets, and again until its reply can be used.

use std::{cell::Cell, pin::pin};

use futures::future::{Either, select};
use planwire_connect::exchange::ShownResponse;
use planwire_connect::model::{Heard, Said, Talk, Talker, json_object};
use planwire_connect::provider::{Finish, Progress};
use serde_json::{Value, json};

use super::{Conversation, Stop};
use crate::delegate::{Chore, Delegate, Fruit, Prompt, Task, Try};
use crate::digest::Digest;
use crate::past::MODEL;
use crate::saying::Speaker;
use crate::{CallId, Failure, RunEvent, StepState, fit::fit_answer, mask_guard::MASKED_REPLY};

const ATTEMPTS: u32 = 3;

/// Says what is wrong with a reply, in words for the model.
type Judge<'j> = &'j dyn Fn(&Value) -> Result<(), String>;

impl Conversation<'_, '_> {
    /// Gives `{text, tool_calls, tokens, attached?}`. Only a reply that passes is journalled, so a resumed run asks anew
    /// otherwise.
    pub(super) async fn turn(&self, agent: Option<&str>, talk: Talk<'_>, judge: Judge<'_>) -> Result<Value, Stop> {
        let id = self.next_id("model");
        let said = match self.journalled(&id).or_else(|| self.kept(&id, MODEL, digest_of(talk))) {
            Some(known) => Ok(known),
            None if self.place.recall.is_rehearsal() => Err(Stop::Unknown),
            None => {
                self.has_asked.set(true);
                self.go_on()?;
                self.report(RunEvent::Started { step: id.clone(), at_ms: self.now_ms(), items: None });
                let said = self.attempts(&id, agent, talk, judge).await;
                said.inspect(|said| self.record(&id, said))
            }
        };
        let state = match &said {
            Ok(said) => StepState::Done(said.clone().into()),
            Err(Stop::Failed(failure)) => StepState::Failed(failure.clone()),
            Err(Stop::Halted { .. } | Stop::Unknown) => StepState::Cancelled,
        };
        self.end(&id, state);
        said
    }

    /// The object in a reply's text, if it fits the schema.
    pub(super) fn structured(&self, said: &Value, schema: &Value) -> Result<Value, String> {
        let object = json_object(said["text"].as_str().unwrap_or_default()).ok_or("It is not a JSON object.")?;
        self.fit(schema, &object).map(|()| object)
    }

    pub(super) fn fit(&self, schema: &Value, value: &Value) -> Result<(), String> {
        fit_answer(&self.document, schema, value).map_err(|misfit| misfit.to_string())
    }

    async fn attempts(&self, id: &str, agent: Option<&str>, talk: Talk<'_>, judge: Judge<'_>) -> Result<Value, Stop> {
        let (mut messages, sent, mut fault) = (talk.messages.to_vec(), Cell::new(0), String::new());
        for attempt in 1..=ATTEMPTS {
            if attempt > 1 {
                self.retrying(id, sent.get(), format!("The reply cannot be used. {fault}"));
            }
            let Said { text, calls, attached, flaw, finish, usage } =
                self.ask(id, Talk { messages: &messages, ..talk }, &sent).await?;
            let is_empty = calls.is_empty() && text.trim().is_empty();
            let mut said = json!({"text": text, "tool_calls": calls, "tokens": usage});
            if let Some(attached) = attached {
                said["attached"] = attached;
            }
            if let Some(agent) = agent {
                said["agent"] = agent.into();
            }
            let verdict = flaw.or(is_empty.then(|| "It is empty.".to_owned())).map_or_else(|| judge(&said), Err);
            if finish == Finish::Complete && verdict.is_ok() {
                return Ok(said);
            }
            let response = ShownResponse { status: 200, headers: Vec::new(), body: said.clone().into() };
            self.report(RunEvent::Received { step: id.to_owned(), item: None, at_ms: self.now_ms(), response });
            cut_off(finish, usage.output)?;
            fault = verdict.err().unwrap_or_default();
            let shown = match said["tool_calls"].get(0) {
                Some(call) => json!({"role": "assistant", "content": call["arguments"].to_string()}),
                None => in_words(&said),
            };
            messages.extend((!is_empty).then_some(shown));
            messages
                .push(json!({"role": "user", "content": format!("That reply cannot be used. {fault} Reply again.")}));
        }
        Err(format!("The model gave no reply that can be used in {ATTEMPTS} attempts. The last: {fault}").into())
    }

    async fn ask(&self, id: &str, talk: Talk<'_>, sent: &Cell<u32>) -> Result<Said, Stop> {
        let commons = self.commons;
        let speaker = Speaker::of(commons.host, commons.caller.secrets).map_err(Stop::Failed)?;
        let turn = CallId { step: format!("{}{id}", self.place.path), item: None };
        let hear = |heard| match heard {
            Heard::Sent(request) => {
                sent.set(sent.get() + 1);
                commons.supervisor.streamed(&turn, "");
                self.report(RunEvent::Sent { step: id.to_owned(), item: None, at_ms: self.now_ms(), request });
            }
            Heard::Progress(Progress::Text(text)) => commons.supervisor.streamed(&turn, &text),
            Heard::Progress(Progress::Retry(reason)) => self.retrying(id, sent.get(), reason),
            Heard::Progress(Progress::Thinking(_)) => {}
        };
        let asking = async {
            let _busy = commons.activity.busy();
            let _pass = commons.gates.enter(commons.host, &commons.meter.limits, speaker.origin.clone()).await;
            self.go_on()?;
            if !commons.spend_call(&self.place, &turn) {
                return Err(Stop::Halted { is_in_doubt: false });
            }
            let said = match commons.supervisor.delegate() {
                Some(delegate) => have_said(delegate, &turn, (&commons.talker, talk), &hear).await,
                None => speaker.say(&commons.talker, talk, &hear).await,
            };
            let said = said.map_err(Stop::Failed)?;
            commons.meter.spend_tokens(said.usage.input.saturating_add(said.usage.output));
            if !speaker.mask.is_empty() && commons.caller.guard.meet(&json!([said.text, said.calls])) {
                self.report(RunEvent::Warning { step: id.to_owned(), message: MASKED_REPLY.into() });
            }
            Ok(said)
        };
        match select(self.cancelled.clone(), pin!(asking)).await {
            Either::Left(_) => Err(Stop::Halted { is_in_doubt: false }),
            Either::Right((said, _)) => said,
        }
    }

    fn retrying(&self, id: &str, sent: u32, reason: String) {
        let (step, at_ms, failure) = (id.to_owned(), self.now_ms(), Failure::new(reason));
        self.report(RunEvent::Retrying { step, item: None, at_ms, attempt: sent + 1, delay_ms: 0, failure });
    }
}

async fn have_said(
    delegate: &dyn Delegate,
    turn: &CallId,
    (known, talk): (&Talker, Talk<'_>),
    hear: &dyn Fn(Heard),
) -> Result<Said, Failure> {
    let task = Task(Chore::Talk { prompt: Prompt::of(talk), talker: known.clone() });
    match Fruit::of(delegate.hand_over(turn, task).await) {
        Fruit::Talked { tries, said, talker } => {
            known.learn_from(talker);
            tries.into_iter().for_each(|tried| match tried {
                Try::Sent(request) => hear(Heard::Sent(request)),
                Try::Again(reason) => hear(Heard::Progress(Progress::Retry(reason))),
            });
            said
        }
        other => Err(other.into_failure()),
    }
}

/// Leaves out the cap on tokens, which does not change a reply that was whole.
fn digest_of(Talk { messages, tools, must_call, schema, tuning }: Talk<'_>) -> Digest {
    let tools: Value = tools.iter().map(|tool| json!([tool.name, tool.description, tool.parameters])).collect();
    Digest::of(messages.iter().chain([&json!([tools, must_call, schema, tuning.model, tuning.sampling])]))
}

/// The message that a turn adds to its conversation.
pub(super) fn in_words(said: &Value) -> Value {
    let mut message = json!({"role": "assistant", "content": said["text"]});
    if let Some(attached) = said.get("attached") {
        message["attached"] = attached.clone();
    }
    message
}

fn cut_off(finish: Finish, tokens: u64) -> Result<(), Stop> {
    match finish {
        Finish::Complete => Ok(()),
        Finish::Length => {
            Err(format!("The model's reply was cut off after {tokens} tokens. Raise `max_tokens`, or ask for less.")
                .into())
        }
        Finish::Abrupt => {
            let message = "The model's reply was cut off: the server stopped before it was done. Try again.";
            Err(Stop::Failed(Failure { is_transient: true, ..Failure::new(message) }))
        }
    }
}
