//! Which secrets a server has turned down in a run.

use std::collections::BTreeSet;

use planwire_document::Document;
use planwire_document::http::{Endpoint, SecretName};
use url::Url;

use super::{StepRecord, Trace};
use crate::StepState;

/// A loop may be refused for every item, which says no more than its first few do.
const MOST_LOOKED_AT: usize = 200;

fn is_refused(call: &StepRecord) -> bool {
    matches!(&call.state, StepState::Failed(failure) if matches!(failure.status, Some(401 | 403)))
}

/// The secrets that went with a request which failed with 401 or 403. A trace does not name the tools of a body or an
/// agent, so a request is taken to be from the tools whose URL is most like it.
pub fn refused_secrets(trace: &Trace, document: &Document, base: Option<&Url>) -> BTreeSet<SecretName> {
    let (calls, _) = trace.list(MOST_LOOKED_AT, is_refused);
    let mut refused = BTreeSet::new();
    if calls.is_empty() {
        return refused;
    }
    let endpoints = Vec::from_iter(document.tools().iter().filter_map(|tool| Endpoint::of_tool(tool.json(), base)));
    for call in calls {
        let Some(request) = call.record.attempts.last().map(|attempt| &attempt.request) else { continue };
        let likeness = |endpoint: &Endpoint| endpoint.likeness_to(&request.method, &request.url);
        let Some(most) = endpoints.iter().filter_map(likeness).max() else { continue };
        refused.extend(endpoints.iter().filter(|it| likeness(it) == Some(most)).flat_map(Endpoint::secrets));
    }
    refused
}
