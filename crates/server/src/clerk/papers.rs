//! What goes between a cluster's execution and the workers' clerks. None of it holds a secret. It is kept in Temporal's
//! histories, which later releases have to read.

use std::collections::BTreeMap;

use planwire_api::Answer;
use planwire_connect::provider::ModelSettings;
use planwire_document::http::SecretName;
use planwire_run::{Done, Task};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::store::{RunId, holding::Rest, queue::Claimed};
use crate::stretch::desk::Change;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Found {
    Taken(Box<Taken>),
    Not(Rest),
}

/// A run with all that decides how it goes on, as the worker that took it up has found it.
#[derive(Serialize, Deserialize)]
pub struct Taken {
    pub claimed: Claimed,
    /// It is new each time that the run is taken up.
    pub holder: String,
    pub document: Value,
    pub base: Option<String>,
    /// Those that have a value.
    pub secrets: Vec<SecretName>,
    pub programs: Vec<String>,
    /// With no key.
    pub model: Option<ModelSettings>,
    /// Why each mail account that a step names cannot be used, if it cannot.
    pub missing_accounts: BTreeMap<String, String>,
    /// Where a person finds the run's files.
    pub folder: String,
}

/// Something to be done for a run, once the changes that come with it are stored.
#[derive(Serialize, Deserialize)]
pub struct Order<T> {
    pub run: RunId,
    pub holder: String,
    pub workflow: String,
    pub version: u32,
    pub base: Option<String>,
    /// How many changes the execution has made before these. Each comes with every order until one of those has ended.
    pub earlier_changes: usize,
    pub changes: Vec<Change>,
    pub request: T,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Nothing,
    Task(Box<Task>),
    /// The contents are in base64.
    SaveFile {
        name: String,
        contents: String,
    },
    State {
        key: String,
    },
    Answers,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Nothing,
    Done(Box<Done>),
    /// A value that is there may be `null`.
    State(Value),
    Answers(BTreeMap<String, Answer>),
    Failed(String),
    /// Nothing was done, and the stretch cannot go on.
    Halt(Halt),
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Halt {
    /// Another execution has the run.
    Replaced,
    /// The changes cannot be stored, for this reason.
    Unstored(String),
}
