//! One run as the page shows it: the engine's trace, and the workflow that it belongs to.

use std::{ops::Deref, sync::Arc};

use indexmap::IndexMap;
use planwire_connect::{exchange::ShownRequest, host::Host};
use planwire_document::{Document, INPUT_ID, http::SecretName};
use planwire_run::debug::{Notes, Scope, StepRecord, Trace, innermost};
use planwire_run::{CallId, INTERNAL_KEYS, RunEvent, StepState};
use serde_json::Value;

use super::legend::Legend;
use crate::browser::{BrowserHost, page_url};

const SAMPLE_EMAIL: &str = "/samples/email";

#[derive(Default)]
pub struct Record {
    /// The workflow, or the part of it, as it was when the run started. The history keeps none.
    pub document: Document,
    pub secrets: Vec<SecretName>,
    pub trace: Trace,
    pub legend: Legend,
    /// What a model has written so far in each turn, by the turn's path, such as `desk/model_3`. Oldest first.
    pub streamed: IndexMap<String, String>,
    /// The address of the sample outbox, once a step has sent an email there.
    pub outbox: Option<String>,
    /// They belong to no step of the trace.
    pub input_warnings: Vec<String>,
}

impl Deref for Record {
    type Target = Trace;

    fn deref(&self) -> &Trace {
        &self.trace
    }
}

impl Record {
    pub fn new(document: Document, secrets: Vec<SecretName>, scope: Scope) -> Self {
        let (trace, legend) = (Trace::new(&document, scope, BrowserHost.now_ms()), Legend::of(&document));
        Self { trace, legend, document, secrets, ..Self::default() }
    }

    /// A run from the history. Its steps go by what they are in the workflow as it is `now`.
    pub fn past((trace, notes): (Trace, Notes), now: &Document) -> Self {
        let mut legend = Legend::of(now);
        legend.notes = notes;
        Self { trace, legend, ..Self::default() }
    }

    /// The step with this id as its node shows it, and whether that is a sum over a loop's items. It may be a path too.
    pub fn shown(&self, id: &str) -> Option<(Arc<StepRecord>, bool)> {
        let own = self.legend.record_in(&self.steps, id).or_else(|| self.step(id));
        if let Some(step) = own {
            return Some((step.clone(), false));
        }
        let mut sum = self.legend.summed(&self.steps, id)?;
        if self.scope.pinned.contains(id) {
            sum.state = StepState::Skipped { reason: "Its pin stands in for it, for every item.".to_owned() };
        }
        Some((Arc::new(sum), true))
    }

    /// No text means that the turn starts, or starts over.
    pub fn stream(&mut self, call: &CallId, text: &str) {
        let written = self.streamed.entry(call.to_string()).or_default();
        if text.is_empty() {
            written.clear();
        }
        written.push_str(text);
    }

    /// The path of an item of the step that is shown as `path`.
    pub fn path_of_item(&self, path: &str, item: usize) -> String {
        self.legend.path_of_summed(&self.steps, path, item).unwrap_or_else(|| format!("{path} #{}", item + 1))
    }

    /// This run's notes, unless `call` is not its own: the inspector keeps showing the calls of earlier runs.
    pub fn notes_on(&self, path: &str, call: &Arc<StepRecord>) -> Option<&Notes> {
        // In place of a step, its expression that failed is shown.
        let beside = path.rsplit_once('/').and_then(|(outer, _)| self.step(outer));
        let is_own =
            || self.step(path).into_iter().chain(beside.iter().flat_map(|outer| outer.children())).any(|it| it == call);
        (self.end.is_none() || is_own()).then_some(&self.legend.notes)
    }

    /// Whether `value` is text that `to_csv` wrote, or that a server sent as CSV.
    pub fn is_csv(&self, value: &Value) -> bool {
        let says_csv = |(name, value): &(String, String)| name == "content-type" && value.starts_with("text/csv");
        value.is_string()
            && self.document.steps().iter().any(|step| {
                let Some(StepState::Done(output)) = self.step(step.id()).map(|seen| &seen.state) else { return false };
                let writes_csv =
                    step.name() == "to_csv" && self.document.tool(step.name()).is_some_and(|tool| tool.is_builtin());
                (writes_csv || output.headers.iter().any(says_csv)) && *output.value == *value
            })
    }

    /// Gives the index of the step that has changed.
    pub fn take_in(&mut self, event: RunEvent) -> Option<usize> {
        if let (None, RunEvent::Sent { request, .. }) = (&self.outbox, innermost(&event)) {
            self.outbox = outbox_of(request);
        }
        if let RunEvent::Warning { step, message } = &event
            && step == INPUT_ID
        {
            self.input_warnings.push(message.clone());
        }
        self.trace.take_in(&self.document, event)
    }
}

/// An output as the user is to see it.
pub fn without_internals(output: &Arc<Value>) -> Arc<Value> {
    let is_internal = |key: &String| INTERNAL_KEYS.contains(&key.as_str());
    match output.as_object().filter(|fields| fields.keys().any(is_internal)) {
        Some(fields) => {
            let own = fields.iter().filter(|(key, _)| !is_internal(key));
            Arc::new(own.map(|(key, value)| (key.clone(), value.clone())).collect())
        }
        None => output.clone(),
    }
}

fn outbox_of(request: &ShownRequest) -> Option<String> {
    let root = request.url.strip_suffix(SAMPLE_EMAIL)?;
    let own = page_url()?.join(&format!(".{SAMPLE_EMAIL}")).ok()?;
    (own.as_str() == request.url).then(|| format!("{root}/samples/outbox"))
}
