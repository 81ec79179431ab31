//! Other libraries' errors in words.

use std::error::Error;

use temporalio_client::{errors::ClientConnectError, tonic::Status};

pub fn chain<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |error| (*error).source())
}

/// The outer errors only say in which layer it happened.
pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    let cause = chain(error).last().unwrap_or(error);
    // This one holds its status without giving it as its source.
    let status = match cause.downcast_ref() {
        Some(ClientConnectError::SystemInfoCallError(status)) => Some(status),
        _ => cause.downcast_ref::<Status>(),
    };
    status.map_or_else(|| cause.to_string(), |status| status.message().to_owned()).trim_end_matches('.').to_owned()
}
