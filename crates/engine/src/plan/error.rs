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
    #[error(
        "The task's words single out no tool. Name the tool's action and object, or plan with a model that writes the steps."
    )]
    NoDraft,
    /// Holds the parts of the task that the draft does not use. Its [`Label`](crate::matcher::Label) says more.
    #[error("The draft is unfinished: {}. Correct it, or plan with a model that writes the steps.", shortfall(.0))]
    Unfinished(Vec<String>),
    #[error("The task does not fit the model's context, even with one tool. Shorten it, or use a larger context.")]
    TooLarge,
}

fn shortfall(unused: &[String]) -> String {
    match unused {
        [] => "it may not do what the task says".to_owned(),
        _ => format!("it does not use “{}”", unused.join("”, “")),
    }
}
