//! Making types, and finding parts of them, for the values whose type no tool declares.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::Schema;
use super::shape::{Shape, identity, shapes_of};
use crate::{Path, Segment};

/// A value fits one of the alternatives, and in it, all of the schemas.
pub type Alternatives<'a> = Vec<Vec<Schema<'a>>>;

/// `schemas` under `allOf` or `anyOf`, where one of them will not do. None at all means any value.
pub fn combined(keyword: &str, schemas: Vec<Value>) -> Value {
    let mut distinct: indexmap::IndexSet<Value> = schemas.into_iter().collect();
    if distinct.len() > 1 {
        return Value::from_iter([(keyword, Value::from_iter(distinct))]);
    }
    distinct.pop().unwrap_or(json!(true))
}

/// A place with more alternatives than this is left unchecked.
const MOST_ALTERNATIVES: usize = 64;

pub fn shapes<'a>(alternatives: &Alternatives<'a>) -> Vec<Shape<'a>> {
    alternatives.iter().flat_map(|all| shapes_of(all)).collect()
}

/// What lies at the end of `path`, or `None` when no alternative has it.
pub fn descend<'a>(start: Alternatives<'a>, path: &Path) -> Option<Alternatives<'a>> {
    path.0.iter().try_fold(start, |outer, segment| {
        let mut seen = HashSet::new();
        let members = shapes(&outer).into_iter().filter_map(|shape| shape.member(segment));
        let inner: Alternatives<'a> = members.filter(|all| seen.insert(identity(all))).collect();
        (!inner.is_empty()).then(|| if inner.len() > MOST_ALTERNATIVES { vec![Vec::new()] } else { inner })
    })
}

/// The elements of lists. Of what is no list they are unchecked, since the checker reports that once, at the wire.
pub fn elements_of(lists: Alternatives<'_>) -> Alternatives<'_> {
    let is_tuple = shapes(&lists).iter().any(|shape| shape.tuple_length() > 0);
    descend(lists, &Path(vec![Segment::Index(usize::MAX)])).filter(|_| !is_tuple).unwrap_or(vec![Vec::new()])
}

pub fn list_of(element: Value) -> Value {
    Value::from_iter([("type", "array".into()), ("items", element)])
}

/// An object with these fields: each one's name, type, and whether it is sure to be there.
pub fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Value, bool)>) -> Value {
    let (mut properties, mut required) = (serde_json::Map::new(), Vec::new());
    for (name, schema, is_required) in fields {
        properties.insert(name.to_owned(), schema);
        required.extend(is_required.then_some(name));
    }
    Value::from_iter([
        ("type", Value::from("object")),
        ("properties", properties.into()),
        ("required", required.into()),
    ])
}

/// The elements of the lists that fit `list`.
pub fn elements(list: Schema<'_>) -> Alternatives<'_> {
    elements_of(vec![vec![list]])
}
