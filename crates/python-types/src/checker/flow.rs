//! Statements: branches are merged, and a loop runs until its types are at rest.

use std::mem::{replace, take};
use std::rc::Rc;

use planwire_python_syntax::tree::{Expr, Handler, Kind, Line, Name, Statement};

use super::access::member_of;
use super::scope::Scope;
use super::{Checker, Typed};
use crate::sort::Sort;
use crate::types::{Absence, Atom, Type};

/// A variable whose type still grows after so many passes may be anything.
const MOST_PASSES: usize = 6;

impl<'a> Checker<'a> {
    pub(super) fn block(&mut self, lines: &'a [Line]) {
        for line in lines {
            if !self.scope.is_reached || !self.descend() {
                return;
            }
            if let Some(raised) = &mut self.frame.raised {
                raised.join(&self.scope);
                self.heap.spend(self.scope.variables.len() / 4);
            }
            self.statement(line);
            self.depth -= 1;
        }
    }

    fn statement(&mut self, line: &'a Line) {
        match &line.statement {
            Statement::Expression(value) => {
                self.value(value);
                // A function that is called for no result is often there to raise an error if something is missing.
                if matches!(&value.kind, Kind::Call { function, .. } if function.name().is_some()) {
                    self.narrow(value, true);
                }
            }
            Statement::Assign { targets, value } => {
                let value = self.typed(value);
                targets.iter().for_each(|target| self.assign(target, value.clone()));
            }
            Statement::Update { target, operator, value } => self.update(target, *operator, value),
            Statement::Delete(targets) => targets.iter().for_each(|target| self.store(target, None)),
            Statement::If { test, body, otherwise } => self.branch(test, body, otherwise),
            Statement::For { target, over, body } => {
                let over = self.typed(over);
                self.repeat(target, Some(&over), body);
            }
            Statement::While { test, body } => self.repeat(test, None, body),
            Statement::Try { body, handlers, otherwise } => self.attempt(body, handlers, otherwise),
            Statement::Def { name, parameters, body } => {
                let function = self.closure(&line.span, &name.text, parameters, body, None);
                self.define(name, function);
            }
            Statement::Import(names) => {
                for (name, path) in names {
                    let member = path.split_once('.').map(|(module, member)| member_of(module, member));
                    self.define(name, member.unwrap_or_else(|| Atom::Global("", path).into()));
                }
            }
            Statement::Return(value) => {
                let value = value.as_ref().map_or(Type::none(Absence::NotFound), |value| self.value(value));
                self.frame.returned.join(&value);
                self.scope.is_reached = false;
            }
            Statement::Raise(error) => {
                error.iter().for_each(|error| _ = self.value(error));
                self.scope.is_reached = false;
            }
            Statement::Assert { test, message } => self.assertion(test, message.as_ref()),
            Statement::Continue => self.frame.continued.join(&take(&mut self.scope)),
            Statement::Break => self.frame.broken.join(&take(&mut self.scope)),
            Statement::Pass => {}
        }
    }

    fn define(&mut self, name: &'a Name, value: Type<'a>) {
        self.note_written(&name.text, None);
        self.bind(&name.text, value, None);
    }

    fn assertion(&mut self, test: &'a Expr, message: Option<&'a Expr>) {
        self.value(test);
        let [fails, holds] = self.branches(test);
        self.scope = fails;
        message.into_iter().for_each(|message| _ = self.value(message));
        self.scope = holds;
    }

    fn branch(&mut self, test: &'a Expr, body: &'a [Line], otherwise: &'a [Line]) {
        self.value(test);
        let [fails, holds] = self.branches(test);
        self.frame.conditions += 1;
        self.scope = holds;
        self.block(body);
        let first = replace(&mut self.scope, fails);
        self.block(otherwise);
        // What follows a branch that leaves is under its condition too.
        self.frame.conditions -= usize::from(first.is_reached && self.scope.is_reached);
        let second = replace(&mut self.scope, first);
        self.scope.join(&second);
    }

    /// `head` is the target of a loop that goes `over` something, and otherwise the test of a `while`.
    fn repeat(&mut self, head: &'a Expr, over: Option<&Typed<'a>>, body: &'a [Line]) {
        let outer = (take(&mut self.frame.broken), take(&mut self.frame.continued));
        let (reports, conditions) = (self.reports.len(), self.frame.conditions);
        let (entry, mut start) = (self.snapshot(), self.snapshot());
        for pass in 0..=MOST_PASSES {
            // Only the last pass has seen every value, so only its findings count.
            self.reports.truncate(reports);
            (self.scope, self.frame.conditions, self.frame.broken) = (start.clone(), conditions, Scope::default());
            let version = self.heap.version;
            let mut exit = if let Some(over) = over {
                self.assign_item(head, over);
                entry.clone()
            } else {
                self.value(head);
                let [fails, holds] = self.branches(head);
                self.scope = holds;
                fails
            };
            self.block(body);
            self.scope.join(&take(&mut self.frame.continued));
            let has_grown = carry(&mut start, &self.scope, pass + 1 == MOST_PASSES);
            if over.is_some() {
                exit.join(&self.scope);
            }
            exit.join(&self.frame.broken);
            self.scope = exit;
            if !self.heap.spend(start.variables.len()) || (!has_grown && version == self.heap.version) {
                break;
            }
        }
        (self.frame.broken, self.frame.continued) = outer;
    }

    fn attempt(&mut self, body: &'a [Line], handlers: &'a [Handler], otherwise: &'a [Line]) {
        let (caught, outer) = (self.caught.len(), self.frame.raised.replace(Scope::default()));
        for handler in handlers {
            match &handler.catches {
                Some(Expr { kind: Kind::Tuple(all), .. }) => self.caught.extend(all.iter().filter_map(Expr::name)),
                Some(one) => self.caught.extend(one.name()),
                None => self.caught.push(""),
            }
        }
        self.block(body);
        self.caught.truncate(caught);
        let raised = replace(&mut self.frame.raised, outer).unwrap_or_default();
        self.frame.raised.iter_mut().for_each(|outer| outer.join(&raised));
        self.block(otherwise);
        let mut after = take(&mut self.scope);
        self.frame.conditions += 1;
        for Handler { name, body, .. } in handlers {
            self.scope = raised.clone();
            self.heap.spend(raised.variables.len());
            name.iter().for_each(|name| self.bind(&name.text, Sort::Exception.into(), None));
            self.block(body);
            self.scope.variables.retain(|it| name.as_ref().is_none_or(|name| name.text != it.name));
            after.join(&self.scope);
        }
        self.frame.conditions -= 1;
        self.scope = after;
    }
}

/// Brings the variables at the end of a pass round to its start, and tells whether any that was there grew.
fn carry<'a>(start: &mut Scope<'a>, end: &Scope<'a>, gives_up: bool) -> bool {
    let before = start.clone();
    start.join(end);
    let mut has_grown = start.variables.len() > before.variables.len();
    for (new, old) in start.variables.iter_mut().zip(&before.variables) {
        if new.value != old.value {
            // After `previous = None`, code often knows the first pass by other means, such as its index.
            let value = Type::clone(&new.value).softened();
            has_grown |= value != *old.value;
            new.value = Rc::new(if gives_up { value.or(&Type::any()) } else { value });
        }
    }
    has_grown
}
