//! One run as the page shows it: the engine's trace, and the workflow that it belongs to.

use std::{ops::Deref, sync::Arc};

use indexmap::IndexMap;
use planwire_connect::{exchange::ShownRequest, host::Host};
use planwire_document::{Document, INPUT_ID, http::SecretName};
use planwire_run::debug::{Scope, StepRecord, Trace, innermost};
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
    pub fn past(trace: Trace, now: &Document) -> Self {
        Self { trace, legend: Legend::of(now), ..Self::default() }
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

    /// The element of a `for_each` list that a call is made for.
    pub fn element(&self, call: &CallId) -> Option<&Value> {
        let list = self.document.step(&call.step)?.keys().for_each.as_ref()?.0.reference()?;
        let StepState::Done(output) = &self.step(&list.step)?.state else { return None };
        list.path.get(&output.value)?.get(call.item?)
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
