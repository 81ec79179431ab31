//! Bringing shared definitions into a document that may use their names for other things.

use std::collections::HashMap;

use planwire_value::{Path, path::visit_strings, schema::shared_definition_name};
use serde_json::{Map, Value};

use crate::{Document, used_definitions};

pub(super) type Definitions = Map<String, Value>;

pub(super) fn of(document: &Document) -> Option<&Definitions> {
    document.field("definitions")?.as_object()
}

pub(super) fn used_by<'a>(document: &'a Document, users: impl Iterator<Item = &'a Value>) -> Definitions {
    of(document).map(|all| used_definitions(all, users)).unwrap_or_default()
}

/// `Pet`, `Pet_2`, `Pet_3` and so on.
pub(super) fn numbered(name: &str, number: usize) -> String {
    if number < 2 { name.to_owned() } else { format!("{name}_{number}") }
}

/// Adds `brought` to `held`, and makes `users` refer to them there. What `held` has already is shared.
pub(super) fn bring(held: &mut Definitions, brought: &Definitions, users: &mut [Value]) {
    let numbers = numbers(held, brought);
    for (name, schema) in brought {
        held.entry(numbered(name, numbers[name.as_str()])).or_insert_with(|| renumbered(schema, &numbers));
    }
    for user in users {
        *user = renumbered(user, &numbers);
    }
}

/// For each definition, the number under which its name is free in `held`, or means the same there.
fn numbers<'a>(held: &Definitions, brought: &'a Definitions) -> HashMap<&'a str, usize> {
    // Passing over references at first lets definitions that refer to each other find their earlier copies together.
    let outline = |schema: &Value| with_references(schema, &|_, _| String::new());
    let next = |name: &str, mut number: usize| loop {
        number += 1;
        let candidate = numbered(name, number);
        let is_anothers = number > 1 && brought.contains_key(&candidate);
        if !is_anothers && held.get(&candidate).is_none_or(|theirs| outline(theirs) == outline(&brought[name])) {
            break number;
        }
    };
    let mut numbers: HashMap<&str, usize> = brought.keys().map(|name| (name.as_str(), next(name, 0))).collect();
    let mut readers: HashMap<String, Vec<&str>> = HashMap::new();
    for (name, schema) in brought {
        visit_strings(schema, &mut Path::default(), &mut |_, text| {
            if let Some(read) = shared_definition_name(text) {
                readers.entry(read).or_default().push(name);
            }
        });
    }
    let mut unsettled: indexmap::IndexSet<&str> = brought.keys().map(String::as_str).collect();
    while let Some(name) = unsettled.pop() {
        let theirs = held.get(&numbered(name, numbers[name]));
        if theirs.is_some_and(|theirs| *theirs != renumbered(&brought[name], &numbers)) {
            numbers.insert(name, next(name, numbers[name]));
            unsettled.extend(readers.get(name).into_iter().flatten().chain([&name]));
        }
    }
    numbers
}

fn renumbered(value: &Value, numbers: &HashMap<&str, usize>) -> Value {
    with_references(value, &|name, reference| {
        let (address, fragment) = reference.split_at(reference.find('#').unwrap_or(reference.len()));
        numbered(address, numbers.get(name).copied().unwrap_or(1)) + fragment
    })
}

/// `value` with each reference to a shared definition rewritten, given the definition's name and the reference.
fn with_references(value: &Value, rewrite: &dyn Fn(&str, &str) -> String) -> Value {
    match value {
        Value::String(text) => {
            shared_definition_name(text).map_or_else(|| text.clone(), |name| rewrite(&name, text)).into()
        }
        Value::Array(items) => items.iter().map(|item| with_references(item, rewrite)).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, field)| (key.clone(), with_references(field, rewrite))).collect()
        }
        other => other.clone(),
    }
}
