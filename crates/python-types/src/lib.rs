//! The types in a plan's Python, from those of the values that it reads, and the faults that follow from them.

mod checker;
mod heap;
mod sort;
mod types;

use planwire_python_syntax::tree::{Form, Program, Span};
use planwire_value::{
    Path,
    schema::{Copier, compose::Alternatives},
};
use serde_json::Value;

/// A variable that the code is given.
pub struct Given<'a> {
    pub name: &'a str,
    pub schemas: Alternatives<'a>,
    /// Places in it, itself too, that are known not to be `None` here, whatever their schemas say.
    pub not_none: Vec<Path>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Inference {
    /// The JSON Schema of what the code gives, not yet finished by the `Copier`. By form: for `Lines` a record of the
    /// variables that they assign or change, for `Value` the value, for `Test` a boolean, and for `Loop` a record of the
    /// target's variables.
    pub schema: Value,
    pub findings: Vec<Finding>,
    /// The variables, and places in them, that are not `None` if a `Test` fails, and if it holds. For `Lines` the second
    /// has those that are not `None` once they have run, as after `if x is None: raise …`.
    pub not_none: [Vec<(String, Path)>; 2],
}

#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub fault: Fault,
    pub span: Span,
    /// Whole sentences, with code between backticks.
    pub message: String,
    /// Best first.
    pub fixes: Vec<Rewrite>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// A field, method or member of a module that is not there.
    UnknownField,
    /// An operator, function or method is given what it is sure to refuse.
    Mismatch,
    /// A value that may be `None` is used as if it could not be.
    MayBeNone,
    /// The same for the `None` of a search that finds nothing, such as `.get` or `re.search`. It is a warning, as the
    /// author may know that something is found, and the run fails loudly otherwise.
    Unguarded,
    /// A comparison that cannot hold. It is a warning.
    NeverEqual,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Rewrite {
    pub label: String,
    pub span: Span,
    pub text: String,
}

/// `code` is the text of `program`. Of code that takes too much work to follow, nothing is said.
pub fn infer(code: &str, program: &Program, form: Form, given: &[Given<'_>], copier: &mut Copier) -> Inference {
    checker::infer(code, program, form, given, copier)
}
