//! The query under which a form's sender, and nobody else, finds the result.

use crate::door::headers::is_secret;
use crate::{key::Key, store::RunId};

/// Run ids count up, so one alone would show anybody's result.
pub fn query(key: &Key, workflow: &str, run: RunId) -> String {
    let proof = key.derive(&format!("the result of run {run} of {workflow}"));
    format!("result={run}-{}", hex::encode(&proof.as_ref()[..16]))
}

pub fn run_in(given: &str, key: &Key, workflow: &str) -> Option<RunId> {
    let run = given.strip_prefix("result=")?.split_once('-')?.0.parse().ok()?;
    is_secret(given, &query(key, workflow, run)).then_some(run)
}
