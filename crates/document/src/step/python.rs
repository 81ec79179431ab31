//! What a step holds of a plan's Python.

use std::sync::{Arc, OnceLock};

use planwire_builtin::Construct;
use planwire_python_syntax::names::renamed;
use planwire_python_syntax::tree::{Form, Program, Refusal};
use serde_json::Value;

use super::Step;

pub type ParsedCode = Result<Program, Vec<Refusal>>;

/// The tree of a step's code, made on first use.
#[derive(Debug, Clone, Default)]
pub(super) struct Tree(OnceLock<Arc<ParsedCode>>);

/// It follows from the code, so it never tells two steps apart.
impl PartialEq for Tree {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Step {
    /// The argument that is all of the result, in a step with `whole`.
    pub const WHOLE: &str = "value";

    pub fn construct(&self) -> Option<Construct> {
        Construct::named(self.name())
    }

    pub fn is(&self, construct: Construct) -> bool {
        self.name() == construct.name()
    }

    /// Whether an earlier format has no way to say what this step does.
    pub fn uses_python(&self) -> bool {
        self.construct().is_some() || self.is_whole()
    }

    pub fn is_whole(&self) -> bool {
        self.keys().whole == Some(true)
    }

    /// How its `code` is read, if it is a step that has code.
    pub fn form(&self) -> Option<Form> {
        match self.construct()? {
            Construct::Lines => Some(Form::Lines),
            Construct::Value => Some(Form::Value),
            Construct::If => Some(Form::Test),
            Construct::For => Some(Form::Loop),
            _ => None,
        }
    }

    pub fn code(&self) -> &str {
        self.keys().code.as_deref().unwrap_or_default()
    }

    /// `None` for a step without code, and in a page that has yet to fetch the parser.
    pub fn program(&self) -> Option<&ParsedCode> {
        if self.tree.0.get().is_none() {
            _ = self.tree.0.set(Arc::new(planwire_python_syntax::parse(self.code(), &self.form()?).ok()?));
        }
        self.tree.0.get().map(AsRef::as_ref)
    }

    /// The arguments of a `python:` step: each variable, and where its value comes from.
    pub fn variables(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.args().as_object().into_iter().flatten().map(|(name, source)| (name.as_str(), source))
    }

    /// A copy whose code calls one of its variables by another name, where that keeps its meaning.
    pub(crate) fn with_variable_renamed(&self, old: &str, new: &str) -> Option<Self> {
        let program = self.program()?.as_ref().ok().filter(|_| self.args().get(new).is_none())?;
        let code = renamed(self.code(), &program.body, old, new)?;
        let args = self.variables().map(|(name, source)| (if name == old { new } else { name }, source.clone()));
        let args: Value = args.collect();
        Some(self.edited(|json| (json["code"], json["args"]) = (code.into(), args)))
    }
}
