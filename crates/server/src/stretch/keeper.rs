//! The server's side of what a run needs: its journal, answers and alarms, saved files and stored state.

use std::{
    cell::{Cell, OnceCell, RefCell},
    path::Path,
    sync::Mutex,
    time::Duration,
};

use futures::{FutureExt, future::LocalBoxFuture};
use planwire_api::{Answer, Errand};
use planwire_connect::host::Host;
use planwire_document::http::SecretName;
use planwire_run::{CallId, Decision, Delegate, Entry, ItemDecision, Line, LoopItem, Note, Question, QuestionKind};
use planwire_run::{SavedFiles, Spent, Supervisor};
use serde_json::Value;

use super::desk::{Change, Desk};
use crate::store::waits::{AnsweredWaits, Wait, Waits};
use crate::store::{journals, queue::Claimed};
use crate::underway::{Shown, locked};

/// Putting a run aside and taking it up again costs more than a shorter wait does.
const SHORTEST_ALARM_MS: u64 = 1000;
/// That cost grows with the journal, so a long loop that waits in each item would take time by the square.
const JOURNAL_BYTES_FOR_EACH_MS: usize = 100;

pub(super) struct Keeper<'a> {
    desk: &'a dyn Desk,
    host: &'a dyn Host,
    shown: &'a Mutex<Shown>,
    spent: &'a Cell<Spent>,
    files: SavedFiles,
    /// From before the run was taken up. Each is used once.
    stored_waits: RefCell<AnsweredWaits>,
    open_waits: RefCell<Waits>,
    has_waited: Cell<bool>,
    journal_bytes: Cell<usize>,
    /// Whether the store has yet to hear that the run has come further.
    owes_progress: Cell<bool>,
    has_written: Cell<bool>,
    has_given_up_a_write: Cell<bool>,
    signed_out: OnceCell<SecretName>,
}

/// The wait lapses when this is dropped.
struct OpenWait<'a>(&'a RefCell<Waits>, String);

impl Drop for OpenWait<'_> {
    fn drop(&mut self) {
        self.0.borrow_mut().remove(&self.1);
    }
}

impl<'a> Keeper<'a> {
    pub fn new(
        (desk, host): (&'a dyn Desk, &'a dyn Host),
        shown: &'a Mutex<Shown>,
        spent: &'a Cell<Spent>,
        claimed: &mut Claimed,
        journal: &[Entry],
    ) -> Self {
        let (waits, files) = (std::mem::take(&mut claimed.waits), SavedFiles::default());
        files.remember(journal, |path| path.starts_with(desk.folder()));
        Self {
            desk,
            host,
            shown,
            spent,
            files,
            has_waited: Cell::new(!waits.is_empty()),
            stored_waits: RefCell::new(waits),
            open_waits: RefCell::default(),
            journal_bytes: Cell::new(claimed.journal.len()),
            owes_progress: Cell::new(claimed.pass.is_some() || claimed.crashes > 0),
            has_written: Cell::new(false),
            has_given_up_a_write: Cell::new(false),
            signed_out: OnceCell::new(),
        }
    }

    /// What the run waits for.
    pub fn put_aside(&self) -> Waits {
        self.open_waits.take()
    }

    pub fn signed_out(&self) -> Option<SecretName> {
        self.signed_out.get().cloned()
    }

    /// Whether an unknown outcome that has failed the run can be one that nobody has been asked about.
    pub fn may_have_new_doubts(&self) -> bool {
        self.has_written.get() && !self.has_given_up_a_write.get()
    }

    /// Without `is_stored` it goes to the store at once. Should that fail, it gets there when the run is put aside.
    fn open(&self, call: String, wait: Wait, is_stored: bool) -> (OpenWait<'_>, impl Future<Output = bool>) {
        self.has_waited.set(true);
        self.open_waits.borrow_mut().insert(call.clone(), wait.clone());
        let storing = (!is_stored).then(|| self.desk.keep(Change::Wait { call: call.clone(), wait }));
        let is_stored = async { if let Some(storing) = storing { storing.await.is_ok() } else { true } };
        (OpenWait(&self.open_waits, call), is_stored)
    }

    async fn ask(&self, question: Question, item: Option<Value>) -> ItemDecision {
        let (call, kind, proposed) = (question.call.clone(), question.kind, question.args.clone());
        locked(self.shown).notes.reopen(&call);
        let (shown, answer) = match self.stored_waits.borrow_mut().remove(&call.to_string()) {
            Some((Wait::For(Errand::Decide { question: shown, .. }), answer)) if shown.kind == kind => {
                (Some(shown), answer)
            }
            _ => (None, None),
        };
        let answer = match answer {
            Some(answer) => answer,
            None => {
                let wait = Wait::For(Errand::Decide { question: shown.clone().unwrap_or(question.into()), item });
                self.await_answer(&call, wait, shown.is_some()).await
            }
        };
        let Answer::Decision(decision) = answer else { return ItemDecision::Skip };
        let is_about_a_call = matches!(kind, QuestionKind::Approval | QuestionKind::OutcomeUnknown);
        if kind == QuestionKind::OutcomeUnknown && decision == Decision::Reject {
            self.has_given_up_a_write.set(true);
        }
        // After an edit that did not fit, the inbox shows that edit. What a person has seen is what they have approved.
        ItemDecision::Call(match (decision, shown) {
            (Decision::Approve, Some(shown)) if is_about_a_call && shown.args != proposed => Decision::Edit(shown.args),
            (decision, _) => decision,
        })
    }

    async fn await_answer(&self, call: &CallId, wait: Wait, is_stored: bool) -> Answer {
        let (open, is_stored) = self.open(call.to_string(), wait, is_stored);
        locked(self.shown).trace.set_asking(call, true);
        if !is_stored.await {
            return std::future::pending().await;
        }
        let answer = self.desk.answer(open.1.clone()).await;
        locked(self.shown).trace.set_asking(call, false);
        answer
    }

    async fn append(&self, lines: &[Line]) -> Result<(), String> {
        let text = journals::encode(lines).map_err(|error| error.to_string())?;
        self.journal_bytes.update(|bytes| bytes + text.len());
        let calls = lines.iter().filter(|_| self.has_waited.get()).filter_map(|line| line.entry.call());
        if lines.iter().any(|line| matches!(line.entry, Entry::Sending { .. })) {
            self.has_written.set(true);
        }
        let settled = calls.map(CallId::to_string).collect();
        self.desk.keep(Change::Lines { text, settled, is_progress: self.owes_progress.take() }).await
    }
}

impl Supervisor for Keeper<'_> {
    fn decide(&self, question: Question) -> LocalBoxFuture<'_, Decision> {
        let about_call = |answer| if let ItemDecision::Call(decision) = answer { decision } else { Decision::Reject };
        self.ask(question, None).map(about_call).boxed_local()
    }

    fn settle_item(&self, question: Question, item: LoopItem) -> LocalBoxFuture<'_, Option<ItemDecision>> {
        self.ask(question, Some(Value::clone(&item.value))).map(Some).boxed_local()
    }

    fn alarm(&self, call: &CallId, ms: u64) -> Option<LocalBoxFuture<'_, ()>> {
        let stored = self.stored_waits.borrow_mut().remove(&call.to_string());
        let (until_ms, is_stored) = match stored {
            Some((Wait::Until(until_ms), _)) => (until_ms, true),
            _ if ms < SHORTEST_ALARM_MS.max((self.journal_bytes.get() / JOURNAL_BYTES_FOR_EACH_MS) as u64) => {
                return None;
            }
            _ => (self.host.now_ms().saturating_add(ms), false),
        };
        let (open, _) = self.open(call.to_string(), Wait::Until(until_ms), is_stored);
        Some(Box::pin(async move {
            let _open = open;
            while let left_ms @ 1.. = until_ms.saturating_sub(self.host.now_ms()) {
                self.host.sleep(Duration::from_millis(left_ms)).await;
            }
        }))
    }

    fn spent(&self) -> Option<&Cell<Spent>> {
        Some(self.spent)
    }

    fn delegate(&self) -> Option<&dyn Delegate> {
        self.desk.delegate()
    }

    fn noted(&self, call: &CallId, note: Note) {
        if let Note::SignedOut(secret) = &note {
            _ = self.signed_out.set(secret.clone());
        }
        locked(self.shown).notes.take_in(call, note);
    }

    fn save<'s>(&'s self, entries: &'s [Entry]) -> LocalBoxFuture<'s, Result<(), String>> {
        async { self.append(&Vec::from_iter(entries.iter().cloned().map(Line::from))).await }.boxed_local()
    }

    fn save_lines<'s>(&'s self, lines: &'s [Line]) -> LocalBoxFuture<'s, Result<(), String>> {
        self.append(lines).boxed_local()
    }

    fn save_file(&self, name: String, text: String) -> LocalBoxFuture<'_, Result<String, String>> {
        self.save_bytes(name, text.into_bytes())
    }

    fn save_bytes(&self, name: String, bytes: Vec<u8>) -> LocalBoxFuture<'_, Result<String, String>> {
        Box::pin(async {
            let path = Path::new(self.desk.folder()).join(&name).display().to_string();
            self.files.claim(&name, &path).map_err(|error| error.to_string())?;
            self.desk.save_file(name, bytes).await.inspect_err(|_| self.files.release(&path)).map(|()| path)
        })
    }

    fn stored(&self, key: String) -> LocalBoxFuture<'_, Result<Option<Value>, String>> {
        self.desk.stored(key)
    }

    fn store(&self, key: String, value: Value) -> LocalBoxFuture<'_, Result<(), String>> {
        self.desk.keep(Change::State { key, value })
    }
}
