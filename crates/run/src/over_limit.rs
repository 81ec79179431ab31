//! The limits that a run can come up against.

use planwire_document::MAX_NESTING;
use planwire_value::limits::MAX_DEPTH;

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum OverLimit {
    #[error("It reads a value nested deeper than the limit of {MAX_DEPTH} levels.")]
    Depth,
    #[error("What it reads comes to more than the limit of 256 MB. Wire only the fields that it needs.")]
    Arguments,
    #[error(
        "The values that the run's steps have built need more than the limit of 1 GB of memory. Pass on less from step to step."
    )]
    Built,
    #[error("Workflows and agents are nested deeper than the limit of {MAX_NESTING}.")]
    Nesting,
    #[error("The run has used its budget of {limit} {key}. To go on, raise `limits.{key}`.")]
    Budget { key: &'static str, limit: u64 },
}
