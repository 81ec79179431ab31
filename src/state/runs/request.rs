//! What the user asks to run, what they are asked in turn, and why a run may not start.

use std::collections::HashSet;

use planwire_check::review::Review;
use planwire_run::debug::{Aim, NoSuchStep, Withheld};
use planwire_run::{Refusal, Repeat};
use serde_json::Value;

use crate::state::chats::Message;
use crate::storage::StorageError;
use crate::vocabulary::{Tone, counted};

/// What the user asks to run.
#[derive(Clone)]
pub struct Request {
    pub aim: Aim,
    /// The chat message that the run is for, which goes into the input.
    pub message: Option<Message>,
    /// Set if it goes on with the unfinished run.
    pub continuing: Option<Continuing>,
    /// A trigger's event, which the dialog offers as the input.
    pub event: Option<Value>,
}

/// How the user wants the run to go on.
#[derive(Clone, Copy, Default)]
pub struct Wish {
    pub retries: bool,
    pub changes_input: bool,
}

#[derive(Clone)]
pub struct Continuing {
    pub wish: Wish,
    /// That of the run so far.
    pub input: Value,
    /// What the user is shown, each with the first call that would be sent.
    pub repeats: Vec<(Repeat, Option<Withheld>)>,
    /// The steps among them that are not to be sent again.
    pub kept: HashSet<String>,
}

/// What the user sees and answers before a run.
#[derive(Clone)]
pub struct Questions {
    pub request: Request,
    /// Of what is to run.
    pub review: Review,
    /// For a workflow from outside: the review to read, and whether that covers the whole workflow.
    pub unread: Option<(Review, bool)>,
    pub needs_input: bool,
    /// What is used when none is asked for.
    pub input: Value,
}

/// Why a run did not start, or go on.
#[derive(Debug, thiserror::Error)]
pub(super) enum NotStarted {
    #[error("This workflow is running. Stop it, or let it end.")]
    Running,
    #[error("There is nothing to run yet. Describe a task, or add a tool as a step.")]
    NoSteps,
    #[error("There is nothing to run yet, as what you typed in {0} is unapplied.")]
    OnlyUnapplied(String),
    #[error("Fix the {} listed under Problems, then run again.", counted(*.0, "error"))]
    Errors(usize),
    #[error(transparent)]
    NoPlan(NoSuchStep),
    #[error("That run has since been finished or discarded in another tab.")]
    Gone,
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Storage(#[from] StorageError),
    #[error(transparent)]
    Unavailable(#[from] planwire_on_demand::Unavailable),
}

impl NotStarted {
    pub fn tone(&self) -> Tone {
        match self {
            Self::Running | Self::NoSteps => Tone::Info,
            Self::Errors(_) | Self::OnlyUnapplied(_) => Tone::Warning,
            Self::NoPlan(_) | Self::Gone | Self::Refused(_) | Self::Storage(_) | Self::Unavailable(_) => Tone::Danger,
        }
    }
}
