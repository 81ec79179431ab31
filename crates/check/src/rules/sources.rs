//! Which sources could evidently fill an empty place.

use planwire_document::{Document, Edit, INPUT_ID};
use planwire_language::Reference;
use planwire_value::{Path, Segment, schema::shape::shapes_of};

use super::report::{Report, fix};
use crate::{Fix, wire_fit};

/// How many steps back to look for a field of the wanted name.
const NEARBY_STEPS: usize = 16;

/// Whether the output of the step with this id declares a field of this name.
pub(super) fn declares(document: &Document, id: &str, name: &str) -> bool {
    let shapes = shapes_of(document.output_schema_of(id).as_slice());
    shapes.iter().any(|shape| shape.declares(name))
}

/// Whether `id` is one of the names that people and models give to the run's input.
pub(super) fn is_input_alias(document: &Document, id: &str) -> bool {
    let title = document.input_schema().and_then(|schema| schema["title"].as_str());
    let aliases = [INPUT_ID, "input", "inputs", "input_schema", "workflow_input", "user_input"];
    aliases.into_iter().chain(title).any(|alias| alias.eq_ignore_ascii_case(id))
}

/// Wires into the empty place `at` from the run's input or the steps just ahead: fields of the same name that fit, then
/// those that the matcher finds likely.
pub(super) fn wires_by_name(report: &mut Report<'_>, key: &str, at: &Path) -> Vec<Fix> {
    let document = report.document;
    let Some(Segment::Key(name)) = at.0.last() else { return Vec::new() };
    // Only where every wire runs down the list is a wire from an earlier step sure to close no cycle.
    let flows_forward = *report.flows_forward.get_or_init(|| {
        let mut steps = document.steps().iter().enumerate();
        steps.all(|(index, step)| step.dependencies().all(|id| document.step_index(id) < Some(index)))
    });
    let end = if flows_forward { document.step_index(key).unwrap_or(document.steps().len()) } else { 0 };
    let earlier = document.steps()[..end].iter().rev().take(NEARBY_STEPS).map(|step| step.id());
    let mut ids: Vec<&str> = std::iter::once(INPUT_ID).chain(earlier).collect();
    let named = ids.iter().filter(|id| declares(document, id, name));
    let mut sources: Vec<Reference> = named.map(|id| Reference::output(id, Path::key(name))).collect();
    ids[1..].reverse();
    for likely in report.suggester.sources(document, key, at, &ids) {
        if !sources.contains(&likely) {
            sources.push(likely);
        }
    }
    let connect = |from: Reference| {
        report.meant.insert(from.step.clone());
        fix(format!("Wire from `{from}`"), Edit::Connect { from, step: key.to_owned(), at: at.clone() })
    };
    sources.into_iter().filter(|from| wire_fit(document, from, key, at).is_ok()).take(3).map(connect).collect()
}
