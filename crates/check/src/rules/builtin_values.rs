//! Rule: what a built-in step is sure to refuse in its written arguments is reported before the run.

use planwire_builtin::{Objection, Work};
use planwire_document::Step;
use planwire_value::Path;

use super::llm;
use super::report::{Report, error, fix, remove_value, set_value};
use crate::{Code, Diagnostic, wire_type::place};

pub(super) fn check(report: &mut Report<'_>, key: &str, step: &Step) {
    let entry = report.document.tool(step.name()).and_then(|tool| tool.builtin());
    let Some(entry) = entry.filter(|_| step.args().is_object()) else { return };
    if let Work::AskModel = entry.work {
        llm::check(report, key, step);
    }
    report.diagnostics.extend((entry.objections)(step.args()).into_iter().map(|objection| describe(key, objection)));
    let has_fault = report.diagnostics.last().is_some_and(|last| last.step.as_deref() == Some(key));
    // With nothing wired in, the step's outcome is known already.
    if entry.is_tried
        && !has_fault
        && !step.templates().iter().any(|(at, _)| at.is_under("args"))
        && let Err(cause) = entry.compute(step.args().into())
    {
        report.add(error(Code::InvalidValue, format!("`{key}` would fail. {cause}")).on(key));
    }
}

fn describe(key: &str, objection: Objection) -> Diagnostic {
    match objection {
        Objection::Lacks { argument, advice, mend } => {
            let mend =
                mend.map(|(label, argument, value)| fix(label, set_value(key, &Path::arg(argument), Some(value))));
            error(Code::MissingArgument, format!("`{key}` {advice}")).at(key, &Path::arg(argument)).fixes(mend)
        }
        Objection::Rivals(rivals @ [one, other]) => {
            let removals = rivals.map(|argument| remove_value(key, &Path::arg(argument)));
            let message = format!("`{key}` has both `{one}` and `{other}`. Remove one.");
            error(Code::InvalidValue, message).at(key, &Path::arg(other)).fixes(removals)
        }
        Objection::Refused { argument, cause } => {
            let at = Path::arg(argument);
            error(Code::InvalidValue, format!("{} is refused. {cause}", place(key, &at))).at(key, &at)
        }
    }
}
