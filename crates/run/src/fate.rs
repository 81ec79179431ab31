//! What has become of a call that failed. For a write this is the one rule, wherever in a run it was made: it was not
//! carried out, it took effect, or its outcome is unknown.

use planwire_connect::call::{CallError, Output, Stage};
use planwire_connect::exchange::ShownResponse;
use serde_json::Value;

use crate::{Failure, pause, state::is_gateway_error};

pub(crate) enum Fate {
    /// The write is made, though its result could not be had.
    TookEffect {
        output: Output,
        warning: String,
    },
    Failed(Failure),
}

/// `response` is there if a whole one came.
pub(crate) fn judge(
    error: CallError,
    response: Option<&ShownResponse>,
    stage: Stage,
    writes: bool,
    now_ms: u64,
) -> Fate {
    match stage {
        Stage::Accepted(headers) if writes => {
            let warning = format!(
                "The server accepted this write (303), so it is not sent again. Its output is `null`, as its result \
                 could not be fetched: {error}"
            );
            return Fate::TookEffect { output: Output { status: Some(303), headers, ..Value::Null.into() }, warning };
        }
        // Another attempt would make the write a second time.
        Stage::Answered if writes => {
            return Fate::Failed(Failure { status: error.status, ..Failure::of(&error) }.in_doubt_if(true));
        }
        _ => {}
    }
    let mut failure = Failure { status: error.status, is_transient: error.kind.is_transient(), ..Failure::of(&error) };
    if let Some(ShownResponse { status: 408 | 429 | 500..=599, headers, .. }) = response {
        (failure.is_transient, failure.retry_after_ms) = (true, pause::asked_by(headers, now_ms));
    }
    let may_have_landed = error.kind.may_have_landed() || is_gateway_error(error.status);
    Fate::Failed(failure.in_doubt_if(writes && may_have_landed))
}
