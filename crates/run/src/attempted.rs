//! What came of one attempt of a call.

use std::sync::Arc;

use planwire_connect::{call::Output, exchange::ShownResponse};
use planwire_document::http::SecretName;
use serde::{Deserialize, Serialize};

use crate::Failure;

#[derive(Serialize, Deserialize)]
pub(crate) struct Attempted {
    /// There if a whole one came.
    pub response: Option<ShownResponse>,
    pub result: Result<Output, Failure>,
    pub warnings: Vec<String>,
    /// The connection without which the call could not be carried out. `result` is then a failure that says so.
    pub signed_out: Option<SecretName>,
}

/// For sending. An output is mostly its response's body, which then goes only once.
#[derive(Serialize, Deserialize)]
pub(crate) struct Packed {
    attempted: Attempted,
    output_is_body: bool,
}

impl From<Failure> for Attempted {
    fn from(failure: Failure) -> Self {
        Self { response: None, result: Err(failure), warnings: Vec::new(), signed_out: None }
    }
}

impl From<Attempted> for Packed {
    fn from(mut attempted: Attempted) -> Self {
        let both = attempted.response.as_ref().zip(attempted.result.as_mut().ok());
        let same = both.filter(|(response, output)| Arc::ptr_eq(&response.body, &output.value));
        let output_is_body = same.map(|(_, output)| output.value = Arc::default()).is_some();
        Self { attempted, output_is_body }
    }
}

impl From<Packed> for Attempted {
    fn from(Packed { mut attempted, output_is_body }: Packed) -> Self {
        if output_is_body && let (Some(response), Ok(output)) = (&attempted.response, &mut attempted.result) {
            output.value = response.body.clone();
        }
        attempted
    }
}
