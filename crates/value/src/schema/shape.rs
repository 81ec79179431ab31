//! A schema as a list of alternatives, each of one kind: the form in which types are compared.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use serde_json::Value;

use super::{Kind, Schema, excerpt, some_of};
use crate::{Path, Segment};

/// Unions under `allOf` multiply. A schema that takes more work than this to spread out is left unchecked.
const MOST_WORK: usize = 4096;

/// One alternative of a schema.
#[derive(Debug, Clone, Default)]
pub struct Shape<'a> {
    /// `None` when any value will do.
    pub kind: Option<Kind>,
    /// The only values allowed, where the schema lists them.
    pub values: Option<Vec<&'a Value>>,
    /// The schemas that all hold in this alternative.
    parts: Vec<Schema<'a>>,
}

/// What a path into a schema leads to.
pub struct Place<'a> {
    pub shapes: Vec<Shape<'a>>,
    /// Whether the last field of the path may be left out.
    pub is_optional: bool,
    /// Whether a field on the way may be left out, or be `null` with more of the path to come.
    pub may_be_missing: bool,
    /// The same, not counting the objects that mark nothing as required.
    is_said_to_be_missing: bool,
}

impl Place<'_> {
    /// Whether a reply or the run's input may lack the value. Many descriptions of APIs never use `required`, which
    /// then says nothing, whereas an input that is not required is one that the user may leave out.
    pub fn may_lack(&self, is_input: bool) -> bool {
        if is_input { self.may_be_missing } else { self.is_said_to_be_missing }
    }
}

/// Where a path leaves its schema: segment number `depth` is not in `shapes`.
pub struct DeadEnd<'a> {
    pub depth: usize,
    pub shapes: Vec<Shape<'a>>,
}

/// The alternatives of a value for which all of `schemas` hold.
pub fn shapes_of<'a>(schemas: &[Schema<'a>]) -> Vec<Shape<'a>> {
    let (mut shapes, mut work) = (Vec::new(), 0);
    // Each entry: the parts settled so far, the schemas still to read, and the unions still to choose from.
    let mut open = vec![(Vec::<Schema<'a>>::new(), schemas.to_vec(), Vec::new())];
    while let Some((mut parts, mut unread, mut unions)) = open.pop() {
        while let Some(schema) = unread.pop() {
            work += 1 + parts.len() / 8;
            if work > MOST_WORK {
                return vec![Shape::default()];
            }
            if parts.iter().any(|part| std::ptr::eq(part.node, schema.node)) {
                continue;
            }
            let branches = |keyword| schema.node.get(keyword).and_then(Value::as_array);
            unread.extend(schema.target());
            unread.extend(branches("allOf").into_iter().flatten().map(|node| schema.at(node)));
            unions.extend(["anyOf", "oneOf"].into_iter().filter_map(branches).map(|union| (schema, union)));
            parts.push(schema);
        }
        match unions.pop() {
            Some((_, union)) if open.len() + union.len() > MOST_WORK => return vec![Shape::default()],
            Some((owner, union)) => {
                open.extend(union.iter().rev().map(|node| (parts.clone(), vec![owner.at(node)], unions.clone())));
            }
            None => shapes.extend(split_by_kind(&parts)),
        }
    }
    shapes
}

fn split_by_kind<'a>(parts: &[Schema<'a>]) -> Vec<Shape<'a>> {
    if parts.iter().any(|part| *part.node == Value::Bool(false)) {
        return Vec::new();
    }
    let values = parts.iter().filter_map(|part| listed(part.node)).reduce(|mut kept, others| {
        let others: HashSet<&Value> = others.into_iter().collect();
        kept.retain(|value| others.contains(value));
        kept
    });
    let stated = parts.iter().filter_map(|part| stated_kinds(part.node)).reduce(|kept, others| {
        let narrower = |kind: Kind| {
            others.iter().find_map(|&other| [(kind, other), (other, kind)].into_iter().find(|(a, b)| a.is_within(*b)))
        };
        kept.into_iter().filter_map(narrower).map(|(kind, _)| kind).collect()
    });
    let has = |keyword: &str| parts.iter().any(|part| part.node.get(keyword).is_some());
    let kinds = match (stated, &values) {
        (Some(kinds), _) => kinds,
        (None, Some(values)) => {
            values.iter().map(|value| Kind::of(value)).collect::<IndexSet<_>>().into_iter().collect()
        }
        (None, None) if has("properties") => vec![Kind::Object],
        (None, None) if has("items") || has("prefixItems") => vec![Kind::Array],
        (None, None) => return vec![Shape::default()],
    };
    let shape = |kind: Kind| {
        let of_kind =
            |all: &Vec<&'a Value>| all.iter().copied().filter(|value| Kind::of(value).is_within(kind)).collect();
        Shape { kind: Some(kind), values: values.as_ref().map(of_kind), parts: parts.to_vec() }
    };
    kinds.into_iter().map(shape).filter(|shape| !shape.values.as_ref().is_some_and(Vec::is_empty)).collect()
}

fn listed(node: &Value) -> Option<Vec<&Value>> {
    node.get("const").map(|only| vec![only]).or_else(|| Some(node.get("enum")?.as_array()?.iter().collect()))
}

/// `None` also for a type that JSON Schema does not have, which is left unchecked.
fn stated_kinds(node: &Value) -> Option<Vec<Kind>> {
    let stated = node.get("type")?;
    let names = stated.as_array().map_or(std::slice::from_ref(stated), Vec::as_slice);
    names.iter().map(|name| Kind::named(name.as_str()?)).collect()
}

impl<'a> Shape<'a> {
    pub fn of_kind(kind: Kind) -> Self {
        Self { kind: Some(kind), ..Self::default() }
    }

    pub fn of_value(value: &'a Value) -> Self {
        let is_scalar = !value.is_array() && !value.is_object();
        Self { values: is_scalar.then(|| vec![value]), ..Self::of_kind(Kind::of(value)) }
    }

    pub fn is_null(&self) -> bool {
        self.kind == Some(Kind::Null)
    }

    fn keyword(&self, keyword: &'static str) -> impl Iterator<Item = Schema<'a>> {
        self.parts.iter().filter_map(move |part| Some(part.at(part.node.get(keyword)?)))
    }

    pub fn field_names(&self) -> impl Iterator<Item = &'a str> {
        self.keyword("properties").filter_map(|all| all.node.as_object()).flat_map(|all| all.keys().map(String::as_str))
    }

    pub fn declares(&self, name: &str) -> bool {
        self.keyword("properties").any(|all| all.node.get(name).is_some())
    }

    pub fn required(&self) -> impl Iterator<Item = &'a str> {
        self.keyword("required").filter_map(|names| names.node.as_array()).flatten().filter_map(Value::as_str)
    }

    pub fn requires(&self, name: &str) -> bool {
        self.required().any(|required| required == name)
    }

    /// Whether validation itself refuses fields that are not declared.
    pub fn forbids_other_fields(&self) -> bool {
        self.keyword("additionalProperties").any(|others| *others.node == Value::Bool(false))
    }

    /// How many elements of a list have schemas of their own.
    pub fn tuple_length(&self) -> usize {
        self.keyword("prefixItems").filter_map(|all| Some(all.node.as_array()?.len())).max().unwrap_or(0)
    }

    /// The schemas of one field or element: none when it is unchecked, and `None` when it cannot be there.
    pub fn member(&self, segment: &Segment) -> Option<Vec<Schema<'a>>> {
        match (self.kind, segment) {
            (None, _) => Some(Vec::new()),
            (Some(Kind::Object), Segment::Key(name)) => self.field(name),
            (Some(Kind::Array), Segment::Index(index)) => {
                let element = |part: &Schema<'a>| {
                    let items = part.node.get("items");
                    let placed = part.node.get("prefixItems").or(items).and_then(|all| all.get(index));
                    Some(part.at(placed.or(items.filter(|items| !items.is_array()))?))
                };
                Some(self.parts.iter().filter_map(element).collect())
            }
            _ => None,
        }
    }

    fn field(&self, name: &str) -> Option<Vec<Schema<'a>>> {
        let declared: Vec<_> = self.keyword("properties").filter_map(|all| Some(all.at(all.node.get(name)?))).collect();
        if !declared.is_empty() || self.keyword("patternProperties").next().is_some() {
            return Some(declared);
        }
        let others = self.keyword("additionalProperties").chain(self.keyword("unevaluatedProperties"));
        let others: Vec<_> = others.filter(|others| *others.node != Value::Bool(false)).collect();
        let is_closed = self.keyword("properties").next().is_some() || self.forbids_other_fields();
        (!others.is_empty() || !is_closed || self.requires(name)).then_some(others)
    }

    /// Such as `a list of integers` or `one of "a", "b"`.
    fn phrase(&self) -> String {
        let Some(kind) = self.kind else { return "any value".to_owned() };
        if let Some(values) = &self.values {
            let listed = some_of(values.iter().map(|value| excerpt(value)));
            return if values.len() == 1 { listed } else { format!("one of {listed}") };
        }
        match self.member(&Segment::Index(usize::MAX)).and_then(|element| element.first()?.kind()) {
            Some(Kind::String) => "a list of text".to_owned(),
            Some(element) => format!("a list of {}s", element.word()),
            None => kind.phrase().to_owned(),
        }
    }
}

/// The alternatives as a message names them.
pub fn phrase(shapes: &[Shape<'_>]) -> String {
    let has_others = shapes.iter().any(|shape| !shape.is_null());
    let phrases: IndexSet<String> =
        shapes.iter().filter(|shape| !(has_others && shape.is_null())).map(Shape::phrase).collect();
    if phrases.is_empty() { "no value".to_owned() } else { Vec::from_iter(phrases).join(" or ") }
}

/// The alternatives of one field or element, or `None` when none of `shapes` has it.
pub fn enter<'a>(shapes: &[Shape<'a>], segment: &Segment) -> Option<Vec<Shape<'a>>> {
    let mut seen = HashSet::new();
    let members = shapes.iter().filter_map(|shape| shape.member(segment));
    let members: Vec<_> = members.filter(|schemas| seen.insert(identity(schemas))).collect();
    let inner: Vec<_> = members.iter().flat_map(|schemas| shapes_of(schemas)).take(MOST_WORK + 1).collect();
    (!members.is_empty()).then(|| if inner.len() > MOST_WORK { vec![Shape::default()] } else { inner })
}

/// Tells one set of schemas from another for as long as they are borrowed.
pub fn identity(schemas: &[Schema<'_>]) -> Vec<*const Value> {
    schemas.iter().map(|schema| std::ptr::from_ref(schema.node)).collect()
}

/// The `required` lists met so far, as sets, so that a wire into or out of a wide object costs no more than another.
#[derive(Default)]
pub struct RequiredSets<'a>(HashMap<*const Value, HashSet<&'a str>>);

impl<'a> RequiredSets<'a> {
    /// As [`follow`], for a caller with many paths.
    pub fn follow(&mut self, schema: Schema<'a>, path: &Path) -> Result<Place<'a>, DeadEnd<'a>> {
        follow_with(schema, path, |shape, name| {
            shape.keyword("required").any(|Schema { node, .. }| {
                let names = || node.as_array().into_iter().flatten().filter_map(Value::as_str).collect();
                self.0.entry(node).or_insert_with(names).contains(name)
            })
        })
    }
}

pub fn follow<'a>(schema: Schema<'a>, path: &Path) -> Result<Place<'a>, DeadEnd<'a>> {
    follow_with(schema, path, Shape::requires)
}

fn follow_with<'a>(
    schema: Schema<'a>,
    path: &Path,
    mut requires: impl FnMut(&Shape<'a>, &str) -> bool,
) -> Result<Place<'a>, DeadEnd<'a>> {
    let shapes = shapes_of(&[schema]);
    let mut place = Place { shapes, is_optional: false, may_be_missing: false, is_said_to_be_missing: false };
    for (depth, segment) in path.0.iter().enumerate() {
        let Some(shapes) = enter(&place.shapes, segment) else { return Err(DeadEnd { depth, shapes: place.shapes }) };
        let Segment::Key(name) = segment else {
            place = Place { shapes, is_optional: false, ..place };
            continue;
        };
        let objects = || place.shapes.iter().filter(|shape| shape.kind == Some(Kind::Object));
        let is_optional = !objects().any(|shape| requires(shape, name));
        // Of a field that no schema declares nothing is known, so there is nothing to warn of.
        let is_declared = || objects().any(|shape| shape.declares(name));
        let may_lack = objects().any(|shape| !requires(shape, name)) && is_declared();
        let marks_required = || objects().any(|shape| shape.keyword("required").next().is_some());
        let may_be_null = place.shapes.iter().any(Shape::is_null);
        let may_be_missing = place.may_be_missing || may_lack || may_be_null;
        let is_said_to_be_missing = place.is_said_to_be_missing || (may_lack && marks_required()) || may_be_null;
        place = Place { shapes, is_optional, may_be_missing, is_said_to_be_missing };
    }
    Ok(place)
}
