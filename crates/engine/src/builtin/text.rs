//! The built-ins that read JSON, and write lists as text and CSV.

use std::borrow::Cow;

use csv::WriterBuilder;
use indexmap::IndexSet;
use serde_json::Value;

use super::args::{Args, Outcome, Room};

fn as_text(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Cow::from)
}

pub(super) fn list_to_text(args: Args<'_>) -> Outcome {
    let (parts, separator) = (args.column()?, args.option("separator")?.unwrap_or(", "));
    if let Some(part) = parts.iter().find(|part| part.value.is_null()) {
        return Err(part.should_be("a value"));
    }
    Room::default().take(separator.len().saturating_mul(parts.len()))?;
    Ok(parts.iter().map(|part| as_text(part.value)).collect::<Vec<_>>().join(separator).into())
}

pub(super) fn parse_json(args: Args<'_>) -> Outcome {
    match args.value("text")? {
        // A file that a tool fetched has been read already if it held JSON, which nobody can know before the run.
        read @ (Value::Object(_) | Value::Array(_)) => Ok(read.clone()),
        _ => crate::load::read_value(args.text("text")?).map_err(|error| format!("`text` is not JSON. {error}")),
    }
}

pub(super) fn delimiter(args: Args<'_>) -> Outcome<Option<u8>> {
    Ok(args.option("delimiter")?.and_then(|delimiter| delimiter.bytes().next()))
}

pub(super) fn to_csv(args: Args<'_>) -> Outcome {
    let rows = args.elements("list")?;
    let mut columns = IndexSet::new();
    for row in &rows {
        columns.extend(row.value.as_object().ok_or_else(|| row.should_be("an object"))?.keys().map(String::as_str));
    }
    let named = args.names("columns")?;
    let is_nowhere = |name: &&&str| rows.iter().all(|row| row.find(Some(name)).is_none());
    if let Some((name, row)) = named.iter().flatten().find(is_nowhere).zip(rows.first()) {
        row.field(Some(name))?;
    }
    let columns = named.unwrap_or_else(|| columns.into_iter().collect());
    if columns.is_empty() {
        return Ok("".into());
    }
    Room::default().take(columns.len().saturating_mul(rows.len()))?;
    let mut writer = WriterBuilder::new().delimiter(delimiter(args)?.unwrap_or(b',')).from_writer(Vec::new());
    writer.write_record(columns.iter().map(|name| inert(name))).map_err(|error| error.to_string())?;
    for row in rows {
        let cell = |name: &&str| match row.find(Some(name)).map(|found| found.value) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => inert(text),
            Some(other) => other.to_string(),
        };
        writer.write_record(columns.iter().map(cell)).map_err(|error| error.to_string())?;
    }
    let bytes = writer.into_inner().map_err(|error| error.to_string())?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// Text that a spreadsheet would run as a formula gets an apostrophe in front.
fn inert(text: &str) -> String {
    let could_run = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if could_run { format!("'{text}") } else { text.to_owned() }
}
