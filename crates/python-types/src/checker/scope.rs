//! The variables at one point of the code.

use std::rc::Rc;

use planwire_python_syntax::tree::Expr;
use planwire_value::{Path, Segment};

use super::Checker;
use crate::types::{Step, Type};

/// By default, those at a point that is never reached.
#[derive(Default, Clone)]
pub(super) struct Scope<'a> {
    pub variables: Vec<Variable<'a>>,
    pub is_reached: bool,
}

#[derive(Clone)]
pub(super) struct Variable<'a> {
    pub name: &'a str,
    pub value: Rc<Type<'a>>,
    /// What was assigned to it, so that a test of the one tells of the other.
    pub origin: Option<&'a Expr>,
}

impl<'a> Scope<'a> {
    pub fn empty() -> Self {
        Self { variables: Vec::new(), is_reached: true }
    }

    pub fn find(&mut self, name: &str) -> Option<&mut Variable<'a>> {
        self.variables.iter_mut().find(|variable| variable.name == name)
    }

    pub fn join(&mut self, other: &Self) {
        if !self.is_reached {
            *self = other.clone();
            return;
        }
        for (at, new) in other.variables.iter().enumerate().filter(|_| other.is_reached) {
            let is_aligned = self.variables.get(at).is_some_and(|old| old.name == new.name);
            match if is_aligned { self.variables.get_mut(at) } else { self.find(new.name) } {
                Some(old) if Rc::ptr_eq(&old.value, &new.value) => {}
                Some(old) => {
                    Rc::make_mut(&mut old.value).join(&new.value);
                    old.origin = old.origin.or(new.origin);
                }
                None => self.variables.push(new.clone()),
            }
        }
    }

    pub fn not_none(&self) -> Vec<(String, Path)> {
        let segment = |step: &Step<'_>| match *step {
            Step::Key(key) => Some(Segment::from(key)),
            Step::Index(index) => Some(index.into()),
            _ => None,
        };
        let mut places = Vec::new();
        for Variable { name, value, .. } in &self.variables {
            for trail in value.0.iter().take(1).flat_map(|first| &first.present) {
                let path = trail.iter().map(segment).collect::<Option<_>>();
                let path = path.filter(|_| value.0.iter().all(|it| it.shows(trail)));
                places.extend(path.map(|path| ((*name).to_owned(), Path(path))));
            }
        }
        places
    }
}

impl<'a> Checker<'a> {
    pub(super) fn variable(&mut self, name: &str) -> Option<Type<'a>> {
        self.heap.spend(self.scope.variables.len() / 16);
        self.scope.find(name).map(|variable| Type::clone(&variable.value))
    }

    pub(super) fn bind(&mut self, name: &'a str, value: Type<'a>, origin: Option<&'a Expr>) {
        self.heap.spend(self.scope.variables.len() / 16);
        let variable = Variable { name, value: Rc::new(value), origin };
        match self.scope.find(name) {
            Some(old) => *old = variable,
            None => self.scope.variables.push(variable),
        }
    }

    pub(super) fn snapshot(&mut self) -> Scope<'a> {
        if self.heap.spend(self.scope.variables.len() / 4) { self.scope.clone() } else { Scope::default() }
    }
}
