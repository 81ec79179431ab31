//! Failures that come with status 200, in place of a page.

use planwire_document::pagination::names::{self, is_in};
use serde_json::Value;

/// Fields that say how a request went.
const VERDICT: &str = "ok success status stat result code statuscode errcode errorcode errno retcode";

fn fields(body: &Value) -> impl Iterator<Item = (&String, String, &Value)> {
    body.as_object().into_iter().flatten().map(|(key, held)| (key, names::plain(key), held))
}

fn says_something(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(_) => *value != 0,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => fields.values().any(says_something),
    }
}

/// Whether a reply without items says that it failed, as the `first` page did not.
pub(super) fn is_complaint(body: &Value, first: &Value, has_list: bool) -> bool {
    let complains = |name: &str, held: &Value| match held.as_str() {
        Some(word) if is_in(VERDICT, name) => is_in("error fail failed failure", &word.to_lowercase()),
        _ if is_in(VERDICT, name) => *held == false,
        _ => {
            let is_error = is_in("error errors errormessage errormessages errmsg exception fault", name);
            (is_error || (name == "message" && !has_list)) && says_something(held)
        }
    };
    (body.is_string() && says_something(body))
        || fields(body).any(|(key, name, held)| first[key] != *held && complains(&name, held))
}

/// Whether a reply without items is unlike an empty page: its verdict is new, or other fields have replaced its list.
pub(super) fn is_strange(body: &Value, first: &Value, has_list: bool) -> bool {
    fields(body).any(|(key, name, held)| match first.get(key) {
        Some(before) => is_in(VERDICT, &name) && before != held && !before.is_array() && !before.is_object(),
        None => !has_list && says_something(held),
    })
}
