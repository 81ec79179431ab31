//! `csv.reader` and `csv.DictReader`.

use std::{cell::RefCell, rc::Rc};

use super::{super::numbers::parse_float, Dialect, Quoting};
use crate::{
    meter::charge,
    value::{Args, Class, Items, Iter, Object, Res, Table, Value},
};

/// CPython's own limit, in characters.
const MOST_FIELD: usize = 131_072;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    RowStart,
    FieldStart,
    Bare,
    Quoted,
    AfterQuote,
    RowEnd,
}

pub fn reader(a: &Args<'_>) -> Res {
    rows(a, &[])
}

fn rows(a: &Args<'_>, others: &[&str]) -> Res {
    let (mut lines, dialect) = (a[0].iterate()?, Dialect::of(a, others)?);
    Ok(Value::lazy(Class::Reader, move || Ok(row(&mut lines, &dialect)?.map(Value::list))))
}

fn row(lines: &mut Iter, dialect: &Dialect) -> Res<Option<Items>> {
    let (mut fields, mut field, mut length, mut state) = (Items::default(), String::new(), 0, State::RowStart);
    let mut is_number = false;
    let mut finish = |field: &mut String, is_number: bool| {
        charge(6)?;
        let text = std::mem::take(field);
        fields.push(if is_number { parse_float(&text)?.into() } else { text.into() })
    };
    while let Some(line) = lines.next()? {
        let Value::Text(line) = line else {
            return raise!(
                CsvError,
                "iterator should return strings, not {} (the file should be opened in text mode)",
                line.kind()
            );
        };
        charge(line.len())?;
        for letter in line.chars() {
            let (is_break, is_quote) =
                (matches!(letter, '\n' | '\r'), letter == dialect.quote && dialect.quoting != Quoting::None);
            let is_start = matches!(state, State::RowStart | State::FieldStart);
            state = match state {
                State::RowStart | State::RowEnd if is_break => State::RowEnd,
                State::RowEnd => return raise!(CsvError, "new-line character seen in unquoted field"),
                State::Quoted if is_quote => State::AfterQuote,
                _ if is_start && is_quote => State::Quoted,
                _ if is_start && letter == ' ' && dialect.skips_space => State::FieldStart,
                _ if state != State::Quoted && (is_break || letter == dialect.delimiter) => {
                    finish(&mut field, std::mem::take(&mut is_number))?;
                    length = 0;
                    if is_break { State::RowEnd } else { State::FieldStart }
                }
                _ if length == MOST_FIELD => return raise!(CsvError, "field larger than field limit ({MOST_FIELD})"),
                _ => {
                    field.push(letter);
                    length += 1;
                    is_number |= is_start && dialect.quoting == Quoting::NonNumeric;
                    if state == State::Quoted || (state == State::AfterQuote && is_quote) {
                        State::Quoted
                    } else {
                        State::Bare
                    }
                }
            };
        }
        match state {
            State::Quoted => {}
            State::RowStart | State::RowEnd => return Ok(Some(fields)),
            _ => break,
        }
    }
    if state == State::RowStart {
        return Ok(None);
    }
    finish(&mut field, is_number)?;
    Ok(Some(fields))
}

struct Rows {
    rows: Value,
    /// `None` until the first row has been read.
    names: RefCell<Value>,
}

impl Rows {
    fn next(&self) -> Res<Option<Value>> {
        self.rows.iterate()?.next()
    }

    fn names(&self) -> Res {
        if self.names.borrow().is_none() {
            self.names.replace(self.next()?.into());
        }
        Ok(self.names.borrow().clone())
    }
}

struct DictReader {
    rows: Rc<Rows>,
    records: Value,
}

pub fn dict_reader(a: &Args<'_>) -> Res {
    if !matches!(a[1], Value::None | Value::List(_) | Value::Tuple(_)) {
        return unsupported!("`fieldnames` must be a list.");
    }
    let rows =
        Rc::new(Rows { rows: rows(a, &["f", "fieldnames", "restkey", "restval"])?, names: RefCell::new(a[1].clone()) });
    let (source, rest_key, rest_value) = (rows.clone(), a[2].clone(), a[3].clone());
    let records = Value::lazy(Class::DictReader, move || {
        let names = source.names()?;
        while let Some(row) = source.next()? {
            if row.is_true() {
                let (names, fields, mut table) = (names.collect()?, row.collect()?, Table::default());
                for (place, name) in names.iter().enumerate() {
                    table.insert(name, fields.get(place).unwrap_or(&rest_value).clone())?;
                }
                if fields.len() > names.len() {
                    table.insert(&rest_key, Value::list(Items::copied(&fields[names.len()..])?))?;
                }
                return Ok(Some(Value::keyed(Class::Dict, table)));
            }
        }
        Ok(None)
    });
    Ok(Value::object(DictReader { rows, records }))
}

impl Object for DictReader {
    fn class(&self) -> Class {
        Class::DictReader
    }

    fn attribute(&self, name: &str) -> Res<Option<Value>> {
        (name == "fieldnames").then(|| self.rows.names()).transpose()
    }

    fn iterator(&self) -> Option<Value> {
        Some(self.records.clone())
    }
}
