//! Runs the planner for the open workflow, and puts its plan in place.

mod advice;
mod apps;
mod landing;
mod notes;
mod saved;

use std::{collections::HashSet, sync::Arc};

use futures::future::{AbortHandle, abortable};
use leptos::{prelude::*, task::spawn_local};
use planwire_connect::{host::Host, provider::ModelSettings};
use planwire_document::{Document, Tool};
use planwire_on_demand::Unavailable;
use planwire_plan::relevance::{for_task, with_every_tool};
use planwire_plan::{self as plan, Attempt, Event, Lookups, Options, Outcome, Plan, PlanError};

pub use self::advice::explain;
pub use self::apps::AppOffer;
pub use self::landing::has_room_for;
use self::notes::Notes;
pub use self::notes::{Search, repairs_in};
use super::connection::{Connection, Purpose};
use super::{
    Catalog, Editor, Knowledge, Library, Panel, SecretStore, use_catalog, use_knowledge, use_library, use_secrets,
};
use crate::browser::{BrowserHost, page_url};
use crate::storage::tab;
use crate::vocabulary::{Tone, counted};

/// Why planning left the workflow as it was.
#[derive(Clone)]
pub struct Failure {
    pub message: String,
    /// The best plan from before the model's server failed.
    pub draft: Option<Plan>,
    pub cause: Cause,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    Model,
    Tools,
    /// What was asked could not be put to the model at all.
    Request,
}

#[derive(Clone, Copy)]
pub struct Planning {
    editor: Editor,
    connection: Connection,
    secrets: SecretStore,
    catalog: Catalog,
    library: Library,
    knowledge: Knowledge,
    /// The text in the task box.
    pub task: RwSignal<String>,
    pub attempts: RwSignal<Vec<Attempt>>,
    pub notes: RwSignal<Notes>,
    pub failure: RwSignal<Option<Failure>>,
    /// What the user should know of the plan that has just landed.
    pub remarks: RwSignal<Vec<String>>,
    pub app_offer: RwSignal<Option<AppOffer>>,
    /// The text for which the user has chosen to go without the apps that it names.
    without_apps: StoredValue<String>,
    running: RwSignal<Option<AbortHandle>>,
    /// The workflow that has just been opened to take a plan. The record of that planning goes along to it.
    made_for_plan: StoredValue<Option<String>>,
}

impl Planning {
    pub fn new(editor: Editor, connection: Connection) -> Self {
        let planning = Self {
            editor,
            connection,
            secrets: use_secrets(),
            catalog: use_catalog(),
            library: use_library(),
            knowledge: use_knowledge(),
            task: RwSignal::default(),
            notes: RwSignal::default(),
            attempts: RwSignal::default(),
            failure: RwSignal::default(),
            remarks: RwSignal::default(),
            app_offer: RwSignal::default(),
            without_apps: StoredValue::default(),
            running: RwSignal::default(),
            made_for_plan: StoredValue::default(),
        };
        let open = Memo::new(move |_| (editor.workflow_id.get(), editor.content.read().task().map(str::to_owned)));
        let mut unsent = tab::unsent_task();
        Effect::new(move |previous_id: Option<String>| {
            let (id, task) = open.get();
            let is_for_plan = planning.made_for_plan.write_value().take().is_some_and(|made| made == id);
            if !is_for_plan && previous_id.is_some_and(|previous| !previous.is_empty() && previous != id) {
                untrack(|| planning.leave_workflow());
            }
            if let Some(task) = task {
                planning.task.set(task);
            }
            // A new workflow that is still blank is not stored, and so comes back under another id.
            if let Some((typed_for, text)) = unsent.take_if(|_| !id.is_empty())
                && (typed_for == id || editor.document_untracked().steps().is_empty())
            {
                planning.task.set(text);
            }
            id
        });
        Effect::new(move || {
            let ((id, task), text) = (open.get(), planning.task.get());
            if !id.is_empty() {
                tab::set_unsent_task((!text.is_empty() && task.as_ref() != Some(&text)).then_some((id, text)));
            }
        });
        // An offer is about the text that it was made for.
        Effect::watch(move || planning.task.track(), move |(), _, _| planning.app_offer.set(None), false);
        planning
    }

    pub fn is_running(self) -> bool {
        self.running.read().is_some()
    }

    pub fn has_model(self) -> bool {
        self.connection.settings.read().is_some()
    }

    /// The open workflow, and the same with all the catalog's tools, for a model to search.
    pub fn offering(self) -> (Document, Document) {
        let document = self.editor.document_untracked();
        let wide = with_every_tool(&document, &self.catalog.sources.get_untracked());
        (document, wide)
    }

    /// What to plan `task` with. A draft has no use for tools that share no words with it.
    fn catalog_for(self, task: &str) -> Document {
        match untrack(|| self.has_model()) {
            true => self.offering().1,
            false => for_task(&self.editor.document_untracked(), &self.catalog.sources.get_untracked(), task),
        }
    }

    pub fn start(self) {
        let task = self.task.get_untracked();
        self.with_apps_for(task.clone(), Arc::new(move || self.plan(task.clone())));
    }

    /// Takes a saved plan for the task if there is one. Planning a workflow's own task again asks for something new.
    fn plan(self, task: String) {
        let open_id = self.editor.workflow_id.get_untracked();
        let (document, catalog) = (self.editor.document_untracked(), self.catalog_for(&task));
        if task.trim().is_empty() || (document.task() == Some(task.trim()) && !document.steps().is_empty()) {
            return self.start_afresh(task, catalog);
        }
        let search = async move { (saved::find(&task, &catalog, &open_id).await, task, catalog) };
        self.run(search, move |(found, task, catalog)| match found {
            Some((title, plan)) => self.reuse(&title, plan, task),
            None => self.start_afresh(task, catalog),
        });
    }

    fn reuse(self, title: &str, plan: Plan, task: String) {
        if !self.land(&plan) {
            return;
        }
        self.remarks.set(Outcome { plan: Some(plan), failure: None, attempts: Vec::new() }.remarks());
        self.editor.distrust_if_it_may_disclose();
        let id = self.editor.workflow_id.get_untracked();
        let text = format!("Reused the plan of “{title}”, which has the same task and tools.");
        self.editor.notices.offer(Tone::Success, text, "Plan afresh", move || {
            if self.editor.workflow_id.get_untracked() == id {
                self.start_afresh(task.clone(), self.catalog_for(&task));
            }
        });
    }

    fn start_afresh(self, task: String, catalog: Document) {
        if self.running.read_untracked().is_some() {
            return;
        }
        let settings = self.connection.settings.get_untracked().filter(|_| plan::can_plan(&task, &catalog).is_ok());
        let Some(settings) = settings else {
            let has_schedule = plan::names_schedule(&task);
            let draft = move || self.draft(&task, &catalog);
            return if has_schedule { self.editor.with_parser(draft) } else { draft() };
        };
        let options = self.options();
        let job = async move {
            plan::plan_with(&BrowserHost, &settings, &options, &task, &catalog, |event| self.record(event)).await
        };
        self.ask(job, move |outcome| self.finish(outcome));
    }

    fn draft(self, task: &str, catalog: &Document) {
        self.clear();
        match plan::draft_in(BrowserHost.time_zone(), task, catalog) {
            Outcome { plan: Some(plan), .. } => _ = self.land(&plan),
            outcome => self.finish(outcome),
        }
    }

    /// How the user wants the model to plan. A workflow from outside may call nothing before its review.
    pub fn options(self) -> Options {
        let chosen = self.connection.preferences.get_untracked();
        let may_look_up = chosen.allows_lookups && self.editor.trusted.get_untracked() && self.knows_every_tool();
        Options {
            syntax: chosen.syntax,
            context_tokens: chosen.context_tokens,
            lookups: may_look_up.then(|| Lookups { base: page_url(), secrets: untrack(|| self.secrets.secrets()) }),
            ..Options::default()
        }
    }

    /// A review shows only the tools that are called, so any other that a lookup could call has to be of the user's own
    /// catalog, or on the page's own server.
    fn knows_every_tool(self) -> bool {
        let (document, sources) = (self.editor.document_untracked(), self.catalog.sources.get_untracked());
        let url = |tool: &Arc<Tool>| tool.http_url().map(str::to_owned);
        let own = sources.iter().flat_map(Document::tools);
        let known: HashSet<String> = own.chain(document.called_tools()).filter_map(url).collect();
        let page = page_url();
        let is_here =
            |url: &str| page.as_ref().is_some_and(|page| page.join(url).is_ok_and(|it| it.origin() == page.origin()));
        let readers = document.tools().iter().filter(|tool| tool.has_safe_method());
        readers.filter_map(url).all(|url| known.contains(&url) || is_here(&url))
    }

    /// The connected model. If there is none, the dialog that connects one opens.
    pub fn model(self) -> Option<ModelSettings> {
        let settings = self.connection.settings.get_untracked();
        if settings.is_none() {
            self.connection.dialog.set(Some(Purpose::Settings));
        }
        settings
    }

    /// Runs a job that asks the model and passes its events to [`Self::record`]. Prompts and replies are Python, so the
    /// parser comes first.
    pub fn ask<T: 'static>(self, job: impl Future<Output = T> + 'static, done: impl FnOnce(T) + 'static) {
        // It may hold a whole run, and in an unoptimised build each future around it would copy that on the stack.
        let job = Box::pin(job);
        let job = async move {
            self.editor.fetch_parser().await?;
            Ok::<T, Unavailable>(job.await)
        };
        self.run(job, move |result| match result {
            Ok(result) => done(result),
            Err(cause) => {
                self.failure.set(Some(Failure { message: cause.to_string(), draft: None, cause: Cause::Request }))
            }
        });
    }

    /// Does nothing while another job is under way. `done` is not called after Stop, or once another workflow is open.
    fn run<T>(self, job: impl Future<Output = T> + 'static, done: impl FnOnce(T) + 'static) {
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
        self.editor.notices.dismiss_passing();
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
        let lacks_tools = matches!(error, PlanError::Impossible(_) | PlanError::NoTools);
        if let Some(attempt) = self.attempts.write().last_mut().filter(|_| lacks_tools) {
            attempt.failure = Some(message.clone());
        }
        self.failure.set(Some(Failure {
            message,
            draft,
            cause: if lacks_tools { Cause::Tools } else { Cause::Model },
        }));
    }

    fn clear(self) {
        self.attempts.set(Vec::new());
        self.notes.set(Notes::default());
        self.remarks.set(Vec::new());
        self.app_offer.set(None);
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
        let attempts = &mut *self.attempts.write();
        match (event, attempts.len().saturating_sub(1), attempts.last_mut()) {
            (Event::Started(attempt), ..) => attempts.push(attempt),
            (Event::Progress(progress), _, Some(current)) => current.record(&progress),
            (Event::Finished(attempt), _, Some(current)) => *current = attempt,
            (event, index, _) => self.notes.write().record(index, event),
        }
    }

    fn finish(self, outcome: Outcome) {
        let (remarks, Outcome { plan, failure, attempts }) = (outcome.remarks(), outcome);
        match (plan, failure) {
            // The note on its label says all that there is to say of a draft.
            (Some(plan), _) if plan.document.field(plan::DRAFT_KEY).is_some() => _ = self.land(&plan),
            (Some(plan), None) => {
                if self.land(&plan) {
                    let steps = counted(plan.document.steps().iter().filter(|step| !step.is_output()).count(), "step");
                    let repairs = match repairs_in(&attempts) {
                        0 => String::new(),
                        count => format!(" after {}", counted(count, "repair")),
                    };
                    self.editor.notices.show(Tone::Success, format!("Planned {steps}{repairs}. Nothing has run yet."));
                    self.remarks.set(remarks);
                }
            }
            (draft, Some(error @ PlanError::Model(_))) | (draft @ None, Some(error)) => self.fail(&error, draft),
            (Some(draft), Some(error)) => {
                self.open_draft(&draft);
                self.remarks.set(remarks);
                self.editor.notices.show(Tone::Warning, error);
            }
            (None, None) => {}
        }
    }
}
