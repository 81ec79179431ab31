//! Follows a field or an option through one step's code, by the variables that its values pass through.

mod calls;
mod expressions;
mod literals;

use std::collections::HashMap;

use planwire_python_syntax::names::spliced;
use planwire_python_syntax::tree::{Expr, Form, Kind, Line, Parameter, Span, Statement};

use super::change::Change;
use super::spots::{ANY_KEY, Spots};
use crate::Step;

/// Functions that each call the next one twice would otherwise take for ever.
const MOST_CALLS: usize = 200;

pub(super) struct Followed {
    pub code: String,
    pub output: Spots,
    /// The spots that the step's variables are to have.
    pub wanted: Spots,
}

/// `given` are the spots of the step's arguments, and `wanted` those that its readers need its output to have.
pub(super) fn follow(step: &Step, given: Spots, wanted: Spots, change: &Change) -> Followed {
    let mut code = Code { text: step.code(), change, wanted: Spots::default(), given, walk: Walk::default() };
    let mut output = Spots::default();
    let lines = step.program().into_iter().flatten().next().map_or(&[][..], |program| &program.body);
    match (step.form(), lines) {
        (Some(Form::Value | Form::Test), [Line { statement: Statement::Expression(value), .. }]) => {
            output = code.written(value, &wanted);
        }
        _ => {
            code.wanted = wanted;
            // What a late line wants of a variable concerns the earlier line that assigns it.
            loop {
                let before = code.wanted.clone();
                code.walk = Walk::default();
                code.block(lines);
                if code.wanted == before {
                    break;
                }
            }
            for (name, spots) in &code.walk.variables {
                output.add(spots.clone().under(name));
            }
            let kept = step.variables().map(|(name, _)| name).filter(|name| !code.walk.variables.contains_key(name));
            output.add(kept.map(|name| code.given.key(name).under(name)).collect());
        }
    }
    Followed { code: spliced(step.code(), code.walk.rewrites), output, wanted: code.wanted }
}

struct Code<'a> {
    text: &'a str,
    change: &'a Change,
    /// These two are by variable, as an object of them would have it.
    given: Spots,
    wanted: Spots,
    walk: Walk<'a>,
}

#[derive(Default)]
struct Walk<'a> {
    /// Those that the code has assigned so far.
    variables: HashMap<&'a str, Spots>,
    functions: HashMap<&'a str, (&'a [Parameter], &'a [Line])>,
    returned: Spots,
    calls: usize,
    /// Whether the present line may not run, so that a variable may keep what it had.
    is_in_branch: bool,
    is_in_loop: bool,
    rewrites: Vec<(Span, String)>,
}

impl<'a> Code<'a> {
    fn variable(&self, name: &str) -> Spots {
        self.walk.variables.get(name).cloned().unwrap_or_else(|| self.given.key(name))
    }

    fn rewrite(&mut self, span: Span, text: String) {
        if self.walk.rewrites.iter().all(|(done, _)| *done != span) {
            self.walk.rewrites.push((span, text));
        }
    }

    /// Walks with variables of its own, which are forgotten afterwards.
    fn scoped(&mut self, walk: &mut dyn FnMut(&mut Self) -> Spots) -> Spots {
        let outer = self.walk.variables.clone();
        let spots = walk(self);
        self.walk.variables = outer;
        spots
    }

    fn block(&mut self, lines: &'a [Line]) {
        lines.iter().for_each(|line| self.line(line));
    }

    fn line(&mut self, line: &'a Line) {
        match &line.statement {
            Statement::Assign { targets, value } => {
                let wanted = targets.iter().map(|target| self.wanted_of(target)).collect();
                let spots = self.written(value, &wanted);
                targets.iter().for_each(|target| self.assign(target, spots.clone(), self.walk.is_in_branch));
            }
            Statement::Update { target, value, .. } => {
                let spots = self.written(value, &self.wanted_of(target));
                self.assign(target, spots, true);
            }
            Statement::For { target, over, .. } => {
                let element = self.written(over, &self.wanted_of(target).listed()).elements();
                self.assign(target, element, false);
            }
            Statement::Def { name, parameters, body } => {
                self.walk.functions.insert(&name.text, (parameters, body));
                self.call_own(&name.text, &[], &[]);
                return;
            }
            Statement::Return(Some(value)) => {
                let spots = self.expr(value);
                self.walk.returned.add(spots);
            }
            _ => line.expressions().into_iter().for_each(|expr| drop(self.expr(expr))),
        }
        let (was_in_branch, was_in_loop) = (self.walk.is_in_branch, self.walk.is_in_loop);
        let is_loop = matches!(line.statement, Statement::For { .. } | Statement::While { .. });
        (self.walk.is_in_branch, self.walk.is_in_loop) = (true, was_in_loop || is_loop);
        // The second round meets what the first has left in the variables.
        for _ in 0..if is_loop && !was_in_loop { 2 } else { 1 } {
            line.blocks().into_iter().for_each(|block| self.block(block));
        }
        (self.walk.is_in_branch, self.walk.is_in_loop) = (was_in_branch, was_in_loop);
    }

    /// The spots that the value at a target is to have.
    fn wanted_of(&self, target: &Expr) -> Spots {
        match (&target.kind, target.name()) {
            (_, Some(name)) => self.wanted.key(name),
            _ => part_of(target).map(|(whole, key)| self.wanted_of(whole).key(key)).unwrap_or_default(),
        }
    }

    fn assign(&mut self, target: &'a Expr, spots: Spots, keeps_old: bool) {
        match &target.kind {
            Kind::Name(name) => {
                let spots = if keeps_old { spots.and(self.variable(name)) } else { spots };
                self.walk.variables.insert(name, spots);
            }
            Kind::Tuple(parts) | Kind::List(parts) => {
                (0..).zip(parts).for_each(|(index, part)| self.assign(part, spots.position(index), keeps_old));
            }
            Kind::Starred(rest) => self.assign(rest, spots.listed(), keeps_old),
            _ => {
                self.expr(target);
                self.store(target, spots);
            }
        }
    }

    /// Notes that a value with these spots has been put at a place within a variable.
    fn store(&mut self, place: &'a Expr, spots: Spots) {
        match part_of(place) {
            Some((whole, key)) => {
                // `row["name"] = …` spells a field, as a dict does.
                let wanted = self.wanted_of(whole);
                let is_spelt = self.field(place, &wanted);
                self.store(whole, spots.under(key).and(if is_spelt { wanted } else { Spots::default() }));
            }
            None if place.name().is_some() => self.assign(place, spots, true),
            None => {}
        }
    }
}

/// The value that this is a field or an entry of, and its key.
fn part_of(expr: &Expr) -> Option<(&Expr, &str)> {
    match &expr.kind {
        Kind::Attribute(whole, name) => Some((whole, &name.text)),
        Kind::Subscript(whole, index) => Some((whole, text_of(index).unwrap_or(ANY_KEY))),
        Kind::Call { function, arguments, .. } => match &function.kind {
            Kind::Attribute(whole, method) if ["get", "pop", "setdefault"].contains(&method.text.as_str()) => {
                Some((whole, arguments.first().and_then(text_of).unwrap_or(ANY_KEY)))
            }
            _ => None,
        },
        _ => None,
    }
}

fn text_of(expr: &Expr) -> Option<&str> {
    if let Kind::Text(text) = &expr.kind { Some(text) } else { None }
}
