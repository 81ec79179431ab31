//! Starts and stops runs. Each belongs to the workflow that it started on, whichever is open later.

mod attention;
mod bench;
mod blanks;
mod cause;
mod continuing;
mod foreign;
mod history;
mod journal;
mod launch;
mod remote;
mod request;
mod restoring;
mod shelving;
mod showing;
mod supervisor;
mod unfinished;

use std::collections::HashMap;

use futures::{FutureExt, channel::oneshot};
use leptos::{ev, prelude::*, task::spawn_local};
use planwire_document::Document;
use planwire_run::debug::{Aim, NoSuchStep, Plan, Results, Stale, Trace};
use planwire_run::{Outcome, Pass, Refusal, Run, RunEvent, RunOptions};
use serde_json::Value;

pub use self::bench::Seen;
pub use self::blanks::{Blanks, blanks};
pub use self::history::read_past_run;
use self::journal::{Journal, Role, Unfinished};
pub use self::request::{Questions, Request, Wish};
pub use self::unfinished::Offer;
use self::{attention::OpenQuestion, bench::Bench, request::NotStarted, supervisor::PageSupervisor};
use super::chats::{Chats, Message};
use super::trace::{Legend, Record};
use super::{Connection, Editor, SecretStore, Shelf, use_secrets};
use crate::browser::{Lock, lock_workflow, page_url};
use crate::storage;
use crate::vocabulary::Tone;

#[derive(Clone, Copy)]
pub struct Runs {
    editor: Editor,
    /// By the workflow's id. Events change it untracked, and its readers are woken a batch at a time.
    benches: RwSignal<HashMap<String, Bench>>,
    is_repaint_due: StoredValue<bool>,
    /// Tells that a run has begun or ended, for readers whose work grows with the workflow.
    milestone: Trigger,
    /// The open workflow's stale results.
    pub stale: Memo<HashMap<String, Stale>>,
    /// A run from the history, which the Run panel shows in place of the latest.
    past: RwSignal<Option<Record>>,
    pub shows_history: RwSignal<bool>,
    /// What the dialog on the way to a run asks, while it is open.
    pub asked: RwSignal<Option<Questions>>,
    pub blanks: RwSignal<Option<Blanks>>,
    pub foreign: RwSignal<Option<foreign::ForeignRun>>,
    /// One for each workflow that is running. Dropping it stops the run.
    stops: RwSignal<HashMap<String, oneshot::Sender<()>>>,
    /// Oldest first.
    questions: RwSignal<Vec<OpenQuestion>>,
    /// The last answer to each call. They outlive their forms, since a refused one is asked for again in a new form.
    pub sent_answers: StoredValue<HashMap<String, Value>>,
    offer: RwSignal<Option<Offer>>,
    secrets: SecretStore,
    connection: Connection,
    pub chats: Chats,
}

pub fn use_runs() -> Runs {
    expect_context()
}

impl Runs {
    fn idle(editor: Editor, chats: Chats) -> Self {
        let (benches, milestone) = (RwSignal::<HashMap<String, Bench>>::default(), Trigger::new());
        let stale = Memo::new(move |_| {
            milestone.track();
            let (benches, document) = (benches.read_untracked(), editor.content.read());
            benches.get(&*editor.workflow_id.read()).map(|bench| bench.results.stale(&document)).unwrap_or_default()
        });
        let runs = Self {
            editor,
            benches,
            is_repaint_due: StoredValue::default(),
            milestone,
            stale,
            past: RwSignal::default(),
            shows_history: RwSignal::default(),
            asked: RwSignal::default(),
            blanks: RwSignal::default(),
            foreign: RwSignal::default(),
            stops: RwSignal::default(),
            questions: RwSignal::default(),
            sent_answers: StoredValue::default(),
            offer: RwSignal::default(),
            secrets: use_secrets(),
            connection: expect_context(),
            chats,
        };
        Effect::new(move || runs.mark_all_nodes());
        runs
    }

    pub fn new(editor: Editor) -> Self {
        let runs = Self::idle(editor, Chats::new(editor));
        Effect::new(move || {
            let id = editor.workflow_id.get();
            runs.show_past(None);
            runs.shows_history.set(false);
            runs.foreign.set(None);
            spawn_local(async move {
                let unfinished = runs.look_for_unfinished(&id).await;
                match untrack(|| runs.offer()) {
                    Some(offer) => runs.show_panel(offer.message_id.is_some()),
                    None if untrack(|| runs.next_question()).is_some() => runs.show_running(),
                    None => {}
                }
                if let Some(run) = unfinished.filter(|_| !runs.benches.read_untracked().contains_key(&id)) {
                    runs.restore(&id, run).await;
                }
            });
        });
        window_event_listener(ev::beforeunload, move |event| {
            if !runs.stops.read_untracked().is_empty() {
                event.prevent_default();
            }
        });
        runs
    }

    /// The open workflow. Tracked, but for its layout.
    pub fn document(self) -> Document {
        self.editor.content.get()
    }

    pub fn is_running(self) -> bool {
        self.stops.read().contains_key(&*self.editor.workflow_id.read())
    }

    pub fn stop(self) {
        self.stops.write().remove(&*self.editor.workflow_id.read_untracked());
    }

    pub fn plan(self, aim: Aim, input: Value) -> Result<Plan, NoSuchStep> {
        let (benches, none) = (self.benches.read_untracked(), Results::default());
        let results = benches.get(&*self.editor.workflow_id.read_untracked()).map_or(&none, |bench| &bench.results);
        Plan::of(&self.document(), aim, input, results)
    }

    /// Carries out a plan for the open workflow.
    pub fn start(self, plan: Plan, message: Option<Message>) -> Result<(), Refusal> {
        let id = self.editor.workflow_id.get_untracked();
        let run = plan.prepare(self.options())?;
        let is_aside = untrack(|| self.offer()).is_some_and(|offer| offer.takes_in(&plan));
        spawn_local(async move {
            let Some(_lock) = self.lock(&id).await else { return };
            if let Err(cause) = self.start_locked(&id, run, plan, message, is_aside).await {
                self.editor.notices.show(Tone::Danger, cause);
            }
        });
        Ok(())
    }

    async fn start_locked(
        self,
        id: &str,
        mut run: Run,
        plan: Plan,
        message: Option<Message>,
        is_aside: bool,
    ) -> Result<(), NotStarted> {
        let earlier = if is_aside { Unfinished::read(id).await? } else { None };
        let role = match &earlier {
            Some(earlier) => {
                run = plan.prepare_pass(self.options(), earlier.saved.clone(), Pass::aside())?;
                Role::Aside
            }
            None if plan.is_resumable() => {
                // Storage that is off or full keeps no run from starting.
                _ = self.shelve(id).await;
                Role::Begins
            }
            None => Role::None,
        };
        self.carry_out(id, run, Journal::new(id, plan, message, role, earlier.as_ref())).await;
        Ok(())
    }

    fn options(self) -> RunOptions {
        RunOptions { base: page_url(), secrets: self.secrets.secrets(), ..RunOptions::default() }
    }

    async fn lock(self, id: &str) -> Option<Lock> {
        let lock = lock_workflow(id).await;
        if lock.is_none() {
            let text = "This workflow is already running. If that is in another tab, stop it there or let it end.";
            self.editor.notices.show(Tone::Warning, text);
        }
        lock
    }

    async fn carry_out(self, id: &str, run: Run, mut journal: Journal) {
        let ((stop, stopped), is_journalled) = (oneshot::channel(), journal.is_own());
        let (document, scope) = (journal.document.clone(), journal.scope.clone());
        let (message, input) = (journal.message.clone(), scope.input.clone());
        let mut legend = Legend::of(&document);
        self.stops.write().insert(id.to_owned(), stop);
        self.benches.update(|benches| {
            // Replies can be large, so ended runs of other workflows make room.
            benches.retain(|other, bench| other == id || bench.latest.end.is_none());
            let bench = benches.entry(id.to_owned()).or_default();
            (bench.latest, bench.is_journalled) = (Record::new(document, run.review().secrets, scope), is_journalled);
            bench.message_id = message.as_ref().map(|message| message.id.clone());
        });
        self.milestone.notify();
        self.editor.notices.dismiss_passing();
        self.show_past(None);
        self.show_panel(message.is_some());
        journal.started_ms = self.benches.read_untracked().get(id).map_or(0, |bench| bench.latest.started_ms);
        if let Some(message) = &message {
            self.chats.begin_turn(id, message, &input, journal.started_ms).await;
        }
        let (supervisor, mut finished) = (PageSupervisor::new(self, id.to_owned(), journal), None);
        let report = |event| match event {
            // The end is shown only once storage agrees with it.
            RunEvent::Finished { .. } => finished = Some(event),
            _ => self.change(id, |record| record.take_in(event)),
        };
        let outcome = run.execute_with(&Shelf::of(id), &supervisor, stopped.map(drop), report).await;
        self.questions.write().retain(|open| open.workflow_id != id);
        let trace = self.ended_trace(id, finished);
        legend.notes =
            self.benches.read_untracked().get(id).map(|it| it.latest.legend.notes.clone()).unwrap_or_default();
        // While the journal is there, a reload cannot lose the reply.
        if let (Some(message), Some(trace)) = (&message, &trace) {
            self.chats.end_turn(id, message, trace, &legend).await;
        }
        if is_journalled && matches!(outcome, Outcome::Succeeded { .. }) {
            // A journal that stays behind is complete, so resuming it would send nothing.
            _ = supervisor.journal.close(trace.as_ref().is_some_and(|trace| trace.failures() > 0)).await;
        }
        self.look_for_unfinished(id).await;
        if let Some(trace) = trace {
            self.finish(id, trace, &legend).await;
        }
        self.stops.write().remove(id);
        self.announce_if_out_of_sight(id, &outcome);
    }

    fn ended_trace(self, id: &str, finished: Option<RunEvent>) -> Option<Trace> {
        self.benches.read_untracked().get(id).zip(finished).map(|(bench, finished)| {
            let mut trace = bench.latest.trace.clone();
            trace.take_in(&bench.latest.document, finished);
            trace
        })
    }

    async fn finish(self, id: &str, trace: Trace, legend: &Legend) {
        let (past, text) = history::entry(id, &trace, legend);
        if let Err(cause) = storage::history::add(past, &text).await {
            self.editor.notices.show(Tone::Warning, format!("This run is not in the history. {cause}"));
        }
        if let Some(bench) = self.benches.write().get_mut(id) {
            bench.latest.trace = trace;
            bench.keep_results();
            self.secrets.learn_from(&bench.latest);
        }
        self.milestone.notify();
    }
}
