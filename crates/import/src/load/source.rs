//! The shapes of JSON that can be opened, and how each becomes a document.

use std::sync::Arc;

use planwire_document::catalog::guidance::{self, Guidance};
use planwire_document::tool::BINDING_KEYS;
use planwire_document::{Document, DocumentError, FORMAT_VERSION, Step, step_list};
use serde_json::{Map, Value};

use crate::{Imported, LoadError};

/// What was opened, before a catalog fills its gaps.
#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    /// A document, or a list of tools made into one with no steps.
    Document(Document),
    /// A list that means "in this order". `frame` has no steps, and holds whatever stood beside the list.
    Steps { steps: Vec<Value>, frame: Document },
    /// The tools of a description in another format, such as OpenAPI.
    Imported(Imported),
}

impl Source {
    pub(super) fn recognise(json: Value) -> Result<Self, LoadError> {
        match json {
            Value::Object(fields) if fields.contains_key("planwire") => {
                Ok(Self::Document(Document::from_json(fields.into())?))
            }
            Value::Object(fields) if fields.contains_key("planwire_library") => Err(LoadError::Import(
                "This is a whole library. Open the file in the page, and export the workflow that you want.".to_owned(),
            )),
            Value::Object(fields) => Self::from_wrapper(fields),
            Value::Array(list) if is_tool_list(&list) => {
                Ok(Self::Document(frame(Map::from_iter([("tools".to_owned(), list.into())]))?))
            }
            Value::Array(list) if list.is_empty() || any_has(&list, "name") => Self::from_steps(list, Map::new()),
            _ => Err(LoadError::Unrecognised),
        }
    }

    /// An object with no version, around steps (under `steps`, or any one other key) or tools.
    fn from_wrapper(mut fields: Map<String, Value>) -> Result<Self, LoadError> {
        let holds_steps = |key: &str, list: &[Value]| key == "steps" && list.is_empty() || is_step_list(key, list);
        let lists = fields.iter().filter(|(key, value)| value.as_array().is_some_and(|list| holds_steps(key, list)));
        let keys: Vec<String> = lists.map(|(key, _)| key.clone()).collect();
        match keys.as_slice() {
            [key] => match fields.shift_remove(key) {
                Some(Value::Array(steps)) => Self::from_steps(steps, fields),
                _ => Err(LoadError::Unrecognised),
            },
            [] if !fields.contains_key("steps") && fields.get("tools").is_some_and(Value::is_array) => {
                Ok(Self::Document(frame(fields)?))
            }
            [] => Err(LoadError::Unrecognised),
            [first, second, ..] => Err(LoadError::SeveralLists(first.clone(), second.clone())),
        }
    }

    fn from_steps(steps: Vec<Value>, beside: Map<String, Value>) -> Result<Self, LoadError> {
        Ok(Self::Steps { steps, frame: frame(beside)? })
    }

    pub fn into_document(self, catalog: Option<&Document>) -> Result<Document, LoadError> {
        match self {
            Self::Document(document) => Ok(supplied(document, catalog)),
            Self::Imported(Imported { title, tools, definitions, .. }) => {
                let mut fields =
                    Map::from_iter([("name".to_owned(), title.into()), ("tools".to_owned(), tools.into())]);
                if !definitions.is_empty() {
                    fields.insert("definitions".to_owned(), definitions.into());
                }
                Ok(supplied(frame(fields)?, catalog))
            }
            Self::Steps { steps, frame } => {
                let mut document = supplied(frame, catalog);
                let steps = step_list::from_stored(steps, &document)?;
                let step = |json: Value| match json {
                    Value::Object(fields) => Some(Arc::new(Step::new(fields))),
                    _ => None,
                };
                document.set_steps(steps.into_iter().filter_map(step).collect());
                Ok(document)
            }
        }
    }
}

pub(super) fn is_workflow(json: &Value) -> bool {
    json.get("planwire").or(json.get("steps")).is_some()
}

fn any_has(list: &[Value], key: &str) -> bool {
    list.iter().any(|entry| entry.get(key).is_some())
}

fn is_step_list(key: &str, list: &[Value]) -> bool {
    any_has(list, "name") && (key == "steps" || key != "tools" && any_has(list, "args"))
}

fn is_tool_list(list: &[Value]) -> bool {
    let mut tool_keys = ["description", "input_schema", "output_schema"].into_iter().chain(BINDING_KEYS);
    any_has(list, "name") && !any_has(list, "args") && tool_keys.any(|key| any_has(list, key))
}

/// A document with these fields and no steps.
fn frame(mut fields: Map<String, Value>) -> Result<Document, DocumentError> {
    fields.shift_insert(0, "planwire".to_owned(), FORMAT_VERSION.into());
    fields.insert("steps".to_owned(), Value::Array(Vec::new()));
    Document::from_json(fields.into())
}

/// `document` with what it lacks taken from `catalog`. Its own tools, definitions and schemas always win.
pub(super) fn supplied(mut document: Document, catalog: Option<&Document>) -> Document {
    let Some(catalog) = catalog else { return document };
    for key in ["input_schema", "output_schema"] {
        if let (None, Some(schema)) = (document.field(key), catalog.shared_field(key)) {
            document.put_before_steps(key, Arc::clone(schema));
        }
    }
    let lacking: Vec<_> =
        catalog.tools().iter().filter(|tool| document.declared_tool(tool.name()).is_none()).cloned().collect();
    if !lacking.is_empty() {
        document.put_before_steps("tools", Arc::default());
        document.set_tools([document.tools(), &lacking].concat());
    }
    if let (None, Some(offered)) = (document.definitions(), catalog.definitions().filter(|all| all.is_object())) {
        document.put_before_steps("definitions", Arc::clone(offered));
    } else if let Some(Value::Object(offered)) = catalog.field("definitions") {
        let mut definitions = document.field("definitions").and_then(Value::as_object).cloned().unwrap_or_default();
        for (name, schema) in offered {
            definitions.entry(name).or_insert_with(|| schema.clone());
        }
        document.put_before_steps("definitions", Arc::new(definitions.into()));
    }
    let mut guidance = Guidance::of(&document);
    guidance.extend(Guidance::of(catalog));
    if let Some(both) = guidance.to_json().filter(|_| guidance != Guidance::of(&document)) {
        document.put_before_steps(guidance::KEY, Arc::new(both));
    }
    document
}
