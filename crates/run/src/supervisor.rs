//! What a run asks of whoever is in charge of it: decisions, and a safe place for its journal.

use std::cell::Cell;

use futures::{FutureExt, future::LocalBoxFuture};
use planwire_connect::exchange::ShownRequest;
use planwire_value::Shared;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{CallId, Delegate, Entry, Line, Note, Spent};

pub trait Supervisor {
    /// Several questions may be open at once. The future is dropped when the run no longer needs its answer.
    fn decide(&self, question: Question) -> LocalBoxFuture<'_, Decision>;

    /// As [`Self::decide`], for one that may have nobody to ask. `None` ends the run and leaves the question open, which
    /// is how a write in doubt is kept from failing for good.
    fn settle(&self, question: Question) -> LocalBoxFuture<'_, Option<Decision>> {
        self.decide(question).map(Some).boxed_local()
    }

    /// As [`Self::settle`], for an approval that belongs to an item of a loop, which may be skipped instead.
    fn settle_item(&self, question: Question, _item: LoopItem) -> LocalBoxFuture<'_, Option<ItemDecision>> {
        self.settle(question).map(|decision| decision.map(ItemDecision::Call)).boxed_local()
    }

    /// For the step `wait`, from one who keeps its time while the run is put aside. `None` leaves the wait to the host.
    fn alarm(&self, _call: &CallId, _ms: u64) -> Option<LocalBoxFuture<'_, ()>> {
        None
    }

    /// For one who takes a run up again by itself: what it has used of its `limits`. The run keeps this up to date.
    fn spent(&self) -> Option<&Cell<Spent>> {
        None
    }

    /// Who makes the run's calls in its place. Lines may then count as saved once no later task can begin without them.
    fn delegate(&self) -> Option<&dyn Delegate> {
        None
    }

    /// Appends to the journal. A write is sent only once this has succeeded; after an error the entries come again.
    fn save<'a>(&'a self, entries: &'a [Entry]) -> LocalBoxFuture<'a, Result<(), String>>;

    /// As [`Self::save`], which it calls unless it is overridden. A run can go on after an edit only from whole lines.
    fn save_lines<'a>(&'a self, lines: &'a [Line]) -> LocalBoxFuture<'a, Result<(), String>> {
        async { self.save(&Vec::from_iter(lines.iter().map(|line| line.entry.clone()))).await }.boxed_local()
    }

    /// For the step `save_file`. Gives where the file went.
    fn save_file(&self, _name: String, _text: String) -> LocalBoxFuture<'_, Result<String, String>> {
        async { Err(NO_FOLDER.to_owned()) }.boxed_local()
    }

    /// As [`Self::save_file`], for contents that are a file. Unless it is overridden, it calls [`Self::save_bytes`].
    fn save_binary(&self, name: String, bytes: Vec<u8>) -> LocalBoxFuture<'_, Result<String, String>> {
        self.save_bytes(name, bytes)
    }

    /// For the step `create_image`. Gives a path by which a saved web page can show the file.
    fn save_bytes(&self, _name: String, _bytes: Vec<u8>) -> LocalBoxFuture<'_, Result<String, String>> {
        async { Err(NO_FOLDER.to_owned()) }.boxed_local()
    }

    /// What an earlier run of this workflow stored under the key.
    fn stored(&self, _key: String) -> LocalBoxFuture<'_, Result<Option<Value>, String>> {
        async { Err(NO_STORE.to_owned()) }.boxed_local()
    }

    fn store(&self, _key: String, _value: Value) -> LocalBoxFuture<'_, Result<(), String>> {
        async { Err(NO_STORE.to_owned()) }.boxed_local()
    }

    /// Text as a model writes it, in the turn whose path is `call`. No text means that the turn starts, or starts over.
    fn streamed(&self, _call: &CallId, _text: &str) {}

    /// A note on the step or call whose path is `call`. It may come more than once, and comes again in a resumed run.
    fn noted(&self, _call: &CallId, _note: Note) {}

    /// What the step at this path remembered in the chat session's last turn. Outside a session there is nothing.
    fn recall(&self, _step: String) -> LocalBoxFuture<'_, Result<Option<Value>, String>> {
        async { Ok(None) }.boxed_local()
    }

    fn remember(&self, _step: String, _memory: Value) -> LocalBoxFuture<'_, Result<(), String>> {
        async { Ok(()) }.boxed_local()
    }
}

const NO_FOLDER: &str = "This run has nowhere to save files.";
const NO_STORE: &str = "This run has nowhere to keep state.";

/// A call that waits for a person.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Question {
    #[serde(flatten)]
    pub call: CallId,
    pub kind: QuestionKind,
    pub tool: String,
    /// Resolved and validated, unless there is a `problem`.
    pub args: Value,
    /// What would be sent, with secrets masked. A built-in step sends nothing.
    pub request: Option<ShownRequest>,
    /// Why the edit that answered this question last time was not taken. For an approval, `args` holds that edit.
    pub problem: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum QuestionKind {
    /// The step has `approve: true`.
    Approval,
    /// An earlier run sent this write, and never learnt whether it took effect.
    OutcomeUnknown,
    /// An `ask` step. [`Decision::Edit`] holds the answer, and [`Decision::Approve`] takes the default.
    Answer,
    /// A `read_file` step. [`Decision::Edit`] holds the file's `name` and `text`, or with `binary` the file.
    File,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Decision {
    /// Send it, or send it again.
    Approve,
    /// Send it with these arguments. If they do not fit the tool, the question is asked again.
    Edit(Value),
    /// Send nothing, and fail the call. An unknown outcome stays unknown.
    Reject,
    /// For an unknown outcome: send nothing, and go on with `null` as the output. To an approval it means reject.
    TakeAsDone,
}

/// The innermost item of a loop that a call is made for.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct LoopItem {
    /// By its path in the run.
    pub call: CallId,
    pub value: Shared,
}

#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum ItemDecision {
    Call(Decision),
    /// Send nothing more for the item, and go on with the others. It has not failed, and is not asked about again.
    Skip,
}

impl Question {
    /// What counts when nobody answers. A write in doubt has no such default.
    pub fn by_default(&self) -> Option<Decision> {
        (self.kind != QuestionKind::OutcomeUnknown).then_some(Decision::Reject)
    }
}

/// Nobody to ask and nowhere to save: a write in doubt ends the run, and every other question is rejected.
pub struct Unattended;

impl Supervisor for Unattended {
    fn decide(&self, _: Question) -> LocalBoxFuture<'_, Decision> {
        async { Decision::Reject }.boxed_local()
    }

    fn settle(&self, question: Question) -> LocalBoxFuture<'_, Option<Decision>> {
        async move { question.by_default() }.boxed_local()
    }

    fn save<'a>(&'a self, _: &'a [Entry]) -> LocalBoxFuture<'a, Result<(), String>> {
        async { Ok(()) }.boxed_local()
    }
}
