//! Rule: a step that only reads is there for its result, so something should use it.

use planwire_builtin::Construct;
use std::collections::HashSet;

use planwire_document::Step;

use super::report::{Report, remove_step, warning};
use crate::Code;

pub(super) fn check(report: &mut Report<'_>) {
    let document = report.document;
    // With no mapping yet, every result that belongs in it would be reported.
    if report.diagnostics.iter().any(|found| found.is(Code::MissingOutput) || found.is(Code::EmptyOutput)) {
        return;
    }
    let reads_only = |step: &Step| document.tool(step.name()).map(|tool| !document.writes(tool));
    let steps = document.steps();
    // Without a mapping every output is in the result. Then only a read ahead of a write suggests a dropped wire.
    let end = if steps.iter().any(|step| step.is_output()) {
        steps.len()
    } else {
        steps.iter().rposition(|step| reads_only(step) == Some(false)).unwrap_or(0)
    };
    let read: HashSet<&str> =
        steps.iter().flat_map(|step| step.references()).map(|(_, wire)| wire.step.as_str()).collect();
    for (key, step) in document.keyed_steps().take(end) {
        let id = step.id();
        if !read.contains(id)
            && step.construct().is_none_or(|construct| construct == Construct::Value)
            && reads_only(step) == Some(true)
            && document.step_index(key).and_then(|index| document.try_of(index)).is_none()
            && !document.tool(step.name()).is_some_and(|tool| tool.is_wait())
            && !document.gives_result(step)
            && !report.meant.contains(id)
            && !report.shared_ids.contains(id)
        {
            let message = format!(
                "No step uses the result of `{key}`, and it changes nothing. Wire its output somewhere, or remove it."
            );
            report.add(warning(Code::UnusedResult, message).on(key).fixes([remove_step(key)]));
        }
    }
}
