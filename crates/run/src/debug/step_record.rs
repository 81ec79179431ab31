//! What is known of one step of a run, or of one of its items. It holds the items, and the steps of a body, in turn.

use std::{collections::BTreeMap, sync::Arc};

use indexmap::IndexMap;
use planwire_connect::exchange::{ShownRequest, ShownResponse};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Failure, RunEvent, StepState};

/// By id. Records are shared, so a view can hold one while the run goes on, and tell by its pointer that it is as it was.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<(String, Arc<StepRecord>)>", into = "Vec<(String, Arc<StepRecord>)>")]
pub struct Steps(pub IndexMap<String, Arc<StepRecord>>);

impl From<Vec<(String, Arc<StepRecord>)>> for Steps {
    fn from(steps: Vec<(String, Arc<StepRecord>)>) -> Self {
        Self(steps.into_iter().collect())
    }
}

impl From<Steps> for Vec<(String, Arc<StepRecord>)> {
    fn from(steps: Steps) -> Self {
        steps.0.into_iter().collect()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StepRecord {
    pub state: StepState,
    /// Oldest first. A step that loops has none of its own.
    pub attempts: Vec<Attempt>,
    pub warnings: Vec<String>,
    pub items: ItemCounts,
    /// The items or rounds that have begun.
    pub calls: BTreeMap<usize, Arc<StepRecord>>,
    /// The steps within a call, such as those of a `workflow` tool, in the order in which they began.
    pub inside: Steps,
    pub withheld: Option<Withheld>,
    /// How many questions, its own or from within it, wait for the user.
    pub questions: usize,
    /// Known once it has ended.
    pub has_failure_within: bool,
    /// Absent for what ended without taking any time.
    pub began_ms: Option<u64>,
    pub ended_ms: Option<u64>,
}

/// This lets `Arc` compare pointers first.
impl Eq for StepRecord {}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub request: ShownRequest,
    pub response: Option<ShownResponse>,
    /// Why another attempt follows, and after how many milliseconds.
    pub retry: Option<(String, u64)>,
    pub sent_ms: u64,
    pub ended_ms: Option<u64>,
}

/// A write that a dry run did not send.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Withheld {
    pub args: Arc<Value>,
    pub request: Option<ShownRequest>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct ItemCounts {
    /// Known for `for_each`, and not for `repeat`.
    pub total: Option<usize>,
    pub ended: usize,
    pub failed: usize,
}

impl Default for StepRecord {
    fn default() -> Self {
        Self {
            state: StepState::Waiting,
            attempts: Vec::new(),
            warnings: Vec::new(),
            items: ItemCounts::default(),
            calls: BTreeMap::new(),
            inside: Steps::default(),
            withheld: None,
            questions: 0,
            has_failure_within: false,
            began_ms: None,
            ended_ms: None,
        }
    }
}

/// The step that an event is about.
pub(super) fn step_of(event: &RunEvent) -> Option<&str> {
    match event {
        RunEvent::Started { step, .. }
        | RunEvent::Sent { step, .. }
        | RunEvent::Received { step, .. }
        | RunEvent::Retrying { step, .. }
        | RunEvent::ItemEnded { step, .. }
        | RunEvent::Warning { step, .. }
        | RunEvent::Withheld { step, .. }
        | RunEvent::Inside { step, .. }
        | RunEvent::Ended { step, .. } => Some(step),
        RunEvent::Asked { .. } | RunEvent::Finished { .. } => None,
    }
}

impl Steps {
    pub(super) fn entry(&mut self, id: &str) -> &mut StepRecord {
        Arc::make_mut(self.0.entry(id.to_owned()).or_default())
    }
}

impl StepRecord {
    pub fn has_failed(&self) -> bool {
        matches!(self.state, StepState::Failed(_))
    }

    pub fn is_unknown(&self) -> bool {
        matches!(&self.state, StepState::Failed(failure) if failure.outcome_unknown)
    }

    pub fn is_withheld(&self) -> bool {
        self.withheld.is_some()
    }

    pub fn took_ms(&self) -> Option<u64> {
        Some(self.ended_ms?.saturating_sub(self.began_ms?))
    }

    pub fn children(&self) -> impl Iterator<Item = &Arc<Self>> {
        self.calls.values().chain(self.inside.0.values())
    }

    /// How many calls pass `test`: those within it if any of them does, or else itself.
    pub fn count_calls(&self, test: fn(&Self) -> bool) -> usize {
        self.children().map(|child| child.count_calls(test)).sum::<usize>().max(test(self).into())
    }

    /// One of its items, or else itself.
    pub(super) fn call(&mut self, item: Option<usize>) -> &mut Self {
        match item {
            Some(item) => Arc::make_mut(self.calls.entry(item).or_default()),
            None => self,
        }
    }

    /// Takes in an event about this step.
    pub(super) fn take_in(&mut self, event: RunEvent) {
        match event {
            RunEvent::Started { at_ms, items, .. } => {
                self.begin(at_ms);
                self.items = ItemCounts { total: items, ..ItemCounts::default() };
            }
            RunEvent::Sent { item, at_ms, request, .. } => {
                let call = self.call(item);
                call.begin(at_ms);
                call.attempts.push(Attempt { request, response: None, retry: None, sent_ms: at_ms, ended_ms: None });
            }
            RunEvent::Received { item, at_ms, response, .. } => {
                if let Some(attempt) = self.call(item).attempts.last_mut() {
                    (attempt.response, attempt.ended_ms) = (Some(response), Some(at_ms));
                }
            }
            RunEvent::Retrying { item, at_ms, delay_ms, failure, .. } => {
                if let Some(attempt) = self.call(item).attempts.last_mut() {
                    (attempt.retry, attempt.ended_ms) = (Some((failure.message, delay_ms)), Some(at_ms));
                }
            }
            RunEvent::Warning { message, .. } => self.warnings.push(message),
            RunEvent::Withheld { item, at_ms, args, request, .. } => {
                let call = self.call(item);
                call.withheld = Some(Withheld { args: Arc::new(args), request });
                call.end(StepState::Skipped { reason: "A dry run sends no write.".to_owned() }, at_ms);
            }
            RunEvent::Inside { item, event, .. } => {
                let Some(id) = step_of(&event) else { return };
                let call = self.call(item);
                let inner = call.inside.entry(id);
                inner.take_in(*event);
                if let Some(at_ms) = inner.began_ms.or(inner.ended_ms).filter(|_| !call.state.has_ended()) {
                    call.begin(at_ms);
                }
            }
            RunEvent::ItemEnded { item, at_ms, state, .. } => {
                self.items.ended += 1;
                self.items.failed += usize::from(matches!(state, StepState::Failed(_)));
                let call = self.call(Some(item));
                call.skip_stopped(&state);
                call.end(state, at_ms);
            }
            RunEvent::Ended { at_ms, state, .. } => self.end(state, at_ms),
            RunEvent::Asked { .. } | RunEvent::Finished { .. } => {}
        }
    }

    fn begin(&mut self, at_ms: u64) {
        (self.state, self.ended_ms) = (StepState::Running, None);
        self.began_ms.get_or_insert(at_ms);
    }

    /// The steps of an item that is skipped were stopped for that reason, and not by the end of the run.
    fn skip_stopped(&mut self, item: &StepState) {
        let children = self.calls.values_mut().chain(self.inside.0.values_mut());
        for child in
            children.filter(|child| matches!((item, &child.state), (StepState::Skipped { .. }, StepState::Cancelled)))
        {
            let child = Arc::make_mut(child);
            child.state = item.clone();
            child.skip_stopped(item);
        }
    }

    /// What is still open within it gets no event of its own, and ends with it.
    pub(super) fn end(&mut self, state: StepState, at_ms: u64) {
        (self.state, self.questions, self.ended_ms) = (state, 0, Some(at_ms));
        let is_unknown = self.is_unknown();
        let children = self.calls.values_mut().chain(self.inside.0.values_mut());
        for open in children.filter(|child| !child.state.has_ended()) {
            let state =
                match is_unknown && open.count_calls(|call| !call.state.has_ended() && !call.attempts.is_empty()) > 0 {
                    true => StepState::Failed(Failure::unknown_outcome("Stopped before the server answered.")),
                    false => StepState::Cancelled,
                };
            Arc::make_mut(open).end(state, at_ms);
        }
        let has_failure = self.children().any(|child| child.has_failed() || child.has_failure_within);
        self.has_failure_within = has_failure;
    }
}
