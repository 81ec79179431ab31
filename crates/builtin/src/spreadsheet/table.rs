//! CSV as spreadsheets and people write it, to rows.

use std::borrow::Cow;

use indexmap::IndexSet;
use planwire_language::fence::is_fence;
use planwire_value::schema::{excerpt, some_of};
use serde_json::{Map, Value};

use super::header::{Header, breaks_at, reader};
use crate::args::Room;
use crate::error::{NumberError, Outcome};
use crate::{CsvError, numbers};

pub struct Table {
    /// The lines above the header.
    pub above: String,
    columns: IndexSet<String>,
    /// Each with its number as a spreadsheet shows it.
    pub rows: Vec<(usize, Value)>,
}

impl Table {
    /// Below the likeliest header, with every cell as text.
    pub fn as_text(text: &str) -> Outcome<Self> {
        let (text, declared) = without_preamble(text);
        Self::read(&text, &Header::find(&text, declared))
    }

    pub(super) fn read(text: &str, &Header { start, delimiter, .. }: &Header) -> Outcome<Self> {
        let (above, text) = text.split_at(start);
        let mut number = above.lines().count() + 1;
        // The reader takes an open quote to run to the end, where it swallows this extra line too.
        if text.contains('"')
            && let Some((index, Ok(last))) = reader(&format!("{text}\n."), delimiter).into_records().enumerate().last()
            && last != vec!["."]
        {
            return Err(CsvError::OpenQuote(number + index).into());
        }
        let mut records = reader(text, delimiter).into_records().flatten();
        let header = records.next().unwrap_or_default();
        let is_spaced = header.len() > 1 && header.iter().skip(1).all(|name| name.starts_with(' '));
        let mut columns = columns(&header)?;
        let (mut rows, mut room) = (Vec::new(), Room::default());
        for record in records {
            number += breaks_at(text, record.position().map_or(0, |it| it.byte() as usize)).max(1);
            if record.iter().all(|cell| cell.trim().is_empty()) {
                continue;
            }
            if record.len() != columns.len() {
                return Err(CsvError::Ragged { wanted: columns.len(), row: number, found: record.len() }.into());
            }
            let cells = record.iter().map(|cell| if is_spaced { cell.trim_start_matches(' ') } else { cell });
            let row = columns.iter().cloned().zip(cells.map(Value::from)).collect::<Map<_, _>>().into();
            room.hold(&row)?;
            rows.push((number, row));
        }
        // Separators at the end of each line are no columns.
        let unnamed = header.iter().rev().take_while(|name| name.trim().is_empty());
        for _ in unnamed {
            let is_empty = |last: &&String| rows.iter().all(|(_, row): &(_, Value)| row[*last] == "");
            let Some(last) = columns.last().filter(is_empty) else { break };
            rows.iter_mut().filter_map(|(_, row)| row.as_object_mut()).for_each(|row| _ = row.shift_remove(last));
            columns.pop();
        }
        Ok(Self { above: above.to_owned(), columns, rows })
    }

    pub(super) fn read_numbers(&mut self, names: &[&str], mark: Option<&str>, delimiter: u8) -> Outcome<()> {
        if let Some(name) = names.iter().find(|name| !self.columns.contains(**name)) {
            let known = some_of(self.columns.iter().map(|column| format!("`{column}`")));
            return Err(CsvError::NoColumn { name: (*name).into(), known }.into());
        }
        let names: IndexSet<&str> = names.iter().copied().collect();
        let mark = mark.or_else(|| {
            numbers::shown_mark(self.rows.iter().flat_map(|(_, row)| names.iter().filter_map(|it| row[*it].as_str())))
        });
        for (number, row) in &mut self.rows {
            for &column in &names {
                let cell = &mut row[column];
                let text = cell.as_str().unwrap_or_default();
                let value = numbers::read(text, mark);
                // Semicolons come from the countries where a full stop groups thousands.
                let could_group = |plain: &Value| numbers::read(text, Some(",")).is_ok_and(|other| other != *plain);
                let value = match value {
                    Ok(plain) if mark.is_none() && delimiter == b';' && could_group(&plain) => {
                        Err(NumberError::Ambiguous(excerpt(cell), "a full stop"))
                    }
                    value => value,
                };
                *cell = value.map_err(|cause| CsvError::Cell { row: *number, column: column.into(), cause })?;
            }
        }
        Ok(())
    }
}

/// The lines, each ending in a line feed, and the delimiter if a first line such as `sep=;` declares it for Excel.
pub(super) fn without_preamble(text: &str) -> (Cow<'_, str>, Option<u8>) {
    let text = text.trim_start_matches('\u{feff}');
    let text = inside_fence(text).unwrap_or(text);
    let (text, declared) = match text.as_bytes() {
        [b's', b'e', b'p', b'=', delimiter, b'\r', b'\n', ..] => (&text[7..], Some(*delimiter)),
        [b's', b'e', b'p', b'=', delimiter, b'\r' | b'\n', ..] => (&text[6..], Some(*delimiter)),
        _ => (text, None),
    };
    (if text.contains('\n') { text.into() } else { text.replace('\r', "\n").into() }, declared)
}

/// What a Markdown fence around the whole text holds.
fn inside_fence(text: &str) -> Option<&str> {
    let (first, rest) = text.trim().split_once('\n')?;
    let (inside, last) = rest.rsplit_once('\n')?;
    (is_fence(first) && is_fence(last)).then_some(inside)
}

fn columns(header: &csv::StringRecord) -> Outcome<IndexSet<String>> {
    let mut columns = IndexSet::new();
    for (number, name) in (1_usize..).zip(header.iter().map(str::trim)) {
        if !columns.insert(if name.is_empty() { format!("column_{number}") } else { name.to_owned() }) {
            return Err(CsvError::TwinColumns(name.into()).into());
        }
    }
    if columns.is_empty() { Err(CsvError::Empty.into()) } else { Ok(columns) }
}
