//! What a step could read or wait for without closing a cycle.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use planwire_builtin::Construct;
use planwire_check::wire_fit;
use planwire_document::{Document, INPUT_ID, ITEM_ID, OUTPUT_ID, Step, types::read_schema};
use planwire_language::{Channel, Reference, is_valid_id};
use planwire_value::schema::{Kind, Schema};
use planwire_value::{Path, Segment};
use serde_json::Value;

use super::control_keys::Addition;
use crate::form::{Choice, SourceQuery};

const MOST_CHOICES: usize = 60;
/// Bounds on the places listed for one result, whose schema may be recursive.
const DEEPEST: usize = 4;
const MOST_PLACES: usize = 400;

/// The steps that do not come after `key`, the nearest earlier ones first.
pub fn steps_before<'a>(document: &'a Document, key: &'a str) -> impl Iterator<Item = &'a str> {
    let mut waiters: HashMap<&str, Vec<&str>> = HashMap::new();
    for (waiter, step) in document.keyed_steps() {
        step.dependencies().for_each(|id| waiters.entry(id).or_default().push(waiter));
    }
    let (mut later, mut open) = (HashSet::from([key]), vec![key]);
    while let Some(id) = open.pop() {
        open.extend(waiters.remove(id).into_iter().flatten().filter(|waiter| later.insert(waiter)));
    }
    let mut keys: Vec<&str> = document.keyed_steps().map(|(key, _)| key.as_ref()).collect();
    let index = document.step_index(key).unwrap_or(keys.len());
    keys[..index].reverse();
    keys.into_iter().filter(move |id| {
        !later.contains(id)
            && is_valid_id(id)
            && document.step(id).is_some_and(|step| !step.is_output() && !step.is(Construct::Value))
    })
}

fn matches(query: &str, text: &str) -> bool {
    let text = text.to_lowercase();
    query.to_lowercase().split_whitespace().all(|word| text.contains(word))
}

/// The fields of a result, shallow ones first, and then the whole. A list comes before its first element.
fn places(schema: Schema<'_>) -> Vec<(Path, Schema<'_>)> {
    let mut places = vec![(Path::default(), schema)];
    let mut next = 0;
    while let Some((path, schema)) =
        places.get(next).filter(|(path, _)| path.0.len() < DEEPEST && places.len() < MOST_PLACES).cloned()
    {
        places.extend(schema.fields().into_iter().map(|field| (path.join(field.name), field.schema)));
        places.extend((schema.kind() == Some(Kind::Array)).then(|| (path.join(0), schema.child(&Segment::Index(0)))));
        next += 1;
    }
    places.rotate_left(usize::from(schema.kind() != Some(Kind::Array)));
    places
}

/// Gives the output that a step had when it last ran.
pub type LastOutput<'a> = &'a dyn Fn(&str) -> Option<Arc<Value>>;

/// What could go into a field of the form that shows the value at `root` in the step.
pub fn references(
    document: &Document,
    key: &str,
    root: &Path,
    query: &SourceQuery,
    last: LastOutput<'_>,
) -> Vec<Choice> {
    let at = query.whole_value_of.as_ref().map(|field| Path([root.0.clone(), field.0.clone()].concat()));
    let fits = |from: &Reference, _| at.as_ref().is_none_or(|at| wire_fit(document, from, key, at).is_ok());
    let place = at.as_ref().unwrap_or(root);
    let declared = choices(document, key, place, &query.text, fits);
    let undeclared = item_fields(document, key, place, &query.text, last, declared.is_empty());
    undeclared.unwrap_or_default().into_iter().chain(declared).collect()
}

/// The fields of an `item` whose type names none, such as a row of CSV: those that the last run had or, if nothing
/// else matches, the one that is typed.
fn item_fields(
    document: &Document,
    key: &str,
    at: &Path,
    query: &str,
    last: LastOutput<'_>,
    takes_typed: bool,
) -> Option<Vec<Choice>> {
    let reader = document.step(key)?;
    read_schema(document, reader, at, &Reference::output(ITEM_ID, Path::default()))
        .filter(|item| item.fields().is_empty() && matches!(item.kind(), None | Some(Kind::Object)))?;
    let list = reader.templates().iter().find(|(at, _)| at.is_under("for_each"))?.1.references().next()?;
    let output = last(&list.step);
    let first = output.as_ref().and_then(|output| list.path.get(output)?.get(0)?.as_object());
    let typed = query.strip_prefix("item.output.").or(query.strip_prefix("item.")).unwrap_or(query).trim();
    let choice = |name: &str, detail: &str| Choice {
        value: Reference::output(ITEM_ID, Path::key(name)).to_string(),
        detail: detail.to_owned(),
    };
    let seen = first.into_iter().flat_map(|fields| fields.keys()).map(|name| choice(name, "in the last run"));
    let mut found: Vec<Choice> = seen.filter(|seen| matches(typed, &seen.value)).take(MOST_CHOICES).collect();
    found.sort_by_key(|seen| seen.value != choice(typed, "").value);
    if takes_typed && found.is_empty() && !typed.is_empty() && !typed.contains(['.', '[']) {
        found.push(choice(typed, "if each element has it"));
    }
    Some(found)
}

/// The references from which a new key of the step could start. A repeat ends on the step's own reply.
pub fn to_start(document: &Document, key: &str, addition: &Addition, query: &str) -> Vec<Choice> {
    let fits = |from: &Reference, schema| addition.takes(schema) && (addition.key != "repeat" || from.step == key);
    choices(document, key, &Path::key(addition.key), query, fits)
}

fn choices<'a>(
    document: &'a Document,
    key: &str,
    at: &Path,
    query: &str,
    fits: impl Fn(&Reference, Schema<'a>) -> bool,
) -> Vec<Choice> {
    let unmapped = Step::call(OUTPUT_ID, OUTPUT_ID);
    let reader = document.step(key).map_or(&unmapped, AsRef::as_ref);
    // `item` has a type only where it is at hand, so elsewhere it lists nothing.
    let nearest = [Some(ITEM_ID), at.is_under("repeat").then_some(key), document.input_schema().map(|_| INPUT_ID)];
    let ids = || nearest.into_iter().flatten().chain(steps_before(document, key));
    let is_http = |id: &&str| document.step(id).and_then(|step| document.tool(step.name())?.http_method()).is_some();
    let may_fail = |id: &&str| *id != key && document.step(id).is_some_and(|step| step.continues_on_error());
    let construct = |id: &str| document.step(id).and_then(|step| step.construct());
    let outputs =
        ids().filter(|id| construct(id).is_none_or(Construct::gives_variables)).map(|id| (id, Channel::Output));
    let statuses = ids().filter(is_http).map(|id| (id, Channel::Status));
    let errors = ids().filter(may_fail).map(|id| (id, Channel::Error));
    let all = outputs.chain(statuses).chain(errors).flat_map(|(id, channel)| {
        let whole = Reference { step: id.to_owned(), channel, path: Path::default() };
        let places = read_schema(document, reader, at, &whole).map(places).unwrap_or_default();
        places.into_iter().map(move |(path, schema)| (Reference { path, ..whole.clone() }, schema))
    });
    // The record of a step's variables has no name in the plan.
    let all = all.filter(|(from, _)| construct(&from.step).is_none() || !from.path.is_empty());
    let found = all.filter(|(from, schema)| matches(query, &from.to_string()) && fits(from, *schema));
    let mut choices: Vec<Choice> = found
        .take(MOST_CHOICES)
        .map(|(from, schema)| Choice { value: from.to_string(), detail: schema.label() })
        .collect();
    // Enter must not turn a reference that is typed out in full into a longer one.
    choices.sort_by_key(|choice| choice.value != query);
    choices
}

pub fn steps_to_wait_for(document: &Document, key: &str, query: &str) -> Vec<Choice> {
    let waited: HashSet<&str> = document.step(key).into_iter().flat_map(|step| step.after()).collect();
    let choice = |id: &str| {
        let tool = document
            .step(id)
            .filter(|step| step.construct().is_none())
            .map(|step| step.name())
            .filter(|tool| *tool != id);
        Choice { value: id.to_owned(), detail: tool.unwrap_or_default().to_owned() }
    };
    steps_before(document, key)
        .filter(|id| !waited.contains(id) && matches(query, id))
        .take(MOST_CHOICES)
        .map(choice)
        .collect()
}
