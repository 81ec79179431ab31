//! Which columns a list of objects is written in.

use indexmap::IndexSet;
use serde_json::Value;

use crate::args::{Element, Room};
use crate::error::Outcome;
use crate::{Args, pair};

pub(super) struct Column<'a> {
    pub name: String,
    /// The field of a row, which may be a nested one.
    field: &'a str,
    part: Part<'a>,
}

/// What a column takes of its field.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part<'a> {
    Whole,
    Field(&'a str),
    /// All of it, unless it is an object, whose fields have their own columns.
    Plain,
}

impl<'a> Column<'a> {
    fn whole(field: &'a str) -> Self {
        Self { name: field.to_owned(), field, part: Part::Whole }
    }

    pub fn cell(&self, row: Element<'a>) -> Option<&'a Value> {
        let value = row.find(Some(self.field))?.value;
        match self.part {
            Part::Whole => Some(value),
            Part::Field(name) => value.get(name),
            Part::Plain => Some(value).filter(|value| !value.is_object()),
        }
    }
}

/// The columns that are `named`, or else all.
pub(super) fn columns<'a>(rows: &[Element<'a>], named: Option<Vec<&'a str>>) -> Outcome<Vec<Column<'a>>> {
    let mut fields = IndexSet::new();
    for row in rows {
        fields.extend(row.value.as_object().ok_or_else(|| row.should_be("an object"))?.keys().map(String::as_str));
    }
    let are_pairs = !rows.is_empty() && rows.iter().all(|row| pair::is_one(row.value));
    let Some(named) = named else {
        return Ok(if are_pairs { of_pairs(rows) } else { fields.into_iter().map(Column::whole).collect() });
    };
    // Where no item has an output, nothing tells which fields one would have had.
    let has_no_output = are_pairs && rows.iter().all(|row| row.value[pair::OUTPUT].is_null());
    let is_excused = |name: &str| has_no_output && name.split('.').next() == Some(pair::OUTPUT);
    let is_nowhere = |name: &&&str| !is_excused(name) && rows.iter().all(|row| row.find(Some(name)).is_none());
    if let Some((name, row)) = named.iter().find(is_nowhere).zip(rows.first()) {
        row.field(Some(name))?;
    }
    Ok(named.into_iter().map(Column::whole).collect())
}

/// A list of pairs as flat rows, with the columns that `to_csv` gives it. `None` for any other value.
pub fn rows_of_pairs(list: &Value) -> Option<Value> {
    list.as_array().filter(|rows| rows.iter().all(pair::is_one))?;
    let lent = [("list".to_owned(), list)];
    let rows = Args { own: &Value::Null, lent: &lent }.elements("list").ok()?;
    let columns = of_pairs(&rows);
    Room::default().take(columns.len().saturating_mul(rows.len())).ok()?;
    let flat = |row| Value::from_iter(columns.iter().map(|column| (&column.name, column.cell(row).cloned())));
    Some(rows.iter().copied().map(flat).collect())
}

/// The item's fields, then the output's, then the error. A name that is taken gets `item.` or `output.` in front.
fn of_pairs<'a>(rows: &[Element<'a>]) -> Vec<Column<'a>> {
    let has_skips = rows.iter().any(|row| row.value[pair::SKIPPED] == true);
    let last = [pair::ERROR].into_iter().chain(has_skips.then_some(pair::SKIPPED));
    let (mut taken, mut columns) = (IndexSet::<String>::from_iter(last.clone().map(str::to_owned)), Vec::new());
    for field in [pair::ITEM, pair::OUTPUT] {
        let mut parts = IndexSet::new();
        for row in rows {
            match &row.value[field] {
                Value::Null => {}
                Value::Object(inner) => parts.extend(inner.keys().map(|name| Part::Field(name))),
                _ => _ = parts.insert(Part::Plain),
            }
        }
        for part in parts {
            let mut name = if let Part::Field(name) = part { name } else { field }.to_owned();
            while !taken.insert(name.clone()) {
                name = format!("{field}.{name}");
            }
            columns.push(Column { name, field, part });
        }
    }
    columns.extend(last.map(Column::whole));
    columns
}
