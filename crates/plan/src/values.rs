//! Planning for small models, which spoil a sound draft when they rewrite it: the draft stands, and the model is asked
//! only to find the arguments' values in the task.

use std::collections::HashSet;

use planwire_connect::model::is_plain;
use planwire_connect::provider::{Message, Role};
use planwire_document::{Document, OUTPUT_ID};
use planwire_language::{Template, escape_all};
use planwire_value::schema::{Field, Kind};
use planwire_value::text::{as_text, words};
use serde_json::{Map, Value, json};

use crate::signature;

/// More would overflow a local server's grammar. Required arguments come first.
const MOST_ASKED: usize = 40;
/// The share of a text's words that must be the task's own.
const LEAST_QUOTED: f64 = 0.6;
const NUMBER_WORDS: [&str; 13] =
    ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

const INSTRUCTIONS: &str = "Find each value in the task, and copy it exactly. Give null for a value that the task does not state. Answer in JSON.";
const EXAMPLES: [[&str; 2]; 2] = [
    [
        "Task: Look up the last 3 orders of kim@example.com, and open an urgent ticket, tagged refund and late delivery.\n\
         Values:\nemail (string): The customer's address\nlimit (integer): How many orders\nstatus (string): The orders' state\n\
         tags ([string]): Labels for the ticket\nurgent (boolean): Whether it comes first",
        r#"{"email":"kim@example.com","limit":3,"status":null,"tags":["refund","late delivery"],"urgent":true}"#,
    ],
    [
        "Task: Translate \"Good night\" into Swedish, then record it in a calm voice at 0.9 times the usual speed.\n\
         Values:\ntext (string): What to translate\nlanguage (string): The target language\nvoice (string): The kind of voice\n\
         speed (number): The pace of speech\nseconds (integer): The longest duration",
        r#"{"text":"Good night","language":"Swedish","voice":"calm","speed":0.9,"seconds":null}"#,
    ],
];

/// The arguments of a draft that no wire fills.
pub(super) struct Gaps<'a> {
    task: &'a str,
    gaps: Vec<Gap<'a>>,
}

struct Gap<'a> {
    step: usize,
    field: Field<'a>,
    /// The argument's name, numbered if it comes again.
    key: String,
}

impl<'a> Gaps<'a> {
    pub fn of(task: &'a str, steps: &[Value], catalog: &'a Document) -> Self {
        let (mut gaps, mut keys) = (Vec::new(), HashSet::new());
        for (index, step) in steps.iter().enumerate().filter(|(_, step)| step["name"] != OUTPUT_ID) {
            let Some(tool) = step["name"].as_str().and_then(|name| catalog.tool(name)) else { continue };
            // What tells two calls of a tool apart is not the model's to change.
            let is_repeated = steps.iter().filter(|other| other["name"] == step["name"]).count() > 1;
            for field in catalog.schema(tool.input_schema()).fields().into_iter().filter(|field| is_plain(field.name)) {
                if step["args"].get(field.name).is_none_or(|given| !is_repeated && !has_wire(given)) {
                    let numbered = (2..).map(|number| format!("{}_{number}", field.name));
                    let key = [field.name.to_owned()].into_iter().chain(numbered).find(|key| keys.insert(key.clone()));
                    gaps.push(Gap { step: index, field, key: key.unwrap_or_default() });
                }
            }
        }
        let mut room = MOST_ASKED.saturating_sub(gaps.iter().filter(|gap| gap.field.required).count());
        gaps.retain(|gap| gap.field.required || room.checked_sub(1).map(|left| room = left).is_some());
        gaps.truncate(MOST_ASKED);
        Self { task, gaps }
    }

    pub fn is_empty(&self) -> bool {
        self.gaps.is_empty()
    }

    pub fn prompt(&self) -> Vec<Message> {
        let lines: Vec<String> = self.gaps.iter().map(|gap| signature::wanted(&gap.key, gap.field.schema)).collect();
        let mut messages = vec![Message::new(Role::System, INSTRUCTIONS)];
        for [question, answer] in EXAMPLES {
            messages.extend([Message::new(Role::User, question), Message::new(Role::Assistant, answer)]);
        }
        messages.push(Message::new(Role::User, format!("Task: {}\nValues:\n{}", self.task, lines.join("\n"))));
        messages
    }

    pub fn reply_schema(&self) -> Value {
        let scalar = |kind: Option<Kind>| match kind {
            Some(Kind::Integer) => "integer",
            Some(Kind::Number) => "number",
            Some(Kind::Boolean) => "boolean",
            Some(Kind::Object) => "object",
            _ => "string",
        };
        let property = |gap: &Gap<'_>| {
            let wanted = match gap.field.schema.kind() {
                Some(Kind::Array) => match gap.field.schema.items().and_then(|items| items.kind()) {
                    Some(kind) => json!({"type": "array", "items": {"type": scalar(Some(kind))}}),
                    None => json!({"type": "array", "items": {"type": ["string", "number", "object"]}}),
                },
                kind => json!({"type": scalar(kind)}),
            };
            (gap.key.clone(), json!({"anyOf": [wanted, {"type": "null"}]}))
        };
        let properties: Map<String, Value> = self.gaps.iter().map(property).collect();
        let required: Vec<&String> = properties.keys().collect();
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
    }

    /// Writes in the values that the task bears out. The rest were made up, and are dropped.
    pub fn fill(&self, steps: &mut [Value], found: &Map<String, Value>) {
        let said = words(self.task);
        for Gap { step, field, key } in &self.gaps {
            let Some(value) = found.get(key) else { continue };
            let args = &mut steps[*step]["args"];
            let is_borne_out = match value {
                Value::Bool(_) => field.required || words(field.name).iter().any(|word| said.contains(word)),
                _ => self.states(value, &said),
            };
            if is_borne_out && args.get(field.name).is_none_or(|drafted| gives_way(drafted, value, field)) {
                args[field.name] = escape_all(value);
            }
        }
    }

    fn states(&self, value: &Value, said: &[String]) -> bool {
        match value {
            Value::Null => false,
            Value::Bool(_) => true,
            Value::Number(number) => {
                let number = number.as_f64().unwrap_or_default().abs();
                let digits = self.task.replace(',', "");
                let written = digits.split(|next: char| !next.is_ascii_digit() && next != '.');
                let mut written = written.filter_map(|run| run.trim_end_matches('.').parse::<f64>().ok());
                // A percentage is often wanted as a fraction.
                written.any(|other| other == number || (other - number * 100.0).abs() < 1e-9)
                    || (number.fract() == 0.0
                        && NUMBER_WORDS.get(number as usize).is_some_and(|word| said.iter().any(|it| it == word)))
            }
            Value::String(text) => {
                let own = words(text);
                let quoted = own.iter().filter(|word| said.contains(word)).count();
                !own.is_empty() && quoted as f64 >= LEAST_QUOTED * own.len() as f64
            }
            Value::Array(items) => !items.is_empty() && items.iter().all(|item| self.states(item, said)),
            Value::Object(fields) => !fields.is_empty() && fields.values().all(|field| self.states(field, said)),
        }
    }
}

/// The model is better than the draft at telling whose value is whose, and worse at spelling one as a tool wants it.
fn gives_way(drafted: &Value, found: &Value, field: &Field<'_>) -> bool {
    let has_set_form = !field.schema.choices().is_empty() || field.schema.keyword("format").is_some();
    let is_date = drafted.as_str().is_some_and(|text| text.split('-').take(2).map(str::len).eq([4, 2]));
    let is_padded = drafted.is_string() && as_text(found).to_lowercase().contains(&as_text(drafted).to_lowercase());
    !(has_set_form || is_date || is_padded)
}

fn has_wire(value: &Value) -> bool {
    match value {
        Value::String(text) => Template::parse(text).is_some_and(|text| text.references().next().is_some()),
        Value::Array(items) => items.iter().any(has_wire),
        Value::Object(fields) => fields.values().any(has_wire),
        _ => false,
    }
}
