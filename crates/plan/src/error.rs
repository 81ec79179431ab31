//! Why planning gave no finished plan.

use planwire_connect::provider::ModelError;

use crate::{MAX_REPAIRS, Unreadable};

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum PlanError {
    #[error("The task is empty. Describe what the workflow should do.")]
    NoTask,
    #[error("There are no tools to plan with. Add a tool first.")]
    NoTools,
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error("The model gave no usable plan in {} attempts. {} Reword the task, or use a larger model.", MAX_REPAIRS + 1, .0)]
    NoPlan(Unreadable),
    #[error("The plan still has errors after {MAX_REPAIRS} repairs. Fix the draft yourself, or use a larger model.")]
    StillBroken,
    #[error("The plan is sound, but the workflow's tools or schemas have errors. Fix those before running it.")]
    BrokenCatalog,
    /// Holds what is missing.
    #[error("Not possible with these tools. Missing: {}.", .0.trim_end_matches('.'))]
    Impossible(String),
    /// With 0, the draft is unfinished in another way. Its [`Label`](crate::matcher::Label) says how, if it has steps.
    #[error("{}", unfinished(*.0))]
    HasBlanks(usize),
    #[error("The task does not fit the model's context, even with one tool. Shorten it, or use a larger context.")]
    TooLarge,
}

fn unfinished(blanks: usize) -> String {
    match blanks {
        0 => {
            "The draft is unfinished: matching words is not enough for this task. Reword it, or plan with a model that \
              writes the steps."
                .to_owned()
        }
        1 => "The draft has 1 blank to fill in.".to_owned(),
        _ => format!("The draft has {blanks} blanks to fill in."),
    }
}
