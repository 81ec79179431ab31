//! One run as the page shows it, built up from the engine's events.

use std::collections::{BTreeMap, HashMap};

use planwire_engine::{
    Document, builtin,
    control::Control,
    http::{SecretName, ShownRequest},
    run::{CallId, Failure, Outcome, RunEvent, StepState},
};
use serde_json::Value;

use super::step_record::{Attempt, StepRecord};
use crate::editor::{self, Badge};

const SAMPLE_EMAIL: &str = "/samples/email";

pub struct Record {
    /// The workflow as it was when the run started.
    pub document: Document,
    pub secrets: Vec<SecretName>,
    pub started_ms: u64,
    /// How the run ended, and how long it took.
    pub end: Option<(Outcome, u64)>,
    /// The address of the sample outbox, once a step has put an email there.
    pub outbox: Option<String>,
    /// In the order of the document's steps.
    steps: Vec<StepRecord>,
    /// The items or rounds that have begun, by step id.
    items: HashMap<String, BTreeMap<usize, StepRecord>>,
}

impl Record {
    pub fn new(document: Document, secrets: Vec<SecretName>, started_ms: u64) -> Self {
        let steps = vec![StepRecord::default(); document.steps().len()];
        Self { steps, items: HashMap::new(), document, secrets, started_ms, end: None, outbox: None }
    }

    pub fn step(&self, id: &str) -> Option<&StepRecord> {
        self.steps.get(self.document.step_index(id)?)
    }

    pub fn steps(&self) -> &[StepRecord] {
        &self.steps
    }

    pub fn items(&self, id: &str) -> Option<&BTreeMap<usize, StepRecord>> {
        self.items.get(id)
    }

    /// The element of a `for_each` list that a call is made for.
    pub fn element(&self, call: &CallId) -> Option<&Value> {
        let list = Control::of(self.document.step(&call.step)?).ok()?.for_each?.list.reference()?;
        let StepState::Done(output) = &self.step(&list.step)?.state else { return None };
        list.path.get(&output.value)?.get(call.item?)
    }

    /// Whether `value` is text that `to_csv` wrote, or that a server sent as CSV.
    pub fn is_csv(&self, value: &Value) -> bool {
        let says_csv = |(name, value): &(String, String)| name == "content-type" && value.starts_with("text/csv");
        value.is_string()
            && self.document.steps().iter().zip(&self.steps).any(|(step, seen)| {
                let StepState::Done(output) = &seen.state else { return false };
                let writes_csv = step.name() == "to_csv"
                    && self.document.tool(step.name()).is_some_and(|tool| builtin::is_builtin(tool));
                (writes_csv || output.headers.iter().any(says_csv)) && *output.value == *value
            })
    }

    /// Changes a step, or one of its items.
    fn change(&mut self, id: &str, item: Option<usize>, change: impl FnOnce(&mut StepRecord)) {
        if let Some(item) = item {
            change(self.items.entry(id.to_owned()).or_default().entry(item).or_default());
        } else if let Some(step) = self.document.step_index(id).and_then(|index| self.steps.get_mut(index)) {
            change(step);
        }
    }

    fn change_attempt(&mut self, id: &str, item: Option<usize>, change: impl FnOnce(&mut Attempt)) {
        self.change(id, item, |call| _ = call.attempts.last_mut().map(change));
    }

    /// Notes that a call has begun, or ceased, to wait for the user.
    pub fn set_asking(&mut self, call: &CallId, is_asking: bool) {
        let count = |call: &mut StepRecord| {
            call.questions = call.questions.saturating_add_signed(if is_asking { 1 } else { -1 });
        };
        self.change(&call.step, None, count);
        if call.item.is_some() {
            self.change(&call.step, call.item, count);
        }
    }

    pub fn take_in(&mut self, event: RunEvent) {
        match event {
            RunEvent::Started { step, at_ms, items } => self.change(&step, None, |step| {
                step.begin(at_ms);
                step.items.total = items;
            }),
            RunEvent::Asked { question, .. } => self.set_asking(&question.call, true),
            RunEvent::Sent { step, item, at_ms, request } => self.change(&step, item, |call| {
                call.begin(at_ms);
                call.attempts.push(Attempt { request, response: None, retry: None });
            }),
            RunEvent::Received { step, item, response, .. } => {
                self.change_attempt(&step, item, |attempt| attempt.response = Some(response));
            }
            RunEvent::Retrying { step, item, delay_ms, failure, .. } => {
                self.change_attempt(&step, item, |attempt| attempt.retry = Some((failure.message, delay_ms)));
            }
            RunEvent::Withheld { .. } | RunEvent::Inside { .. } => {}
            RunEvent::Warning { step, message } => self.change(&step, None, |step| step.warnings.push(message)),
            RunEvent::ItemEnded { step, item, at_ms, state } => {
                self.change(&step, None, |step| {
                    step.items.ended += 1;
                    step.items.failed += usize::from(matches!(state, StepState::Failed(_)));
                });
                self.end_call(&step, Some(item), state, at_ms);
            }
            RunEvent::Ended { step, at_ms, state } => {
                self.end_call(&step, None, state, at_ms);
                self.cut_items_short(&step, at_ms);
            }
            RunEvent::Finished { at_ms, outcome } => self.end = Some((outcome, at_ms.saturating_sub(self.started_ms))),
        }
    }

    fn end_call(&mut self, id: &str, item: Option<usize>, state: StepState, at_ms: u64) {
        let (is_news, mut outbox) = (self.outbox.is_none() && matches!(state, StepState::Done(_)), None);
        self.change(id, item, |call| {
            outbox = call.attempts.last().filter(|_| is_news).and_then(|attempt| outbox_of(&attempt.request));
            call.end(state, at_ms);
        });
        self.outbox = self.outbox.take().or(outbox);
    }

    /// Items that are open when their step ends get no event of their own.
    fn cut_items_short(&mut self, id: &str, at_ms: u64) {
        let is_unknown = self.step(id).is_some_and(StepRecord::is_unknown);
        let items = self.items.get_mut(id).into_iter().flat_map(BTreeMap::values_mut);
        for item in items.filter(|item| !item.state.has_ended()) {
            let state = match is_unknown && !item.attempts.is_empty() {
                true => StepState::Failed(Failure::unknown_outcome("Stopped before the server answered.")),
                false => StepState::Cancelled,
            };
            item.end(state, at_ms);
        }
    }

    /// How many calls pass `test`: a step's items if any of them does, or else the step itself.
    pub fn count_calls(&self, test: fn(&StepRecord) -> bool) -> usize {
        let of_step = |id: &str| self.items(id).map_or(0, |items| items.values().filter(|item| test(item)).count());
        let steps = self.document.steps().iter().zip(&self.steps);
        steps.map(|(step, seen)| of_step(step.id()).max(test(seen).into())).sum()
    }

    pub fn failures(&self) -> usize {
        self.count_calls(StepRecord::has_failed)
    }

    pub fn badge(&self, step: &StepRecord) -> Badge {
        step.badge(self.end.is_some())
    }

    /// A step that has been edited since the run gets no badge: the run says nothing about it as it is now.
    pub fn badges(&self, now: &Document) -> HashMap<String, Badge> {
        let steps = self.document.keyed_steps().zip(&self.steps);
        let unchanged = steps.filter(|((key, then), _)| now.step(key).is_some_and(|step| step.json() == then.json()));
        // A node shows the text in place of the state's word, and that a run waits must not go unsaid.
        let on_node = |Badge { state, text }| match state {
            editor::StepState::Asking if !text.is_empty() => {
                Badge { state, text: format!("{} · {text}", state.word()) }
            }
            _ => Badge { state, text },
        };
        unchanged.map(|((key, _), step)| (key.to_string(), on_node(self.badge(step)))).collect()
    }
}

fn outbox_of(request: &ShownRequest) -> Option<String> {
    let root = request.url.strip_suffix(SAMPLE_EMAIL)?;
    let own = crate::host::page_url()?.join(&format!(".{SAMPLE_EMAIL}")).ok()?;
    (own.as_str() == request.url).then(|| format!("{root}/samples/outbox"))
}
