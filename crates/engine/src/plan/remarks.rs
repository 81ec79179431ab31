//! What a person should hear of a plan before running it, beyond its problems.

use indexmap::IndexSet;

use super::{Outcome, read};
use crate::{
    control::Pages,
    document::{Document, Step},
    model::excerpt,
};

const MOST_LINES: usize = 8;
const LONGEST_LINE: usize = 500;

impl Outcome {
    /// What the model wrote beside its calls, which may say that it left something out, whether a run needs a model,
    /// and where a list is longer than it looks.
    pub fn remarks(&self) -> Vec<String> {
        let Some(plan) = &self.plan else { return Vec::new() };
        // A note counts even if a repair of the plan does not say it again.
        let replies = self.attempts.iter().filter(|attempt| attempt.failure.is_none());
        let said: IndexSet<String> = replies.flat_map(|attempt| read::notes(&attempt.reply, &plan.document)).collect();
        // A model says last what it has left out.
        let skipped = said.len().saturating_sub(MOST_LINES);
        let lines = said.iter().skip(skipped).map(|line| excerpt(line, LONGEST_LINE));
        let said = Vec::from_iter((skipped > 0).then(|| "…".to_owned()).into_iter().chain(lines)).join(" ");
        let askers = plan.document.steps().iter().filter(|step| plan.document.uses_model(step));
        let askers: Vec<String> = askers.map(|step| format!("`{}`", step.id())).collect();
        let remarks = [
            (!said.is_empty()).then(|| format!("The model wrote beside its plan: “{said}”")),
            (!askers.is_empty()).then(|| {
                format!(
                    "This plan asks a model each time it runs, in {}. It needs one then, and its result may vary.",
                    askers.join(", ")
                )
            }),
        ];
        let sizes = plan.document.steps().iter().filter_map(|step| mistakable_size(step, &plan.document));
        remarks.into_iter().flatten().chain(sizes).collect()
    }
}

/// `limit=5` looks like "the first five".
fn mistakable_size(step: &Step, document: &Document) -> Option<String> {
    let paging = document.tool(step.name())?.paging().filter(|_| step.json()[Pages::KEY] == Pages::ALL)?;
    let name = paging.size_argument()?;
    let size = step.args().get(name)?;
    Some(format!("`{}` gives every item. Its `{name}={size}` is only the size of each page.", step.id()))
}
