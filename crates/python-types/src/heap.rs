//! The collections that code makes or is given. A cell stands for all that one place in the code makes, and its types
//! only grow, so a change through one name shows through every other, and loops come to rest.

mod export;
mod import;

use planwire_value::schema::{compose::Alternatives, shape::Shape};

use crate::sort::Sort;
use crate::types::{Atom, Type};

/// Further keys of an object are treated as those of a map.
const MOST_FIELDS: usize = 512;
const MOST_WORK: usize = 1_000_000;
const MARK: &str = "python:";
/// The mark of a dict whose keys need not be text.
const MAPPING: &str = "mapping";

#[derive(Default)]
pub struct Heap<'a> {
    pub cells: Vec<Cell<'a>>,
    /// Counts the times that a type grew.
    pub version: usize,
    work: usize,
}

#[derive(Default)]
pub struct Cell<'a> {
    source: Option<Source<'a>>,
    fields: Vec<(&'a str, Slot<'a>)>,
    /// The items, or the values under keys that are not known.
    rest: Slot<'a>,
    /// The types of the keys that are not known.
    keys: Type<'a>,
    /// Each item's own type, while the length is known.
    places: Option<Vec<Type<'a>>>,
    /// Whether `rest` may lie under a known key too.
    is_mixed: bool,
    /// Whether it holds more than `rest` says, which then has only what this code adds.
    is_gathered: bool,
    /// Whether code made it, here or in an earlier step.
    pub is_made: bool,
    pub is_changed: bool,
}

/// The schema of a cell that was given, whose parts are read as they are needed.
struct Source<'a> {
    given: usize,
    schemas: Alternatives<'a>,
    shapes: Vec<Shape<'a>>,
    /// Whether `shapes` are all that `schemas` allow.
    is_whole: bool,
    is_rest_read: bool,
}

#[derive(Default, Clone)]
struct Slot<'a> {
    held: Type<'a>,
    /// Where the code first puts a value here.
    writer: Option<usize>,
    /// Whether one value may have replaced another, so that the old one's `None` cannot be held against it.
    is_rewritten: bool,
    is_removed: bool,
}

impl<'a> Slot<'a> {
    fn read(&self) -> Type<'a> {
        let held = self.held.clone();
        if self.is_rewritten && !held.0.iter().all(|it| it.atom.is_none()) { held.without_none() } else { held }
    }

    fn write(&mut self, value: Type<'a>, writer: usize) -> bool {
        let replaces = !self.is_rewritten && !self.held.is_never() && self.writer != Some(writer);
        self.is_rewritten |= replaces;
        self.writer.get_or_insert(writer);
        self.held.join(&value.widened()) || replaces
    }
}

impl<'a> Heap<'a> {
    /// Tells whether the work may go on.
    pub fn spend(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_add(work);
        self.work <= MOST_WORK
    }

    pub fn make(&mut self) -> usize {
        self.cells.push(Cell { is_made: true, ..Cell::default() });
        self.cells.len() - 1
    }

    pub fn has_changed(&self, given: usize) -> bool {
        self.cells.iter().any(|cell| cell.is_changed && cell.source.as_ref().is_some_and(|it| it.given == given))
    }

    /// The items of a collection, or the values of a dict under keys that are not known.
    pub fn rest(&mut self, id: usize) -> Type<'a> {
        self.read_rest(id);
        let Cell { rest, is_gathered, .. } = &self.cells[id];
        if *is_gathered { rest.read().or(&Type::any()) } else { rest.read() }
    }

    /// Takes in that reading a key of a `defaultdict` adds it.
    pub fn add_key(&mut self, id: usize, key: &Type<'a>) {
        self.read_rest(id);
        self.version += usize::from(self.cells[id].keys.join(&key.clone().widened()));
    }

    pub fn places(&mut self, id: usize) -> Option<Vec<Type<'a>>> {
        self.read_rest(id);
        self.cells[id].places.clone().filter(|_| !self.cells[id].is_changed)
    }

    pub fn set_places(&mut self, id: usize, items: &[Type<'a>]) {
        let places = self.cells[id].places.get_or_insert_default();
        places.resize(places.len().max(items.len()), Type::default());
        for (place, item) in places.iter_mut().zip(items) {
            self.version += usize::from(place.join(item));
        }
    }

    /// The type of no value if the key cannot be there.
    pub fn field(&mut self, id: usize, key: &'a str) -> Type<'a> {
        let rest = self.rest(id);
        match self.slot(id, key) {
            Some(at) if self.cells[id].is_mixed => self.cells[id].fields[at].1.read().or(&rest).without_none(),
            Some(at) => self.cells[id].fields[at].1.read(),
            None if self.cells[id].fields.len() >= MOST_FIELDS => Type::any(),
            None => rest,
        }
    }

    pub fn names(&mut self, id: usize) -> Vec<&'a str> {
        let (cell, mut names) = (&self.cells[id], Vec::new());
        let declared = cell.shapes().iter().flat_map(Shape::field_names).take(4 * MOST_FIELDS);
        for name in declared.chain(cell.fields.iter().map(|(name, _)| *name)) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        self.spend(names.len() * (1 + names.len() / 64));
        names
    }

    /// Whether `.get` may come back empty for a key that [`Self::field`] knows.
    pub fn may_lack(&self, id: usize, key: &str) -> bool {
        let cell = &self.cells[id];
        let is_optional = |shape: &Shape<'_>| shape.required().next().is_some() && !shape.requires(key);
        let slot = cell.fields.iter().find(|(name, _)| *name == key);
        slot.is_none_or(|(_, slot)| slot.writer.is_none() && cell.shapes().iter().all(is_optional))
    }

    pub fn keys(&mut self, id: usize) -> Type<'a> {
        self.read_rest(id);
        let cell = &self.cells[id];
        let has_names = !cell.fields.is_empty() || cell.shapes().iter().any(|it| it.field_names().next().is_some());
        if has_names { cell.keys.clone().or(&Sort::Text.into()) } else { cell.keys.clone() }
    }

    /// What may lie under any key. Which field is meant is not known, so neither is whether it is `None`.
    pub fn values(&mut self, id: usize) -> Type<'a> {
        let (names, mut values) = (self.names(id), self.rest(id));
        if !self.cells[id].is_made && !names.is_empty() {
            return Type::any();
        }
        for name in names {
            let field = self.field(id, name).without_none();
            values.join(&if field.is_never() { Type::any() } else { field });
        }
        values
    }

    pub fn add(&mut self, id: usize, item: Type<'a>) {
        self.read_rest(id);
        self.version += usize::from(self.cells[id].rest.held.join(&item.widened()));
    }

    pub fn write_field(&mut self, id: usize, key: &'a str, value: Type<'a>, writer: usize) {
        let at = self.slot(id, key);
        let fields = &mut self.cells[id].fields;
        if at.is_none() && fields.len() >= MOST_FIELDS {
            return self.write_rest(id, &Sort::Text.into(), Type::any(), writer);
        }
        let at = at.unwrap_or_else(|| {
            fields.push((key, Slot::default()));
            fields.len() - 1
        });
        self.version += usize::from(fields[at].1.write(value, writer));
    }

    /// Stores under an index, or under a key that is not known.
    pub fn write_rest(&mut self, id: usize, key: &Type<'a>, value: Type<'a>, writer: usize) {
        self.read_rest(id);
        let cell = &mut self.cells[id];
        cell.is_mixed = true;
        self.version += usize::from(cell.keys.join(&key.clone().widened()) | cell.rest.write(value, writer));
    }

    pub fn remove(&mut self, id: usize, key: &'a str) {
        if let Some(at) = self.slot(id, key) {
            self.cells[id].fields[at].1.is_removed = true;
        }
    }

    pub fn change(&mut self, id: usize) {
        self.version += usize::from(!std::mem::replace(&mut self.cells[id].is_changed, true));
    }

    /// Takes in that code which cannot be followed holds the value, and may put anything into what was made here.
    pub fn escape(&mut self, value: &Type<'a>) {
        let mut open = value.cells();
        while let Some((sort, id)) = open.pop() {
            if !self.spend(1) || !self.cells[id].is_made || self.rest(id).may_be_anything() {
                continue;
            }
            let cell = &mut self.cells[id];
            open.extend(cell.fields.iter().map(|(_, slot)| slot).chain([&cell.rest]).flat_map(|it| it.held.cells()));
            if sort.is_dict() || matches!(sort, Sort::List | Sort::Set) {
                cell.places = None;
                self.write_rest(id, &Type::any(), Atom::Any.into(), 0);
            }
        }
    }
}

impl<'a> Cell<'a> {
    fn shapes(&self) -> &[Shape<'a>] {
        self.source.as_ref().map_or(&[], |source| &source.shapes)
    }
}
