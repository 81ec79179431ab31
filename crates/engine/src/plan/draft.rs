//! Plans that the matcher makes: with no model, or with a small one that only finds values.

use serde_json::Value;

use super::{
    Event, Outcome, Plan, PlanError, Unreadable, can_plan,
    dialogue::{Dialogue, ValuesReply},
    is_in_steps, landing,
    values::Gaps,
};
use crate::{
    bare,
    check::check,
    diagnostic::has_errors,
    document::{Document, OUTPUT_ID},
    edit::{Edit, EditError},
    matcher::{self, Draft},
};

/// The top-level field that [`draft_label`] writes.
pub const DRAFT_KEY: &str = "draft";

/// A plan made by matching words and types, with no model. What is not evident is left out, as a blank.
pub fn draft(task: &str, catalog: &Document) -> Outcome {
    let task = task.trim();
    if let Err(error) = can_plan(task, catalog) {
        return Outcome::failed(error);
    }
    drafted(matcher::draft(task, catalog).steps, task, catalog)
}

/// Marks a workflow as a draft that no model made, with the parts of its task that matched no tool. `None` unmarks it.
pub fn draft_label(unmatched: Option<Vec<String>>) -> Edit {
    Edit::SetField { key: DRAFT_KEY.to_owned(), value: unmatched.map(|parts| serde_json::json!({"unmatched": parts})) }
}

/// One call at most. A model that answers with a whole plan instead is taken at its word.
pub(super) async fn fill_draft(mut dialogue: Dialogue<'_>, task: &str, catalog: &Document) -> Outcome {
    let Draft { mut steps, uncovered } = matcher::draft(task, catalog);
    let gaps = Gaps::of(task, &steps, catalog);
    if !gaps.is_empty() {
        match dialogue.ask_for_values(gaps.prompt(), gaps.reply_schema()).await {
            ValuesReply::Found(found) => gaps.fill(&mut steps, &found),
            ValuesReply::NeedsRepair => return dialogue.hold().await,
            ValuesReply::Settled => return dialogue.into_outcome(),
        }
    }
    dialogue.tell(Event::Drafted(uncovered));
    Outcome { attempts: dialogue.into_outcome().attempts, ..drafted(steps, task, catalog) }
}

fn drafted(steps: Vec<Value>, task: &str, catalog: &Document) -> Outcome {
    let mut document = catalog.clone();
    if steps.iter().all(|step| step["name"] == OUTPUT_ID) {
        return Outcome::failed(PlanError::Impossible("a tool whose name or description has the task's words".into()));
    }
    let landed = bare::from_steps(steps, catalog).map_err(EditError::from);
    if let Err(error) = landed.and_then(|steps| document.apply(&landing(steps, task, catalog))) {
        return Outcome::failed(PlanError::NoPlan(Unreadable::NotSteps(error.to_string())));
    }
    let diagnostics = check(&document);
    let failure = match diagnostics.iter().filter(|found| found.is_error() && is_in_steps(found)).count() {
        0 => has_errors(&diagnostics).then_some(PlanError::BrokenCatalog),
        blanks => Some(PlanError::HasBlanks(blanks)),
    };
    Outcome { plan: Some(Plan { document, diagnostics }), failure, attempts: Vec::new() }
}
