//! JSON to document. Only what cannot be drawn at all is refused here; the rest is left to the checker.

use super::NEWEST_FORMAT;
use std::sync::Arc;

use indexmap::IndexMap;
use planwire_value::limits::MAX_STEPS;
use serde_json::{Map, Value};

use crate::{Document, FORMAT_VERSION, Position, Step, Tool};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum DocumentError {
    #[error("This is not a Planwire workflow: it should be an object with `planwire` and `steps`.")]
    NotADocument,
    #[error(
        "This workflow is in format {0}, from a newer Planwire; this one reads formats up to {NEWEST_FORMAT}. Update Planwire to open it."
    )]
    TooNew(u64),
    #[error(
        "`planwire` should be the format's version, the number {FORMAT_VERSION} or {NEWEST_FORMAT}, but it is {0}."
    )]
    BadVersion(String),
    #[error("`{0}` should be a list.")]
    NotAList(&'static str),
    #[error("Entry {1} of `{0}` should be an object with a `name`.")]
    NotAnObject(&'static str, usize),
    #[error("`layout` should give each step a position, as in {{\"step\": [0, 0]}}.")]
    BadLayout,
    #[error("This workflow has {0} steps; the limit is 20,000.")]
    TooManySteps(usize),
}

impl Document {
    pub fn from_json(json: Value) -> Result<Self, DocumentError> {
        let Value::Object(mut fields) = json else { return Err(DocumentError::NotADocument) };
        let version = fields.get("planwire").ok_or(DocumentError::NotADocument)?;
        // Some programs write every number with a decimal point.
        match version.as_f64().filter(|number| number.fract() == 0.0).map(|number| number as u64) {
            Some(FORMAT_VERSION..=NEWEST_FORMAT) => {}
            Some(newer) if newer > NEWEST_FORMAT => return Err(DocumentError::TooNew(newer)),
            _ => return Err(DocumentError::BadVersion(version.to_string())),
        }
        let mut take = |key: &str| fields.get_mut(key).map(Value::take).filter(|value| !value.is_null());
        let steps = objects("steps", take("steps").ok_or(DocumentError::NotAList("steps"))?)?;
        if steps.len() > MAX_STEPS {
            return Err(DocumentError::TooManySteps(steps.len()));
        }
        let tools = take("tools").map(|tools| objects("tools", tools)).transpose()?.unwrap_or_default();
        let layout = take("layout").map(|layout| positions(&layout).ok_or(DocumentError::BadLayout)).transpose()?;

        let mut document = Self {
            fields: fields.into_iter().map(|(key, value)| (key, Arc::new(value))).collect(),
            layout: Arc::new(layout.unwrap_or_default()),
            ..Self::default()
        };
        document.set_steps(steps.into_iter().map(|step| Arc::new(Step::new(step))).collect());
        document.set_tools(tools.into_iter().map(|tool| Arc::new(Tool::new(tool))).collect());
        Ok(document)
    }
}

fn objects(key: &'static str, list: Value) -> Result<Vec<Map<String, Value>>, DocumentError> {
    let Value::Array(entries) = list else { return Err(DocumentError::NotAList(key)) };
    let object = |(index, entry): (usize, Value)| match entry {
        Value::Object(fields) => Ok(fields),
        _ => Err(DocumentError::NotAnObject(key, index + 1)),
    };
    entries.into_iter().enumerate().map(object).collect()
}

fn positions(layout: &Value) -> Option<IndexMap<Arc<str>, Position>> {
    let position = |(key, place): (&String, &Value)| match place.as_array()?.as_slice() {
        [x, y] => Some((key.as_str().into(), [x.as_f64()?, y.as_f64()?])),
        _ => None,
    };
    layout.as_object()?.iter().map(position).collect()
}
