//! The marks that a run or a proposed change puts on nodes.

/// A run's mark on a node.
#[derive(Clone, PartialEq)]
pub struct Badge {
    pub state: StepState,
    /// A few characters beside the state, such as `120 ms`.
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum StepState {
    Waiting,
    Running,
    Done,
    Failed,
    /// It failed because the user did not approve it.
    Rejected,
    Skipped,
    /// A write that may or may not have landed.
    Unknown,
    /// Held until the user answers.
    Asking,
    /// Done, though some of its items failed.
    Partial,
    /// It failed, and an `except` took over.
    Handled,
    /// It has a result, but what that was made from has changed.
    Stale,
    /// Its pin stood in for it.
    Pinned,
    /// A write that a dry run did not send.
    Withheld,
    /// A run that went well, but over a part of the workflow only.
    Part,
    /// What a proposed change does to a step.
    Added,
    Changed,
    Removed,
}

impl StepState {
    pub fn word(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Running => "running",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Rejected => "rejected",
            Self::Skipped => "skipped",
            Self::Unknown => "outcome unknown",
            Self::Asking => "waiting for you",
            Self::Partial => "done in part",
            Self::Handled => "handled",
            Self::Stale => "stale",
            Self::Pinned => "pinned",
            Self::Withheld => "not sent",
            Self::Part => "partial run",
            Self::Added => "added",
            Self::Changed => "changed",
            Self::Removed => "removed",
        }
    }

    /// The class that colours a `.tag` for this state.
    pub fn tone_class(self) -> &'static str {
        match self {
            Self::Waiting | Self::Skipped => "",
            Self::Running | Self::Pinned | Self::Withheld | Self::Part | Self::Handled => "info",
            Self::Done | Self::Added => "success",
            Self::Failed | Self::Removed => "danger",
            Self::Rejected | Self::Unknown | Self::Asking | Self::Partial | Self::Stale | Self::Changed => "warning",
        }
    }
}
