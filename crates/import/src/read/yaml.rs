//! Telling YAML from other text, and reading it.

use planwire_formats::yaml::YamlError;
use planwire_language::fence::{is_fence, is_json};
use planwire_value::limits::{MAX_BYTES, MAX_DEPTH};
use serde_json::Value;

use crate::LoadError;

/// One of these begins a line in each format that Planwire reads.
const FIRST_KEYS: [&str; 10] =
    ["openapi", "swagger", "planwire", "steps", "tools", "available_functions", "- name", "- id", "- args", "- type"];

/// Nearly any text is valid YAML, so this goes by the keys.
pub(crate) fn is_yaml(text: &str) -> bool {
    starts_a_line(text, &FIRST_KEYS)
}

/// Whether one of `keys` is at the margin. A fence there is Markdown's, and not in a string, so then none counts.
pub(crate) fn starts_a_line(text: &str, keys: &[&str]) -> bool {
    let has_key =
        |line: &str| line.split_once(':').is_some_and(|(key, _)| keys.contains(&key.trim_matches(['"', '\''])));
    text.split(['\n', '\r']).any(has_key) && !text.lines().any(is_fence)
}

/// Parses `text`, which starts after `lines_before` lines of its file.
pub(crate) fn parse(text: &str, lines_before: usize) -> Result<Value, LoadError> {
    planwire_formats::parse_yaml(text, MAX_DEPTH, MAX_BYTES)?.map_err(|fault| error(fault, lines_before))
}

pub(crate) fn error(fault: YamlError, lines_before: usize) -> LoadError {
    match fault {
        YamlError::TooDeep => LoadError::TooDeep,
        YamlError::EndlessAliases => LoadError::EndlessAliases,
        YamlError::Syntax { line, column, cause } => LoadError::YamlSyntax { line: lines_before + line, column, cause },
    }
}

pub(crate) fn is_aglet(text: &str) -> bool {
    let is_wrapped = starts_a_line(text, &["elements", "planner"]) && text.contains("techniques")
        || starts_a_line(text, &["config"]) && starts_a_line(text, &["type", "name"]) && text.contains("nodes");
    is_wrapped && !is_json(text) && !is_yaml(text)
}
