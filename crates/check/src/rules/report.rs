//! What the rules share during one check, and the means to build a diagnostic.

use std::{
    cell::OnceCell,
    collections::{HashMap, HashSet},
    rc::Rc,
};

use planwire_document::{Document, Edit};
use planwire_language::Reference;
use planwire_value::Path;
use planwire_value::schema::{shape::RequiredSets, some_of};
use serde_json::Value;

use super::suggest::Suggester;
use crate::{Code, Diagnostic, Fix, Severity};

pub(super) struct Report<'a> {
    pub document: &'a Document,
    pub diagnostics: Vec<Diagnostic>,
    pub suggester: Suggester<'a>,
    pub required: RequiredSets<'a>,
    /// Ids that several steps have, or a step and the format. What a reference to one means is unknown.
    pub shared_ids: HashSet<&'a str>,
    /// Steps that a reported fault probably meant to read, so that their results are not also called unused.
    pub meant: HashSet<String>,
    /// Ids that steps will have once their misspelt tools are mended. Reading one is no second fault.
    pub awaited_ids: HashSet<String>,
    pub flows_forward: OnceCell<bool>,
    /// The steps stand for what an agent may call, and a model gives their arguments.
    pub is_outline: bool,
    /// By agent: the arguments that only those it hands off to need, each with the first that does.
    pub team_needs: HashMap<&'a str, Rc<Vec<(&'a str, &'a str)>>>,
}

impl<'a> Report<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self {
            document,
            diagnostics: Vec::new(),
            suggester: Suggester::default(),
            required: RequiredSets::default(),
            shared_ids: HashSet::new(),
            meant: HashSet::new(),
            awaited_ids: HashSet::new(),
            flows_forward: OnceCell::new(),
            is_outline: false,
            team_needs: HashMap::new(),
        }
    }

    pub fn add(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }
}

pub(super) fn error(code: Code, message: String) -> Diagnostic {
    Diagnostic {
        severity: Severity::Error,
        code: code.word(),
        step: None,
        message,
        at: None,
        wire: None,
        fixes: Vec::new(),
    }
}

pub(super) fn warning(code: Code, message: String) -> Diagnostic {
    Diagnostic { severity: Severity::Warning, ..error(code, message) }
}

impl Diagnostic {
    pub(super) fn on(self, key: &str) -> Self {
        Self { step: Some(key.to_owned()), ..self }
    }

    pub(super) fn at(self, key: &str, at: &Path) -> Self {
        Self { at: Some(at.clone()), ..self.on(key) }
    }

    pub(super) fn wire(self, wire: Option<&Reference>) -> Self {
        Self { wire: wire.cloned(), ..self }
    }

    pub(super) fn fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Self {
        self.fixes.extend(fixes);
        self
    }
}

pub(super) fn fix(label: impl Into<String>, edit: Edit) -> Fix {
    Fix { label: label.into(), edit }
}

pub(super) fn set_value(key: &str, at: &Path, value: Option<Value>) -> Edit {
    Edit::SetValue { step: key.to_owned(), at: at.clone(), value }
}

pub(super) fn remove_value(key: &str, at: &Path) -> Fix {
    fix(format!("Remove `{}`", at.label()), set_value(key, at, None))
}

pub(super) fn remove_step(key: &str) -> Fix {
    fix("Remove the step", Edit::RemoveSteps { steps: vec![key.to_owned()] })
}

pub(super) fn disconnect(key: &str, at: &Path, from: &Reference) -> Fix {
    fix("Remove the wire", Edit::Disconnect { from: from.clone(), step: key.to_owned(), at: at.clone() })
}

pub(super) fn retarget(key: &str, at: &Path, from: &Reference, to: Reference) -> Fix {
    fix(format!("Read `{to}`"), Edit::Retarget { from: from.clone(), step: key.to_owned(), at: at.clone(), to })
}

/// The first few names between backticks.
pub(super) fn names<'n>(names: impl Iterator<Item = &'n str>) -> String {
    some_of(Vec::from_iter(names).into_iter().map(|name| format!("`{name}`")))
}

/// A sentence to follow a message, or nothing.
pub(super) fn did_you_mean(guess: Option<&str>) -> String {
    guess.map(|guess| format!(" Did you mean `{guess}`?")).unwrap_or_default()
}
