//! Finding a `def` that calls itself, directly or through others.

use std::collections::{HashMap, HashSet};

use crate::tree::{Expr, Kind, Line, Name, Parameter, Refusal, Statement};

/// Refuses one function of a circle, in this scope and in each within it.
pub(super) fn refuse(scope: &[Line], refusals: &mut Vec<Refusal>) {
    let mut functions = Vec::new();
    collect(scope, &mut functions);
    let places: HashMap<&str, usize> =
        functions.iter().enumerate().map(|(place, function)| (function.name.text.as_str(), place)).collect();
    let mut callees = Vec::new();
    for Function { parameters, body, .. } in &functions {
        refuse(body, refusals);
        let mut names = Names::default();
        names.parameters(parameters);
        body.iter().for_each(|line| names.line(line));
        let mut called: Vec<usize> =
            names.read.difference(&names.bound).filter_map(|it| places.get(it).copied()).collect();
        called.sort_unstable();
        callees.push(called);
    }
    if let Some(Function { name, .. }) = in_circle(&callees).map(|place| &functions[place]) {
        let message = format!(
            "`{}` calls itself, directly or through another function, which a plan may not. Write a loop, with a list \
             of what is left to do.",
            name.text
        );
        refusals.push(Refusal { span: name.span.clone(), is_syntax: false, message });
    }
}

struct Function<'a> {
    name: &'a Name,
    parameters: &'a [Parameter],
    body: &'a [Line],
}

fn collect<'a>(lines: &'a [Line], functions: &mut Vec<Function<'a>>) {
    for line in lines {
        match &line.statement {
            Statement::Def { name, parameters, body } => functions.push(Function { name, parameters, body }),
            _ => line.blocks().into_iter().for_each(|block| collect(block, functions)),
        }
    }
}

/// A search in depth with a stack of its own, since a chain of calls may be of any length.
fn in_circle(callees: &[Vec<usize>]) -> Option<usize> {
    let mut unvisited: Vec<_> = callees.iter().map(|all| all.iter()).collect();
    let mut is_on_trail = vec![false; callees.len()];
    for start in 0..callees.len() {
        let mut trail = vec![start];
        while let Some(&last) = trail.last() {
            is_on_trail[last] = true;
            match unvisited[last].next() {
                Some(&next) if is_on_trail[next] => return Some(next),
                Some(&next) => trail.push(next),
                None => {
                    is_on_trail[last] = false;
                    trail.pop();
                }
            }
        }
    }
    None
}

/// A name that is bound anywhere in a function is taken for a local. The limit on calls stops what that lets through.
#[derive(Default)]
struct Names<'a> {
    read: HashSet<&'a str>,
    bound: HashSet<&'a str>,
}

impl<'a> Names<'a> {
    fn line(&mut self, line: &'a Line) {
        match &line.statement {
            Statement::Assign { targets, .. } => targets.iter().for_each(|target| self.target(target)),
            Statement::For { target, .. } | Statement::Update { target, .. } => self.target(target),
            Statement::Try { handlers, .. } => {
                self.bound.extend(handlers.iter().flat_map(|it| &it.name).map(|it| &*it.text))
            }
            Statement::Import(names) => self.bound.extend(names.iter().map(|(name, _)| &*name.text)),
            Statement::Def { name, parameters, .. } => {
                self.bound.insert(&name.text);
                self.parameters(parameters);
            }
            _ => {}
        }
        line.expressions().into_iter().for_each(|own| self.expression(own));
        line.blocks().into_iter().flatten().for_each(|inner| self.line(inner));
    }

    fn parameters(&mut self, parameters: &'a [Parameter]) {
        self.bound.extend(parameters.iter().map(|it| &*it.name.text));
    }

    fn target(&mut self, target: &'a Expr) {
        match &target.kind {
            Kind::Name(name) => _ = self.bound.insert(name),
            Kind::Attribute(..) | Kind::Subscript(..) => {}
            _ => target.parts().into_iter().for_each(|part| self.target(part)),
        }
    }

    fn expression(&mut self, expression: &'a Expr) {
        match &expression.kind {
            Kind::Name(name) => _ = self.read.insert(name),
            Kind::Lambda(parameters, _) => self.parameters(parameters),
            Kind::Comprehension { clauses, .. } => clauses.iter().for_each(|clause| self.target(&clause.target)),
            _ => {}
        }
        expression.parts().into_iter().for_each(|part| self.expression(part));
    }
}
