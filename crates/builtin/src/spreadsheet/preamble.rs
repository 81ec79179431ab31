//! What stands around a CSV table and is no part of it, and texts that hold no table at all.

use std::borrow::Cow;

use planwire_language::{fence::is_fence, json::received};
use planwire_value::encoding::begins_as_binary;

use super::records::after_line;
use crate::CsvError;

/// The lines, and the delimiter if a first line such as `sep=;` declares it for Excel.
pub(super) fn without_preamble(text: &str) -> (Cow<'_, str>, Option<char>) {
    // DOS ended a file with Ctrl-Z, and some exports still do.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    let text = inside_fence(text).unwrap_or(text);
    let declared = text.split(['\r', '\n']).next().and_then(declared_delimiter);
    let text = if declared.is_some() { after_line(text) } else { text };
    (if text.contains('\n') { text.into() } else { text.replace('\r', "\n").into() }, declared)
}

/// The line may be quoted, or padded to the width of the table.
fn declared_delimiter(line: &str) -> Option<char> {
    let (key, value) = line.trim_start_matches('"').split_once('=')?;
    let mut signs = if value == "\\t" { "\t" } else { value }.chars();
    let delimiter = signs.next().filter(|sign| !sign.is_alphanumeric() && *sign != '"')?;
    let is_padded = signs.all(|sign| sign == delimiter || "\", ".contains(sign));
    (key.eq_ignore_ascii_case("sep") && is_padded).then_some(delimiter)
}

/// What a Markdown fence around the whole text holds.
fn inside_fence(text: &str) -> Option<&str> {
    let (first, rest) = text.trim().split_once('\n')?;
    let (inside, last) = rest.rsplit_once('\n')?;
    (is_fence(first) && is_fence(last)).then_some(inside)
}

/// Any text splits into rows, even the login page or the error that came in place of a download.
pub(super) fn refuse_other_formats(text: &str) -> Result<(), CsvError> {
    let text = text.trim_start();
    let begins = |start: &str| text.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start));
    Err(if begins("<!doctype") || begins("<html") || begins("<table") {
        CsvError::OtherFormat("a web page")
    } else if begins("<?xml") {
        CsvError::OtherFormat("XML")
    } else if text.starts_with('<') && text.trim_end().ends_with('>') && (text.contains("</") || text.contains("/>")) {
        CsvError::OtherFormat("HTML or XML")
    } else if text.starts_with(['[', '{'])
        && [text, text.lines().next().unwrap_or(text)].iter().any(|it| received(it).is_ok())
    {
        CsvError::OtherFormat("JSON")
    } else if begins_as_binary(text) {
        CsvError::Nul
    } else {
        return Ok(());
    })
}
