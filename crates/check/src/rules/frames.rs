//! Rule: a step is inside a frame that can hold it, and nothing reads into a loop from outside.

use planwire_builtin::Construct;
use planwire_document::{MAX_FRAMES, step::StepKeys};
use planwire_value::Path;

use super::report::{Report, disconnect, error, remove_step, remove_value};
use crate::Code;

pub(super) fn check(report: &mut Report<'_>) {
    let (document, blocks) = (report.document, report.document.blocks());
    for (index, (key, step)) in document.keyed_steps().enumerate() {
        let (parent, at) = (blocks.parent(index), Path::key("inside"));
        if let Some(frame) = step.keys().inside.as_ref().filter(|_| parent.is_none() || step.is_output()) {
            let message = format!(
                "`{key}` cannot be inside `{frame}`. A frame is an earlier `for`, `if`, `else`, `try` or `except`, at most {MAX_FRAMES} deep, and the result is in none."
            );
            report.add(error(Code::MisplacedStep, message).at(key, &at).fixes([remove_value(key, &at)]));
        }
        let lacks = match step.construct() {
            Some(Construct::Continue | Construct::Break) if document.loop_of(index).is_none() => Some("inside a loop"),
            Some(Construct::EndFor) if parent.and_then(|frame| document.end_of(frame)) != Some(index) => {
                Some("last in a loop")
            }
            Some(Construct::Else) if document.partner(index).is_none() => Some("after an `if` or a `try`"),
            Some(Construct::Except) if document.partner(index).is_none() => Some("after a `try`"),
            _ => None,
        };
        if let Some(place) = lacks {
            report.add(
                error(Code::MisplacedStep, format!("`{key}` has a meaning only {place}."))
                    .on(key)
                    .fixes([remove_step(key)]),
            );
        }
        let is_idle =
            |name: &&str| step.has(name) && !(step.is(Construct::For) && ["concurrency", "on_error"].contains(name));
        for name in StepKeys::control().filter(|_| step.construct().is_some()).filter(is_idle) {
            let message = format!("`{key}` calls no tool, so it cannot have `{name}`.");
            report.add(
                error(Code::StrayKey, message).at(key, &Path::key(name)).fixes([remove_value(key, &Path::key(name))]),
            );
        }
        for (at, wire) in step.references() {
            let Some(source) = document.step_index(&wire.step) else { continue };
            // A loop's end is read from the level of that loop, and the loop itself from inside.
            let is_end = document.steps()[source].is(Construct::EndFor);
            let home = match blocks.parent(source).filter(|_| is_end) {
                Some(frame) => document.loop_of(frame),
                None if document.steps()[source].is(Construct::For) => Some(source),
                None => document.loop_of(source),
            };
            if let Some(frame) = home.filter(|frame| !blocks.encloses(*frame, index)) {
                let message = format!(
                    "`{key}` reads `{wire}`, which has a value for each item of `{}`. Append it to a list inside the loop, and read that.",
                    document.steps()[frame].id()
                );
                report.add(
                    error(Code::MisplacedStep, message).at(key, at).wire(Some(wire)).fixes([disconnect(key, at, wire)]),
                );
            }
        }
    }
}
