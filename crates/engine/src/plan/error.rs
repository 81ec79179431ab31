//! Why planning gave no finished plan.

use super::{MAX_REPAIRS, Unreadable};
use crate::model::ModelError;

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
    #[error("The draft has {0} {noun} to fill in.", noun = if *.0 == 1 { "blank" } else { "blanks" })]
    HasBlanks(usize),
    #[error("The task does not fit the model's context, even with one tool. Shorten it, or use a larger context.")]
    TooLarge,
}
