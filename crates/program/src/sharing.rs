//! Which variables hold each list or dict that a line changes in place.
//!
//! Between steps a variable is a value of its own, so a change through one name would not show through another. Knowing
//! the holders, the reader can refuse the few plans in which that would matter.

use std::collections::{BTreeSet, HashMap, HashSet};

use planwire_python_syntax::tree::{Collection, Expr, Kind, Line, Operator, Parameter, Span, Statement};

use crate::callees::{Callees, INPUT};

/// The methods that change what they are called on.
const CHANGING: &str = "append extend insert remove pop clear sort reverse add discard update setdefault popitem subtract \
    difference_update intersection_update symmetric_difference_update move_to_end write writerow writerows writeheader";
/// The functions and methods that give a part of what they are given, and those that give a new whole of the same parts.
const PICKING: &str = "get pop setdefault min max next";
const COPYING: &str = "list sorted reversed tuple set dict filter iter copy values Counter OrderedDict";
/// Those that give a new whole of pairs of such parts.
const PAIRING: &str = "zip enumerate items map sum most_common";
/// Loops are gone through twice, which nested ones would multiply.
const MOST_LINES: usize = 200_000;

fn is_among(words: &str, name: &str) -> bool {
    words.split_whitespace().any(|word| word == name)
}

/// The objects that a value may be, by number.
type Objects = BTreeSet<usize>;

#[derive(Default)]
struct Object {
    /// With their keys, where those are written out.
    parts: Vec<(Option<String>, Objects)>,
    is_made_here: bool,
    is_list: bool,
}

#[derive(Default)]
pub(crate) struct Sharing<'a> {
    /// Where a statement starts, and the variables that then hold what it changes.
    changes: Vec<(usize, Vec<&'a str>)>,
    /// Where a loop starts, and a variable that may then be something else than a list.
    not_lists: HashSet<(usize, &'a str)>,
}

impl<'a> Sharing<'a> {
    pub fn of(lines: &'a [Line], callees: &Callees<'a>) -> Self {
        let (objects, variables, functions, found) = Default::default();
        let mut walk = Walk {
            callees,
            objects,
            variables,
            functions,
            found,
            returned: Objects::new(),
            at: 0,
            callers: Vec::new(),
            lines: 0,
        };
        let input = walk.data();
        walk.variables.insert(INPUT, input);
        walk.block(lines);
        walk.found.changes.sort();
        walk.found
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

struct Walk<'a, 'c> {
    callees: &'c Callees<'a>,
    objects: Vec<Object>,
    variables: HashMap<&'a str, Objects>,
    functions: HashMap<&'a str, (&'a [Parameter], &'a [Line])>,
    found: Sharing<'a>,
    returned: Objects,
    at: usize,
    /// The variables around each call of a `def` that it is in, outermost first.
    callers: Vec<HashMap<&'a str, Objects>>,
    lines: usize,
}

impl<'a> Walk<'a, '_> {
    fn made(&mut self, parts: Vec<(Option<String>, Objects)>, is_list: bool) -> Objects {
        self.objects.push(Object { parts, is_made_here: true, is_list });
        [self.objects.len() - 1].into()
    }

    fn holding(&mut self, parts: Objects, is_list: bool) -> Objects {
        self.made(vec![(None, parts)], is_list)
    }

    /// A reply: its whole, its parts, and all that lies deeper.
    fn data(&mut self) -> Objects {
        let first = self.objects.len();
        self.objects
            .extend([1, 2, 2].map(|part| Object { parts: vec![(None, [first + part].into())], ..Object::default() }));
        [first].into()
    }

    fn parts(&self, wholes: &Objects, key: Option<&str>) -> Objects {
        let parts = wholes.iter().flat_map(|whole| &self.objects[*whole].parts);
        parts
            .filter(|(own, _)| own.is_none() || key.is_none() || own.as_deref() == key)
            .flat_map(|(_, it)| it)
            .copied()
            .collect()
    }

    fn change(&mut self, changed: &Objects, key: Option<&str>, added: Objects) {
        let holds = |start: &Objects| {
            let (mut seen, mut open) = (HashSet::new(), Vec::from_iter(start));
            while let Some(next) = open.pop() {
                if seen.insert(next) {
                    open.extend(self.objects[*next].parts.iter().flat_map(|(_, parts)| parts));
                }
            }
            changed.iter().any(|it| seen.contains(it))
        };
        let holders = self
            .callers
            .first()
            .unwrap_or(&self.variables)
            .iter()
            .filter(|(_, objects)| holds(objects))
            .map(|(name, _)| *name)
            .collect();
        self.found.changes.push((self.at, holders));
        changed.iter().for_each(|whole| self.objects[*whole].parts.push((key.map(str::to_owned), added.clone())));
    }

    fn block(&mut self, lines: &'a [Line]) {
        for line in lines {
            self.lines += 1;
            if self.callers.is_empty() {
                self.at = line.span.start;
            }
            self.line(line);
        }
    }

    /// What a block that may not run assigns is added to what the variables were.
    fn perhaps(&mut self, opening: impl FnOnce(&mut Self), lines: &'a [Line]) {
        let before = self.variables.clone();
        opening(self);
        self.block(lines);
        before.into_iter().for_each(|(name, objects)| self.variables.entry(name).or_default().extend(objects));
    }

    fn rounds(&self) -> usize {
        if self.lines < MOST_LINES { 2 } else { 1 }
    }

    fn line(&mut self, line: &'a Line) {
        match &line.statement {
            Statement::Assign { targets, value } => {
                let value = self.value(value);
                targets.iter().for_each(|target| self.assign(target, value.clone()));
            }
            Statement::Update { target, value: operand, .. } => {
                let (old, new) = (self.value(target), self.value(operand));
                let parts = self.parts(&new, None);
                // Numbers and text are never changed in place. What comes from a reply is one if what is added is.
                if old.iter().chain(&new).any(|it| self.objects[*it].is_made_here) {
                    self.change(&old, None, parts);
                    self.assign(target, old);
                } else {
                    self.assign(target, Objects::new());
                }
            }
            Statement::Delete(targets) => targets.iter().for_each(|target| self.assign(target, Objects::new())),
            Statement::For { target, over, body } => {
                let over = self.value(over);
                let is_list =
                    |objects: &Objects| !objects.is_empty() && objects.iter().all(|it| self.objects[*it].is_list);
                let others = self.variables.iter().filter(|(_, objects)| !is_list(objects));
                self.found.not_lists.extend(others.map(|(name, _)| (line.span.start, *name)));
                for _ in 0..self.rounds() {
                    self.perhaps(|walk| walk.assign(target, walk.parts(&over, None)), body);
                }
            }
            Statement::While { test, body } => {
                (0..self.rounds()).for_each(|_| self.perhaps(|walk| _ = walk.value(test), body))
            }
            Statement::Def { name, parameters, body } => _ = self.functions.insert(&name.text, (parameters, body)),
            Statement::Return(Some(value)) => {
                let value = self.value(value);
                self.returned.extend(value);
            }
            _ => {
                line.expressions().into_iter().for_each(|expr| _ = self.value(expr));
                line.blocks().into_iter().for_each(|block| self.perhaps(|_| (), block));
            }
        }
    }

    fn assign(&mut self, target: &'a Expr, value: Objects) {
        match &target.kind {
            Kind::Name(name) => _ = self.variables.insert(name, value),
            Kind::Tuple(targets) | Kind::List(targets) => {
                targets.iter().for_each(|it| self.assign(it, self.parts(&value, None)))
            }
            Kind::Starred(rest) => {
                let list = self.holding(value, true);
                self.assign(rest, list);
            }
            Kind::Attribute(whole, _) | Kind::Subscript(whole, _) => {
                let whole = self.value(whole);
                self.change(&whole, key_of(target), value);
            }
            _ => {}
        }
    }

    fn all(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) -> Objects {
        exprs.into_iter().flat_map(|expr| self.value(expr)).collect()
    }

    fn value(&mut self, expr: &'a Expr) -> Objects {
        match &expr.kind {
            Kind::Name(name) => self.variables.get(name.as_str()).cloned().unwrap_or_default(),
            Kind::Attribute(whole, _) | Kind::Subscript(whole, _) | Kind::Starred(whole) => {
                let (whole, _) = (self.value(whole), self.all(expr.parts().into_iter().skip(1)));
                let parts = self.parts(&whole, key_of(expr));
                let is_slice = matches!(&expr.kind, Kind::Subscript(_, index) if matches!(index.kind, Kind::Slice(_)));
                if is_slice { self.copy_of(&whole, parts) } else { parts }
            }
            Kind::List(items) | Kind::Tuple(items) | Kind::Set(items) => {
                let items = self.all(items);
                self.holding(items, matches!(expr.kind, Kind::List(_)))
            }
            Kind::Dict(entries) => {
                let entry = |(key, value): &'a (Option<Expr>, Expr)| match (key, self.value(value)) {
                    (Some(key), value) => (text_of(key).map(str::to_owned), value),
                    (None, spread) => (None, self.parts(&spread, None)),
                };
                let parts = entries.iter().map(entry).collect();
                self.made(parts, false)
            }
            Kind::Comprehension { makes, element, clauses, .. } => {
                let outer = self.variables.clone();
                for clause in clauses {
                    let over = self.value(&clause.over);
                    self.assign(&clause.target, self.parts(&over, None));
                    self.all(&clause.tests);
                }
                let element = self.value(element);
                self.variables = outer;
                self.holding(element, *makes == Collection::List)
            }
            Kind::Binary(left, Operator::Add | Operator::Multiply | Operator::BitOr, right) => {
                let sides = self.all([&**left, right]);
                self.copy_of(&sides, self.parts(&sides, None))
            }
            Kind::And(_) | Kind::Or(_) => self.all(expr.parts()),
            Kind::Conditional { test, then, otherwise } => (self.value(test), self.all([&**then, otherwise])).1,
            Kind::Call { .. } if self.callees.needs_step(expr) => (self.all(expr.parts()), self.data()).1,
            Kind::Call { function, arguments, keywords } => {
                let given =
                    Vec::from_iter(arguments.iter().chain(keywords.iter().map(|(_, it)| it)).map(|it| self.value(it)));
                self.call(function, given)
            }
            _ => (self.all(expr.parts()), Objects::new()).1,
        }
    }

    /// What comes of adding or slicing, which may as well be text or a number.
    fn copy_of(&mut self, wholes: &Objects, parts: Objects) -> Objects {
        let is_list = wholes.iter().any(|it| self.objects[*it].is_list);
        let is_made_here = wholes.iter().any(|it| self.objects[*it].is_made_here);
        self.objects.push(Object { parts: vec![(None, parts)], is_made_here, is_list });
        [self.objects.len() - 1].into()
    }

    fn call(&mut self, function: &'a Expr, given: Vec<Objects>) -> Objects {
        let arguments: Objects = given.iter().flatten().copied().collect();
        let (name, owner) = match &function.kind {
            Kind::Attribute(owner, method) => (method.text.as_str(), self.value(owner)),
            _ => (function.name().unwrap_or_default(), Objects::new()),
        };
        if let Some((parameters, body)) = function.name().and_then(|name| self.functions.get(name)).copied() {
            return self.enter(parameters, body, given);
        }
        if function.name().is_none() && is_among(CHANGING, name) {
            let spreads = ["extend", "update"].contains(&name);
            self.change(&owner, None, if spreads { self.parts(&arguments, None) } else { arguments.clone() });
        }
        let parts = self.parts(if owner.is_empty() { &arguments } else { &owner }, None);
        match name {
            "loads" => self.data(),
            "defaultdict" => {
                let member = self.holding(Objects::new(), false);
                self.holding(member, false)
            }
            "StringIO" => self.holding(Objects::new(), false),
            // Writing to one changes its file.
            "writer" | "DictWriter" => given.into_iter().next().unwrap_or_default(),
            _ if is_among(PICKING, name) => parts.into_iter().chain(given.into_iter().skip(1).flatten()).collect(),
            _ if is_among(COPYING, name) => self.holding(parts, ["list", "sorted"].contains(&name)),
            _ if is_among(PAIRING, name) => {
                let pair = self.holding(parts, false);
                self.holding(pair, false)
            }
            _ => self.copy_of(&Objects::new(), Objects::new()),
        }
    }

    fn enter(&mut self, parameters: &'a [Parameter], body: &'a [Line], given: Vec<Objects>) -> Objects {
        if self.callers.len() > 16 || self.lines > MOST_LINES {
            return Objects::new();
        }
        let returned = std::mem::take(&mut self.returned);
        self.callers.push(self.variables.clone());
        self.variables.extend(parameters.iter().map(|it| it.name.text.as_str()).zip(given));
        self.block(body);
        self.variables = self.callers.pop().unwrap_or_default();
        std::mem::replace(&mut self.returned, returned)
    }
}

fn text_of(expr: &Expr) -> Option<&str> {
    if let Kind::Text(text) = &expr.kind { Some(text) } else { None }
}

fn key_of(place: &Expr) -> Option<&str> {
    match &place.kind {
        Kind::Attribute(_, field) => Some(&field.text),
        Kind::Subscript(_, index) => text_of(index),
        _ => None,
    }
}
