//! Triggers in the document, the checker, the text and the planner.

mod checking;
mod documents;
mod drafts;
mod planning;
mod text;

use planwire_engine::{Document, Edit};
use serde_json::{Value, json};

use crate::running::{tool, workflow};

fn object(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required})
}

fn catalog() -> Document {
    let (text, integer) = (json!({"type": "string"}), json!({"type": "integer"}));
    let issue =
        object(json!({"id": integer, "title": text, "labels": {"type": "array", "items": text}}), &["id", "title"]);
    let issues = json!({
        "description": "Lists the issues of a repository",
        "input_schema": object(json!({"repo": text, "most": integer}), &["repo"]),
        "output_schema": object(json!({"issues": {"type": "array", "items": issue}}), &["issues"]),
        "starts": [
            {"title": "New issue", "trigger": {"type": "poll", "key": "id", "every_ms": 30000}},
            {
                "title": "Issue opened",
                "trigger": {"type": "webhook", "path": "issues", "verify": {"scheme": "gitea", "secret": "HOOK"}},
                "input_schema": object(json!({"action": text, "issue": issue}), &["action", "issue"]),
            },
        ],
    });
    let weather = json!({
        "description": "Get the weather in a city",
        "input_schema": object(json!({"city": text, "days": integer}), &["city"]),
        "output_schema": object(json!({"condition": text}), &["condition"]),
    });
    let sending = json!({"description": "Send a text", "input_schema": object(json!({"message": text}), &["message"])});
    let tools = [("list_issues", "GET", issues), ("get_weather", "GET", weather), ("send_text", "POST", sending)];
    workflow(tools.map(|(name, method, more)| tool(name, method, more)).into(), json!([]))
}

fn with(mut document: Document, key: &str, value: Value) -> Document {
    document.apply(&Edit::SetField { key: key.into(), value: Some(value) }).unwrap();
    document
}

/// A workflow with these triggers, whose one step sends `message`.
fn sending(message: &str, triggers: Value) -> Document {
    let mut document = with(catalog(), "triggers", triggers);
    let steps = vec![json!({"name": "send_text", "args": {"message": message}})];
    document.apply(&Edit::ReplaceSteps { steps }).unwrap();
    document
}

fn poll() -> Value {
    json!({"type": "poll", "tool": "list_issues", "args": {"repo": "web"}, "key": "id"})
}

fn triggers_of(document: &Document) -> Value {
    document.trigger_entries().into()
}
