//! Calls of methods.

use planwire_python_syntax::tree::{Name, Operator, Span};

use super::operators::combined_items;
use super::report::{closest, quoted};
use super::signatures::{Signature, methods_of};
use super::{Call, Checker, Typed};
use crate::sort::{Sort, TEXT};
use crate::types::{Absence, Alternative, Atom, Step, Type};
use crate::{Fault, Finding};

const CHANGING: &str = "add append clear difference_update discard extend insert intersection_update move_to_end pop \
                        popitem remove reverse setdefault sort subtract symmetric_difference_update update";

impl<'a> Checker<'a> {
    pub(super) fn method(&mut self, receiver: &Typed<'a>, name: &'a Name, call: &Call<'a>) -> Type<'a> {
        self.method_named(receiver, &name.text, &name.span, call)
    }

    pub(super) fn method_named(
        &mut self,
        receiver: &Typed<'a>,
        name: &'a str,
        span: &Span,
        call: &Call<'a>,
    ) -> Type<'a> {
        let (mut result, mut takers, mut refusals) = (Type::default(), 0, Vec::new());
        let changes = CHANGING.split(' ').any(|it| it == name);
        if changes {
            self.note_changed(receiver);
        }
        for it in receiver.of.0.iter().filter(|it| !it.atom.is_none()) {
            let reports = self.reports.len();
            let found = match it.atom.sort().filter(|sort| methods_of(*sort).contains(&name)) {
                Some(sort) => self.own_method(receiver, it, sort, name, call),
                None if it.atom == Atom::Any && !changes => Type::any(),
                None => {
                    // A key is called only if it holds a function, so that `x.lower()` on a map is no call of one.
                    let member = self.member(it, name);
                    if !member.may_be_anything() && !member.sorts().contains(&Sort::Function) {
                        continue;
                    }
                    self.invoke(&Typed::new(member, call.at), call)
                }
            };
            takers += 1;
            refusals.push(self.reports.len() > reports);
            result.join(&found);
            // The arguments are a fault only if every alternative refuses them.
            if refusals.contains(&false) && it.atom.sort() != Some(Sort::Function) {
                self.reports.truncate(reports);
            }
        }
        if takers == 0 && !receiver.of.sorts().is_empty() {
            self.report_no_method(receiver, name, span);
            return result;
        }
        self.expect_present(receiver);
        if name == "get" || name == "pop" {
            self.check_key_exists(receiver, call);
        }
        result
    }

    fn report_no_method(&mut self, receiver: &Typed<'a>, name: &'a str, span: &Span) {
        let sort = receiver.of.sorts()[0];
        if sort == Sort::Function {
            return self.report_no_field(receiver.at, receiver, name, span);
        }
        let has = |other: Sort| methods_of(other).contains(&name);
        let fix = match sort {
            Sort::Text if has(Sort::DateTime) => self.wrapped(receiver, "datetime.fromisoformat(", ")"),
            Sort::Bytes if has(Sort::Text) => self.wrapped(receiver, "", ".decode()"),
            _ if has(Sort::Text) && !sort.is_collection() => self.wrapped(receiver, "str(", ")"),
            _ => None,
        };
        let is_field = receiver.of.0.iter().any(|it| !self.member(it, name).is_never());
        let advice = match &fix {
            Some(fix) => format!(" Write {}.", quoted(&fix.text)),
            None if name == "join" => " Write `\", \".join(items)`.".to_owned(),
            None if is_field => " To read the field, leave out the brackets.".to_owned(),
            None if sort == Sort::List && (has(Sort::Text) || has(Sort::Dict)) => {
                " Loop over it or index it.".to_owned()
            }
            None if sort.is_dict() && has(Sort::Text) => self.fields_to_pick(receiver),
            None => {
                return self.report_unknown(
                    &format!("{}, and", self.described(receiver)),
                    "method",
                    name,
                    span,
                    &methods_of(sort),
                );
            }
        };
        let message = format!("{}, and has no method `{name}`.{advice}", self.described(receiver));
        let finding = Finding { fault: Fault::UnknownField, span: span.clone(), message, fixes: Vec::from_iter(fix) };
        self.report_unless_caught(&["AttributeError", "TypeError"], finding);
    }

    /// A table that the code made may well be asked for a key that it lacks, unless the key looks misspelt.
    fn check_key_exists(&mut self, receiver: &Typed<'a>, call: &Call<'a>) {
        let Some((key, at)) = call.arguments.first().and_then(|it| Some((it.literal()?, it.at))) else { return };
        let mut lacking = None;
        for it in &receiver.of.0 {
            match it.atom {
                Atom::Cell(Sort::Dict, id) if self.field(it, id, key).is_never() => {
                    let names = self.heap.names(id);
                    let is_misspelt = call.arguments.len() == 1 && key.len() > 3 && closest(key, &names).is_some();
                    if !names.is_empty() && !names.contains(&key) && (is_misspelt || !self.heap.cells[id].is_made) {
                        lacking.get_or_insert(names);
                    }
                }
                Atom::None(_) => {}
                _ => return,
            }
        }
        if let Some(names) = lacking {
            // It raises nothing, so no `try` excuses it.
            let caught = std::mem::take(&mut self.caught);
            self.report_unknown(&self.subject(receiver), "field", key, &at.span, &names);
            self.caught = caught;
        }
    }

    fn own_method(
        &mut self,
        receiver: &Typed<'a>,
        it: &Alternative<'a>,
        sort: Sort,
        name: &str,
        call: &Call<'a>,
    ) -> Type<'a> {
        let Some(signature) = Signature::of_member(sort, name).filter(|_| !call.is_spread) else {
            if CHANGING.split(' ').any(|it| it == name) {
                self.heap.escape(&receiver.of);
            }
            return if sort == Sort::Text && name == "format" { sort.into() } else { self.unknown(call) };
        };
        if !self.check_arguments(signature, name, call) {
            return Type::default();
        }
        let special = match (&it.atom, name, &call.arguments[..]) {
            (Atom::Cell(_, id), ..) if sort.is_dict() => self.dict_method(it, sort, *id, name, call),
            (Atom::Cell(_, id), ..) => self.list_method(receiver, it, (sort, *id), name, call),
            (_, "group", [_, _, ..]) => Some(self.collection(call.at, Sort::Tuple, Sort::Text.into())),
            (_, "join", [items]) => {
                let item = self.items_given(items);
                self.expect(&item, TEXT, "`join`");
                None
            }
            (_, "format", _) => {
                receiver.literal().into_iter().for_each(|template| self.check_template(template, call));
                None
            }
            (_, "sub" | "subn", [replacement, ..]) => {
                self.check_replacement(replacement);
                None
            }
            _ => None,
        };
        special.unwrap_or_else(|| self.result_of(signature, call))
    }

    /// Of lists, tuples and sets.
    fn list_method(
        &mut self,
        receiver: &Typed<'a>,
        it: &Alternative<'a>,
        (sort, id): (Sort, usize),
        name: &str,
        call: &Call<'a>,
    ) -> Option<Type<'a>> {
        let own = self.items_of(it);
        let given = call.arguments.iter().fold(Type::default(), |all, it| all.or(&self.items_in(&it.of)));
        match name {
            "append" | "insert" | "add" => {
                let item = call.arguments.last()?;
                if sort == Sort::Set {
                    self.expect_hashable(item);
                }
                self.heap.add(id, item.of.clone());
            }
            "extend" | "update" => self.heap.add(id, given),
            "remove" | "discard" if call.arguments.first()?.of.absence() == Some(Absence::Written) => {
                self.heap.write_rest(id, &Type::default(), own.without_none(), call.at.span.start);
            }
            "sort" => self.check_key(&Typed { of: own, at: receiver.at, is_item: true }, name, call),
            "pop" => return Some(own),
            "copy" | "union" | "symmetric_difference" | "difference" | "intersection" => {
                let operator = match name {
                    "difference" => Operator::Subtract,
                    "intersection" => Operator::BitAnd,
                    _ => Operator::BitOr,
                };
                return Some(self.collection(call.at, sort, combined_items(own, operator, &given)));
            }
            _ => {}
        }
        None
    }

    fn dict_method(
        &mut self,
        it: &Alternative<'a>,
        sort: Sort,
        id: usize,
        name: &str,
        call: &Call<'a>,
    ) -> Option<Type<'a>> {
        let at = call.at;
        let item = match name {
            "get" | "pop" | "setdefault" => return self.look_up(it, id, name, call),
            "update" | "subtract" => {
                self.fill(sort, id, call.arguments.first(), &call.keywords);
                return None;
            }
            "copy" => {
                let copy = self.cell(at, sort);
                self.merge(copy, &Typed::new(Type(vec![it.clone()]), at));
                return Some(Atom::Cell(sort, copy).into());
            }
            "keys" | "elements" => self.heap.keys(id),
            "values" => it.narrow(Step::Everything, self.heap.values(id)),
            "items" | "popitem" | "most_common" => {
                let pair = [self.heap.keys(id), it.narrow(Step::Everything, self.heap.values(id))];
                self.row(at, Sort::Tuple, &pair)
            }
            _ => return None,
        };
        Some(match name {
            "popitem" => item,
            "most_common" => self.collection(at, Sort::List, item),
            "elements" => self.collection(at, Sort::Stream, item),
            _ => self.collection(at, Sort::View, item),
        })
    }

    fn look_up(&mut self, it: &Alternative<'a>, id: usize, name: &str, call: &Call<'a>) -> Option<Type<'a>> {
        let key = call.arguments.first()?;
        let mut default = call.arguments.get(1).map_or(Type::none(Absence::NotFound), |it| it.of.clone().softened());
        self.expect_hashable(key);
        match (name, key.literal()) {
            ("setdefault", _) => self.put(id, key, default.clone(), call.at.span.start),
            ("pop", Some(key)) => self.heap.remove(id, key),
            _ => {}
        }
        let (found, may_lack) = match key.literal() {
            Some(key) => (self.field(it, id, key), self.heap.may_lack(id, key)),
            None => (self.heap.values(id), true),
        };
        if !may_lack || found.may_be_anything() || (name == "pop" && call.arguments.len() == 1) {
            default = default.without_none();
        }
        // A default for a field that is always there would only hide what is wrong with the field's own type.
        let is_always_there = !may_lack && !self.heap.cells[id].is_made && !default.is(Sort::is_collection);
        Some(it.narrow(self.step_of(key.at), if is_always_there { found } else { found.or(&default) }))
    }
}
