//! Filled controls as a run's input, or with their faults marked.

use planwire_document::Document;
use planwire_language::json;
use planwire_value::Segment;
use planwire_value::schema::{Breach, Schema, Violation};
use planwire_value::text::start_of;
use serde_json::{Map, Value, json};

use super::control::{Control, MOST_ROWS, Widget};
use super::line::Line;
use crate::door::payload::typing::{LONGEST_JSON, of_text};

const MOST_LINES: usize = 10_000;

/// `None` if a control now has a fault.
pub fn input(form: &mut Control<'_>, document: &Document) -> Option<Value> {
    let input =
        value(form).unwrap_or_else(|| if matches!(form.widget, Widget::Group) { json!({}) } else { Value::Null });
    if input.is_null() {
        mark(form, &[], None);
    }
    for violation in document.violations(form.schema.node, &input) {
        mark(form, &violation.at.0, Some(&violation));
    }
    form.all().iter().all(|control| control.fault.is_none()).then_some(input)
}

/// `None` where it is left out, or cannot be read.
fn value(control: &mut Control<'_>) -> Option<Value> {
    read(control).unwrap_or_else(|fault| {
        control.fault = Some(fault);
        None
    })
}

fn read(control: &mut Control<'_>) -> Result<Option<Value>, String> {
    let schema = control.schema;
    let items = schema.items().unwrap_or(Schema::ANY);
    // An empty list is said, where leaving it out would fail or bring the default back.
    let keeps_empty = control.is_required || schema.keyword("default").is_some_and(Value::is_array);
    let list = |elements: Vec<Value>| (keeps_empty || !elements.is_empty()).then(|| elements.into());
    let takes_files = matches!(control.widget, Widget::File | Widget::Files);
    let takes_many = matches!(control.widget, Widget::Choices(_) | Widget::Lines | Widget::Files);
    if if takes_files { !control.texts.is_empty() } else { !control.files.is_empty() } {
        return Err(if takes_files { "Choose a file." } else { "This takes no file." }.to_owned());
    }
    if !takes_many && control.texts.len() + control.files.len() > 1 {
        return Err("This takes one answer, but has several.".to_owned());
    }
    let text = control.texts.first();
    Ok(match &control.widget {
        Widget::Line(line) => text.map(|text| line.read(text, schema)).transpose()?,
        Widget::LongText => text.map(|text| text.as_str().into()),
        Widget::Checkbox => text.map_or(Some(false.into()), |text| of_text(text, schema)),
        Widget::Choice(_) => text.and_then(|text| of_text(text, schema)),
        Widget::Choices(_) => list(control.texts.iter().filter_map(|text| of_text(text, items)).collect()),
        Widget::Lines => list(lines(&control.texts, items)?),
        Widget::File => control.files.first().map(|file| file.value()),
        Widget::Files => list(control.files.iter().map(|file| file.value()).collect()),
        Widget::Json if text.is_some_and(|text| text.len() > LONGEST_JSON) => {
            return Err("This is too long.".to_owned());
        }
        Widget::Json => text.map(|text| json::read_value(text)).transpose().map_err(|error| error.to_string())?,
        Widget::Group if is_passed_over(control) => None,
        Widget::Group => {
            let mut fields = Map::new();
            for child in &mut control.children {
                if let (Some(value), Segment::Key(name)) = (value(child), &child.key) {
                    fields.insert(name.clone(), value);
                }
            }
            Some(fields.into())
        }
        Widget::Rows if control.children.len() > MOST_ROWS => {
            return Err(format!("This takes at most {MOST_ROWS} entries."));
        }
        Widget::Rows => list(control.children.iter_mut().filter_map(value).collect()),
    })
}

/// A group that need not be filled in, and is empty or has only defaults that do not suffice.
fn is_passed_over(group: &Control<'_>) -> bool {
    let is_lacking =
        |field: &Control<'_>| field.is_required && field.is_blank() && !matches!(field.widget, Widget::Checkbox);
    !group.is_required && (group.is_blank() || group.children.iter().any(is_lacking) && group.is_untouched())
}

fn lines(texts: &[String], items: Schema<'_>) -> Result<Vec<Value>, String> {
    let (line, typed) =
        (Line::of(items), || texts.iter().flat_map(|text| text.lines()).filter(|it| !it.trim().is_empty()));
    if typed().nth(MOST_LINES).is_some() {
        return Err("This takes at most 10,000 lines.".to_owned());
    }
    typed()
        .map(|text| line.read(text, items).map_err(|advice| format!("“{}” does not fit. {advice}", start_of(text, 40))))
        .collect()
}

/// Gives the violation to the innermost control that holds its place. With none, the control is missing.
fn mark(control: &mut Control<'_>, at: &[Segment], violation: Option<&Violation>) {
    let child = match at.first() {
        Some(Segment::Index(index)) => control.children.iter_mut().filter(|row| !is_passed_over(row)).nth(*index),
        Some(key) => control.children.iter_mut().find(|child| child.key == *key),
        None => None,
    };
    if let Some(child) = child {
        return mark(child, &at[1..], violation);
    }
    let fault = match (violation, at, &control.widget) {
        (Some(violation), [Segment::Index(index)], _) => format!("Entry {} {}.", index + 1, violation.problem),
        (Some(violation), [_, ..], _) => violation.message.clone(),
        (_, _, Widget::Checkbox) if control.is_blank() => "Tick this to go on.".to_owned(),
        (_, _, Widget::Choices(_)) if control.is_blank() => "Choose at least one.".to_owned(),
        (_, _, Widget::Rows | Widget::Lines) if control.is_blank() => "Fill this in.".to_owned(),
        (Some(violation), _, _) if violation.breach != Breach::Missing => format!("This {}.", violation.problem),
        (_, _, Widget::Choice(_)) => "Choose one.".to_owned(),
        (_, _, Widget::File | Widget::Files) => "Choose a file.".to_owned(),
        _ => "Fill this in.".to_owned(),
    };
    control.fault.get_or_insert(fault);
}
