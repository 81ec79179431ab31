//! The type of a run's input: the declared one, or else what the triggers give.

use std::sync::Arc;

use planwire_value::path::visit_strings;
use planwire_value::schema::{Copier, Schema};
use planwire_value::{Path, sample::infer_argument};
use serde_json::{Map, Value, json};

use super::poll::dotted;
use super::{Failure, Poll, TRIGGERS_KEY, Trigger};
use crate::pagination::fields;
use crate::{Document, Edit};

const INPUT_SCHEMA: &str = "input_schema";

impl Document {
    /// The field `input_schema`. Without it, and where all triggers are of one kind, the first poll's item, a failure's
    /// report, or the fields of the schedules' inputs.
    pub fn input_schema(&self) -> Option<&Value> {
        self.field(INPUT_SCHEMA).or_else(|| self.implied_input().map(|(schema, _)| schema))
    }

    /// What a run's input is held to. A poll's item is not: it is part of a reply, and many APIs stray from their word.
    pub fn enforced_input_schema(&self) -> Option<&Value> {
        let implied = || self.implied_input().filter(|(_, is_reply)| !is_reply).map(|(schema, _)| schema);
        self.field(INPUT_SCHEMA).or_else(implied)
    }

    /// With whether it is a tool's word about its reply.
    fn implied_input(&self) -> Option<(&Value, bool)> {
        self.field(TRIGGERS_KEY)?;
        let implied = self.types.0.implied_input.get_or_init(|| {
            let triggers = self.triggers();
            // What one kind gives says nothing of another's events.
            match triggers.first().filter(|first| triggers.iter().all(|other| other.kind() == first.kind()))? {
                Trigger::Poll(poll) => Some((standing_alone(poll.item_schema(self)?), true)),
                Trigger::Failure(_) => Some((Failure::input_schema(), false)),
                Trigger::Schedule(_) => Some((of_schedules(&triggers)?, false)),
                Trigger::Webhook(_) | Trigger::Form(_) => None,
            }
        });
        implied.as_ref().map(|(schema, is_reply)| (schema, *is_reply))
    }
}

impl Poll {
    /// The lists of the tool's output schema that it may mean, by path. It has to be one.
    pub fn lists<'a>(&self, document: &'a Document) -> Vec<(Path, Schema<'a>)> {
        let output = document.schema(document.tool(&self.tool).and_then(|tool| tool.output_schema()));
        if let Some(written) = &self.items {
            let path = path_in(output, written);
            return vec![(path.clone(), output.descend(&path))];
        }
        let all = fields::of_schema(output);
        fields::likely_lists(&all, &[], |_| true).into_iter().map(|list| (list.at.clone(), list.held)).collect()
    }

    /// The type of an item, if the tool declares it.
    pub fn item_schema<'a>(&self, document: &'a Document) -> Option<Schema<'a>> {
        let [(_, list)] = self.lists(document)[..] else { return None };
        list.items()
    }
}

/// What a trigger means by a path such as `issue.user.id`. A field whose own name has the dots comes first.
pub fn path_in(schema: Schema<'_>, written: &str) -> Path {
    if schema.fields().iter().any(|field| field.name == written) {
        return Path::key(written);
    }
    dotted(written)
}

/// A part of a schema as a whole one. A copy loses the descriptions, so it is made only where `#` would change its meaning.
fn standing_alone(part: Schema<'_>) -> Value {
    let mut points_outside = false;
    visit_strings(part.node, &mut Path::default(), &mut |at, text| {
        points_outside |= text.starts_with('#') && at.0.last() == Some(&"$ref".into());
    });
    if !points_outside {
        return part.node.clone();
    }
    let mut copier = Copier::default();
    let copy = copier.copy(&[vec![part]]);
    Arc::unwrap_or_clone(copier.finish(copy))
}

/// The fields that the schedules give. A run by hand gets the first one's values.
fn of_schedules(triggers: &[Trigger]) -> Option<Value> {
    let inputs = Vec::from_iter(triggers.iter().filter_map(|trigger| match trigger {
        Trigger::Schedule(schedule) => Some(schedule.input.as_ref()),
        _ => None,
    }));
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for (name, value) in inputs.iter().flatten().copied().flatten() {
        if properties.contains_key(name) {
            continue;
        }
        let mut field = infer_argument(name, value);
        if inputs.iter().all(|input| input.is_some_and(|input| input.contains_key(name))) {
            required.push(name);
            if !value.is_null() {
                field["default"] = value.clone();
            }
        }
        properties.insert(name.clone(), field);
    }
    (!properties.is_empty()).then(|| json!({"type": "object", "properties": properties, "required": required}))
}

/// Adds `entry` to the triggers. `gives` is the type of its events, where that does not follow from the entry. Fields
/// that the input declares already stay, since steps may read them.
pub fn adding(document: &Document, entry: Value, gives: Option<Value>) -> Edit {
    let set = |key: &str, value| Edit::SetField { key: key.to_owned(), value };
    let is_typed_by_itself = matches!(Trigger::parse(&entry).0, Some(Trigger::Poll(_) | Trigger::Failure(_)));
    let declared = document.field(INPUT_SCHEMA);
    let has_fields = !document.schema(declared).fields().is_empty();
    let typing = match (declared, gives) {
        (Some(declared), Some(gives)) if has_fields => Some(set(INPUT_SCHEMA, Some(widened(declared, &gives)))),
        (_, Some(gives)) => Some(set(INPUT_SCHEMA, Some(gives))),
        (Some(_), None) if is_typed_by_itself && !has_fields => Some(set(INPUT_SCHEMA, None)),
        (_, None) => None,
    };
    let entries = document.trigger_entries().iter().cloned().chain([entry]).collect();
    Edit::Batch { edits: [set(TRIGGERS_KEY, Some(entries))].into_iter().chain(typing).collect() }
}

/// The further fields are optional, as what started the workflow so far does not give them.
fn widened(declared: &Value, further: &Value) -> Value {
    let mut schema = declared.clone();
    for (name, field) in further["properties"].as_object().into_iter().flatten() {
        let at = Path::key("properties").join(name.as_str());
        if at.get(&schema).is_none() {
            at.set(&mut schema, field.clone());
        }
    }
    schema
}
