//! How often an address may be called.

use std::num::NonZeroU32;
use std::time::Instant;

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

use super::refusal::{Cause, Refusal};

const WRONG_PROOFS_A_MINUTE: u32 = 60;

/// An allowance for each address. A minute's worth may be spent at once, and comes back evenly.
pub struct Allowance {
    limiter: Option<DefaultKeyedRateLimiter<String>>,
    of: &'static str,
}

impl Allowance {
    /// 0 sets no limit.
    pub fn of_requests(a_minute: u32) -> Self {
        Self::new(a_minute, "requests")
    }

    /// Apart from that of requests, so that a stranger cannot spend the true sender's.
    pub fn of_wrong_proofs() -> Self {
        Self::new(WRONG_PROOFS_A_MINUTE, "requests with a wrong token or signature")
    }

    fn new(a_minute: u32, of: &'static str) -> Self {
        Self { limiter: NonZeroU32::new(a_minute).map(|most| RateLimiter::keyed(Quota::per_minute(most))), of }
    }

    /// Each `address` is remembered, so it must be one of the server's own and not a caller's invention.
    pub fn spend(&self, address: &str) -> Result<(), Refusal> {
        let Some(Err(denial)) = self.limiter.as_ref().map(|limiter| limiter.check_key(&address.to_owned())) else {
            return Ok(());
        };
        let message = format!(
            "This address has had too many {}. The limit is {} a minute.",
            self.of,
            denial.quota().burst_size()
        );
        Err(Cause::TooOften(denial.wait_time_from(Instant::now())).saying(message))
    }
}
