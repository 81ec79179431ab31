//! What a person should hear of a plan before running it, beyond its problems.

use indexmap::IndexSet;
use planwire_document::{Document, Step};
use planwire_language::Reference;
use planwire_value::{Segment, text::start_of};

use crate::{Outcome, read};

const MOST_LINES: usize = 8;
const LONGEST_LINE: usize = 500;

impl Outcome {
    /// What the model wrote beside its calls, which may say that it left something out, whether a run needs a model,
    /// and where a write takes one item of a list.
    pub fn remarks(&self) -> Vec<String> {
        let Some(plan) = &self.plan else { return Vec::new() };
        // A note counts even if a repair of the plan does not say it again.
        let replies = self.attempts.iter().filter(|attempt| attempt.failure.is_none());
        let said: IndexSet<String> = replies.flat_map(|attempt| read::notes(&attempt.reply, &plan.document)).collect();
        // A model says last what it has left out.
        let skipped = said.len().saturating_sub(MOST_LINES);
        let lines = said.iter().skip(skipped).map(|line| start_of(line, LONGEST_LINE));
        let said = Vec::from_iter((skipped > 0).then(|| "…".to_owned()).into_iter().chain(lines)).join(" ");
        let askers = plan.document.steps().iter().filter(|step| plan.document.uses_model(step));
        let askers: Vec<String> = askers.map(|step| format!("`{}`", step.id())).collect();
        let remarks = [
            (!said.is_empty()).then(|| format!("The model wrote beside its plan: “{said}”")),
            (!askers.is_empty()).then(|| {
                format!("This plan needs a model whenever it runs, for {}, so its result may vary.", askers.join(", "))
            }),
        ];
        let firsts = plan.document.steps().iter().filter_map(|step| write_to_one_of_many(step, &plan.document));
        remarks.into_iter().flatten().chain(firsts).collect()
    }
}

/// `issues[0]` passes the checker whether the task is about one issue or all.
fn write_to_one_of_many(step: &Step, document: &Document) -> Option<String> {
    document.tool(step.name()).filter(|tool| document.writes(tool) && !step.is_loop())?;
    // What a built-in has sorted or filtered was chosen on purpose.
    let is_fetched = |id: &str| document.step(id).is_some_and(|it| document.declared_tool(it.name()).is_some());
    let takes_first = |wire: &&Reference| wire.path.0.contains(&Segment::Index(0)) && is_fetched(&wire.step);
    let wire =
        step.references().filter(|(at, _)| at.within_args().is_some()).map(|(_, wire)| wire).find(takes_first)?;
    Some(format!("`{}` acts on only the first item that `{}` gives.", step.id(), wire.step))
}
