//! What the page and `planwire serve --data` say to each other, as JSON. Each type names its route.
//!
//! All routes are under `/api`, on the page's own origin, and need `Authorization: Bearer` and the owner's token.

mod connections;
mod inbox;
mod listening;
mod runs;
mod workflows;

use serde::{Deserialize, Serialize};

pub use self::connections::{BeginSignIn, GoOnSigningIn, SignInStep};
pub use self::inbox::{Answer, Errand, INBOX_PAGE, Waiting};
pub use self::listening::{Heard, Listen};
pub use self::runs::{Counts, Need, Repeat, Retried, Retry, RunDetail, RunFilter, RunList, RunRow, Status};
pub use self::workflows::{Key, Model, Publish, Published, Standing, TriggerState, Version, VersionSecrets, Workflow};

/// `GET /api/server`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct About {
    pub version: String,
    /// Where others reach its hooks and forms, with no slash at the end.
    pub public_url: String,
    /// The secrets that its command line gives to every workflow.
    pub secrets: Vec<planwire_document::http::SecretName>,
    /// What a tool's relative URL starts from.
    #[serde(default)]
    pub base_url: Option<String>,
    /// The names of the stdio MCP servers that it can start.
    #[serde(default)]
    pub programs: Vec<String>,
}

/// `GET /api/changes?after=MARK`. It answers once the server's mark is another, or after 25 seconds. The mark moves
/// whenever a run, the inbox or a workflow has changed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Changes {
    pub mark: u64,
}

/// The body of every reply with a status from 400.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    /// Sentences for people.
    pub error: String,
    /// The fields of an event's body that are at fault, by path.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<String>,
}
