//! Plans that the matcher makes: with no model, or with a small one that only finds values.

use planwire_check::{check, has_errors};
use planwire_document::{Document, Edit, OUTPUT_ID, draft_label::Label, edit::EditError, step::Pages, step_list};
use planwire_program::Preface;

use crate::dialogue::{Dialogue, ValuesReply};
use crate::landing::landing;
use crate::matcher::{self, Sketch};
use crate::timing::{self, Timed};
use crate::values::Gaps;
use crate::{Event, Outcome, Plan, PlanError, Unreadable, can_plan, is_in_steps, starting};

/// A plan made by matching words and types, with no model. What is not evident is left out, as a blank.
/// Its [`Label`] names what it does not use of the task.
pub fn draft(task: &str, catalog: &Document) -> Outcome {
    draft_in(None, task, catalog)
}

/// As [`draft`], for a user in this time zone.
pub fn draft_in(zone: Option<String>, task: &str, catalog: &Document) -> Outcome {
    let task = task.trim();
    if let Err(error) = can_plan(task, catalog) {
        return Outcome::failed(error);
    }
    let (work, catalog) = &scheduled(task, &starting::for_task(catalog, task), zone);
    let sketch = matcher::sketch(work, catalog);
    drafted(&matcher::audit(work, &sketch, catalog), sketch, task, catalog)
}

/// Whether a draft for the task has a schedule. A page then fetches what knows the zones first.
pub fn names_schedule(task: &str) -> bool {
    timing::find(task).is_some()
}

/// The task without the words that say when it runs, and `catalog` with the schedules that those come to.
fn scheduled(task: &str, catalog: &Document, zone: Option<String>) -> (String, Document) {
    let mut scheduled = catalog.clone();
    if let Some(Timed { schedules, rest }) = timing::find(task) {
        let preface = Preface { triggers: Some(schedules), fields: None };
        if scheduled.apply(&starting::declaring(&preface, catalog, zone.as_deref())).is_ok() {
            return (rest, scheduled);
        }
    }
    (task.to_owned(), scheduled)
}

/// One call at most. A model that answers with a whole plan instead is taken at its word.
pub(super) async fn fill_draft(
    mut dialogue: Dialogue<'_>,
    task: &str,
    catalog: &Document,
    zone: Option<String>,
) -> Outcome {
    let (work, catalog) = &scheduled(task, catalog, zone);
    let mut sketch = matcher::sketch(work, catalog);
    let gaps = Gaps::of(work, &sketch.steps, catalog);
    if !gaps.is_empty() {
        match dialogue.ask_for_values(gaps.prompt(), gaps.reply_schema()).await {
            ValuesReply::Found(found) => gaps.fill(&mut sketch.steps, &found),
            ValuesReply::NeedsRepair => return dialogue.hold().await,
            ValuesReply::Settled => return dialogue.into_outcome(),
        }
    }
    let mut label = matcher::audit(work, &sketch, catalog);
    label.values_by_model = true;
    dialogue.tell(Event::Drafted(label.unmatched.clone()));
    Outcome { attempts: dialogue.into_outcome().attempts, ..drafted(&label, sketch, task, catalog) }
}

fn drafted(label: &Label, Sketch { mut steps, .. }: Sketch, task: &str, catalog: &Document) -> Outcome {
    let mut document = catalog.clone();
    if steps.iter().all(|step| step["name"] == OUTPUT_ID) {
        // That matching found no tool does not show that there is none.
        return Outcome::failed(match matcher::has_related_tool(task, catalog) {
            true => PlanError::HasBlanks(0),
            false => PlanError::Impossible("a tool whose name or description has the task's words".into()),
        });
    }
    for step in &mut steps {
        let Some(tool) = step["name"].as_str().and_then(|name| catalog.declared_tool(name)) else { continue };
        if label.is_unfinished() && !tool.is_read_only() {
            step["approve"] = true.into();
        }
        // A size from the task, as in "the first 3", is how many items it wants, and not how many at a time.
        let is_given = |size: &str| step["args"].get(size).is_some();
        if catalog.paging_of(tool).is_some_and(|paging| paging.size_argument().is_some_and(is_given)) {
            step[Pages::KEY] = Pages::ONE.into();
        }
    }
    let landed = step_list::from_steps(steps, catalog).map_err(EditError::from);
    let edit = landed.map(|steps| Edit::Batch { edits: vec![landing(steps, task, catalog), label.edit()] });
    if let Err(error) = edit.and_then(|edit| document.apply(&edit)) {
        return Outcome::failed(PlanError::NoPlan(Unreadable::NotSteps(error.to_string())));
    }
    let diagnostics = check(&document);
    let failure = match diagnostics.iter().filter(|found| found.is_error() && is_in_steps(found)).count() {
        0 if !label.is_unfinished() => has_errors(&diagnostics).then_some(PlanError::BrokenCatalog),
        blanks => Some(PlanError::HasBlanks(blanks)),
    };
    Outcome { plan: Some(Plan { document, diagnostics }), failure, attempts: Vec::new() }
}
