//! The shapes in which model servers write an error, under any status.

use std::time::Duration;

use planwire_language::json::received;
use planwire_value::text::{as_text, start_of};
use serde_json::Value;

use crate::provider::ModelSettings;

/// Where an error repeats the request or the model's output, whose words say nothing of the cause.
const ECHOES: [&str; 3] = ["input", "failed_generation", "flagged_input"];

/// The error that a body, or a piece of a stream, says it is.
pub(super) fn error_in(json: &Value) -> Option<&Value> {
    let says_something = |error: &&Value| match error {
        Value::String(text) => !text.is_empty(),
        Value::Array(errors) => !errors.is_empty(),
        Value::Object(fields) => !fields.values().all(|field| field.is_null() || *field == "" || *field == 0),
        _ => false,
    };
    if let Some(list) = json.as_array() {
        return list.iter().find_map(error_in);
    }
    let own = [&json["error"], &json["errors"], &json["choices"][0]["error"]].into_iter().find(says_something);
    own.or((json["object"] == "error" || json["type"] == "error" || json["error"] == true).then_some(json))
}

/// The words of an error, also of a body that only its status marks as one.
pub(super) fn message_in(json: &Value) -> Option<String> {
    let error = error_in(json);
    words_of(error.unwrap_or(json)).or_else(|| error.map(Value::to_string))
}

fn words_of(error: &Value) -> Option<String> {
    match error {
        Value::String(text) => Some(text.clone()),
        Value::Array(errors) => Some(Vec::from_iter(errors.iter().filter_map(words_of)).join(" ")),
        Value::Object(fields) => {
            let words = ["error", "message", "detail", "msg"].iter().find_map(|key| words_of(fields.get(*key)?))?;
            // A validator's message does not name the field, and OpenRouter's does not give the provider's reason.
            let place = error["loc"].as_array().map(|path| Vec::from_iter(path.iter().map(as_text)).join("."));
            let raw = error["metadata"]["raw"].as_str();
            let reason = raw.map(|raw| message_in(&received(raw).ok()?).filter(|it| !it.is_empty()));
            let reason = reason.flatten().or(raw.map(str::to_owned));
            Some(Vec::from_iter([place, Some(words), reason].into_iter().flatten()).join(": "))
        }
        _ => None,
    }
    .filter(|words| !words.is_empty())
}

/// The status that an error inside a 200 would have had.
pub(super) fn status_in(json: &Value) -> Option<u16> {
    let error = error_in(json)?;
    let number = |key| as_text(&error[key]).parse().ok().filter(|status| (400..600).contains(status));
    let is = |kind: &str| error["type"] == kind || error["code"] == kind;
    let by_kind = [("rate_limit_error", 429), ("rate_limit_exceeded", 429), ("overloaded_error", 529)];
    let by_kind = by_kind.into_iter().find_map(|(kind, status)| is(kind).then_some(status));
    ["code", "status", "status_code"].into_iter().find_map(number).or(by_kind)
}

/// All the texts of an error in lower case, where servers name the cause in a message, a code or a parameter.
pub(super) fn clues_in(json: &Value) -> String {
    match json {
        Value::String(text) => text.to_lowercase() + "\n",
        Value::Array(items) => items.iter().map(clues_in).collect(),
        Value::Object(fields) => {
            fields.iter().filter(|(key, _)| !ECHOES.contains(&key.as_str())).map(|(_, field)| clues_in(field)).collect()
        }
        _ => String::new(),
    }
}

/// The wait that a body asks for. Gemini sends no header, and a page can read one only if CORS exposes it.
pub(super) fn wait_in(json: &Value, clues: &str) -> Option<Duration> {
    let mut details = error_in(json).and_then(|error| error["details"].as_array()).into_iter().flatten();
    let in_words = |lead| duration(clues.split_once(lead)?.1);
    details
        .find_map(|detail| duration(detail["retryDelay"].as_str()?))
        .or_else(|| ["try again in ", "retry in ", "retry after "].into_iter().find_map(in_words))
}

/// What a text begins with, such as `37s`, `1m2.5s`, `250ms` or `42 seconds`.
fn duration(mut text: &str) -> Option<Duration> {
    let mut seconds = None;
    loop {
        let (number, rest) = text.split_at(text.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(0));
        let rest = rest.trim_start();
        let (unit, rest) = rest.split_at(rest.find(|it: char| !it.is_ascii_alphabetic()).unwrap_or(rest.len()));
        let unit = match unit {
            "ms" | "millisecond" | "milliseconds" => Some(0.001),
            "s" | "second" | "seconds" => Some(1.0),
            "m" | "minute" | "minutes" => Some(60.0),
            "h" | "hour" | "hours" => Some(3600.0),
            _ => None,
        };
        let Some((number, unit)) = number.parse::<f64>().ok().zip(unit) else {
            return Duration::try_from_secs_f64(seconds?).ok();
        };
        (seconds, text) = (Some(seconds.unwrap_or(0.0) + number * unit), rest.trim_start());
    }
}

/// How a message names a body that is not the API's.
pub(super) fn describe(body: &str, settings: &ModelSettings) -> String {
    match body.trim() {
        "" => "nothing".to_owned(),
        page if page.starts_with('<') => "a web page".to_owned(),
        other => format!("“{}”", start_of(&settings.quote(other), 80)),
    }
}
