//! Where a run keeps things and hears from people: the store itself, or a cluster's way to it.

use futures::future::LocalBoxFuture;
use planwire_api::Answer;
use planwire_run::Delegate;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::store::waits::{self, Wait};
use crate::store::{Db, Result, RunId, journals, queue, state};
use crate::time::now_ms;

/// The errors are sentences.
pub type Told<'a, T> = LocalBoxFuture<'a, std::result::Result<T, String>>;

pub trait Desk {
    /// A wait is kept in the order of these calls, whether or not the future is awaited.
    fn keep(&self, change: Change) -> Told<'_, ()>;

    /// To a question that has been kept.
    fn answer(&self, call: String) -> LocalBoxFuture<'_, Answer>;

    fn save_file(&self, name: String, bytes: Vec<u8>) -> Told<'_, ()>;

    /// Where a person finds the run's files.
    fn folder(&self) -> &str;

    fn stored(&self, key: String) -> Told<'_, Option<Value>>;

    /// Completes when the run is to start nothing new.
    fn wind_down(&self) -> LocalBoxFuture<'_, ()>;

    fn delegate(&self) -> Option<&dyn Delegate> {
        None
    }
}

/// These are kept in Temporal's histories, which later releases have to read.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Lines {
        text: String,
        /// The calls whose waits are over. An answer is used up in the commit that saves what came of it, so a crash
        /// neither loses nor repeats it.
        settled: Vec<String>,
        /// Whether the store has yet to hear that the run has come further.
        is_progress: bool,
    },
    Wait {
        call: String,
        wait: Wait,
    },
    State {
        key: String,
        value: Value,
    },
}

impl Change {
    pub fn apply(&self, db: &Db, run: RunId, workflow: &str) -> Result<()> {
        match self {
            Self::Lines { text, settled, is_progress } => {
                journals::append(db, run, text)?;
                settled.iter().try_for_each(|call| waits::remove(db, run, call))?;
                if *is_progress { queue::note_progress(db, run) } else { Ok(()) }
            }
            Self::Wait { call, wait } => waits::replace(db, run, call, wait, now_ms()),
            Self::State { key, value } => state::set(db, workflow, key, value),
        }
    }
}
