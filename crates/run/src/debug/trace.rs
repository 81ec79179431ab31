//! One run, built up from its events. Taking one in costs the same however long the run is.

use std::sync::Arc;

use planwire_document::Document;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Aim, DependentWrite, Scope, StepRecord, Steps, dry, step_record::step_of};
use crate::{CallId, Outcome, RunEvent, StepState};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub scope: Scope,
    pub started_ms: u64,
    /// How the run ended, and how long it took. A partial or dry run has `null` for a result.
    pub end: Option<(Outcome, u64)>,
    /// In the order of the document.
    pub steps: Steps,
    pub steps_ended: usize,
    pub warnings: usize,
    /// The `end` step that gave the result.
    pub ended_by: Option<String>,
    pub dependent_writes: Vec<DependentWrite>,
    /// How many values [`Self::abridged`] has cut, and how many steps and calls it has left out.
    pub values_cut: usize,
    pub calls_omitted: usize,
}

/// A step or item somewhere in a run.
pub struct Placed<'a> {
    /// Such as `each #2/send`.
    pub path: String,
    /// Where its own part of `path` begins.
    pub name_at: usize,
    pub depth: usize,
    pub record: &'a Arc<StepRecord>,
}

impl Trace {
    pub fn new(document: &Document, scope: Scope, started_ms: u64) -> Self {
        // A step in a loop is recorded within each item. The loop's end has what they left together.
        let is_outermost = |index: &usize| {
            document
                .loop_of(*index)
                .is_none_or(|frame| document.end_of(frame) == Some(*index) && document.loop_of(frame).is_none())
        };
        let ids = (0..document.steps().len()).filter(is_outermost).map(|index| document.steps()[index].id());
        let waiting = Arc::<StepRecord>::default();
        let steps = ids.filter(|id| !scope.unneeded.contains(*id)).map(|id| (id.to_owned(), waiting.clone()));
        Self { steps: Steps(steps.collect()), scope, started_ms, ..Self::default() }
    }

    /// The step with this id, or at a path such as `each #2/send`.
    pub fn step(&self, path: &str) -> Option<&Arc<StepRecord>> {
        let (mut steps, mut found) = (&self.steps, None);
        for (id, item) in path.split('/').map(part_of_path) {
            let step = steps.0.get(id)?;
            let call = item.map_or(Some(step), |item| step.calls.get(&item))?;
            (steps, found) = (&call.inside, Some(call));
        }
        found
    }

    /// Gives the index in `steps` of the step that has changed.
    pub fn take_in(&mut self, document: &Document, event: RunEvent) -> Option<usize> {
        if let RunEvent::Finished { at_ms, outcome } = event {
            self.finish(document, outcome, at_ms);
            return None;
        }
        let (index, _, step) = self.steps.0.get_full_mut(step_of(&event)?)?;
        self.warnings += usize::from(matches!(innermost(&event), RunEvent::Warning { .. }));
        let had_ended = step.state.has_ended();
        Arc::make_mut(step).take_in(event);
        self.steps_ended = self.steps_ended + usize::from(step.state.has_ended()) - usize::from(had_ended);
        Some(index)
    }

    fn finish(&mut self, document: &Document, mut outcome: Outcome, at_ms: u64) {
        if let Outcome::Succeeded { result } = &mut outcome {
            let is_done = |id: &str| self.step(id).is_some_and(|step| matches!(step.state, StepState::Done(_)));
            let end = document.steps().iter().find(|step| document.is_end(step) && is_done(step.id()));
            self.ended_by = end.map(|step| step.id().to_owned());
            if self.scope.aim != Aim::Whole {
                *result = Arc::new(Value::Null);
            }
        }
        if self.scope.aim == Aim::Dry {
            self.dependent_writes = dry::dependent_writes(document, &self.steps);
        }
        self.end = Some((outcome, at_ms.saturating_sub(self.started_ms)));
    }

    /// For a run that was put aside, and has ended without being taken up again.
    pub fn cut_short(&mut self, at_ms: u64) {
        for step in self.steps.0.values_mut().filter(|step| step.state == StepState::Running) {
            Arc::make_mut(step).end(StepState::Cancelled, at_ms);
            self.steps_ended += 1;
        }
        self.end.get_or_insert((Outcome::Cancelled, at_ms.saturating_sub(self.started_ms)));
    }

    /// Notes that a call has begun, or ceased, to wait for the user. Gives the index of its outermost step.
    pub fn set_asking(&mut self, call: &CallId, is_asking: bool) -> Option<usize> {
        let path = call.to_string();
        let index = self.steps.0.get_index_of(call.outermost_step())?;
        let count = |call: &mut StepRecord| {
            call.questions = call.questions.saturating_add_signed(if is_asking { 1 } else { -1 });
        };
        let mut steps = &mut self.steps;
        for (id, item) in path.split('/').map(part_of_path) {
            let step = steps.entry(id);
            count(step);
            let call = step.call(item);
            if item.is_some() {
                count(call);
            }
            steps = &mut call.inside;
        }
        Some(index)
    }

    pub fn count_calls(&self, test: fn(&StepRecord) -> bool) -> usize {
        self.steps.0.values().map(|step| step.count_calls(test)).sum()
    }

    /// The result of a whole run that succeeded with no pin, unless the history has cut anything.
    pub fn real_result(&self) -> Option<&Value> {
        let Some((Outcome::Succeeded { result }, _)) = &self.end else { return None };
        (self.scope.aim == Aim::Whole && self.scope.pinned.is_empty() && self.values_cut == 0).then_some(result)
    }

    pub fn failures(&self) -> usize {
        self.count_calls(StepRecord::has_failed)
    }

    /// The first `limit` steps and items that pass `test`, each followed by those within it, and how many there are.
    pub fn list(&self, limit: usize, test: fn(&StepRecord) -> bool) -> (Vec<Placed<'_>>, usize) {
        let mut listing = Listing { found: Vec::new(), count: 0, limit, test };
        for (id, step) in &self.steps.0 {
            listing.visit("", format_args!("{id}"), 0, step);
        }
        (listing.found, listing.count)
    }
}

struct Listing<'a> {
    found: Vec<Placed<'a>>,
    count: usize,
    limit: usize,
    test: fn(&StepRecord) -> bool,
}

impl<'a> Listing<'a> {
    fn visit(&mut self, parent: &str, name: std::fmt::Arguments<'_>, depth: usize, record: &'a Arc<StepRecord>) {
        let has_room = self.count < self.limit;
        let path = if has_room { format!("{parent}{name}") } else { String::new() };
        if (self.test)(record) {
            self.count += 1;
            let name_at = parent.len() + usize::from(depth > 0);
            self.found.extend(has_room.then(|| Placed { path: path.clone(), name_at, depth, record }));
        }
        for (item, call) in &record.calls {
            self.visit(&path, format_args!(" #{}", item + 1), depth + 1, call);
        }
        for (id, step) in &record.inside.0 {
            self.visit(&path, format_args!("/{id}"), depth + 1, step);
        }
    }
}

/// What has happened, however deep in bodies.
pub fn innermost(mut event: &RunEvent) -> &RunEvent {
    while let RunEvent::Inside { event: inner, .. } = event {
        event = inner;
    }
    event
}

/// `each #2` is the item 1 of `each`.
pub(super) fn part_of_path(part: &str) -> (&str, Option<usize>) {
    match part.split_once(" #") {
        Some((id, number)) => (id, number.parse::<usize>().ok().and_then(|number| number.checked_sub(1))),
        None => (part, None),
    }
}
