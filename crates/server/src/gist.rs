//! A few of an input's values as one line, by which people tell a run from its neighbours.

use std::collections::VecDeque;

use planwire_value::{binary::Binary, text::start_of};
use serde_json::Value;

const MOST_VALUES: usize = 4;
const LONGEST_VALUE: usize = 40;
/// So that a large input takes no longer.
const MOST_LOOKED_AT: usize = 200;

/// The outermost come first.
pub fn gist(input: &Value) -> String {
    let (mut open, mut told) = (VecDeque::from([input]), Vec::new());
    for _ in 0..MOST_LOOKED_AT {
        let Some(value) = open.pop_front().filter(|_| told.len() < MOST_VALUES) else { break };
        match value {
            _ if let Some(file) = Binary::of(value) => told.push(start_of(&file.name_or("file"), LONGEST_VALUE)),
            Value::Object(fields) => open.extend(fields.values().take(MOST_LOOKED_AT)),
            Value::Array(items) => open.extend(items.iter().take(MOST_VALUES)),
            Value::String(text) if !text.trim().is_empty() && !is_address(text) => {
                told.push(Vec::from_iter(start_of(text, LONGEST_VALUE).split_whitespace()).join(" "));
            }
            Value::Number(number) => told.push(number.to_string()),
            Value::String(_) | Value::Bool(_) | Value::Null => {}
        }
    }
    told.join(" · ")
}

/// These are long, and begin much alike.
fn is_address(text: &str) -> bool {
    text.starts_with("https://") || text.starts_with("http://")
}
