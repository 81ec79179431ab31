//! A chat session as it is stored: the transcript that the user reads, and the memory that models are given.

use planwire_document::Document;
use planwire_value::Path;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{activity::Activity, reply::Reply};
use crate::vocabulary::StepState;

/// What makes a run a turn of a session. The run's journal holds it, so that a resumed run is the same turn.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub id: String,
    pub session_id: String,
    /// The field of the workflow's input that takes the text.
    pub field: String,
    pub text: String,
    /// The rest of the input, if the session has asked for it.
    pub given: Option<Map<String, Value>>,
}

impl Message {
    /// The fields of the input that a session asks for once.
    pub fn other_fields(&self, document: &Document) -> Vec<Path> {
        let fields = document.schema(document.input_schema()).fields();
        fields.iter().filter(|field| field.name != self.field).map(|field| Path::default().join(field.name)).collect()
    }

    /// The whole input of its run, unless there are other fields that the session has yet to ask for.
    pub fn input(&self, document: &Document) -> Option<Value> {
        let others = self.other_fields(document);
        let mut given = self.given.clone().or_else(|| others.is_empty().then(Map::new))?;
        given.retain(|name, _| others.contains(&Path::default().join(name.as_str())));
        Some(self.put_into(given.into()))
    }

    pub fn put_into(&self, mut input: Value) -> Value {
        Path::default().join(self.field.as_str()).set(&mut input, self.text.as_str().into());
        input
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub workflow_id: String,
    /// Ids sort by the time of their making.
    pub id: String,
    /// Empty until the user or the first message gives one.
    pub name: String,
    /// Counts changes, to tell whether another tab has stored a newer one.
    pub revision: u32,
    /// A workflow opens on the session that was used last.
    pub used_ms: u64,
    pub given: Option<Map<String, Value>>,
    pub turns: Vec<Turn>,
    /// By the path of the step that remembers.
    pub memory: Map<String, Value>,
    /// What the last turn has remembered. It joins `memory` only if that turn succeeds, so that a message which is
    /// sent again is not heard twice.
    pub pending: Map<String, Value>,
}

impl Session {
    pub(super) fn key(&self) -> (&str, &str) {
        (&self.id, &self.workflow_id)
    }

    pub fn title(&self) -> String {
        if self.name.is_empty() { "New session".to_owned() } else { self.name.clone() }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub id: String,
    pub text: String,
    /// Names its run in the history.
    pub started_ms: u64,
    /// Absent while it runs, and after a reload has cut it short.
    pub end: Option<End>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct End {
    pub state: StepState,
    pub headline: String,
    pub activity: Activity,
    pub failure: Option<String>,
    pub reply: Option<Reply>,
}
