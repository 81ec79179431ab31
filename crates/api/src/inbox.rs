//! What waits for a person.

use planwire_document::http::SecretName;
use planwire_run::{Decision, Question};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub const INBOX_PAGE: usize = 50;

/// `GET /api/inbox?after=ID` lists [`INBOX_PAGE`] of them, oldest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Waiting {
    pub id: String,
    pub run: String,
    /// Its name.
    pub workflow: String,
    /// That of its run.
    pub gist: String,
    pub since_ms: u64,
    pub errand: Errand,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Errand {
    Decide {
        question: Box<Question>,
        /// For an approval in a loop, the item, which may be skipped instead.
        item: Option<Value>,
    },
    /// The server's connection is signed out. The run goes on after a sign-in, or any [`Answer`].
    SignIn(SecretName),
}

/// `POST /api/inbox/ID`. An answer that does not fit comes back as a new entry, with the question's `problem`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Decision(Decision),
    SkipItem,
}
