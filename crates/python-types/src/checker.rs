//! Runs code on types in place of values. An operation is a fault only if every alternative of a type refuses it.

mod access;
mod builtins;
mod collections;
mod expression;
mod flow;
mod formats;
mod functions;
mod methods;
mod narrowing;
mod operators;
mod report;
mod scope;
mod signatures;
mod targets;

use std::collections::HashMap;

use planwire_python_syntax::tree::{Expr, Form, Kind, Name, Program, Statement};
use planwire_value::schema::{Copier, compose::record};
use planwire_value::{Path, Segment};

use self::scope::Scope;
use crate::heap::Heap;
use crate::sort::Sort;
use crate::types::{Step, Type};
use crate::{Given, Inference};

/// Of expressions, blocks and calls together, so that the stack holds.
const DEEPEST: usize = 128;

#[derive(Default)]
struct Checker<'a> {
    code: &'a str,
    heap: Heap<'a>,
    scope: Scope<'a>,
    frame: Frame<'a>,
    /// The frames that wait for this one, with their variables.
    outer: Vec<(Frame<'a>, Scope<'a>)>,
    closures: Vec<functions::Closure<'a>>,
    /// The cell, closure or frame that each place in the code stands for in each frame.
    sites: HashMap<(usize, usize, Site, usize), usize>,
    reports: Vec<report::Report>,
    /// The closure and the frame of each call.
    calls: Vec<(usize, usize)>,
    /// What the enclosing `try`s catch. An empty name stands for everything.
    caught: Vec<&'a str>,
    /// The variables that the top level assigns or changes, each with the place where it first does, or `None` if it
    /// does so in several.
    written: Vec<(&'a str, Option<usize>)>,
    depth: usize,
}

#[derive(PartialEq, Eq, Hash)]
enum Site {
    Cell(Sort),
    Closure,
    Frame,
}

/// The top level, a call or a comprehension, as reached through one chain of calls.
#[derive(Default)]
struct Frame<'a> {
    id: usize,
    /// The closure and the frame of the call that it is, or lies in.
    call: Option<(usize, usize)>,
    /// How many conditions enclose the code, within that call.
    conditions: usize,
    returned: Type<'a>,
    /// The variables at each `break`, `continue`, and line of a `try`.
    broken: Scope<'a>,
    continued: Scope<'a>,
    raised: Option<Scope<'a>>,
}

/// A type, with the code that a finding about it points to.
#[derive(Clone)]
struct Typed<'a> {
    of: Type<'a>,
    at: &'a Expr,
    /// Whether it is that of an item of what the code gives.
    is_item: bool,
}

impl<'a> Typed<'a> {
    fn new(of: Type<'a>, at: &'a Expr) -> Self {
        Self { of, at, is_item: false }
    }

    fn literal(&self) -> Option<&'a str> {
        if let (Kind::Text(text), false) = (&self.at.kind, self.is_item) { Some(text) } else { None }
    }
}

struct Call<'a> {
    at: &'a Expr,
    arguments: Vec<Typed<'a>>,
    keywords: Vec<(&'a Name, Typed<'a>)>,
    /// Whether `*` or `**` gives further arguments.
    is_spread: bool,
}

impl<'a> Call<'a> {
    fn keyword(&self, name: &str) -> Option<&Typed<'a>> {
        self.keywords.iter().find(|(known, _)| known.text == name).map(|(_, value)| value)
    }
}

pub(crate) fn infer<'a>(
    code: &'a str,
    program: &'a Program,
    form: Form,
    given: &'a [Given<'a>],
    copier: &mut Copier,
) -> Inference {
    let mut checker = Checker { code, scope: Scope::empty(), ..Checker::default() };
    for (index, Given { name, schemas, not_none }) in given.iter().enumerate() {
        let mut value = checker.heap.import_variable(schemas.clone(), index);
        not_none.iter().for_each(|path| value.note(&trail_of(path)));
        checker.bind(name, value, None);
    }
    let mut inference = Inference::default();
    match (form, program.body.first().map(|line| &line.statement)) {
        (Form::Value, Some(Statement::Expression(value))) => {
            let value = checker.value(value);
            inference.schema = checker.heap.export(&[value], copier).remove(0);
        }
        (Form::Test, Some(Statement::Expression(test))) => {
            checker.value(test);
            inference.not_none = checker.branches(test).map(|scope| scope.not_none());
            inference.schema = checker.heap.export(&[Sort::Bool.into()], copier).remove(0);
        }
        (Form::Loop, Some(Statement::For { target, over, .. })) => {
            let over = checker.typed(over);
            checker.assign_item(target, &over);
            inference.schema = checker.outputs(&[], copier);
        }
        _ => {
            checker.block(&program.body);
            checker.call_the_uncalled();
            inference.not_none[1] = checker.scope.not_none();
            inference.schema = checker.outputs(given, copier);
        }
    }
    if !checker.heap.spend(0) {
        return Inference { schema: true.into(), ..Inference::default() };
    }
    Inference { findings: checker.findings(), ..inference }
}

fn trail_of(path: &Path) -> Vec<Step<'_>> {
    let steps = path.0.iter().map(|segment| match segment {
        Segment::Key(key) => Step::Key(key),
        Segment::Index(index) => Step::Index(*index),
    });
    steps.collect()
}

impl<'a> Checker<'a> {
    fn outputs(&mut self, given: &[Given<'a>], copier: &mut Copier) -> serde_json::Value {
        for (index, Given { name, .. }) in given.iter().enumerate() {
            if self.heap.spend(self.heap.cells.len() / 16) && self.heap.has_changed(index) {
                self.note_written(name, None);
            }
        }
        let mut types = Vec::new();
        for (name, only_place) in self.written.clone() {
            let value = self.variable(name).unwrap_or_default();
            types.push(if only_place.is_some() { value } else { value.widened() });
        }
        let schemas = self.heap.export(&types, copier);
        record(self.written.iter().zip(schemas).map(|((name, _), schema)| (*name, schema, true)))
    }

    fn note_written(&mut self, name: &'a str, place: Option<usize>) {
        if self.outer.is_empty() {
            match self.written.iter_mut().find(|(known, _)| *known == name) {
                Some((_, first)) => *first = first.filter(|_| *first == place),
                None => self.written.push((name, place)),
            }
        }
    }

    /// Goes one level deeper, unless the work is to be given up. The caller comes back up.
    fn descend(&mut self) -> bool {
        let goes_on = self.heap.spend(if self.depth < DEEPEST { 1 } else { usize::MAX });
        self.depth += usize::from(goes_on);
        goes_on
    }

    /// What the code at `span` stands for in this frame, which is `fresh` the first time.
    fn site(&mut self, span: &std::ops::Range<usize>, site: Site, fresh: usize) -> usize {
        *self.sites.entry((span.start, span.end, site, self.frame.id)).or_insert(fresh)
    }

    fn written_as(&self, expression: &Expr) -> &'a str {
        self.code.get(expression.span.clone()).unwrap_or_default()
    }
}
