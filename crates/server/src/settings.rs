//! What the command line says about a server.

use std::{num::NonZeroUsize, path::PathBuf};

use url::Url;

#[derive(Debug, Clone)]
pub struct Settings {
    pub data: PathBuf,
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
