//! Rule: an `end` neither races a write nor cuts off steps that could then never run.

use planwire_document::{Edit, Step};

use super::report::{Report, fix, names, warning};
use crate::skips::{Skips, sources_first};
use crate::{Code, Fix};

/// Each `end` has one bit in a step's masks, which keeps the work linear.
const MOST_ENDS: usize = u64::BITS as usize;

fn order(step: &str, after: &str, waits: bool) -> Edit {
    Edit::SetOrder { step: step.to_owned(), after: after.to_owned(), waits }
}

pub(super) fn check(report: &mut Report<'_>) {
    let (document, steps) = (report.document, report.document.steps());
    let is_end = |index: &usize| document.is_end(&steps[*index]) && document.loop_of(*index).is_none();
    let ends: Vec<usize> = (0..steps.len()).filter(is_end).take(MOST_ENDS).collect();
    if ends.is_empty() || !report.shared_ids.is_empty() {
        return;
    }
    // By step: the ends that it comes after, and those that it comes before.
    let mut follows = vec![0_u64; steps.len()];
    ends.iter().enumerate().for_each(|(bit, end)| follows[*end] = 1 << bit);
    let mut precedes = follows.clone();
    let waited = |index: usize| document.awaited_by(index).into_iter();
    let sorted = sources_first(document);
    for &index in &sorted {
        waited(index).for_each(|source| follows[index] |= follows[source]);
    }
    for &index in sorted.iter().rev() {
        waited(index).for_each(|source| precedes[source] |= precedes[index]);
    }

    let skips = Skips::of(document);
    for (index, step) in steps.iter().enumerate() {
        let outermost = document.seen_from(ends[0], index);
        let ordered = follows[outermost] | precedes[outermost];
        let mut unordered = ends.iter().enumerate().filter(|(bit, _)| ordered & (1 << bit) == 0).map(|(_, end)| *end);
        let Some(end) = unordered.find(|end| !skips.are_exclusive(index, *end)) else { continue };
        if !document.tool(step.name()).is_some_and(|tool| document.writes(tool)) {
            continue;
        }
        let (key, is_sure, end) = (step.id(), skips.always_runs(end), steps[end].id());
        let message = format!(
            "`{key}` writes, and comes neither before nor after `{end}`, so timing decides whether it is sent when the run ends early. Give the two an order."
        );
        let later = (!is_sure).then(|| fix(format!("Wait for `{end}`"), order(key, end, true)));
        let sooner = fix(format!("Finish it before `{end}`"), order(end, key, true));
        report.add(warning(Code::WriteRacesEnd, message).on(key).fixes(later).fixes([sooner]));
    }
    for end in ends.into_iter().filter(|end| skips.always_runs(*end)).map(|end| steps[end].id()) {
        let follows = |step: &&Step| !step.is_output() && step.id() != end && step.dependencies().any(|id| id == end);
        let followers: Vec<&Step> = steps.iter().map(AsRef::as_ref).filter(follows).collect();
        if !followers.is_empty() {
            let message = format!(
                "`{end}` has no condition, so it always ends the run, and {} can never start. Give it `when` or `unless`, or put it last.",
                names(followers.iter().map(|step| step.id()))
            );
            report.add(warning(Code::EndCutsOff, message).on(end).fixes(put_last(end, &followers)));
        }
    }
}

/// Turns the order round, unless a follower reads the `end`, which no order can undo.
fn put_last(end: &str, followers: &[&Step]) -> Option<Fix> {
    let is_read = followers.iter().flat_map(|step| step.references()).any(|(_, wire)| wire.step == end);
    let turned = followers.iter().flat_map(|step| [order(step.id(), end, false), order(end, step.id(), true)]);
    (!is_read).then(|| fix(format!("Put `{end}` last"), Edit::Batch { edits: turned.collect() }))
}
