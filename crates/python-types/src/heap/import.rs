//! From schemas to types, one level at a time.

use planwire_value::Segment;
use planwire_value::schema::compose::{Alternatives, shapes};
use planwire_value::schema::shape::{Shape, identity, shapes_of};
use planwire_value::schema::{Kind, Schema};

use super::{Cell, Heap, MAPPING, MARK, MOST_FIELDS, Slot, Source};
use crate::sort::Sort;
use crate::types::{Absence, Atom, MOST_CHOICES, Type};

const MOST_SHAPES: usize = 256;
const MOST_PLACES: usize = 32;
const WORK_PER_SCHEMA: usize = 32;

fn mark_of<'a>(all: &[Schema<'a>]) -> Option<&'a str> {
    all.iter().find_map(|it| it.keyword("format")?.as_str()?.strip_prefix(MARK))
}

fn is_null(all: &[Schema<'_>]) -> bool {
    shapes_of(all).iter().all(Shape::is_null)
}

/// With plain unions spread out, and without an empty collection where another alternative tells what it may hold.
fn spread(mut open: Alternatives<'_>) -> Alternatives<'_> {
    let mut found = Vec::new();
    while let Some(all) = open.pop() {
        let union = all.first().filter(|it| all.len() == 1 && it.node.as_object().is_some_and(|it| it.len() == 1));
        match union.and_then(|it| Some((it, it.node.get("anyOf")?.as_array()?))) {
            Some((owner, branches)) if found.len() + open.len() + branches.len() <= MOST_SHAPES => {
                open.extend(branches.iter().map(|node| vec![owner.at(node)]));
            }
            _ => found.insert(0, all),
        }
    }
    let is_empty = |all: &[Schema<'_>]| {
        matches!(mark_of(all), Some("list" | "dict")) && all[0].node.as_object().is_some_and(|it| it.len() == 2)
    };
    let kind = |all: &[Schema<'_>]| all.first()?.kind();
    let filled: Vec<_> = found.iter().filter(|all| !is_empty(all)).map(|all| kind(all)).collect();
    found.retain(|all| !is_empty(all) || !filled.contains(&kind(all)));
    found
}

impl<'a> Heap<'a> {
    /// The variable that is given in that place. A list with no word on its items is one that a loop gathers.
    pub fn import_variable(&mut self, schemas: Alternatives<'a>, given: usize) -> Type<'a> {
        let found = self.import(schemas, given);
        for (sort, id) in found.cells() {
            let is_bare = sort == Sort::List && self.member_schemas(id, &0.into()).iter().all(Vec::is_empty);
            self.cells[id].is_gathered = is_bare && !self.cells[id].is_made;
        }
        found
    }

    fn import(&mut self, schemas: Alternatives<'a>, given: usize) -> Type<'a> {
        if schemas.len() > MOST_SHAPES {
            return Type::any();
        }
        let schemas = spread(schemas);
        let all = if self.spend(WORK_PER_SCHEMA * schemas.len()) { shapes(&schemas) } else { Vec::new() };
        if !self.spend(all.len()) || all.is_empty() || all.len() > MOST_SHAPES {
            return Type::any();
        }
        let marks: Vec<_> = schemas.iter().filter(|all| !is_null(all)).map(|all| mark_of(all)).collect();
        let mark = marks.first().copied().flatten().filter(|_| marks.iter().all(|it| *it == marks[0]));
        // Shapes do not tell which alternative they come from, so a mark must hold for all, or be one that can be lost.
        if mark.is_none() && marks.iter().flatten().any(|it| !matches!(*it, "list" | "dict")) {
            return Type::any();
        }
        let (marked, mut found) = (mark.and_then(Sort::named), Type::default());
        for (at, shape) in all.iter().enumerate() {
            let atom = match (shape.kind, marked) {
                (Some(Kind::Null), _) => Atom::None(Absence::Declared),
                (Some(kind @ (Kind::Array | Kind::Object)), _) => {
                    if all[..at].iter().any(|earlier| earlier.kind == shape.kind) {
                        continue;
                    }
                    let plain = if kind == Kind::Array { Sort::List } else { Sort::Dict };
                    let sort = marked.filter(|sort| sort.json_type() == plain.json_type()).unwrap_or(plain);
                    let shapes: Vec<_> = all.iter().filter(|it| it.kind == shape.kind).cloned().collect();
                    let is_whole = shapes.len() == all.len();
                    let source =
                        Some(Source { given, schemas: schemas.clone(), shapes, is_whole, is_rest_read: false });
                    let has_any_keys = mark == Some(MAPPING) || sort != plain;
                    let keys = if has_any_keys { Type::any() } else { Type::default() };
                    self.cells.push(Cell { source, keys, is_made: mark.is_some(), ..Cell::default() });
                    Atom::Cell(sort, self.cells.len() - 1)
                }
                (_, Some(sort)) if !sort.is_collection() => Atom::Plain(sort),
                (None, _) => Atom::Any,
                (Some(Kind::Boolean), _) => Atom::Plain(Sort::Bool),
                (Some(Kind::Integer), _) => Atom::Plain(Sort::Int),
                (Some(Kind::Number), _) => Atom::Plain(Sort::Declared),
                (Some(Kind::String), _) => match shape.values.as_ref().filter(|all| all.len() <= MOST_CHOICES) {
                    Some(values) => Atom::Choice(values.iter().filter_map(|value| value.as_str()).collect()),
                    None => Atom::Plain(Sort::Text),
                },
            };
            found.join(&atom.into());
        }
        found
    }

    /// The schemas of one member of a cell that was given.
    pub(super) fn member_schemas(&self, id: usize, segment: &Segment) -> Alternatives<'a> {
        let mut members: Alternatives<'a> = Vec::new();
        for member in self.cells[id].shapes().iter().filter_map(|shape| shape.member(segment)) {
            if !members.iter().any(|seen| identity(seen) == identity(&member)) {
                members.push(member);
            }
        }
        members
    }

    fn member(&mut self, id: usize, segment: &Segment) -> Type<'a> {
        let mut members = self.member_schemas(id, segment);
        // The schema of what code made leaves nothing unsaid, so silence means that it holds nothing.
        members.retain(|all| !all.is_empty() || !(self.cells[id].is_made || self.cells[id].is_gathered));
        let Some(source) = self.cells[id].source.as_ref().filter(|_| !members.is_empty()) else {
            return Type::default();
        };
        // Code picks among the branches of a union by their tags, which is not followed.
        let is_nullable = members.len() == 1 || members.iter().all(|it| shapes_of(it).iter().any(Shape::is_null));
        let found = self.import(members, source.given);
        if is_nullable { found } else { found.without_none() }
    }

    /// The place among the cell's fields of a key that is stored or declared.
    pub(super) fn slot(&mut self, id: usize, key: &'a str) -> Option<usize> {
        let count = self.cells[id].fields.len();
        self.spend(count / 16);
        let cell = &self.cells[id];
        let known = cell.fields.iter().position(|(name, _)| *name == key);
        if known.is_some()
            || count >= MOST_FIELDS
            || !cell.shapes().iter().any(|it| it.declares(key) || it.requires(key))
        {
            return known;
        }
        let held = self.member(id, &key.into());
        self.cells[id].fields.push((key, Slot { held, ..Slot::default() }));
        Some(count)
    }

    pub(super) fn read_rest(&mut self, id: usize) {
        let Some(source) = self.cells[id].source.as_mut().filter(|source| !source.is_rest_read) else { return };
        source.is_rest_read = true;
        if source.shapes.iter().any(|shape| shape.kind == Some(Kind::Object)) {
            // No schema declares a field of this name, so it stands for the values of a map.
            let values = self.member(id, &"\0".into());
            let cell = &mut self.cells[id];
            if values.may_be_anything() && !cell.is_made {
                cell.keys.join(&Type::any());
            } else if !values.is_never() {
                cell.keys.join(&Sort::Text.into());
            }
            cell.rest.held = values;
            return;
        }
        let length = source.shapes.iter().map(Shape::tuple_length).max().unwrap_or(0);
        let is_one_length = source.shapes.iter().all(|shape| shape.tuple_length() == length);
        let places: Vec<_> = (0..length.min(MOST_PLACES)).map(|index| self.member(id, &index.into())).collect();
        let is_fixed = is_one_length && (1..=MOST_PLACES).contains(&length);
        let mut beyond = self.member(id, &usize::MAX.into());
        if length > MOST_PLACES {
            beyond = Type::any();
        }
        let cell = &mut self.cells[id];
        cell.rest.held = places.iter().fold(beyond, Type::or);
        cell.places = is_fixed.then_some(places);
    }
}
