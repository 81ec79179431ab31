//! Runs the planner for the open workflow, and puts its plan in place.

use futures::future::{AbortHandle, abortable};
use leptos::{prelude::*, task::spawn_local};
use planwire_engine::{
    Edit,
    catalog::{adopt, for_task},
    model::ModelSettings,
    plan::{self, Attempt, Event, Outcome, Plan, PlanError},
};

use super::{
    advice::explain,
    connection::{Connection, Purpose},
};
use crate::{
    catalog::use_catalog,
    editor::{Editor, Panel},
    host::BrowserHost,
    ui::{Tone, counted},
};

/// Why planning left the workflow as it was.
#[derive(Clone)]
pub struct Failure {
    pub message: String,
    /// The best plan from before the model's server failed.
    pub draft: Option<Plan>,
}

#[derive(Clone, Copy)]
pub struct Planning {
    editor: Editor,
    connection: Connection,
    /// The text in the task box.
    pub task: RwSignal<String>,
    pub attempts: RwSignal<Vec<Attempt>>,
    pub failure: RwSignal<Option<Failure>>,
    running: RwSignal<Option<AbortHandle>>,
}

impl Planning {
    pub fn new(editor: Editor, connection: Connection) -> Self {
        let planning = Self {
            editor,
            connection,
            task: RwSignal::default(),
            attempts: RwSignal::default(),
            failure: RwSignal::default(),
            running: RwSignal::default(),
        };
        let open = Memo::new(move |_| (editor.workflow_id.get(), editor.content.read().task().map(str::to_owned)));
        Effect::new(move |previous_id: Option<String>| {
            let (id, task) = open.get();
            if previous_id.is_some_and(|previous| !previous.is_empty() && previous != id) {
                untrack(|| planning.leave_workflow());
            }
            if let Some(task) = task {
                planning.task.set(task);
            }
            id
        });
        planning
    }

    pub fn is_running(self) -> bool {
        self.running.read().is_some()
    }

    pub fn start(self) {
        if self.running.read_untracked().is_some() {
            return;
        }
        let task = self.task.get_untracked();
        let catalog = for_task(&self.editor.document_untracked(), &use_catalog().sources.get_untracked(), &task);
        if let Err(error) = plan::can_plan(&task, &catalog) {
            return self.fail(&error, None);
        }
        self.failure.set(None);
        let Some(settings) = self.model() else { return };
        let job = async move { plan::plan(&BrowserHost, &settings, &task, &catalog, |event| self.record(event)).await };
        self.run(job, move |outcome| self.finish(outcome));
    }

    /// The connected model. If there is none, the dialog that connects one opens.
    pub fn model(self) -> Option<ModelSettings> {
        let settings = self.connection.settings.get_untracked();
        if settings.is_none() {
            self.connection.dialog.set(Some(Purpose::Settings));
        }
        settings
    }

    /// Runs a job that asks the model and passes its events to [`Self::record`], unless another is under way.
    /// `done` is not called after Stop, or once another workflow is open.
    pub fn run<T>(self, job: impl Future<Output = T> + 'static, done: impl FnOnce(T) + 'static) {
        if self.running.read_untracked().is_some() {
            return;
        }
        let workflow_id = self.editor.workflow_id.get_untracked();
        let (work, handle) = abortable(async move {
            let result = job.await;
            self.running.set(None);
            self.connection.is_failing.set(false);
            // Opening another workflow stops planning, but only once effects have run.
            if self.editor.workflow_id.get_untracked() == workflow_id {
                done(result);
            }
        });
        self.clear();
        self.running.set(Some(handle));
        spawn_local(async move { _ = work.await });
    }

    /// Says in the task box why a job left the workflow as it was.
    pub fn fail(self, error: &PlanError, draft: Option<Plan>) {
        let message = match error {
            PlanError::Model(error) => {
                self.connection.is_failing.set(true);
                explain(error)
            }
            _ => error.to_string(),
        };
        self.failure.set(Some(Failure { message, draft }));
    }

    fn clear(self) {
        self.attempts.set(Vec::new());
        self.failure.set(None);
    }

    pub fn stop(self) {
        let Some(handle) = self.running.write().take() else { return };
        handle.abort();
        if let Some(attempt) = self.attempts.write().last_mut() {
            attempt.failure = Some("Stopped before the model had finished.".to_owned());
        }
        self.editor.notices.show(Tone::Info, "Planning stopped. The workflow is as it was.");
    }

    /// Puts a plan in place of the steps, with the catalog's tools that it calls, as one undo step, and says whether it could.
    fn land(self, plan: &Plan) -> bool {
        let document = self.editor.document_untracked();
        let copies = adopt(&document, &plan.document, plan.document.steps().iter().map(|step| step.name()));
        let has_landed = self.editor.apply(Edit::Batch { edits: vec![copies, plan.edit_for(&document)] });
        if has_landed {
            self.editor.leave_to(0);
            self.editor.selection.set(Default::default());
            self.editor.badges.set(Default::default());
            self.editor.fit();
        }
        has_landed
    }

    pub fn open_draft(self, draft: &Plan) {
        self.failure.set(None);
        // First, so that the draft is fitted to the room that the panel leaves.
        self.editor.panel.set(Some(Panel::Problems));
        self.land(draft);
    }

    fn leave_workflow(self) {
        self.stop();
        self.task.set(String::new());
        self.clear();
    }

    pub fn record(self, event: Event) {
        self.attempts.update(|attempts| match (event, attempts.last_mut()) {
            (Event::Started(attempt), _) => attempts.push(attempt),
            (Event::Progress(progress), Some(current)) => current.record(&progress),
            (Event::Finished(attempt), Some(current)) => *current = attempt,
            _ => {}
        });
    }

    fn finish(self, Outcome { plan, failure, attempts }: Outcome) {
        match (plan, failure) {
            (Some(plan), None) => {
                if self.land(&plan) {
                    let steps = counted(plan.document.steps().iter().filter(|step| !step.is_output()).count(), "step");
                    let repairs = match attempts.len() {
                        ..=1 => String::new(),
                        count => format!(" after {}", counted(count - 1, "repair")),
                    };
                    self.editor.notices.show(Tone::Success, format!("Planned {steps}{repairs}. Nothing has run yet."));
                }
            }
            (draft, Some(error @ PlanError::Model(_))) | (draft @ None, Some(error)) => self.fail(&error, draft),
            (Some(draft), Some(error)) => {
                self.open_draft(&draft);
                self.editor.notices.show(Tone::Warning, error.to_string());
            }
            (None, None) => {}
        }
    }
}
