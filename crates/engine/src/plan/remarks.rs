//! What a person should hear of a plan before running it, beyond its problems.

use indexmap::IndexSet;

use super::{Outcome, read};
use crate::model::excerpt;

const LONGEST_REMARK: usize = 600;

impl Outcome {
    /// What the model wrote beside its calls, which may say that it left something out, and whether a run needs a model.
    pub fn remarks(&self) -> Vec<String> {
        let Some(plan) = &self.plan else { return Vec::new() };
        // A note counts even if a repair of the plan does not say it again.
        let replies = self.attempts.iter().filter(|attempt| attempt.failure.is_none());
        let said: IndexSet<String> = replies.flat_map(|attempt| read::notes(&attempt.reply, &plan.document)).collect();
        let said = excerpt(&Vec::from_iter(said).join(" "), LONGEST_REMARK);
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
        remarks.into_iter().flatten().collect()
    }
}
