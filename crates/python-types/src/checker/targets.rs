//! Assigning, unpacking and deleting.

use planwire_python_syntax::tree::{Expr, Kind};

use super::{Checker, Typed};
use crate::sort::{INTEGER, ITERABLE, Sort, Wanted};
use crate::types::{Atom, Type};
use crate::{Fault, Finding};

const MUTABLE: Wanted = Wanted(&[Sort::Dict, Sort::Counter, Sort::DefaultDict, Sort::List], "a dict or a list");

impl<'a> Checker<'a> {
    pub(super) fn assign(&mut self, target: &'a Expr, value: Typed<'a>) {
        match &target.kind {
            Kind::Name(name) => {
                let was_given = self.scope.find(name).is_some() && !self.written.iter().any(|(it, _)| it == name);
                self.note_written(name, (!was_given).then_some(target.span.start));
                self.bind(name, value.of, (!value.is_item).then_some(value.at));
            }
            Kind::Tuple(targets) | Kind::List(targets) => self.unpack(target, targets, &value),
            _ => self.store(target, Some(value.of)),
        }
    }

    /// Binds the target of a loop.
    pub(super) fn assign_item(&mut self, target: &'a Expr, over: &Typed<'a>) {
        let mut item = Typed { at: over.at, is_item: true, ..self.items(over, "`for`") };
        let is_pair = matches!(&target.kind, Kind::Tuple(parts) if parts.len() == 2);
        if is_pair && over.of.is(Sort::is_dict) && item.of.is(|sort| sort == Sort::Text || sort.is_number()) {
            let message = format!("{}, so a loop gets only its keys. For pairs, add `.items()`.", self.described(over));
            self.report(Fault::Mismatch, &over.at.span, message, Vec::from_iter(self.wrapped(over, "", ".items()")));
            item.of = Type::default();
        }
        self.assign(target, item);
    }

    fn unpack(&mut self, whole: &Expr, targets: &'a [Expr], value: &Typed<'a>) {
        let (count, star) = (targets.len(), targets.iter().position(|it| matches!(it.kind, Kind::Starred(_))));
        let mut lengths = Vec::new();
        for it in value.of.0.iter().filter(|it| !it.atom.is_none()) {
            lengths.push(match it.atom {
                Atom::Cell(Sort::Tuple, id) => self.heap.places(id).map(|places| places.len()),
                Atom::Cell(Sort::Dict, id) if !self.heap.cells[id].is_made && self.heap.rest(id).is_never() => {
                    Some(self.heap.names(id).len()).filter(|length| *length > count + 2)
                }
                _ => None,
            });
        }
        let misfits = |length: usize| if star.is_some() { length + 1 < count } else { length != count };
        let misfit = lengths.first().copied().flatten().filter(|_| lengths.iter().all(|it| it.is_some_and(misfits)));
        if let Some(length) = misfit {
            let message = format!("{} with {length} parts, but {count} names are to take them.", self.described(value));
            let finding = Finding { fault: Fault::Mismatch, span: whole.span.clone(), message, fixes: Vec::new() };
            self.report_unless_caught(&["ValueError"], finding);
        }
        self.expect(value, ITERABLE, "unpacking");
        let source = if misfit.is_some() { Type::default() } else { value.of.clone() };
        for (index, target) in targets.iter().enumerate() {
            let (target, of) = match (&target.kind, star) {
                (Kind::Starred(inner), _) => {
                    let items = self.items_in(&source).without_none();
                    (&**inner, self.collection(target, Sort::List, items))
                }
                (_, Some(_)) => (target, self.items_in(&source).without_none()),
                (_, None) => (target, self.placed(&source, index, count)),
            };
            self.assign(target, Typed { of, at: value.at, is_item: true });
        }
    }

    /// Stores into a field or an item, or with no value deletes it.
    pub(super) fn store(&mut self, target: &'a Expr, value: Option<Type<'a>>) {
        let (owner, index, key) = match &target.kind {
            Kind::Attribute(owner, name) => (self.typed(owner), None, Some(name.text.as_str())),
            Kind::Subscript(owner, index) => {
                let (owner, index) = (self.typed(owner), self.typed(index));
                let key = index.literal();
                (owner, Some(index), key)
            }
            _ => return,
        };
        self.note_changed(&owner);
        if !self.expect(&owner, MUTABLE, "a change") {
            return;
        }
        let is_list = owner.of.is(|sort| sort == Sort::List);
        match (&index, key) {
            (Some(index), _) if is_list => _ = self.expect(index, INTEGER, "an index"),
            (None, Some(key)) if is_list => self.report_no_field(target, &owner, key, &target.span),
            _ => {}
        }
        let Some(value) = value else {
            if let Some(key) = key {
                owner.of.cells().into_iter().for_each(|(_, id)| self.heap.remove(id, key));
            }
            return;
        };
        if owner.of.may_be_anything() {
            self.heap.escape(&value);
        }
        let writer = target.span.start;
        for (sort, id) in owner.of.cells() {
            match (&index, key) {
                (_, Some(key)) if sort.is_dict() => self.heap.write_field(id, key, value.clone(), writer),
                (Some(index), _) if sort.is_dict() => self.put(id, index, value.clone(), writer),
                (Some(index), _) if sort == Sort::List => {
                    let is_slice = matches!(index.at.kind, Kind::Slice(_));
                    let item = if is_slice { self.items_in(&value) } else { value.clone() };
                    self.heap.write_rest(id, &Type::default(), item, writer);
                }
                _ => {}
            }
        }
        if value.absence().is_none() {
            self.note_at(target, None);
        }
    }

    /// Takes in that the collection is changed in place.
    pub(super) fn note_changed(&mut self, owner: &Typed<'a>) {
        owner.of.cells().into_iter().for_each(|(_, id)| self.heap.change(id));
        if let Some((name, _)) = self.place_of(owner.at) {
            self.note_written(name, None);
        }
    }
}
