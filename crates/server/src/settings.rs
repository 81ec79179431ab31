//! What the command line says about a server.

use std::num::NonZeroUsize;

use url::Url;

#[derive(Debug, Clone)]
pub struct Settings {
    /// Where others reach it, with no slash at the end.
    pub public_url: String,
    /// What relative URLs resolve against, if that is not the server itself.
    pub base_url: Option<Url>,
    /// How many runs are carried out at once.
    pub concurrency: NonZeroUsize,
    /// How many runs of one workflow may be queued.
    pub queue: u64,
    /// How many requests a minute each webhook and form takes. 0 sets no limit.
    pub rate: u32,
    pub keep_days: u32,
    /// How many runs that have ended are kept.
    pub keep_runs: u64,
    /// Whether to drop the secrets that the key does not open, and not refuse to start.
    pub forgets_secrets: bool,
}

impl Settings {
    /// A worker takes no events and prunes nothing. Of each schedule it queues one run at most.
    pub(crate) fn of_worker() -> Self {
        Self {
            public_url: String::new(),
            base_url: None,
            concurrency: NonZeroUsize::MAX,
            queue: u64::MAX,
            rate: 0,
            keep_days: u32::MAX,
            keep_runs: u64::MAX,
            forgets_secrets: false,
        }
    }
}
