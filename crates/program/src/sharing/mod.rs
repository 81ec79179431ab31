//! Which variables hold each list or dict that a line changes in place.
//!
//! Between steps a variable is a value of its own. So a step has to give each variable that it changes, and a plan is
//! refused where a change through one name would not show through another.

mod calls;
mod heap;

use std::collections::{HashMap, HashSet};

use planwire_python_syntax::tree::{Collection, Expr, Kind, Line, Operator, Parameter, Span, Statement};

use self::calls::position;
use self::heap::{Heap, Objects};
use crate::callees::{Callees, INPUT};

/// Loops are gone through twice, and functions once for each call, which nesting would multiply.
const MOST_WORK: usize = 500_000;

#[derive(Default)]
pub(crate) struct Sharing<'a> {
    /// Where a statement starts, and the variables that then hold what it changes. One that holds it twice comes twice.
    changes: Vec<(usize, Vec<&'a str>)>,
    /// Where a loop starts, and a variable that may then be something else than a list.
    not_lists: HashSet<(usize, &'a str)>,
    /// The plan was too much to follow, so some changes may be missing.
    pub is_partial: bool,
}

impl<'a> Sharing<'a> {
    pub fn of(lines: &'a [Line], callees: &Callees<'a>) -> Self {
        let (heap, variables, functions, found, returned, callers) = Default::default();
        let mut walk = Walk { callees, heap, variables, functions, found, returned, callers, at: 0, work: 0 };
        walk.variables.insert(INPUT, walk.heap.unknown());
        walk.block(lines);
        walk.found.changes.sort();
        Self { is_partial: walk.is_spent(), ..walk.found }
    }

    /// The holders of each thing that the statements here change.
    pub fn holders(&self, span: &Span) -> impl Iterator<Item = &[&'a str]> {
        let first = self.changes.partition_point(|(at, _)| *at < span.start);
        self.changes[first..].iter().take_while(|(at, _)| *at < span.end).map(|(_, holders)| &holders[..])
    }

    pub fn is_list_before(&self, frame: &Line, name: &str) -> bool {
        !self.not_lists.contains(&(frame.span.start, name))
    }
}

#[derive(Clone, Copy)]
enum Body<'a> {
    Lines(&'a [Line]),
    Value(&'a Expr),
}

type Function<'a> = (&'a [Parameter], Body<'a>);

struct Walk<'a, 'c> {
    callees: &'c Callees<'a>,
    heap: Heap,
    variables: HashMap<&'a str, Objects>,
    functions: HashMap<&'a str, Function<'a>>,
    found: Sharing<'a>,
    returned: Objects,
    /// The variables around each call of a function that it is in, outermost first.
    callers: Vec<HashMap<&'a str, Objects>>,
    at: usize,
    work: usize,
}

impl<'a> Walk<'a, '_> {
    fn is_spent(&self) -> bool {
        self.work > MOST_WORK
    }

    fn change(&mut self, changed: &Objects, key: Option<&str>, added: &Objects) {
        let (wanted, variables) = (self.heap.with_originals(changed), self.callers.first().unwrap_or(&self.variables));
        let holders =
            variables.iter().flat_map(|(name, value)| std::iter::repeat_n(*name, self.heap.places(value, &wanted)));
        self.found.changes.push((self.at, holders.collect()));
        self.work += variables.len() / 8;
        self.heap.put(changed, key, added);
    }

    fn block(&mut self, lines: &'a [Line]) {
        for line in lines {
            if self.callers.is_empty() {
                self.at = line.span.start;
            }
            if !self.is_spent() {
                self.line(line);
            }
        }
    }

    /// What a block that may not run assigns is added to what the variables were.
    fn perhaps(&mut self, opening: impl FnOnce(&mut Self), lines: &'a [Line]) {
        let before = self.variables.clone();
        self.work += 1 + before.len() / 64;
        opening(self);
        self.block(lines);
        before.into_iter().for_each(|(name, objects)| self.variables.entry(name).or_default().extend(objects));
    }

    fn line(&mut self, line: &'a Line) {
        match &line.statement {
            Statement::Assign { targets, value } => {
                let (function, objects) = (self.function(value), self.value(value));
                self.functions.extend(targets.iter().filter_map(Expr::name).filter_map(|name| Some((name, function?))));
                targets.iter().for_each(|target| self.assign(target, objects.clone()));
            }
            Statement::Update { target, value: operand, .. } => {
                let (old, new) = (self.value(target), self.value(operand));
                // Numbers and text are never changed in place. A part of a reply is taken for one, unless a tool says otherwise.
                if self.heap.any_made_here(&(&old | &new))
                    || key_of(operand).is_some_and(|key| self.callees.gives_list_as(&key))
                {
                    let parts = self.heap.parts(&new, None);
                    self.change(&old, None, &parts);
                    self.assign(target, old);
                } else {
                    self.assign(target, Objects::new());
                }
            }
            Statement::Delete(targets) => targets.iter().for_each(|target| self.assign(target, Objects::new())),
            Statement::For { target, over, body } => {
                let over = self.value(over);
                let others = self.variables.iter().filter(|(_, objects)| !self.heap.are_lists(objects));
                self.found.not_lists.extend(others.map(|(name, _)| (line.span.start, *name)));
                let all = self.heap.parts(&over, None);
                let items = [(); 2].map(|()| self.heap.one_of(&all));
                items.iter().for_each(|item| self.perhaps(|walk| walk.assign(target, item.clone()), body));
                items.iter().for_each(|item| self.heap.end_loop(item));
            }
            Statement::While { test, body } => (0..2).for_each(|_| self.perhaps(|walk| _ = walk.value(test), body)),
            Statement::Def { name, parameters, body } => {
                _ = self.functions.insert(&name.text, (parameters, Body::Lines(body)))
            }
            Statement::Return(Some(value)) => {
                let value = self.value(value);
                self.returned.extend(value);
            }
            _ => {
                self.all(line.expressions());
                line.blocks().into_iter().for_each(|block| self.perhaps(|_| (), block));
            }
        }
    }

    fn assign(&mut self, target: &'a Expr, value: Objects) {
        match &target.kind {
            // Even a number gets an object, so that a variable which is a list on only some ways is not taken for one.
            Kind::Name(name) => {
                _ = self.variables.insert(name, if value.is_empty() { self.heap.unknown() } else { value })
            }
            Kind::Tuple(targets) | Kind::List(targets) => {
                let has_rest = targets.iter().any(|target| matches!(target.kind, Kind::Starred(_)));
                for (index, target) in targets.iter().enumerate() {
                    let part = self.heap.parts(&value, position(index).filter(|_| !has_rest).as_deref());
                    self.assign(target, part);
                }
            }
            Kind::Starred(rest) => {
                let list = self.heap.holding(value, true);
                self.assign(rest, list);
            }
            Kind::Attribute(whole, _) | Kind::Subscript(whole, _) => {
                let whole = self.value(whole);
                self.change(&whole, key_of(target).as_deref(), &value);
            }
            _ => {}
        }
    }

    fn all(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) -> Objects {
        exprs.into_iter().flat_map(|expr| self.value(expr)).collect()
    }

    fn value(&mut self, expr: &'a Expr) -> Objects {
        self.work += 1;
        match &expr.kind {
            Kind::Name(name) => self.variables.get(name.as_str()).cloned().unwrap_or_default(),
            Kind::Attribute(whole, _) | Kind::Subscript(whole, _) | Kind::Starred(whole) => {
                let (whole, _) = (self.value(whole), self.all(expr.parts().into_iter().skip(1)));
                match &expr.kind {
                    Kind::Subscript(_, index) if matches!(index.kind, Kind::Slice(_)) => {
                        self.heap.copy_of(&whole, false)
                    }
                    _ => self.heap.parts(&whole, key_of(expr).as_deref()),
                }
            }
            Kind::Tuple(items) if !items.iter().any(|item| matches!(item.kind, Kind::Starred(_))) => {
                let parts = items.iter().enumerate().map(|(index, item)| (position(index), self.value(item))).collect();
                self.heap.made(parts, false)
            }
            Kind::List(items) | Kind::Tuple(items) | Kind::Set(items) => {
                let each = Vec::from_iter(items.iter().map(|item| self.value(item)));
                let all: Objects = each.iter().flatten().copied().collect();
                let repeats = all.len() < each.iter().map(Objects::len).sum();
                let whole = self.heap.holding(all, matches!(expr.kind, Kind::List(_)));
                if repeats { self.heap.copy_of(&whole, true) } else { whole }
            }
            Kind::Dict(entries) => {
                let entry = |(key, value): &'a (Option<Expr>, Expr)| match (key, self.value(value)) {
                    (Some(key), value) => (written(key), value),
                    (None, spread) => (None, self.heap.parts(&spread, None)),
                };
                let parts = entries.iter().map(entry).collect();
                self.heap.made(parts, false)
            }
            Kind::Comprehension { makes, element, clauses, .. } => {
                let outer = self.variables.clone();
                for clause in clauses {
                    let over = self.value(&clause.over);
                    let item = self.heap.parts(&over, None);
                    self.assign(&clause.target, item);
                    self.all(&clause.tests);
                }
                let element = self.value(element);
                self.variables = outer;
                self.heap.holding(element, *makes == Collection::List)
            }
            Kind::Binary(left, operator, right) => {
                let sides = self.all([&**left, right]);
                self.heap.copy_of(&sides, *operator == Operator::Multiply)
            }
            Kind::And(_) | Kind::Or(_) => self.all(expr.parts()),
            Kind::Conditional { test, then, otherwise } => (self.value(test), self.all([&**then, otherwise])).1,
            Kind::Call { .. } if self.callees.needs_step(expr) => (self.all(expr.parts()), self.heap.unknown()).1,
            Kind::Call { function, arguments, keywords } => self.call(function, arguments, keywords),
            Kind::Lambda(..) => Objects::new(),
            _ => (self.all(expr.parts()), Objects::new()).1,
        }
    }
}

fn written(key: &Expr) -> Option<String> {
    match &key.kind {
        Kind::Text(text) => Some(text.clone()),
        Kind::Int(number) => Some(number.to_string()),
        _ => None,
    }
}

fn key_of(place: &Expr) -> Option<String> {
    match &place.kind {
        Kind::Attribute(_, field) => Some(field.text.clone()),
        Kind::Subscript(_, index) => written(index),
        _ => None,
    }
}
