//! Reusing a saved workflow for the task that it was made for, with no model.

use planwire_check::{check, has_errors};
use planwire_document::{Document, Step, pin::PIN, planned::PLANNED_KEY, used_definitions};
use serde_json::Value;

use crate::{Plan, landing::landing, starting};

/// The steps and triggers of `saved` as a plan in `catalog`, if they answer `task` there: the task is the same but for white
/// space, so are the schemas and every tool that they call, and they pass the checker. Pins are left behind.
/// A workflow that is still labelled as a `draft`, made without a model, answers nothing, and nor does one that has
/// been edited since it was planned. One with no fingerprint, as one written by hand, is taken at its word:
/// [`Document::is_as_planned`] is the stricter test.
pub fn reuse(saved: &Document, task: &str, catalog: &Document) -> Option<Plan> {
    let is_same_task = saved.task()?.split_whitespace().eq(task.split_whitespace());
    if !is_same_task || task.trim().is_empty() || saved.steps().is_empty() || saved.field(super::DRAFT_KEY).is_some() {
        return None;
    }
    (saved.field(PLANNED_KEY).is_none() || saved.is_as_planned()).then_some(())?;
    let mut document = starting::for_task(catalog, task.trim());
    if !saved.trigger_entries().is_empty() {
        document.apply(&starting::copying(saved, &document)).ok()?;
    }
    let catalog = &document.clone();
    let same = |ours: Option<&Value>, theirs: Option<&Value>| {
        let definitions = |document: &Document| {
            let all = document.field("definitions").and_then(Value::as_object);
            all.map(|all| used_definitions(all, ours.into_iter())).unwrap_or_default()
        };
        ours == theirs && definitions(saved) == definitions(catalog)
    };
    let same_tool = |name: &str| {
        let [ours, theirs] = [saved, catalog].map(|side| side.declared_tool(name).map(|tool| tool.json()));
        same(ours, theirs)
    };
    let called = saved.called_tools();
    let mut names = saved.named_tools().chain(called.iter().flat_map(|tool| tool.callees()));
    let same_schemas = ["input_schema", "output_schema"].iter().all(|key| same(saved.field(key), catalog.field(key)));
    (same_schemas && names.all(same_tool)).then_some(())?;
    document.apply(&landing(saved.steps().iter().map(|step| unpinned(step)).collect(), task.trim(), catalog)).ok()?;
    let diagnostics = check(&document.for_sharing());
    (!has_errors(&diagnostics)).then_some(Plan { document, diagnostics })
}

pub(super) fn unpinned(step: &Step) -> Value {
    let mut json = step.json().clone();
    json.as_object_mut().map(|fields| fields.shift_remove(PIN));
    json
}
