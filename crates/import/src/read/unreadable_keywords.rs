//! An OpenAPI document in YAML whose only faults lie in single keywords, such as an `example` with a tag or a key that
//! JSON cannot hold. Those keywords are left out, and the rest is read.

use planwire_value::limits::MAX_BYTES;
use serde_json::Value;

use super::yaml;
use crate::LoadError;
use crate::openapi::{READING_NOTES, is_openapi};

/// Keywords that an operation can be called without. Extensions are such too.
const DISPENSABLE: &str = "example examples default const enum description summary title type format pattern minimum \
    maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems uniqueItems nullable \
    deprecated readOnly writeOnly xml externalDocs items schema";
/// Each one takes another reading of the whole text.
const MOST_LEFT_OUT: usize = 200;

/// `None` if `text` is no such document. `fault` is why it could not be read as it is.
pub(super) fn read_without(text: &str, fault: &LoadError) -> Option<Value> {
    if !yaml::starts_a_line(text, &["openapi", "swagger"]) {
        return None;
    }
    let (mut lines, mut fault, mut notes) = (Vec::from_iter(text.lines()), fault.clone(), Vec::new());
    for _ in 0..MOST_LEFT_OUT.min(MAX_BYTES / text.len()) {
        let LoadError::YamlSyntax { line, cause, .. } = fault else { return None };
        let start = keyword_around(&lines, line.checked_sub(1)?)?;
        let (margin, keyword) = (margin(lines[start]), key(lines[start])?);
        notes.push(format!("`{keyword}` at line {} is ignored, since it cannot be read: {cause}.", start + 1));
        // Lines are emptied and not removed, so that the next fault has its own number.
        lines[start] = &lines[start][..margin];
        let is_inside = |line: &&mut &str| {
            let indent = line.len() - line.trim_start_matches(' ').len();
            line.trim().is_empty() || indent > margin || (indent == margin && line[indent..].starts_with("- "))
        };
        lines[start + 1..].iter_mut().take_while(is_inside).for_each(|line| *line = "");
        match yaml::parse(&lines.join("\n"), 0) {
            Ok(mut description) if is_openapi(&description) && description["paths"].is_object() => {
                description[READING_NOTES] = notes.into();
                return Some(description);
            }
            Ok(_) => return None,
            Err(next) => fault = next,
        }
    }
    None
}

/// The line of the nearest dispensable keyword that holds the line `at`.
fn keyword_around(lines: &[&str], at: usize) -> Option<usize> {
    let mut deepest = usize::MAX;
    (0..=at.min(lines.len().checked_sub(1)?)).rev().find(|&index| {
        let line = lines[index];
        let is_outer = !line.trim().is_empty() && margin(line) < deepest;
        if is_outer {
            deepest = margin(line);
        }
        is_outer && key(line).is_some_and(|key| key.starts_with("x-") || DISPENSABLE.split(' ').any(|it| it == key))
    })
}

/// The bytes before a line's key: its indent, and the dash of a list's item.
fn margin(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').trim_start_matches("- ").trim_start_matches(' ').len()
}

fn key(line: &str) -> Option<&str> {
    Some(line[margin(line)..].split_once(':')?.0.trim_matches(['"', '\'']))
}
