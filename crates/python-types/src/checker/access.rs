//! Reading fields, items and the members of modules.

use planwire_python_syntax::tree::{Expr, Kind, Name, Span, Unary};
use planwire_python_syntax::vocabulary::members_of;

use super::report::{quoted, rewrite};
use super::signatures::{Signature, methods_of};
use super::{Checker, Typed};
use crate::sort::{INTEGER, Sort};
use crate::types::{Alternative, Atom, Step, Type};
use crate::{Fault, Finding};

/// Methods that are handed about uncalled, as in `add = seen.add`. Any other, like `.count`, is a missing field.
const HANDED_ABOUT: [&str; 5] = ["get", "append", "add", "extend", "update"];

impl<'a> Checker<'a> {
    /// `is_callback` tells that it stands where a function is wanted.
    pub(super) fn attribute(&mut self, at: &'a Expr, owner: &'a Expr, name: &'a Name, is_callback: bool) -> Type<'a> {
        let (owner, key) = (self.typed(owner), name.text.as_str());
        let mut found = Type::default();
        for it in &owner.of.0 {
            let mut member = self.member(it, key);
            let is_method = it.atom.sort().is_some_and(|sort| methods_of(sort).contains(&key));
            if is_method && (is_callback || (HANDED_ABOUT.contains(&key) && !self.names_in(&owner).contains(&key))) {
                if key != "get" {
                    self.heap.escape(&owner.of);
                }
                member = Type::any();
            }
            found.join(&member);
        }
        if found.is_never() && self.has_members(&owner.of) {
            self.report_no_field(at, &owner, key, &name.span);
        } else {
            self.expect_owner(at, &owner);
        }
        found
    }

    /// The type of no value if it has none of that name.
    pub(super) fn member(&mut self, owner: &Alternative<'a>, name: &'a str) -> Type<'a> {
        match (&owner.atom, owner.atom.sort()) {
            (Atom::Cell(sort, id), _) if sort.is_dict() => self.field(owner, *id, name),
            (Atom::Global("", module), _) => member_of(module, name),
            (Atom::Any, _) | (_, Some(Sort::Exception | Sort::Function)) => Type::any(),
            (_, Some(sort)) => Signature::of_member(sort, name).and_then(Signature::property).unwrap_or_default(),
            _ => Type::default(),
        }
    }

    pub(super) fn field(&mut self, owner: &Alternative<'a>, id: usize, key: &'a str) -> Type<'a> {
        let found = owner.narrow(Step::Key(key), self.heap.field(id, key));
        // After `"key" in x` it is there, whatever the schema says.
        let is_tested = owner.present.iter().any(|trail| trail.first() == Some(&Step::Key(key)));
        if found.is_never() && is_tested { Type::any() } else { found }
    }

    /// Whether a member that was not found is worth a finding, as it is not in a dict that nothing is put into.
    pub(super) fn has_members(&mut self, owner: &Type<'a>) -> bool {
        owner.0.iter().any(|it| match it.atom {
            Atom::Cell(sort, id) if sort.is_dict() => sort == Sort::Dict && !self.heap.names(id).is_empty(),
            _ => it.atom.sort().is_some(),
        })
    }

    fn expect_owner(&mut self, at: &Expr, owner: &Typed<'a>) {
        if owner.of.absence().is_some() {
            let guarded = format!("({} if {} else None)", self.written_as(at), self.written_as(owner.at));
            let is_guardable = self.place_of(owner.at).is_some() && !owner.of.sorts().is_empty();
            match &at.kind {
                Kind::Subscript(_, index) if matches!(index.kind, Kind::Slice(_)) => self.expect_present(owner),
                _ => self.report_absence(owner, is_guardable.then(|| rewrite(&at.span, guarded))),
            }
        }
    }

    pub(super) fn report_no_field(&mut self, at: &Expr, owner: &Typed<'a>, name: &'a str, span: &Span) {
        let (subject, code, sorts) = (self.subject(owner), self.written_as(owner.at), owner.of.sorts());
        if let Some((_, id)) = owner.of.cells().into_iter().find(|(sort, _)| sort.is_dict()) {
            let names = self.heap.names(id);
            // The key may be there with no value yet, as one that is filled from an empty list is.
            if !names.contains(&name) {
                self.report_unknown(&subject, "field", name, span, &names);
            }
            return;
        }
        if let Some(Alternative { atom: Atom::Global(_, module), .. }) = owner.of.0.first() {
            let mut names = members_of(module).unwrap_or_default().to_vec();
            if names.is_empty() || *module == "datetime" {
                names.extend(Signature::names(module));
            }
            return self.report_unknown(&format!("In a plan, {subject}"), "member", name, span, &names);
        }
        let (Some(&sort), whole) = (sorts.first(), self.written_as(at)) else { return };
        let access = whole.get(owner.at.span.end.saturating_sub(at.span.start)..).unwrap_or_default();
        let access = access.trim_start_matches(')');
        let (advice, fixes) = if matches!(name, "length" | "size" | "len" | "count") && !sort.is_number() {
            ("For its length, write", vec![format!("len({code})")])
        } else if methods_of(sort).contains(&name) {
            ("To call the method, write", vec![format!("{whole}()")])
        } else if sort.is_collection() {
            let first = (sort == Sort::List && whole.starts_with(code)).then(|| format!("{code}[0]{access}"));
            (
                "Loop over it or index it:",
                [format!("[item{access} for item in {code}]")].into_iter().chain(first).collect(),
            )
        } else if sort == Sort::Text && Signature::of_member(Sort::DateTime, name).is_some() {
            ("If it is a date, write", vec![format!("datetime.fromisoformat({code}){access}")])
        } else if sort == Sort::Text || sort.is_number() {
            ("If it is the value that you want, write", vec![code.to_owned()])
        } else {
            return self.report_unknown(&subject, "field", name, span, &Signature::names(sort.name()));
        };
        let ways = fixes.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(" or ");
        let message = format!("{}, which has no field {}. {advice} {ways}.", self.described(owner), quoted(name));
        let fixes = fixes.into_iter().map(|text| rewrite(&at.span, text)).collect();
        let finding = Finding { fault: Fault::UnknownField, span: span.clone(), message, fixes };
        self.report_unless_caught(&["AttributeError", "TypeError", "KeyError"], finding);
    }

    pub(super) fn subscript(&mut self, at: &'a Expr, owner: &'a Expr, index: &'a Expr) -> Type<'a> {
        let (owner, index) = (self.typed(owner), self.typed(index));
        let (mut found, mut is_taken) = (Type::default(), owner.of.sorts().is_empty());
        for it in &owner.of.0 {
            if let Atom::Cell(Sort::DefaultDict, id) = it.atom {
                self.heap.add_key(id, &index.of);
            }
            let item = self.item(at, it, &index);
            is_taken |= item.is_some();
            found.join(&item.unwrap_or_default());
        }
        match index.literal() {
            Some(key) if found.is_never() && self.has_members(&owner.of) => {
                self.report_no_field(at, &owner, key, &index.at.span);
            }
            _ if !is_taken => self.report_no_item(&owner, &index),
            _ => {
                self.expect_owner(at, &owner);
                if owner.of.is(Sort::is_dict) {
                    self.expect_hashable(&index);
                } else if owner.of.is(is_sequence) {
                    self.expect_present(&index);
                }
            }
        }
        found
    }

    /// `None` if it refuses the index.
    fn item(&mut self, at: &Expr, owner: &Alternative<'a>, index: &Typed<'a>) -> Option<Type<'a>> {
        let (step, is_slice) = (self.step_of(index.at), matches!(index.at.kind, Kind::Slice(_)));
        match (&owner.atom, owner.atom.sort()) {
            (Atom::Any, _) | (_, Some(Sort::Exception | Sort::Function)) => Some(Type::any()),
            (_, Some(Sort::Match)) => Some(Sort::Text.into()),
            (&Atom::Cell(sort, id), _) if sort.is_dict() => match step {
                Step::Key(key) => Some(self.field(owner, id, key)),
                _ => {
                    let is_record =
                        sort == Sort::Dict && self.heap.rest(id).is_never() && !self.heap.names(id).is_empty();
                    let is_refused = is_slice || (is_record && index.of.is(Sort::is_number));
                    (!is_refused).then(|| owner.narrow(step, self.heap.values(id)))
                }
            },
            (_, sort) if !sort.is_some_and(is_sequence) || index.of.is(|it| !INTEGER.takes(it)) => None,
            (&Atom::Cell(sort, _), _) if is_slice => {
                let items = self.items_of(owner);
                Some(self.collection(at, sort, if sort == Sort::Tuple { items.without_none() } else { items }))
            }
            (&Atom::Cell(sort, id), _) => {
                let Some(places) = self.heap.places(id) else { return Some(owner.narrow(step, self.heap.rest(id))) };
                let place = match (step, &index.at.kind) {
                    (Step::Index(place), _) => Some(place),
                    (_, Kind::Unary(Unary::Minus, inner)) if inner.kind == Kind::Int(1) => places.len().checked_sub(1),
                    _ => None,
                };
                match place.map(|place| places.get(place)) {
                    Some(Some(item)) => Some(owner.narrow(step, item.clone())),
                    Some(None) if sort == Sort::Tuple => None,
                    _ => Some(self.heap.rest(id).without_none()),
                }
            }
            (_, Some(Sort::Bytes)) if !is_slice => Some(Sort::Int.into()),
            (_, sort) => sort.map(Type::from),
        }
    }

    fn report_no_item(&mut self, owner: &Typed<'a>, index: &Typed<'a>) {
        let is_sequence = owner.of.sorts().into_iter().any(is_sequence);
        if is_sequence && !self.expect(index, INTEGER, "an index") {
            return;
        }
        let is_listable = !is_sequence && owner.of.is(|sort| sort.json_type() == "array");
        let fix = self.wrapped(owner, "list(", ")").filter(|_| is_listable);
        let advice =
            fix.as_ref().map_or_else(|| self.fields_to_pick(owner), |it| format!(" Write {}.", quoted(&it.text)));
        let item = quoted(&format!("[{}]", self.written_as(index.at)));
        let message = format!("{}, which has no item {item}.{advice}", self.described(owner));
        let finding =
            Finding { fault: Fault::Mismatch, span: owner.at.span.clone(), message, fixes: Vec::from_iter(fix) };
        self.report_unless_caught(&["TypeError", "KeyError", "IndexError", "LookupError"], finding);
    }
}

fn is_sequence(sort: Sort) -> bool {
    matches!(sort, Sort::List | Sort::Tuple | Sort::Text | Sort::Bytes)
}

/// A member of a module or a class. The type of no value if there is none.
pub(super) fn member_of<'a>(owner: &'a str, name: &'a str) -> Type<'a> {
    let (members, signature) = (members_of(owner), Signature::find(owner, name));
    let is_member = members.is_some_and(|members| members.contains(&name));
    match signature.and_then(Signature::property) {
        Some(constant) => constant,
        // Classes go by their bare names, as `datetime` the module and `datetime` the class do.
        None if is_member && matches!(owner, "datetime" | "collections" | "zoneinfo") => Atom::Global("", name).into(),
        None if signature.is_some() && (is_member || members.is_none() || owner == "datetime") => {
            Atom::Global(owner, name).into()
        }
        None if !is_member && (members.is_some() || matches!(owner, "date" | "timezone")) => Type::default(),
        None => Type::any(),
    }
}
