//! The text of a store: one JSON object. A change is added as a line before its closing brace, and the last line with a
//! key counts.
//!
//! ```text
//! {
//!   "count": 1
//! , "count":2
//! }
//! ```

use std::io;

use planwire_import::LoadError;
use planwire_language::json::{is_too_deep, read_stored, read_value, strictly};
use planwire_value::text::decode;
use serde_json::{Map, Value};

/// What the next change is written over.
pub const END: &str = "}\n";
const CHANGE: &str = ", ";

pub struct Contents {
    pub values: Map<String, Value>,
    /// Whether a change can take the place of [`END`].
    pub takes_changes: bool,
    pub has_changes: bool,
}

pub fn whole(values: &Map<String, Value>) -> io::Result<String> {
    Ok(serde_json::to_string_pretty(values)? + "\n")
}

/// The line, and the new end.
pub fn change(key: &str, value: &Value) -> String {
    format!("{CHANGE}{}:{value}\n{END}", Value::from(key))
}

/// The entries of what [`change`] gave, once or more.
pub fn changes(bytes: &[u8]) -> Option<Vec<(String, Value)>> {
    str::from_utf8(bytes).ok()?.strip_suffix(END)?.split_terminator('\n').map(entry).collect()
}

fn entry(line: &str) -> Option<(String, Value)> {
    let entry = object(&format!("{{{}}}", line.strip_prefix(CHANGE)?))?;
    Some(entry).filter(|entry| entry.len() == 1)?.into_iter().next()
}

/// A stored value, such as a chat's memory, may be deeper than any that is read from outside.
fn object(text: &str) -> Option<Map<String, Value>> {
    let read = strictly(text).or_else(|error| if is_too_deep(&error) { read_stored(text) } else { Err(error) });
    if let Ok(Value::Object(fields)) = read { Some(fields) } else { None }
}

pub fn read(bytes: &[u8]) -> io::Result<Contents> {
    if let Some(contents) = as_written(bytes) {
        return Ok(contents);
    }
    let text = decode(bytes).ok_or(LoadError::NotText);
    // An editor may have saved it with the changes in it, in another encoding or with other line ends.
    if let Some(contents) = text.as_ref().ok().and_then(|text| as_written(text.replace("\r\n", "\n").as_bytes())) {
        return Ok(Contents { takes_changes: false, ..contents });
    }
    let values = match text.and_then(|text| Ok(read_value(&text)?)) {
        Ok(Value::Object(values)) => values,
        Ok(_) => return Err(io::Error::other("It should hold one JSON object")),
        Err(LoadError::Empty) => Map::new(),
        Err(error) => return Err(io::Error::other(error.to_string().trim_end_matches('.'))),
    };
    Ok(Contents { values, takes_changes: false, has_changes: false })
}

/// A file as [`whole`] and [`change`] leave it, also if a crash cut the last change short.
fn as_written(bytes: &[u8]) -> Option<Contents> {
    // The cut may be inside a character, so the last line is split off as bytes.
    let last_start = bytes.trim_ascii_end().iter().rposition(|byte| *byte == b'\n')? + 1;
    let (lines, last) = (str::from_utf8(&bytes[..last_start]).ok()?, &bytes[last_start..]);
    if last.trim_ascii_end() != b"}" && !is_cut_short(last) {
        return None;
    }
    let (first, added) = lines.split_at(lines.find("\n,").map_or(lines.len(), |at| at + 1));
    let mut values = object(&format!("{first}{END}"))?;
    let takes_changes = !values.is_empty() && last == END.as_bytes();
    for line in added.split_terminator('\n') {
        let (key, value) = entry(line)?;
        values.insert(key, value);
    }
    Some(Contents { values, takes_changes, has_changes: !added.is_empty() })
}

/// Whether the line is the start of a change, and not one that a person has got wrong.
fn is_cut_short(line: &[u8]) -> bool {
    let object = [b"{\"\":0", line.trim_ascii_end()].concat();
    line.starts_with(b",") && read_stored::<Value>(&String::from_utf8_lossy(&object)).is_err_and(|error| error.is_eof())
}
