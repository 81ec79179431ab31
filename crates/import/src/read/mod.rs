//! Bytes to a value: JSON, Python or YAML, bare or in a Markdown fence, or a share link.

mod unreadable_keywords;
mod wide_numbers;
pub(crate) mod yaml;

use planwire_document::link;
use planwire_language::fence::{first_block, is_json};
use planwire_language::json;
use planwire_value::limits::MAX_BYTES;
use serde_json::Value;

use crate::{LoadError, openapi::is_openapi};

/// The JSON that `bytes` hold: as it stands, as YAML, in a Markdown fence, or in a share link.
pub fn read_json(bytes: &[u8]) -> Result<Value, LoadError> {
    let text = decode(bytes)?;
    if text.trim().is_empty() {
        return Err(LoadError::Empty);
    }
    if is_json(&text) {
        // In a description, such a number is one keyword's fault. In a workflow it would be wrong data.
        let description = || json::strictly(&wide_numbers::quoted(&text)?).ok().filter(is_openapi);
        return Ok(json::parse(&text, 0).or_else(|error| description().ok_or(error))?);
    }
    if yaml::is_yaml(&text) {
        return yaml::parse(&text, 0).or_else(|error| unreadable_keywords::read_without(&text, &error).ok_or(error));
    }
    if let Some((lines_before, block)) = fenced(&text) {
        return if is_json(block) { Ok(json::parse(block, lines_before)?) } else { yaml::parse(block, lines_before) };
    }
    match link::unpack(&text) {
        Some(unpacked) => Ok(json::parse(&decode(&unpacked?)?, 0)?),
        // JSON behind a comment or a title is better told by its place than called unknown.
        None if text.trim_end().ends_with(['}', ']']) => Ok(json::parse(&text, 0)?),
        None => Err(LoadError::Unrecognised),
    }
}

pub fn decode(bytes: &[u8]) -> Result<std::borrow::Cow<'_, str>, LoadError> {
    if bytes.len() > MAX_BYTES {
        return Err(LoadError::TooLarge);
    }
    planwire_value::text::decode(bytes).ok_or(LoadError::NotText)
}

/// The first fenced block that looks like JSON or YAML, and the number of lines before it.
pub(crate) fn fenced(text: &str) -> Option<(usize, &str)> {
    first_block(text, |body| is_json(body) || yaml::is_yaml(body) || yaml::is_aglet(body))
}
