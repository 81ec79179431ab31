//! The built-ins that read and write CSV.

mod header;
mod table;

use csv::WriterBuilder;
use indexmap::IndexSet;
use planwire_language::literal;
use planwire_value::schema::compose::{list_of, record};
use serde_json::{Value, json};

pub use self::table::Table;
use self::{header::Header, table::without_preamble};
use crate::Work::Compute;
use crate::args::Room;
use crate::entry::{a, names, one_of};
use crate::error::Outcome;
use crate::numbers::DECIMAL_MARK;
use crate::typing::{Type, number};
use crate::{Args, Builtin, CsvError, Typing};

pub(crate) fn entries() -> Vec<Builtin> {
    let delimiters = || one_of(&[",", ";", "\t", "|"]);
    vec![
        Builtin::new("parse_csv", "Read CSV text as a list of rows.", Compute(parse_csv))
            .needs("text", a("string"), "")
            .takes("delimiter", delimiters(), "By default the one that the header uses.")
            .takes(
                "header_line",
                json!({"type": "integer", "minimum": 1}),
                "The line with the columns' names, if a title stands above it.",
            )
            .takes("numbers", names(), "The columns to read as numbers. All others stay text.")
            .takes("decimal_mark", one_of(&[".", ","]), DECIMAL_MARK)
            .typed(rows_type),
        Builtin::new("to_csv", "Write a list of objects as CSV text.", Compute(to_csv))
            .needs("list", list_of(a("object")), "")
            .takes("columns", names(), "The fields to write, in order. By default all.")
            .takes("delimiter", delimiters(), "By default a comma.")
            .gives(a("string"))
            .typed(|typing| {
                let list = typing.list("list");
                typing.fields(&list, "columns");
                Type::Declared
            }),
    ]
}

fn rows_type(typing: &mut Typing<'_>) -> Type {
    let numeric: Option<Vec<&str>> = match typing.args.get("numbers") {
        Some(names) => names.as_array().and_then(|names| names.iter().map(literal).collect()),
        None => Some(Vec::new()),
    };
    let mut row = record(numeric.iter().flatten().map(|name| (*name, number(false), true)));
    row["additionalProperties"] = if numeric.is_some() { a("string") } else { true.into() };
    Type::Made(list_of(row))
}

fn parse_csv(args: Args<'_>) -> Outcome {
    let (text, declared) = without_preamble(args.text("text")?);
    let delimiter = delimiter(args)?.or(declared);
    let header = match args.own["header_line"].as_u64() {
        Some(line) => {
            let above = text.split_inclusive('\n').zip(1..line).map(|(line, _)| line.len());
            Header::at(&text, above.sum(), delimiter)
        }
        None => Header::find(&text, delimiter),
    };
    if header.is_doubtful {
        let line = text[..header.start].lines().count() + 1;
        return Err(CsvError::DoubtfulHeader(line).into());
    }
    let mut table = Table::read(&text, &header)?;
    table.read_numbers(&args.names("numbers")?.unwrap_or_default(), args.option("decimal_mark")?, header.delimiter)?;
    Ok(table.rows.into_iter().map(|(_, row)| row).collect())
}

fn delimiter(args: Args<'_>) -> Outcome<Option<u8>> {
    Ok(args.option("delimiter")?.and_then(|delimiter| delimiter.bytes().next()))
}

fn to_csv(args: Args<'_>) -> Outcome {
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
    writer.write_record(columns.iter().map(|name| inert(name))).map_err(CsvError::Unwritten)?;
    for row in rows {
        let cell = |name: &&str| match row.find(Some(name)).map(|found| found.value) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => inert(text),
            Some(other) => other.to_string(),
        };
        writer.write_record(columns.iter().map(cell)).map_err(CsvError::Unwritten)?;
    }
    let bytes = writer.into_inner().map_err(|error| CsvError::Unwritten(error.into_error().into()))?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// Text that a spreadsheet would run as a formula gets an apostrophe in front.
fn inert(text: &str) -> String {
    let could_run = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if could_run { format!("'{text}") } else { text.to_owned() }
}
