//! The server's runs.

use planwire_document::trigger::Kind;
use planwire_run::Again;
use planwire_run::debug::{Notes, Trace};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::inbox::Waiting;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Queued,
    Running,
    /// For a person, or for a time.
    Waiting,
    Succeeded,
    /// Or stopped.
    Failed,
}

impl Status {
    pub const ALL: [Self; 5] = [Self::Queued, Self::Running, Self::Waiting, Self::Succeeded, Self::Failed];

    /// As JSON has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::Waiting => "waiting",
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
        }
    }

    pub fn has_ended(self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed)
    }
}

/// The query of `GET /api/runs`, which answers with a [`RunList`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RunFilter {
    /// Its id.
    pub workflow: Option<String>,
    pub status: Option<Status>,
    /// The id of the last run of the page before.
    pub before: Option<String>,
    /// 50 by default, and 500 at most.
    pub limit: Option<u32>,
    /// Ids with commas between, in place of the page: a list that is being read keeps its rows current this way.
    pub ids: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunList {
    /// Newest first.
    pub runs: Vec<RunRow>,
    /// Of the filter's workflow, or of all.
    pub counts: Counts,
    /// How many entries the inbox has, of all workflows.
    pub inbox: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts([u64; Status::ALL.len()]);

impl Counts {
    pub fn of(&self, status: Status) -> u64 {
        self.0[status as usize]
    }

    pub fn add(&mut self, status: Status, runs: u64) {
        self.0[status as usize] += runs;
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunRow {
    pub id: String,
    /// Its name.
    pub workflow: String,
    pub workflow_id: String,
    pub version: u32,
    pub trigger: Kind,
    /// A few of its input's values, as one line.
    pub gist: String,
    pub status: Status,
    pub accepted_ms: u64,
    pub ended_ms: Option<u64>,
    /// When a run that waits for a time goes on.
    pub wakes_ms: Option<u64>,
    /// What one of its entries in the inbox needs.
    pub needs: Option<Need>,
    /// The step at which it failed.
    pub step: Option<String>,
    /// Why it failed.
    pub error: Option<String>,
    /// How many items of its loops failed, though the run went on.
    pub failed_items: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    /// About the call at this path.
    Decision(String),
    SignIn,
}

/// `GET /api/runs/ID`. Its document is that of its version. `POST …/stop` ends it once its calls in flight have.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RunDetail {
    pub row: RunRow,
    pub input: Value,
    /// Abridged, as a history keeps it. `None` until the run has begun.
    pub trace: Option<Trace>,
    pub notes: Notes,
    pub waiting: Vec<Waiting>,
    /// The names of what it has saved, each at `GET /api/runs/ID/files/NAME`.
    pub files: Vec<String>,
}

/// `POST /api/runs/ID/retry`, for a run that has failed or has failed items. It keeps its id, and repeats no finished call.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Retry {
    /// To go on with another version than its own.
    pub version: Option<u32>,
    /// What becomes of writes that have been made, and that the version would make with other arguments.
    pub again: Option<Again>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "retry", rename_all = "snake_case")]
pub enum Retried {
    Queued,
    /// Nothing has changed. Ask again, with `again`.
    WouldRepeat {
        repeats: Vec<Repeat>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Repeat {
    pub step: String,
    /// The paths of the writes that it has made.
    pub earlier: Vec<String>,
    /// Whether one of those never got its answer.
    pub is_in_doubt: bool,
}
