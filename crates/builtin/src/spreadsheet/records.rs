//! CSV text as rows of cells. The `csv` crate sees no quote after a space, and never reports a fault: it drops a
//! misplaced quote, and joins the rows up to the next one.

use std::borrow::Cow;

use crate::CsvError;
use crate::error::MOST_COLUMNS;

/// How a quote is written inside a quoted cell.
#[derive(Clone, Copy, PartialEq, Default)]
pub(super) enum Quotes {
    #[default]
    Doubled,
    Backslash,
    /// No cell is quoted.
    None,
}

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub delimiter: char,
    pub quotes: Quotes,
}

pub(super) struct Cell<'a> {
    pub text: Cow<'a, str>,
    pub is_quoted: bool,
    /// Whether a space stands before it, or before its quote.
    pub is_indented: bool,
}

#[derive(Default)]
pub(super) struct Record<'a> {
    /// In bytes.
    pub start: usize,
    /// From 1, as a spreadsheet counts: blank rows too, and a row with line breaks in its cells once.
    pub number: usize,
    pub cells: Vec<Cell<'a>>,
    /// With one, the cells are only a guess. That is enough to pass over a title.
    pub fault: Option<fn(usize) -> CsvError>,
}

impl Record<'_> {
    pub fn texts(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.cells.iter().map(|cell| &*cell.text)
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.texts().filter(|cell| !cell.trim().is_empty())
    }

    /// Whether it only underlines the header, as in a table that a database's shell prints.
    pub fn is_rule(&self) -> bool {
        let is_line = |cell: &str| cell.contains('-') && cell.chars().all(|sign| "-:+ ".contains(sign));
        self.filled().all(is_line) && self.filled().any(|cell| cell.contains("---"))
    }
}

/// The rows that are not blank.
pub(super) fn records(text: &str, dialect: Dialect) -> impl Iterator<Item = Record<'_>> {
    let (mut rest, mut number) = (text, 0);
    let rows = std::iter::from_fn(move || {
        number += 1;
        let mut record = Record { start: text.len() - rest.len(), number, ..Record::default() };
        let mut next = Some(rest).filter(|rest| !rest.is_empty())?;
        loop {
            let (cell, after) = dialect.cell(next, &mut record.fault);
            if record.cells.len() < MOST_COLUMNS {
                record.cells.push(cell);
            } else {
                record.fault = Some(CsvError::TooWide);
            }
            let Some(more) = after.strip_prefix(dialect.delimiter) else {
                rest = after_line(after);
                return Some(record);
            };
            next = more;
        }
    });
    rows.filter(|record| record.fault.is_some() || record.filled().next().is_some())
}

/// What follows the first line, whichever way it ends.
pub(super) fn after_line(text: &str) -> &str {
    let end = text.trim_start_matches(|sign| sign != '\r' && sign != '\n');
    end.strip_prefix("\r\n").or(end.get(1..)).unwrap_or_default()
}

pub(super) fn count_lines(text: &str) -> usize {
    std::iter::successors(Some(text), |rest| Some(after_line(rest))).take_while(|rest| !rest.is_empty()).count()
}

impl Dialect {
    fn ends_cell(self, sign: char) -> bool {
        sign == self.delimiter || sign == '\r' || sign == '\n'
    }

    /// The cell that `text` starts with, and the text from the delimiter or line break after it.
    fn cell<'a>(self, text: &'a str, fault: &mut Option<fn(usize) -> CsvError>) -> (Cell<'a>, &'a str) {
        let is_padding = |sign| sign != self.delimiter && (sign == ' ' || sign == '\t');
        let is_indented = text.starts_with(' ');
        let (plain, after_plain) = text.split_at(text.find(|sign| self.ends_cell(sign)).unwrap_or(text.len()));
        let opened = text.trim_start_matches(is_padding).strip_prefix('"').filter(|_| self.quotes != Quotes::None);
        match opened.map(|inside| self.quoted(inside)) {
            None => {}
            Some(None) => _ = fault.get_or_insert(CsvError::OpenQuote),
            Some(Some((text, after))) => {
                let after = after.trim_start_matches(is_padding);
                if after.chars().next().is_none_or(|sign| self.ends_cell(sign)) {
                    return (Cell { text, is_quoted: true, is_indented }, after);
                }
                // `"Big" deal` was never quoted, and only begins with a quotation.
                if after.len() <= after_plain.len() || plain.matches('"').count() != 2 {
                    fault.get_or_insert(CsvError::StrayQuote);
                }
            }
        }
        (Cell { text: plain.into(), is_quoted: false, is_indented }, after_plain)
    }

    /// The text up to the closing quote, and what follows that.
    fn quoted(self, mut inside: &str) -> Option<(Cow<'_, str>, &str)> {
        let mut text = Cow::Borrowed("");
        loop {
            let at = inside.find(|sign| sign == '"' || (sign == '\\' && self.quotes == Quotes::Backslash))?;
            text += &inside[..at];
            let (meant, length) = match &inside.as_bytes()[at..] {
                [_, b'"', ..] => ("\"", 2),
                [b'\\', b'\\', ..] => ("\\", 2),
                [b'\\', ..] => ("\\", 1),
                _ => return Some((text, &inside[at + 1..])),
            };
            text += meant;
            inside = &inside[at + length..];
        }
    }
}
