//! Rule: a required field of the result does not hang on a step that may be skipped, unless it has a fallback.

use planwire_document::{OUTPUT_ID, Step};

use super::report::{Report, warning};
use crate::{Code, skips::Skips, wire_type::place};

pub(super) fn check(report: &mut Report<'_>) {
    let document = report.document;
    let may_skip = |step: &Step| ["when", "unless", "on_error"].iter().any(|key| step.has(key));
    let Some(output) = document.step(OUTPUT_ID).filter(|_| document.steps().iter().any(|step| may_skip(step))) else {
        return;
    };
    let mut skips = Skips::of(document);
    let Some(known) = skips.unless_ended() else { return };
    for (at, template) in output.templates() {
        let target =
            at.within_args().and_then(|inner| report.required.follow(document.args_schema(output), &inner).ok());
        if target.is_none_or(|target| target.is_optional || target.may_be_missing) {
            continue;
        }
        let unsure = template.slots().find(|slot| !skips.of_slot(slot).is_subset(&known));
        let Some(last) = unsure.and_then(|slot| slot.references().last()) else { continue };
        let message = format!(
            "{} is required, but `{last}` is not there when its step is skipped or ends the other way, and then the run fails. Add a fallback, `{{{} ?? …}}`, or make the field optional.",
            place(OUTPUT_ID, at),
            last.source(),
        );
        report.add(warning(Code::OutputMayBeSkipped, message).at(OUTPUT_ID, at).wire(Some(last)));
    }
}
