//! One event, to build a workflow against: making one up, typing the input by it, and keeping it as a test case.

use planwire_value::{example::example_of, sample::infer_output};
use serde_json::{Value, json};

use super::{Failure, Trigger, path_in};
use crate::{Document, Edit, cases};

/// An input such as the trigger would give. `None` stands for an entry that cannot be read.
pub fn sample(document: &Document, trigger: Option<&Trigger>) -> Value {
    let schema = document.schema(document.input_schema());
    let mut made = example_of(schema);
    match trigger {
        Some(Trigger::Schedule(schedule)) => return schedule.input.clone().unwrap_or_default().into(),
        Some(Trigger::Failure(failure)) => {
            let workflow = failure.workflows.iter().flatten().next().map_or("Another workflow", String::as_str);
            return Failure::input(workflow, "sample", "a_step", "This is a sample failure.");
        }
        Some(Trigger::Webhook(webhook)) => {
            for (path, value) in webhook.only.iter().flatten() {
                path_in(schema, path).set(&mut made, value.clone());
            }
        }
        Some(Trigger::Form(_) | Trigger::Poll(_)) | None => {}
    }
    made
}

/// The edit that gives the input the type of `event`. `None` for an event that has no fields.
pub fn typing(event: &Value) -> Option<Edit> {
    event.as_object().filter(|fields| !fields.is_empty())?;
    Some(Edit::SetField { key: "input_schema".to_owned(), value: Some(infer_output(event)?) })
}

/// The edit that keeps `event` as a test case, and that case's name. A case that has this input already is only given
/// the `result`, if there is one.
pub fn keeping(document: &Document, event: &Value, name: &str, result: Option<&Value>) -> (Edit, String) {
    let all = cases::all(document);
    let kept = all.iter().find(|case| case.json.is_object() && case.input() == *event);
    let numbered = (2..).map(|number| format!("{name} {number}"));
    let is_free = |name: &String| all.iter().all(|case| case.name() != *name);
    let name = kept.map(|case| case.name()).or_else(|| [name.to_owned()].into_iter().chain(numbered).find(is_free));
    let mut case = kept.map_or_else(|| json!({"name": name, "input": event}), |case| case.json.clone());
    if let Some(result) = result {
        case["expect"] = result.clone();
    }
    (cases::put(document, kept.map_or(all.len(), |case| case.index), Some(case)), name.unwrap_or_default())
}
