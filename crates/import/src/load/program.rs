//! A plan that is written as Python.

use planwire_document::{Document, Edit};
use planwire_language::fence::first_block;
use planwire_program::{Fault, is_program};

use super::source::supplied;
use crate::LoadError;

const MOST_LISTED: usize = 10;

/// Which of its names are tools depends on the catalog, so it is not read yet.
#[derive(Debug, Clone, PartialEq)]
pub struct Program(String);

impl Program {
    /// For a file whose name says that it is one.
    pub fn new(text: &str) -> Self {
        Self::in_text(text).unwrap_or_else(|| Self(text.to_owned()))
    }

    pub(super) fn in_text(text: &str) -> Option<Self> {
        let (lines_before, code) = if is_program(text) { (0, text) } else { first_block(text, is_program)? };
        Some(Self("\n".repeat(lines_before) + code))
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    /// The workflow, and the line on which each of its steps and triggers starts. `catalog` gives the tools and schemas.
    pub fn into_document(self, catalog: Option<&Document>) -> Result<(Document, Vec<usize>), LoadError> {
        let mut document = supplied(Document::default(), catalog);
        let reading =
            planwire_program::read(&self.0, &document).map_err(|faults| LoadError::Import(listed(&faults)))?;
        let mut edits = reading.preface.edits_for(&document);
        edits.extend([Edit::ReplaceSteps { steps: reading.steps.clone() }, reading.wording_edit()]);
        document.apply(&Edit::Batch { edits }).map_err(|error| LoadError::Import(error.to_string()))?;
        Ok((document, reading.lines))
    }
}

fn listed(faults: &[Fault]) -> String {
    let lines =
        faults.iter().take(MOST_LISTED).map(|it| format!("At line {}, column {}: {}", it.line, it.column, it.message));
    Vec::from_iter(lines).join("\n")
}
