//! Making collections, and going through them.

use planwire_python_syntax::tree::{Clause, Collection, Expr, Kind};

use super::{Checker, Site, Typed};
use crate::Fault;
use crate::sort::{DICT, ITERABLE, Sort};
use crate::types::{Alternative, Atom, Step, Type};

/// A longer display is taken for a list of like items.
const MOST_PLACES: usize = 16;

impl<'a> Checker<'a> {
    /// The collection of this sort that the code at `at` makes.
    pub(super) fn cell(&mut self, at: &Expr, sort: Sort) -> usize {
        let fresh = self.heap.cells.len();
        let id = self.site(&at.span, Site::Cell(sort), fresh);
        if id == fresh { self.heap.make() } else { id }
    }

    pub(super) fn collection(&mut self, at: &Expr, sort: Sort, item: Type<'a>) -> Type<'a> {
        let id = self.cell(at, sort);
        self.heap.add(id, item);
        Atom::Cell(sort, id).into()
    }

    /// A tuple or a list, of known length.
    pub(super) fn row(&mut self, at: &Expr, sort: Sort, items: &[Type<'a>]) -> Type<'a> {
        let id = self.cell(at, sort);
        self.heap.set_places(id, items);
        self.collection(at, sort, items.iter().fold(Type::default(), Type::or))
    }

    /// The type of no value for what has no items.
    pub(super) fn items_of(&mut self, value: &Alternative<'a>) -> Type<'a> {
        match (&value.atom, value.atom.sort()) {
            (Atom::Cell(sort, id), _) if sort.is_dict() => self.heap.keys(*id),
            (Atom::Cell(_, id), _) => value.narrow(Step::Everything, self.heap.rest(*id)),
            (Atom::Any, _) => Type::any(),
            (_, Some(Sort::Text | Sort::Buffer)) => Sort::Text.into(),
            (_, Some(Sort::Bytes)) => Sort::Int.into(),
            _ => Type::default(),
        }
    }

    pub(super) fn items_in(&mut self, value: &Type<'a>) -> Type<'a> {
        value.0.iter().fold(Type::default(), |items, it| items.or(&self.items_of(it)))
    }

    /// The items that `user` goes through.
    pub(super) fn items(&mut self, value: &Typed<'a>, user: &str) -> Typed<'a> {
        self.expect(value, ITERABLE, user);
        let of = self.items_in(&value.of);
        match &value.at.kind {
            Kind::Comprehension { element, key: None, .. } if !value.is_item => Typed::new(of, element),
            _ => Typed { of, at: value.at, is_item: true },
        }
    }

    pub(super) fn expect_hashable(&mut self, key: &Typed<'a>) {
        if key.of.is(|sort| sort == Sort::List || sort.is_dict()) {
            let advice = self.fields_to_pick(key);
            let advice = if advice.is_empty() { " Make it a tuple, or text." } else { &advice };
            let message = format!("{}, which cannot be a key or a member of a set.{advice}", self.described(key));
            self.report(Fault::Mismatch, &key.at.span, message, Vec::new());
        }
    }

    pub(super) fn display(&mut self, at: &'a Expr, sort: Sort, written: &'a [Expr]) -> Type<'a> {
        let (mut items, mut is_row) = (Vec::new(), sort != Sort::Set && written.len() <= MOST_PLACES);
        for item in written {
            let item = if let Kind::Starred(inner) = &item.kind {
                is_row = false;
                let inner = self.typed(inner);
                self.items(&inner, "`*`")
            } else {
                self.typed(item)
            };
            if sort == Sort::Set {
                self.expect_hashable(&item);
            }
            items.push(item.of);
        }
        if is_row {
            self.row(at, sort, &items)
        } else {
            self.collection(at, sort, items.iter().fold(Type::default(), Type::or))
        }
    }

    pub(super) fn dict_display(&mut self, at: &'a Expr, entries: &'a [(Option<Expr>, Expr)]) -> Type<'a> {
        let id = self.cell(at, Sort::Dict);
        for (key, value) in entries {
            let (key, value) = (key.as_ref().map(|key| self.typed(key)), self.typed(value));
            match key {
                // Entries under other keys do not replace each other, so they count as one writer.
                Some(key) if key.literal().is_none() => self.put(id, &key, value.of.softened(), at.span.start),
                Some(key) => self.put(id, &key, value.of, key.at.span.start),
                None if self.expect(&value, DICT, "`**`") => self.merge(id, &value),
                None => {}
            }
        }
        Atom::Cell(Sort::Dict, id).into()
    }

    pub(super) fn put(&mut self, id: usize, key: &Typed<'a>, value: Type<'a>, writer: usize) {
        self.expect_hashable(key);
        match key.literal() {
            Some(name) => self.heap.write_field(id, name, value, writer),
            None => self.heap.write_rest(id, &key.of, value, writer),
        }
    }

    /// Copies into a dict the entries of another, or a list of pairs.
    pub(super) fn merge(&mut self, id: usize, from: &Typed<'a>) {
        let writer = from.at.span.start;
        for source in &from.of.0 {
            let (keys, values) = match source.atom {
                Atom::Cell(sort, other) if sort.is_dict() => {
                    for name in self.heap.names(other) {
                        let value = source.narrow(Step::Key(name), self.heap.field(other, name));
                        self.heap.write_field(id, name, value, writer);
                    }
                    (self.heap.keys(other), source.narrow(Step::Everything, self.heap.rest(other)))
                }
                _ => {
                    let pairs = self.items_of(source);
                    (self.placed(&pairs, 0, 2), self.placed(&pairs, 1, 2))
                }
            };
            if !values.is_never() {
                self.heap.write_rest(id, &keys, values, writer);
            }
        }
    }

    /// The item at `index` of a value that is unpacked into `count`.
    pub(super) fn placed(&mut self, value: &Type<'a>, index: usize, count: usize) -> Type<'a> {
        let mut found = Type::default();
        for it in &value.0 {
            let places = if let Atom::Cell(_, id) = it.atom { self.heap.places(id) } else { None };
            found.join(&match places.filter(|places| places.len() == count) {
                Some(mut places) => it.narrow(Step::Index(index), places.swap_remove(index)),
                // Which item of a row is `None` is not known.
                None => self.items_of(it).without_none(),
            });
        }
        found
    }

    pub(super) fn comprehension(
        &mut self,
        at: &'a Expr,
        makes: Collection,
        key: Option<&'a Expr>,
        element: &'a Expr,
        clauses: &'a [Clause],
    ) -> Type<'a> {
        let scope = self.snapshot();
        self.enter(&at.span, scope, None);
        for Clause { target, over, tests } in clauses {
            let over = self.typed(over);
            self.assign_item(target, &over);
            for test in tests {
                self.value(test);
                self.narrow(test, true);
                self.frame.conditions += 1;
            }
        }
        let (key, element) = (key.map(|key| self.typed(key)), self.typed(element));
        self.leave();
        match (makes, key) {
            (_, Some(key)) => {
                let id = self.cell(at, Sort::Dict);
                self.put(id, &key, element.of, at.span.start);
                Atom::Cell(Sort::Dict, id).into()
            }
            (Collection::Set, _) => {
                self.expect_hashable(&element);
                self.collection(at, Sort::Set, element.of)
            }
            (Collection::Generator, _) => self.collection(at, Sort::Stream, element.of),
            _ => self.collection(at, Sort::List, element.of),
        }
    }
}
