//! What the checker reports. Plain data, read alike by the canvas, the planner and the command line.

use planwire_document::{Edit, trigger::place};
use planwire_language::Reference;
use planwire_value::Path;
use serde::Serialize;

use crate::Code;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Warning,
    /// Blocks running, and nothing else.
    Error,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: &'static str,
    /// The key of the step at fault, or `None` for the document as a whole.
    pub step: Option<String>,
    /// Names in it stand between backticks.
    pub message: String,
    /// The place in the step, such as `args.city`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Path>,
    /// The wire into that place that is at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wire: Option<Reference>,
    /// Best first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fixes: Vec<Fix>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Fix {
    pub label: String,
    pub edit: Edit,
}

impl Diagnostic {
    pub fn is(&self, code: Code) -> bool {
        self.code == code.word()
    }

    /// The index of the trigger at fault. Such a diagnostic has no step, and its `at` is as in `triggers[0].cron`.
    pub fn trigger(&self) -> Option<usize> {
        place::index_at(self.at.as_ref().filter(|_| self.step.is_none())?)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

pub fn has_errors(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(Diagnostic::is_error)
}

pub fn error_count(diagnostics: &[Diagnostic]) -> usize {
    diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count()
}
