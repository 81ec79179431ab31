//! The edit that puts a plan in a workflow.

use planwire_document::catalog::adopt;
use planwire_document::draft_label::Label;
use planwire_document::planned::{PLANNED_KEY, fingerprint};
use planwire_document::wording;
use planwire_document::{Document, Edit};
use planwire_value::text::start_of;
use serde_json::Value;

use crate::{Plan, starting};

const LONGEST_NAME: usize = 60;

impl Plan {
    /// The one edit that puts this plan in `target`: its steps, triggers and task, its label if it is a draft, and a name if `target` has none.
    pub fn edit_for(&self, target: &Document) -> Edit {
        let steps = self.document.steps().iter().map(|step| step.json().clone()).collect();
        let label = Edit::SetField { key: DRAFT_KEY.to_owned(), value: self.document.field(DRAFT_KEY).cloned() };
        let wording =
            Edit::SetField { key: wording::KEY.to_owned(), value: self.document.field(wording::KEY).cloned() };
        Edit::Batch {
            edits: vec![
                landing(steps, self.document.task().unwrap_or_default(), target),
                starting::copying(&self.document, target),
                label,
                wording,
            ],
        }
    }

    /// As [`Self::edit_for`], and copies the tools that the plan calls and `target` lacks.
    pub fn edit_with_tools_for(&self, target: &Document) -> Edit {
        Edit::Batch { edits: vec![adopt_called(target, &self.document), self.edit_for(target)] }
    }

    /// Makes the steps as they now are count as the plan, after the planner itself has changed them.
    pub(super) fn seal(&mut self) {
        self.document.mark_as_planned();
    }
}

/// The top-level field that [`draft_label`] writes.
pub const DRAFT_KEY: &str = Label::KEY;

/// Marks a workflow as a draft that no model made, with the parts of its task that matched no tool. `None` unmarks it.
pub fn draft_label(unmatched: Option<Vec<String>>) -> Edit {
    Edit::SetField { key: DRAFT_KEY.to_owned(), value: unmatched.map(|parts| serde_json::json!({"unmatched": parts})) }
}

/// Copies the tools that the steps and polls of `wide` need, and none of the others that it has on offer.
pub(super) fn adopt_called(target: &Document, wide: &Document) -> Edit {
    let described = wide.steps().iter().filter_map(|step| step.described_tool());
    adopt(target, wide, wide.named_tools().chain(described))
}

pub(super) fn landing(steps: Vec<Value>, task: &str, target: &Document) -> Edit {
    let set = |key: &str, text: &str| Edit::SetField { key: key.to_owned(), value: Some(text.into()) };
    let planned = set(PLANNED_KEY, &fingerprint(task, &mut steps.iter()));
    let mut edits = vec![Edit::ReplaceSteps { steps }, set("task", task), planned, draft_label(None)];
    edits.push(Edit::SetField { key: wording::KEY.to_owned(), value: None });
    if target.name().is_none_or(|name| name.trim().is_empty()) {
        edits.push(set("name", &name_for(task)));
    }
    Edit::Batch { edits }
}

/// The task's first line, cut at a word.
fn name_for(task: &str) -> String {
    let name = start_of(task.lines().next().unwrap_or_default().trim_end_matches(['.', ' ']), LONGEST_NAME);
    match name.rsplit_once(' ') {
        Some((words, _)) if name.ends_with('…') => format!("{}…", words.trim_end_matches(',')),
        _ => name,
    }
}
