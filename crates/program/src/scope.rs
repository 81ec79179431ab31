//! Where each variable's value comes from, at one point of a text.

use std::collections::HashMap;

use planwire_document::INPUT_ID;
use planwire_language::Reference;
use planwire_value::Path;

use crate::callees::INPUT;

/// The number of a step, and the place in its output.
pub(crate) type Assignment = (usize, Reference);

#[derive(Clone, Default)]
pub(crate) struct Binding {
    /// Latest first. The first of them that has been made counts.
    assignments: Vec<Assignment>,
    pub is_sure: bool,
}

impl Binding {
    pub fn of(mut assignments: Vec<Assignment>, is_sure: bool) -> Self {
        assignments.sort_by_key(|(step, _)| std::cmp::Reverse(*step));
        assignments.dedup();
        Self { assignments, is_sure }
    }

    pub fn wires(&self) -> impl Iterator<Item = &Reference> {
        self.assignments.iter().map(|(_, wire)| wire)
    }

    /// Its one source, if it is sure to come from there.
    pub fn only(&self) -> Option<&Reference> {
        self.wires().next().filter(|_| self.is_sure && self.assignments.len() == 1)
    }

    /// As a step's argument.
    pub fn source(&self) -> String {
        match &Vec::from_iter(self.wires().map(Reference::source))[..] {
            [only] => only.clone(),
            several => format!("{{{}}}", several.join(" ?? ")),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Scope {
    bindings: HashMap<String, Binding>,
    /// No way leads here, as after a `return`.
    pub is_left: bool,
}

impl Default for Scope {
    fn default() -> Self {
        let mut scope = Self { bindings: HashMap::new(), is_left: false };
        scope.assign(INPUT, (0, Reference::output(INPUT_ID, Path::default())));
        scope
    }
}

impl Scope {
    pub fn get(&self, name: &str) -> Option<&Binding> {
        self.bindings.get(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.bindings.keys().map(String::as_str)
    }

    /// Gives what the name stood for until now.
    pub fn replace(&mut self, name: &str, binding: Option<Binding>) -> Option<Binding> {
        match binding {
            Some(binding) => self.bindings.insert(name.to_owned(), binding),
            None => self.bindings.remove(name),
        }
    }

    pub fn assign(&mut self, name: &str, assignment: Assignment) {
        self.replace(name, Some(Binding::of(vec![assignment], true)));
    }

    /// Adds an assignment that may or may not have been made.
    pub fn may_assign(&mut self, name: &str, assignment: Assignment) {
        let Binding { mut assignments, is_sure } = self.bindings.remove(name).unwrap_or_default();
        assignments.push(assignment);
        self.replace(name, Some(Binding::of(assignments, is_sure)));
    }

    /// Where two ways meet.
    pub fn join(&mut self, mut other: Self) {
        if self.is_left {
            *self = other;
        } else if !other.is_left {
            for (name, binding) in &mut self.bindings {
                let Binding { assignments, is_sure } = other.bindings.remove(name).unwrap_or_default();
                *binding = Binding::of([&binding.assignments[..], &assignments].concat(), binding.is_sure && is_sure);
            }
            self.bindings.extend(other.bindings.into_iter().map(|(name, it)| (name, Binding { is_sure: false, ..it })));
        }
    }
}
