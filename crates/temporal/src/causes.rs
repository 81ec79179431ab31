//! Other libraries' errors in words.

use std::error::Error;

pub fn chain<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |error| (*error).source())
}

/// The outer errors only say in which layer it happened.
pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    let cause = chain(error).last().unwrap_or(error);
    let status = cause.downcast_ref::<temporalio_client::tonic::Status>();
    status.map_or_else(|| cause.to_string(), |status| status.message().to_owned()).trim_end_matches('.').to_owned()
}
