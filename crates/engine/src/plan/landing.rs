//! The edit that puts a plan in a workflow.

use serde_json::Value;

use super::{DRAFT_KEY, Plan, draft_label};
use crate::{document::Document, edit::Edit, model::excerpt};

const LONGEST_NAME: usize = 60;

impl Plan {
    /// The one edit that puts this plan in `target`: its steps, its task, its label if it is a draft, and a name if `target` has none.
    pub fn edit_for(&self, target: &Document) -> Edit {
        let steps = self.document.steps().iter().map(|step| step.json().clone()).collect();
        let label = Edit::SetField { key: DRAFT_KEY.to_owned(), value: self.document.field(DRAFT_KEY).cloned() };
        Edit::Batch { edits: vec![landing(steps, self.document.task().unwrap_or_default(), target), label] }
    }
}

pub(super) fn landing(steps: Vec<Value>, task: &str, target: &Document) -> Edit {
    let set = |key: &str, text: &str| Edit::SetField { key: key.to_owned(), value: Some(text.into()) };
    let mut edits = vec![Edit::ReplaceSteps { steps }, set("task", task), draft_label(None)];
    if target.name().is_none_or(|name| name.trim().is_empty()) {
        edits.push(set("name", &name_for(task)));
    }
    Edit::Batch { edits }
}

/// The task's first line, cut at a word.
fn name_for(task: &str) -> String {
    let name = excerpt(task.lines().next().unwrap_or_default().trim_end_matches(['.', ' ']), LONGEST_NAME);
    match name.rsplit_once(' ') {
        Some((words, _)) if name.ends_with('…') => format!("{}…", words.trim_end_matches(',')),
        _ => name,
    }
}
