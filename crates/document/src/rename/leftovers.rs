//! Text in code that still spells a field or an option after its rename. It may or may not mean that, so it is only found.

use std::sync::Arc;

use planwire_builtin::Construct;
use planwire_python_syntax::tree::{Expr, Kind, Piece};

use crate::{Document, Step};

/// A step whose code, or an expression of which, has such text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Leftover {
    /// The tool whose body the step is in.
    pub body: Option<String>,
    pub step: String,
}

/// `document` is the one in which `old` has become `new`.
pub fn leftovers(document: &Document, old: &str, new: &str) -> Vec<Leftover> {
    let is_spelt = |expr: &Expr| match &expr.kind {
        Kind::Text(text) => spells(text, old, new),
        // With spaces, what stands between an f-string's fields is prose.
        Kind::Format(pieces) => pieces.iter().any(
            |piece| matches!(piece, Piece::Text(text) if !text.contains(char::is_whitespace) && spells(text, old, new)),
        ),
        _ => false,
    };
    let mut found = Vec::new();
    let mut look_in = |body: Option<&str>, steps: &[Arc<Step>]| {
        let has_text = |step: &&Arc<Step>| {
            step.program().into_iter().flatten().flat_map(|program| &program.body).any(|line| line.has(&is_spelt))
        };
        for step in steps.iter().filter(has_text) {
            // An expression is written in the form of the step that it gives an argument.
            let reads_it = |other: &&Arc<Step>| other.references().any(|(_, wire)| wire.step == step.id());
            let reader = step.is(Construct::Value).then(|| steps.iter().find(reads_it)).flatten();
            let leftover = Leftover { body: body.map(str::to_owned), step: reader.unwrap_or(step).id().to_owned() };
            if !found.contains(&leftover) {
                found.push(leftover);
            }
        }
    };
    look_in(None, document.steps());
    for tool in document.tools().iter().filter(|tool| tool.json().get("workflow").is_some()) {
        tool.body().into_iter().for_each(|body| look_in(Some(tool.name()), &body.steps.0));
    }
    found
}

/// As a whole word, so that a template or a pattern counts, and in any case, since code may compare in another.
fn spells(text: &str, old: &str, new: &str) -> bool {
    let old = old.to_lowercase();
    let text = if new.to_lowercase().contains(&old) { text.replace(new, "_") } else { text.to_owned() }.to_lowercase();
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let stands_alone = |at: usize| !text[..at].ends_with(is_in_word) && !text[at + old.len()..].starts_with(is_in_word);
    !old.is_empty() && text.match_indices(&old).any(|(at, _)| stands_alone(at))
}
