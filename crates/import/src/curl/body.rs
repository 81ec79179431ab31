//! What a command sends, as arguments and the settings that put them back together.

use serde_json::{Value, json};

use super::arguments::{Arguments, decoded_pair, typed};
use super::command::Command;
use super::lift::Lifter;

pub(super) const JSON: &str = "application/json";
pub(super) const FORM: &str = "application/x-www-form-urlencoded";
/// The argument that is the whole body, where it has no fields.
pub(super) const WHOLE: &str = "body";

pub(super) enum Body {
    None,
    Fields(serde_json::Map<String, Value>),
    Form(Vec<(String, String)>),
    /// A field with no value is a file.
    Multipart(Vec<(String, Option<String>)>),
    /// JSON that is not an object. `None` where it was in a file.
    Json(Option<Value>),
    Raw(Option<String>),
}

impl Body {
    pub fn of(command: &Command) -> Self {
        let stated = command.header("content-type").unwrap_or_default();
        let media = stated.to_ascii_lowercase();
        let text = command.data.join("&");
        // Documentation often sends JSON under curl's default type, to servers that do not mind.
        let may_be_form = media.is_empty() || media.starts_with(FORM);
        let may_be_json = media.contains("json") || may_be_form && text.trim_start().starts_with(['{', '[']);
        let json = || serde_json::from_str(&text).or_else(|_| serde_json::from_str(&text.replace(['“', '”'], "\"")));
        let pairs = || text.split('&').filter(|pair| !pair.is_empty()).map(decoded_pair).collect();
        let body = if !command.parts.is_empty() {
            Some(Self::Multipart(command.parts.clone()))
        } else if command.has_file_body {
            Some(if may_be_json { Self::Json(None) } else { Self::Raw(None) })
        } else if text.is_empty() {
            Some(Self::None)
        } else if may_be_json {
            json().ok().map(|json| match json {
                Value::Object(fields) => Self::Fields(fields),
                other => Self::Json(Some(other)),
            })
        } else if let Some((_, boundary)) = stated.split_once("boundary=") {
            written_parts(&text, boundary).map(Self::Multipart)
        } else {
            may_be_form.then(pairs).flatten().map(Self::Form)
        };
        body.unwrap_or(Self::Raw(Some(text)))
    }

    /// The value of `http.body`.
    pub fn format(&self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Fields(_) | Self::Json(_) => "json",
            Self::Form(_) => "form",
            Self::Multipart(_) => "multipart",
            Self::Raw(_) => "raw",
        }
    }

    pub fn is_whole(&self) -> bool {
        matches!(self, Self::Json(_) | Self::Raw(_))
    }

    pub fn declare(&self, arguments: &mut Arguments, lifter: &mut Lifter) {
        let mut add = |name: &str, value: &Value| arguments.add_to_body(name, value, lifter);
        match self {
            Self::None => {}
            Self::Fields(fields) => fields.iter().for_each(|(name, value)| add(name, value)),
            Self::Form(pairs) => typed(pairs.clone()).iter().for_each(|(name, value)| add(name, value)),
            Self::Json(Some(whole)) => add(WHOLE, whole),
            Self::Raw(Some(text)) => add(WHOLE, &text.as_str().into()),
            Self::Json(None) => drop(arguments.declare(WHOLE, json!({}), true, Value::Null)),
            Self::Raw(None) => drop(arguments.declare(WHOLE, file_schema(), true, Value::Null)),
            Self::Multipart(parts) => {
                let texts = parts.iter().filter_map(|(name, text)| Some((name.clone(), text.clone()?)));
                typed(texts.collect()).iter().for_each(|(name, value)| add(name, value));
                for (name, _) in parts.iter().filter(|(_, text)| text.is_none()) {
                    arguments.declare(name, file_schema(), true, json!({"style": "file"}));
                }
            }
        }
    }
}

fn file_schema() -> Value {
    json!({"type": ["string", "object"], "description": "A file: its text, or an object with `base64` and `filename`"})
}

/// The fields of a multipart body that a browser has written out in full.
fn written_parts(text: &str, boundary: &str) -> Option<Vec<(String, Option<String>)>> {
    let (text, separator) = (text.replace("\r\n", "\n"), format!("--{}", boundary.trim_matches('"')));
    let part = |part: &str| {
        let (head, content) = part.split_once("\n\n")?;
        let (name, _) = head.split_once(" name=\"")?.1.split_once('"')?;
        let content = content.strip_suffix('\n').unwrap_or(content);
        Some((name.to_owned(), (!head.contains("filename=")).then(|| content.to_owned())))
    };
    text.split(&separator).filter(|part| !matches!(part.trim(), "" | "--")).map(part).collect()
}
