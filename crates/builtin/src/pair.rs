//! An item of a loop with what became of it: an element of the output of a step that is `paired`.

use planwire_value::schema::compose::record;
use serde_json::{Value, json};

pub const ITEM: &str = "item";
pub const OUTPUT: &str = "output";
pub const ERROR: &str = "error";
pub const SKIPPED: &str = "skipped";

const FIELDS: [&str; 4] = [ITEM, OUTPUT, ERROR, SKIPPED];

pub enum Fate {
    Gave(Value),
    Failed(String),
    Skipped,
}

pub fn of(item: Value, fate: Fate) -> Value {
    let (output, error, is_skipped) = match fate {
        Fate::Gave(output) => (output, None, false),
        Fate::Failed(message) => (Value::Null, Some(message), false),
        Fate::Skipped => (Value::Null, None, true),
    };
    FIELDS.into_iter().zip([item, output, error.into(), is_skipped.into()]).collect()
}

pub fn schema(item: Value, output: Value) -> Value {
    record([
        (ITEM, item, true),
        (OUTPUT, json!({"anyOf": [output, {"type": "null"}]}), true),
        (ERROR, json!({"type": ["string", "null"]}), true),
        (SKIPPED, json!({"type": "boolean"}), true),
    ])
}

pub fn is_one(value: &Value) -> bool {
    let has_just_these = |fields: &serde_json::Map<String, Value>| {
        fields.len() == FIELDS.len() && FIELDS.iter().all(|name| fields.contains_key(*name))
    };
    value.as_object().is_some_and(has_just_these) && value[SKIPPED].is_boolean()
}
