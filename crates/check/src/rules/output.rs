//! Rule: a workflow that promises a result maps it. What the mapping holds is checked as any step's arguments are.

use planwire_document::{Edit, OUTPUT_ID, Step};
use planwire_value::Path;

use super::report::{Report, error, fix, names, remove_step};
use super::sources::wires_by_name;
use crate::{Code, Fix, skips::Skips};

pub(super) fn check_present(report: &mut Report<'_>) {
    let document = report.document;
    let steps = document.steps();
    if document.field("output_schema").is_none() || steps.is_empty() || steps.iter().any(|step| step.is_output()) {
        return;
    }
    if Skips::of(document).unless_ended().is_none() {
        return;
    }
    let message =
        format!("The workflow has an output schema, but no `{OUTPUT_ID}` step to map its result.{}", advice(report));
    let wire = wire_all(report);
    report.add(error(Code::MissingOutput, message).on(OUTPUT_ID).fixes(wire));
}

/// Gives whether the mapping is empty, which is then all there is to say about it.
pub(super) fn check_empty(report: &mut Report<'_>, key: &str, step: &Step) -> bool {
    let is_empty = step.args().as_object().is_some_and(serde_json::Map::is_empty);
    if is_empty && key == OUTPUT_ID {
        let message = format!("`{OUTPUT_ID}` maps nothing, so the run would have no result.{}", advice(report));
        let fixes =
            if report.document.field("output_schema").is_some() { wire_all(report) } else { Some(remove_step(key)) };
        report.add(error(Code::EmptyOutput, message).on(key).fixes(fixes));
    }
    is_empty
}

fn advice(report: &Report<'_>) -> String {
    let fields = report.document.schema(report.document.field("output_schema")).fields();
    if fields.is_empty() {
        return String::new();
    }
    format!(" Give a value or a wire for {}.", names(fields.iter().map(|field| field.name)))
}

/// Wires each field of the result from a source of its name.
fn wire_all(report: &mut Report<'_>) -> Option<Fix> {
    let document = report.document;
    let fields = document.schema(document.field("output_schema")).fields();
    let wire = |name| Some((name, wires_by_name(report, OUTPUT_ID, &Path::arg(name)).into_iter().next()?.edit));
    let (wired, edits): (Vec<&str>, Vec<Edit>) = fields.iter().map(|field| field.name).filter_map(wire).unzip();
    (!edits.is_empty()).then(|| fix(format!("Wire {} by name", names(wired.into_iter())), Edit::Batch { edits }))
}
