//! How long to wait before a call is made again.

use std::time::SystemTime;

use planwire_connect::exchange::Headers;
use planwire_document::step::{DEFAULT_RETRY_DELAY_MS, Retry};

use crate::Failure;

const LONGEST_BACKOFF_MS: u64 = 60_000;
/// A server that asks for more patience than this is not tried again.
const LONGEST_RETRY_AFTER_MS: u64 = 3_600_000;
const FIRST_POLL_MS: u64 = 250;
const LONGEST_POLL_MS: u64 = 5_000;

/// The wait after this many attempts, or `None` if there is to be no other.
pub(super) fn before_retry(retry: &Retry, attempts: u32, failure: &Failure) -> Option<u64> {
    if attempts >= retry.attempts.get() || !failure.is_transient {
        return None;
    }
    match failure.retry_after_ms {
        Some(asked) => (asked <= LONGEST_RETRY_AFTER_MS).then_some(asked),
        None => {
            let first_ms = retry.delay_ms.unwrap_or(DEFAULT_RETRY_DELAY_MS);
            let longest = first_ms.clamp(LONGEST_BACKOFF_MS, LONGEST_RETRY_AFTER_MS);
            Some(doubled(first_ms, attempts as usize).min(longest))
        }
    }
}

/// The wait after this many rounds of polling.
pub(super) fn before_poll(rounds: usize) -> u64 {
    doubled(FIRST_POLL_MS, rounds).min(LONGEST_POLL_MS)
}

fn doubled(first_ms: u64, nth: usize) -> u64 {
    first_ms.saturating_mul(1 << nth.saturating_sub(1).min(32))
}

/// What `Retry-After` asks for, in seconds or as a date.
pub(super) fn asked_by(headers: &Headers, now_ms: u64) -> Option<u64> {
    let asked = headers.iter().find(|(name, _)| name == "retry-after")?.1.trim();
    asked.parse::<u64>().ok().map(|seconds| seconds.saturating_mul(1000)).or_else(|| {
        let date = httpdate::parse_http_date(asked).ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?;
        Some((date.as_millis() as u64).saturating_sub(now_ms))
    })
}
