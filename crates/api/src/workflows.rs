//! Published workflows and their versions.

use std::collections::BTreeMap;

use planwire_connect::provider::ModelSettings;
use planwire_document::{http::SecretName, trigger::Kind};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// `POST /api/workflows`, which answers with [`Published`]. The new version goes live at once, unless the workflow is paused.
#[derive(Clone, Serialize, Deserialize)]
pub struct Publish {
    /// The same for all versions. The page gives the id that the workflow has in its library.
    pub id: String,
    pub name: String,
    pub document: Value,
    /// What is needed and left out is taken from the current version.
    #[serde(default)]
    pub secrets: VersionSecrets,
    /// The keys not to take from it, so that the server's connection stands in for them.
    #[serde(default)]
    pub dropped_keys: Vec<SecretName>,
}

/// They go to the server, and never come back.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct VersionSecrets {
    pub keys: Vec<Key>,
    /// By the name that a webhook's `verify` gives.
    pub hooks: BTreeMap<String, String>,
    /// In place of the model that the server's command line names.
    pub model: Option<Model>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Key {
    #[serde(flatten)]
    pub secret: SecretName,
    pub value: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub settings: ModelSettings,
    pub api_key: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Published {
    pub workflow: Workflow,
    pub warnings: Vec<String>,
}

/// `GET /api/workflows` lists them all, by name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Workflow {
    pub id: String,
    pub name: String,
    pub standing: Standing,
    /// The current one. `PUT /api/workflows/ID/version` with a number rolls back or forward, and answers with the workflow.
    pub version: u32,
    /// Whether it comes from a file on the server's command line.
    pub is_from_file: bool,
    /// In the order of the current version's `triggers`. None while it is unpublished.
    pub triggers: Vec<TriggerState>,
    /// What the current version has values for.
    pub keys: Vec<SecretName>,
    pub hook_secrets: Vec<String>,
}

/// `PUT /api/workflows/ID/standing`, which answers with the workflow. Runs that have been accepted go on whatever it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Live,
    /// It starts no run, and keeps its addresses and what its polls have seen.
    Paused,
    /// It gives those up. Its versions and runs stay, and only publishing makes it live again.
    Unpublished,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TriggerState {
    pub kind: Kind,
    /// A few words, such as `Every weekday at 08:00`.
    #[serde(default)]
    pub label: String,
    /// When a schedule that is live is next due, such as `Mon 4 Jan 2027, 08:00 CET`.
    pub next: Option<String>,
    /// The whole address of a webhook or form.
    pub url: Option<String>,
    /// Why it last started no run, if that was a fault: a poll that failed, a delivery that was refused, a time that was skipped.
    pub trouble: Option<String>,
}

/// `GET /api/workflows/ID/versions` lists them, newest first, and `…/versions/NUMBER` gives one's document.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub number: u32,
    pub published_ms: u64,
}
