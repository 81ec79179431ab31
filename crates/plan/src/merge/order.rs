//! Which steps wait for which: as a workflow has it, and as the same lines would have it in a fresh plan.

use std::collections::HashMap;

use indexmap::IndexMap;
use planwire_document::{Document, DocumentError, Step, step_list};
use serde_json::Value;

const WORD: usize = u64::BITS as usize;

/// The steps as they are listed, but each behind those that it reads or waits for, and the output last.
/// A circle is cut where it closes.
pub(super) fn runnable(steps: Vec<Step>) -> Vec<Step> {
    let places: HashMap<&str, usize> = steps.iter().enumerate().rev().map(|(place, step)| (step.id(), place)).collect();
    let sources = |place: usize| {
        let mut sources: Vec<usize> = steps[place].dependencies().filter_map(|id| places.get(id).copied()).collect();
        sources.sort();
        (place, sources.into_iter())
    };
    let (outputs, calls): (Vec<usize>, Vec<usize>) = (0..steps.len()).partition(|place| steps[*place].is_output());
    let (mut sorted, mut is_seen) = (Vec::with_capacity(steps.len()), vec![false; steps.len()]);
    for root in calls.into_iter().chain(outputs) {
        let mut trail = Vec::from_iter((!std::mem::replace(&mut is_seen[root], true)).then(|| sources(root)));
        while let Some((place, rest)) = trail.last_mut() {
            if let Some(source) = rest.find(|source| !std::mem::replace(&mut is_seen[*source], true)) {
                trail.push(sources(source));
            } else {
                sorted.push(steps[*place].clone());
                trail.pop();
            }
        }
    }
    sorted
}

/// The step with its id written out. In a plan's lines a tool's name alone means the nearest call of that tool.
pub(super) fn named(step: &Step, id: &str) -> Step {
    step.edited(|json| json["id"] = id.into())
}

pub(super) struct Order {
    lines: IndexMap<String, Step>,
    /// For each line, a bit for each earlier one that ends before it starts.
    awaited: Vec<Vec<u64>>,
}

impl Order {
    /// What the references and `after`s of these [`runnable`] steps say.
    pub fn of(steps: impl IntoIterator<Item = Step>) -> Self {
        let lines: IndexMap<String, Step> = steps.into_iter().map(|step| (step.id().to_owned(), step)).collect();
        let mut awaited: Vec<Vec<u64>> = Vec::with_capacity(lines.len());
        for (place, step) in lines.values().enumerate() {
            let mut bits = vec![0; place.div_ceil(WORD)];
            for source in step.dependencies().filter_map(|id| lines.get_index_of(id)).filter(|source| *source < place) {
                bits.iter_mut().zip(&awaited[source]).for_each(|(own, inherited)| *own |= inherited);
                bits[source / WORD] |= 1 << (source % WORD);
            }
            awaited.push(bits);
        }
        Self { lines, awaited }
    }

    /// What the planner makes of these [`runnable`] steps as the lines of a new plan.
    pub fn afresh(steps: &[Step], catalog: &Document) -> Result<Self, DocumentError> {
        let lines = steps.iter().map(|step| named(step, step.id()).json().clone()).collect();
        let step = |line| if let Value::Object(fields) = line { Some(Step::new(fields)) } else { None };
        Ok(Self::of(step_list::from_steps(lines, catalog)?.into_iter().filter_map(step)))
    }

    pub fn line(&self, id: &str) -> Option<&Step> {
        self.lines.get(id)
    }

    /// Whether `step` cannot start until `other` has ended.
    pub fn waits(&self, step: &str, other: &str) -> bool {
        let places = self.lines.get_index_of(step).zip(self.lines.get_index_of(other));
        places.is_some_and(|(step, other)| other < step && self.awaited[step][other / WORD] >> (other % WORD) & 1 == 1)
    }

    /// Each step, with one that it waits for here and not in `other`.
    pub fn waits_beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a str, &'a Step)> {
        let sources = |step: &'a Step| step.dependencies().filter_map(|id| self.line(id)).map(|it| (step.id(), it));
        self.lines.values().flat_map(sources).filter(|(step, source)| !other.waits(step, source.id()))
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.waits_beyond(other).chain(other.waits_beyond(self)).next().is_none()
    }
}
