//! The binary's side of what a run needs: answers, a journal, saved files and stored state.

use std::{
    cell::{OnceCell, RefCell},
    collections::HashSet,
    future::ready,
    io::{self, IsTerminal},
};

use futures::{FutureExt, future::LocalBoxFuture, lock::Mutex};
use planwire_document::http::SecretName;
use planwire_run::{
    CallId, Decision, Entry, ItemDecision, Line, LoopItem, Note, Question, QuestionKind, Ruling, SavedRun, Supervisor,
};
use serde_json::Value;

use super::answers::Answers;
use super::disk::Disk;
use super::prompt::prompt;
use super::state_file::StateFile;
use crate::{output_folder::SaveError, terminal::note};

pub struct Operator {
    answers: Answers,
    state: Option<RefCell<StateFile>>,
    disk: Disk,
    session: Option<String>,
    /// Questions take turns at the terminal. `None` where standard input is not for asking.
    terminal: Option<Mutex<()>>,
    skipped: RefCell<HashSet<CallId>>,
    signed_out: OnceCell<SecretName>,
}

impl Operator {
    pub fn new(answers: Answers, state: Option<StateFile>, disk: Disk) -> Self {
        Self {
            answers,
            state: state.map(RefCell::new),
            disk,
            session: None,
            terminal: Some(Mutex::new(())),
            skipped: RefCell::default(),
            signed_out: OnceCell::new(),
        }
    }

    /// What the options do not answer is rejected, or ends the run if it is a write in doubt.
    pub fn never_asking(self) -> Self {
        Self { terminal: None, ..self }
    }

    pub fn in_session(self, session: Option<String>) -> Self {
        Self { session, ..self }
    }

    /// How many items were skipped, in this run or the one that it resumes.
    pub fn skipped_items(&self) -> usize {
        self.skipped.borrow().len()
    }

    /// The connection whose lapse has halted the run.
    pub fn signed_out(&self) -> Option<&SecretName> {
        self.signed_out.get()
    }

    async fn ask(&self, question: Question, item: Option<LoopItem>) -> Option<ItemDecision> {
        if let Some(decision) = self.answers.decision(&question) {
            return Some(ItemDecision::Call(decision));
        }
        let by_default = question.by_default().map(ItemDecision::Call);
        let Some(terminal) = &self.terminal else { return by_default };
        if !io::stdin().is_terminal() {
            let option = match question.kind {
                QuestionKind::Approval => "--yes",
                QuestionKind::OutcomeUnknown => "--unknown",
                QuestionKind::Answer => "--answer",
                QuestionKind::File => "--file",
            };
            let advice = question.problem.clone().unwrap_or_else(|| format!("Decide it with {option}."));
            note(&format!("{}: there is no terminal to ask on. {advice}", question.call));
            return by_default;
        }
        let _turn = terminal.lock().await;
        prompt(&self.answers, &question, item.as_ref()).await.or(by_default)
    }

    pub fn into_saved(self) -> Option<SavedRun> {
        self.state?.into_inner().read_back()
    }

    fn memory_key(&self, step: &str) -> Option<String> {
        self.session.as_ref().map(|name| format!("session {name}: {step}"))
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<String, SaveError> {
        self.disk.folder.save_file(name, bytes).inspect(|path| note(&format!("Saved {path}")))
    }
}

/// A step fails with a sentence.
fn told<'a, T: 'a>(outcome: Result<T, impl ToString>) -> LocalBoxFuture<'a, Result<T, String>> {
    ready(outcome.map_err(|error| error.to_string())).boxed_local()
}

impl Supervisor for Operator {
    fn decide(&self, question: Question) -> LocalBoxFuture<'_, Decision> {
        self.settle(question).map(|decision| decision.unwrap_or(Decision::Reject)).boxed_local()
    }

    fn settle(&self, question: Question) -> LocalBoxFuture<'_, Option<Decision>> {
        let about_call = |answer| if let Some(ItemDecision::Call(decision)) = answer { Some(decision) } else { None };
        self.ask(question, None).map(about_call).boxed_local()
    }

    fn settle_item(&self, question: Question, item: LoopItem) -> LocalBoxFuture<'_, Option<ItemDecision>> {
        self.ask(question, Some(item)).boxed_local()
    }

    fn noted(&self, call: &CallId, noted: Note) {
        match noted {
            Note::Ruled(Ruling::Skipped) if self.skipped.borrow_mut().insert(call.clone()) => {
                note(&format!("{call}: skipped"))
            }
            Note::SignedOut(secret) => _ = self.signed_out.set(secret),
            _ => {}
        }
    }

    fn save<'a>(&'a self, entries: &'a [Entry]) -> LocalBoxFuture<'a, Result<(), String>> {
        async { self.save_lines(&Vec::from_iter(entries.iter().cloned().map(Line::from))).await }.boxed_local()
    }

    fn save_lines<'a>(&'a self, lines: &'a [Line]) -> LocalBoxFuture<'a, Result<(), String>> {
        let saved = self.state.as_ref().map_or(Ok(()), |state| state.borrow_mut().append(lines));
        ready(saved.map_err(|error| format!("The state file cannot be written: {error}."))).boxed_local()
    }

    fn save_file(&self, name: String, text: String) -> LocalBoxFuture<'_, Result<String, String>> {
        told(self.write(&name, text.as_bytes()))
    }

    fn save_binary(&self, name: String, bytes: Vec<u8>) -> LocalBoxFuture<'_, Result<String, String>> {
        told(self.write(&name, &bytes))
    }

    fn save_bytes(&self, name: String, bytes: Vec<u8>) -> LocalBoxFuture<'_, Result<String, String>> {
        // A path from the current folder would lead nowhere in a page that is saved beside the file.
        let whole = |path: String| std::path::absolute(&path).map_or(path, |whole| whole.display().to_string());
        told(self.write(&name, &bytes).map(whole))
    }

    fn recall(&self, step: String) -> LocalBoxFuture<'_, Result<Option<Value>, String>> {
        told(self.memory_key(&step).map_or(Ok(None), |key| self.disk.stored(&key)))
    }

    fn remember(&self, step: String, memory: Value) -> LocalBoxFuture<'_, Result<(), String>> {
        told(self.memory_key(&step).map_or(Ok(()), |key| self.disk.store(key, memory)))
    }

    fn stored(&self, key: String) -> LocalBoxFuture<'_, Result<Option<Value>, String>> {
        told(self.disk.stored(&key))
    }

    fn store(&self, key: String, value: Value) -> LocalBoxFuture<'_, Result<(), String>> {
        told(self.disk.store(key, value))
    }
}
