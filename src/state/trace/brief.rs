//! An item of a loop, and what came of it, in a line each.

use planwire_run::{INTERNAL_KEYS, StepState, debug::StepRecord};
use planwire_value::text::start_of;
use serde_json::Value;

use super::turns::{output, response};

const LONGEST_LINE: usize = 160;

/// The start of a value, however large that is.
pub fn brief(value: &Value) -> String {
    let mut line = String::new();
    write(&mut line, value, true);
    start_of(&line, LONGEST_LINE)
}

fn write(line: &mut String, value: &Value, is_outermost: bool) {
    let (parts, brackets): (Box<dyn Iterator<Item = _>>, _) = match value {
        Value::Object(fields) => {
            let own = fields.iter().filter(|(name, _)| !INTERNAL_KEYS.contains(&name.as_str()));
            (Box::new(own.map(|(name, field)| (Some(name), field))), if is_outermost { ["", ""] } else { ["{", "}"] })
        }
        Value::Array(items) => (Box::new(items.iter().map(|item| (None, item))), ["[", "]"]),
        Value::String(text) if !text.is_empty() => return line.push_str(&start_of(text, LONGEST_LINE)),
        plain => return line.push_str(&plain.to_string()),
    };
    line.push_str(brackets[0]);
    for (index, (name, part)) in parts.enumerate() {
        if line.chars().nth(LONGEST_LINE).is_some() {
            return;
        }
        line.push_str(if index > 0 { ", " } else { "" });
        line.extend(name.map(|name| start_of(name, LONGEST_LINE) + ": "));
        write(line, part, false);
    }
    line.push_str(brackets[1]);
}

/// Why the call failed, or else the first step within it that did.
pub fn first_failure(call: &StepRecord) -> Option<&str> {
    match &call.state {
        StepState::Failed(failure) => Some(&failure.message),
        _ if call.has_failure_within => call.children().find_map(|child| first_failure(child)),
        _ => None,
    }
}

/// What a call gave. An item of a plan's loop that leaves no variable goes by its last step that gave something.
pub fn result(call: &StepRecord) -> Option<String> {
    // The history keeps the response in place of the output.
    let output = output(call).map(|output| response(call).filter(|_| output.is_null()).unwrap_or(output))?;
    let own = Some(output).filter(|output| !output.is_null()).map(|output| brief(output));
    own.filter(|line| !line.is_empty()).or_else(|| call.inside.0.values().rev().find_map(|step| result(step)))
}
