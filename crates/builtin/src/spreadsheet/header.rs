//! Finding a CSV file's delimiter, and its header below any lines of title.

use csv::{Reader, ReaderBuilder, StringRecord};

/// How many rows are looked at, not counting blank ones.
const SAMPLE: usize = 24;
/// Spreadsheets save with semicolons wherever the comma is the decimal mark. The last of equals wins.
const DELIMITERS: [u8; 3] = *b"\t,;";

pub(super) struct Header {
    /// Where its line starts, in bytes.
    pub start: usize,
    pub delimiter: u8,
    /// Whether the first line could be the header just as well.
    pub is_doubtful: bool,
}

pub(super) fn reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().delimiter(delimiter).flexible(true).has_headers(false).from_reader(text.as_bytes())
}

impl Header {
    /// The first line that is not blank, from byte `start` on.
    pub fn at(text: &str, start: usize, delimiter: Option<u8>) -> Self {
        let first = |delimiter: u8| sample(&text[start..], delimiter).next();
        let width = |delimiter: &u8| first(*delimiter).map_or(0, |row| row.cells.len());
        let delimiter = delimiter.or_else(|| DELIMITERS.into_iter().max_by_key(width)).unwrap_or(b',');
        Self { start: start + first(delimiter).map_or(0, |row| row.start), delimiter, is_doubtful: false }
    }

    pub fn find(text: &str, delimiter: Option<u8>) -> Self {
        let top = Self::at(text, 0, delimiter);
        let widths: Vec<usize> = sample(text, top.delimiter).map(|row| row.cells.len()).collect();
        // In a table of even width, the other delimiters are only text in its cells.
        let is_settled = delimiter.is_some() || widths.iter().all(|width| *width > 1 && *width == widths[0]);
        let delimiters = DELIMITERS.into_iter().filter(|_| !is_settled).chain(is_settled.then_some(top.delimiter));
        let candidates = delimiters.filter_map(|delimiter| below_title(text, delimiter));
        candidates.max_by_key(|(width, _)| *width).map_or(top, |(_, header)| header)
    }
}

struct Row {
    start: usize,
    cells: StringRecord,
    is_after_blank: bool,
}

impl Row {
    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().filter(|cell| !cell.trim().is_empty())
    }
}

fn sample(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut was_blank = false;
    let rows = reader(text, delimiter).into_records().flatten().filter_map(move |cells| {
        let at = cells.position().map_or(0, |position| position.byte() as usize);
        let start = text.len() - text.get(at..)?.trim_start_matches(['\r', '\n']).len();
        let row = Row { start, cells, is_after_blank: was_blank || breaks_at(text, at) > 1 };
        was_blank = row.filled().next().is_none();
        (!was_blank).then_some(row)
    });
    rows.take(SAMPLE)
}

/// The first row that names more columns than any above it fills, and how many.
fn below_title(text: &str, delimiter: u8) -> Option<(usize, Header)> {
    let rows: Vec<Row> = sample(text, delimiter).collect();
    (1..rows.len()).find_map(|index| {
        let (above, header, below) = (&rows[..index], &rows[index], &rows[index + 1..]);
        let (widest, names) = (above.iter().map(|row| row.filled().count()).max()?, header.filled().count());
        let fits = |row: &Row| row.cells.len() == header.cells.len();
        if names <= widest || header.filled().next().is_some_and(is_figure) || !below.iter().take(1).all(fits) {
            return None;
        }
        // A spreadsheet pads a title to the width of its table. With two columns, one may just lack a name.
        let first = &above[0].cells;
        let is_filled = |cell: Option<&str>| cell.is_some_and(|cell| !cell.trim().is_empty());
        let is_padded = widest == 1 && first.len() > 2 && !is_filled(first.iter().next_back());
        let is_title = widest == 1 && is_filled(first.get(0));
        let heads_figures = header.cells.iter().enumerate().any(|(column, name)| {
            let mut cells = below.iter().filter_map(|row| row.cells.get(column)).filter(|it| !it.is_empty()).peekable();
            name.contains(char::is_alphabetic) && cells.peek().is_some() && cells.all(is_figure)
        });
        // One column of names such as `Doe, Jane` also splits evenly.
        let is_prose = header.cells.iter().skip(1).all(|name| name.starts_with(' ')) && !heads_figures;
        let has_no_figure = !header.filled().any(is_figure);
        let is_apart = header.is_after_blank && !is_prose && (is_title || has_no_figure && is_filled(first.get(0)));
        // Several full rows above a gap may be a table of their own.
        let is_sure = is_padded || is_apart && (is_title || index == 1) || is_title && heads_figures;
        let is_even = !below.is_empty() && (index == 1 || below.iter().all(fits));
        let is_likely = is_apart || is_title && has_no_figure && is_even;
        (is_sure || is_likely).then_some((names, Header { start: header.start, delimiter, is_doubtful: !is_sure }))
    })
}

/// A number, an amount or a date in digits.
fn is_figure(cell: &str) -> bool {
    cell.contains(|it: char| it.is_ascii_digit()) && !cell.contains(char::is_alphabetic)
}

/// The line breaks in a row around this byte. The reader passes over empty lines, which a spreadsheet counts.
pub(super) fn breaks_at(text: &str, byte: usize) -> usize {
    let (before, after) = text.as_bytes().split_at(byte.min(text.len()));
    let is_break = |byte: &&u8| matches!(byte, b'\r' | b'\n');
    let run = before.iter().rev().take_while(is_break).chain(after.iter().take_while(is_break));
    run.filter(|byte| **byte == b'\n').count()
}
