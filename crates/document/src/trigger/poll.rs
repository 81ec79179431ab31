//! A trigger that calls a tool again and again, and looks for new items.

use std::{num::NonZeroU64, sync::Arc};

use planwire_language::escape_all;
use planwire_value::{Path, Segment, schema::excerpt};
use serde_json::{Map, Value, json};

use crate::keys::keys;
use crate::pagination::fields;
use crate::step::Pages;
use crate::{Document, OUTPUT_ID, Step};

keys! {
    Closed,
    /// Starts a run for each item of a tool's list whose key is new, with that item as its input.
    pub struct Poll {
        /// The time between two calls. By default a minute.
        every_ms: Option<NonZeroU64>,
        /// A tool that only reads.
        tool: String,
        /// Its arguments, which are plain values.
        args: Option<Map<String, Value>>,
        /// The path of the list in the tool's output. By default the output itself, or its only list.
        items: Option<String>,
        /// The path of what tells one item from another, such as `id`.
        key: String,
        /// An optional argument that leaves out what was created before a time. The server sets it, so that a long list is not read whole.
        since: Option<String>,
    }
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ItemsError {
    #[error("The reply of `{tool}` has no list{}. It is {reply}.", at.as_ref().map(|at| format!(" at `{at}`")).unwrap_or_default())]
    NoList { tool: String, at: Option<String>, reply: String },
    #[error("The reply of `{tool}` has several lists: `{}`. Name one as the poll's `items`.", lists.join("`, `"))]
    SeveralLists { tool: String, lists: Vec<String> },
    #[error("Item {number} of `{tool}` has no `{key}`, so it cannot be told whether it is new. It is {item}.")]
    NoKey { tool: String, number: usize, key: String, item: String },
}

impl Poll {
    /// The id of the step that calls the tool.
    const STEP: &str = "poll";

    pub fn interval_ms(&self) -> u64 {
        self.every_ms.map_or(60_000, NonZeroU64::get)
    }

    /// A workflow with the tools and limits of `document`, whose result is the output of one call of the tool.
    pub fn as_workflow(&self, document: &Document) -> Document {
        let args = Value::from(self.args.clone().unwrap_or_default());
        let mut call = json!({"id": Self::STEP, "name": self.tool, "args": escape_all(&args)});
        // Without its time, a list that is meant to be cut short could go back for years.
        let lacks_time = self.since.as_ref().is_some_and(|since| args[since].is_null());
        if let Some(paging) = document.tool(&self.tool).and_then(|tool| document.paging_of(tool)) {
            if lacks_time || paging.chosen_page(&args).is_some() {
                call[Pages::KEY] = Pages::ONE.into();
            } else {
                document.give_all_pages(&mut call);
                call[Pages::KEY] = Pages::ALL.into();
            }
        }
        let output = format!("source: {}.output", Self::STEP);
        let result = json!({"name": OUTPUT_ID, "whole": true, "args": {"value": output}});
        let kept = ["limits", "knowledge"].map(|key| (key, document.field(key)));
        let fields = [("steps", Some(&json!([]))), kept[0], kept[1]];
        let mut workflow = document.beside(&fields).unwrap_or_default();
        let step = |json: Value| Arc::new(Step::new(json.as_object().cloned().unwrap_or_default()));
        workflow.set_steps(vec![step(call), step(result)]);
        workflow
    }

    /// The items of the tool's output, each after its key, in the order of the list.
    pub fn items_in(&self, output: &Value) -> Result<Vec<(String, Value)>, ItemsError> {
        let keyed = |(index, item): (usize, &Value)| Ok((self.key_of(index, item)?, item.clone()));
        self.list_in(output)?.iter().enumerate().map(keyed).collect()
    }

    pub fn list_in<'a>(&self, output: &'a Value) -> Result<&'a [Value], ItemsError> {
        let list = match &self.items {
            Some(path) => at(output, path),
            None => match fields::likely_lists(&fields::of_value(output), &[], |_| true).as_slice() {
                [] => None,
                [only] => Some(only.held),
                several => {
                    let lists = several.iter().map(|list| list.at.to_string()).collect();
                    return Err(ItemsError::SeveralLists { tool: self.tool.clone(), lists });
                }
            },
        };
        list.and_then(Value::as_array).map(Vec::as_slice).ok_or_else(|| ItemsError::NoList {
            tool: self.tool.clone(),
            at: self.items.clone(),
            reply: excerpt(output),
        })
    }

    /// Whether the tool's schema says that it leaves its list out, as some APIs do with an empty one. From any other
    /// tool a reply with no list is more likely an error, and to take it for empty would make every item seem new later.
    pub fn may_omit_list(&self, document: &Document) -> bool {
        let output = document.schema(document.tool(&self.tool).and_then(|tool| tool.output_schema()));
        let is_optional = |path: &Path| {
            let Some((Segment::Key(name), parent)) = path.0.last().zip(path.parent()) else { return false };
            output.descend(&parent).fields().iter().any(|field| field.name == name && !field.required)
        };
        self.lists(document).iter().any(|(path, _)| is_optional(path))
    }

    /// The key as text, so `7` and `"7"` are one. `index` is the item's place in its list.
    pub fn key_of(&self, index: usize, item: &Value) -> Result<String, ItemsError> {
        let text = |key: &Value| key.as_str().map_or_else(|| key.to_string(), str::to_owned);
        at(item, &self.key).map(text).filter(|key| !key.is_empty()).ok_or_else(|| ItemsError::NoKey {
            tool: self.tool.clone(),
            number: index + 1,
            key: self.key.clone(),
            item: excerpt(item),
        })
    }
}

pub(super) fn dotted(path: &str) -> Path {
    Path(path.split('.').filter(|name| !name.is_empty()).map(Segment::from).collect())
}

/// As in the built-ins, a field whose own name has the dots comes first. `null` counts as absent.
fn at<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    value.get(path).or_else(|| dotted(path).get(value)).filter(|found| !found.is_null())
}
