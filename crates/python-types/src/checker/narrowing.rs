//! What the outcome of a test tells of the variables. It only ever rules values out, so a mistake hides a finding and
//! makes none.

use std::rc::Rc;

use planwire_python_syntax::tree::{Comparison, Expr, Kind, Unary};
use planwire_python_syntax::vocabulary::GLOBALS;

use super::Checker;
use super::scope::Scope;
use crate::sort::Sort;
use crate::types::{Step, Trail};

fn is_none(value: &Expr) -> bool {
    value.kind == Kind::None || value.name() == Some("null")
}

/// The items of a display, or else the value itself.
fn listed_in(value: &Expr) -> &[Expr] {
    match &value.kind {
        Kind::Tuple(items) | Kind::List(items) | Kind::Set(items) => items,
        _ => std::slice::from_ref(value),
    }
}

impl<'a> Checker<'a> {
    /// The variables if the test fails, and if it holds.
    pub(super) fn branches(&mut self, test: &'a Expr) -> [Scope<'a>; 2] {
        [false, true].map(|holds| {
            let before = self.snapshot();
            self.narrow(test, holds);
            std::mem::replace(&mut self.scope, before)
        })
    }

    pub(super) fn narrow(&mut self, test: &'a Expr, holds: bool) {
        if !self.descend() {
            return;
        }
        match &test.kind {
            Kind::Bool(value) => self.scope.is_reached &= *value == holds,
            Kind::Int(value) => self.scope.is_reached &= (*value != 0) == holds,
            Kind::Unary(Unary::Not, inner) => self.narrow(inner, !holds),
            Kind::And(all) | Kind::Or(all) if matches!(test.kind, Kind::And(_)) == holds => {
                all.iter().for_each(|it| self.narrow(it, holds));
            }
            Kind::And(all) | Kind::Or(all) => self.narrow_by_one_of(all, holds),
            Kind::Compare(first, rest) if holds || rest.len() == 1 => {
                let lefts = [&**first].into_iter().chain(rest.iter().map(|(_, it)| it));
                lefts.zip(rest).for_each(|(left, (how, right))| self.narrow_by_comparison(left, *how, right, holds));
            }
            Kind::Call { function, arguments, .. } if function.name().is_some() => {
                self.narrow_by_call(function.name().unwrap_or_default(), arguments, holds);
            }
            Kind::Comprehension { clauses, .. } => {
                clauses.iter().for_each(|clause| self.vouch_for(&clause.over));
                self.vouch_within(test);
            }
            _ => {
                if holds {
                    self.note_present(test);
                }
                // The origin is put aside meanwhile, as it may mention the variable itself.
                let name = test.name().unwrap_or_default();
                if let Some(origin) = self.scope.find(name).and_then(|it| it.origin.take()) {
                    if !matches!(origin.kind, Kind::Bool(_) | Kind::Int(_)) {
                        self.narrow(origin, holds);
                    }
                    self.scope.find(name).into_iter().for_each(|it| it.origin = Some(origin));
                }
            }
        }
        self.depth -= 1;
    }

    fn narrow_by_one_of(&mut self, tests: &'a [Expr], holds: bool) {
        let mut any = Scope::default();
        for test in tests {
            let before = self.snapshot();
            self.narrow(test, holds);
            any.join(&std::mem::replace(&mut self.scope, before));
            self.narrow(test, !holds);
        }
        self.scope = any;
    }

    fn narrow_by_comparison(&mut self, left: &'a Expr, how: Comparison, right: &'a Expr, holds: bool) {
        let agrees = holds != matches!(how, Comparison::NotEqual | Comparison::IsNot | Comparison::NotIn);
        for (side, other) in [(left, right), (right, left)] {
            let asked = if let Kind::Attribute(inner, _) = &side.kind { inner } else { side };
            match &asked.kind {
                Kind::Call { function, arguments, .. } if function.name() == Some("type") => {
                    arguments.iter().for_each(|it| self.note_at(it, Some(Step::Unknown)));
                }
                // As in `len(x or []) == 0`, either outcome of which may be the one that means that `x` is there.
                _ if side.has(&|it| matches!(it.kind, Kind::Or(_))) => self.note_present(side),
                _ if listed_in(other).iter().any(is_none) != agrees => {
                    listed_in(side).iter().for_each(|it| self.note_present(it));
                }
                _ => {}
            }
        }
        match how {
            Comparison::In | Comparison::NotIn if agrees => self.note_at(right, Some(self.step_of(left))),
            Comparison::In | Comparison::NotIn if is_none(left) => self.note_at(right, Some(Step::Everything)),
            _ => {}
        }
    }

    fn narrow_by_call(&mut self, function: &str, arguments: &'a [Expr], holds: bool) {
        match (function, arguments) {
            _ if self.scope.find(function).is_some() || !GLOBALS.contains(&function) => {
                arguments.iter().for_each(|it| self.vouch_for(it));
            }
            ("isinstance", [value, classes]) => self.narrow_by_class(value, classes, holds),
            ("all" | "any", [only]) if matches!(only.kind, Kind::List(_) | Kind::Tuple(_)) => {
                listed_in(only).iter().filter(|_| (function == "all") == holds).for_each(|it| self.narrow(it, holds));
            }
            ("all" | "any", [only]) if !matches!(only.kind, Kind::Comprehension { .. }) => self.vouch_for(only),
            ("all" | "any" | "bool" | "len", [only]) => self.narrow(only, holds),
            _ => {}
        }
    }

    fn narrow_by_class(&mut self, value: &'a Expr, classes: &'a Expr, holds: bool) {
        let named = |class: &Expr| class.name().and_then(Sort::named).filter(|sort| *sort != Sort::Date);
        let classes: Option<Vec<_>> = listed_in(classes).iter().map(named).collect();
        if holds {
            self.note_at(value, None);
        }
        let (Some(classes), Some(variable)) = (classes, value.name().and_then(|name| self.scope.find(name))) else {
            return self.note_at(value, Some(Step::Unknown));
        };
        let is_sure = |sort: Sort| {
            classes.contains(&sort)
                || (sort.is_number() && classes.contains(&Sort::Int) && classes.contains(&Sort::Float))
        };
        let may_be = |sort: Sort| classes.iter().any(|class| class.family() == sort.family());
        let is_kept = |sort| if holds { may_be(sort) } else { !is_sure(sort) };
        Rc::make_mut(&mut variable.value).0.retain(|it| it.atom.sort().is_none_or(is_kept));
    }

    /// For a value that is true, or equal to something: also what it is made from, as `x` in `(x or "").strip()`.
    fn note_present(&mut self, value: &'a Expr) {
        self.note_at(value, None);
        match &value.kind {
            Kind::Call { function, arguments, .. } => {
                if let Kind::Attribute(receiver, _) = &function.kind {
                    self.note_present(receiver);
                }
                arguments.iter().for_each(|it| self.note_present(it));
            }
            Kind::Subscript(owner, _) => self.note_present(owner),
            _ => {}
        }
    }

    /// For a value that a test has looked into in ways that cannot be followed.
    fn vouch_for(&mut self, value: &'a Expr) {
        self.note_at(value, Some(Step::Everything));
        // Only the fields that have been read can be told apart from their schemas for the next step.
        for (_, id) in value.name().and_then(|name| self.variable(name)).unwrap_or_default().cells() {
            self.heap.names(id).into_iter().for_each(|name| _ = self.heap.field(id, name));
        }
    }

    /// For what a comprehension tests, as in `all(row.get(key) for key in keys)` or `any(w in (x or "") for w in ws)`.
    fn vouch_within(&mut self, test: &'a Expr) {
        if matches!(test.kind, Kind::Or(_)) {
            self.note_at(test, None);
        }
        if let Some((name, mut trail)) = self.place_of(test)
            && let Some(last @ Step::Computed(_)) = trail.last_mut()
        {
            *last = Step::Everything;
            self.note(name, &trail);
        }
        if self.heap.spend(1) {
            test.parts().into_iter().for_each(|part| self.vouch_within(part));
        }
    }

    /// Takes in that a place, with `last` after it, is not `None`, by whichever name it goes.
    pub(super) fn note_at(&mut self, place: &'a Expr, last: Option<Step<'a>>) {
        let Some((name, mut trail)) = self.place_of(place) else { return };
        trail.extend(last);
        self.note(name, &trail);
        if !self.heap.spend(self.scope.variables.len()) {
            return;
        }
        for at in 0..self.scope.variables.len() {
            let variable = &self.scope.variables[at];
            let (alias, origin) = (variable.name, variable.origin.filter(|it| !matches!(it.kind, Kind::Or(_))));
            match origin.and_then(|origin| self.place_of(origin)) {
                Some((root, _)) if root == alias => {}
                Some((root, above)) if alias == name => self.note(root, &[above, trail.clone()].concat()),
                Some((root, above)) if root == name && trail.starts_with(&above) => {
                    self.note(alias, &trail[above.len()..])
                }
                _ => {}
            }
        }
    }

    fn note(&mut self, name: &str, trail: &[Step<'a>]) {
        self.heap.spend(self.scope.variables.len() / 16 + trail.len() * trail.len());
        self.scope.find(name).into_iter().for_each(|it| Rc::make_mut(&mut it.value).note(trail));
    }

    /// The variable that an expression reads, and the way into it.
    pub(super) fn place_of(&self, value: &'a Expr) -> Option<(&'a str, Trail<'a>)> {
        let (owner, step) = match &value.kind {
            Kind::Name(name) => return Some((name, Vec::new())),
            Kind::Or(all) => return self.place_of(all.first()?),
            Kind::Attribute(owner, name) => (owner, Step::Key(&name.text)),
            Kind::Subscript(owner, index) => (owner, self.step_of(index)),
            Kind::Call { function, arguments, .. } => match &function.kind {
                Kind::Attribute(owner, name) if matches!(&*name.text, "get" | "setdefault") => {
                    (owner, self.step_of(arguments.first()?))
                }
                _ => return None,
            },
            _ => return None,
        };
        let (name, mut trail) = self.place_of(owner)?;
        trail.push(step);
        Some((name, trail))
    }

    pub(super) fn step_of(&self, index: &'a Expr) -> Step<'a> {
        match &index.kind {
            Kind::Text(key) => Step::Key(key),
            Kind::Int(index) => Step::Index(usize::try_from(*index).unwrap_or(usize::MAX)),
            _ => Step::Computed(self.written_as(index)),
        }
    }
}
