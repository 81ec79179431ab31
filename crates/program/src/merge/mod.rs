//! Brings together a text that was being typed, and what became of the steps meanwhile.

mod alignment;
mod clashes;
mod moves;
mod regions;
mod three_way;
mod tools;
mod units;

use planwire_document::Document;
use planwire_on_demand::{Unavailable, on_demand};
use planwire_python_syntax::names::{Names, spliced};
use serde::{Deserialize, Serialize};

use crate::source::Source;
use crate::{Detail, read, write};

on_demand! {
    /// The changes that lead from `base` to `typed`, with those that lead from `base` to `current`.
    pub fn merge(base: &str, typed: &str, current: &str) -> Merged = three_way::merge;
}

/// Lines that both sides have changed, each in its own way. A side that removed them is empty.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Conflict {
    pub typed: String,
    pub current: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Typed,
    Current,
}

#[derive(Debug, Serialize, Deserialize)]
enum Piece {
    Agreed(String),
    Conflict(Conflict),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Merged {
    pieces: Vec<Piece>,
    /// The variables that have another name in the typed text, and in the current one.
    renames: [Vec<(String, String)>; 2],
}

impl Merged {
    /// For a text of which nobody knows what it began as.
    pub fn undecided(conflict: Conflict) -> Self {
        Self { pieces: vec![Piece::Conflict(conflict)], renames: Default::default() }
    }

    pub fn conflicts(&self) -> impl Iterator<Item = &Conflict> {
        self.pieces.iter().filter_map(|piece| if let Piece::Conflict(conflict) = piece { Some(conflict) } else { None })
    }

    /// The text with all changes, and of each conflict the lines of `winner`.
    pub fn text(&self, winner: Side) -> String {
        let pieces = self.pieces.iter().map(|piece| match (piece, winner) {
            (Piece::Agreed(text), _)
            | (Piece::Conflict(Conflict { typed: text, .. }), Side::Typed)
            | (Piece::Conflict(Conflict { current: text, .. }), Side::Current) => text.as_str(),
        });
        let text: String = pieces.collect();
        let [_, renames] = &self.renames;
        let Some(source) = (!renames.is_empty()).then(|| Source::parse(&text).ok()).flatten() else { return text };
        // Lines that were typed meanwhile know a variable by its old name.
        let names = Names::of(&source.program.body);
        let renames = renames.iter().filter(|(old, _)| !names.assigns.contains(&old.as_str()));
        let changes = renames.flat_map(|(old, new)| {
            names.uses().filter(move |(name, _)| name == old).map(move |(_, span)| (span.clone(), new.clone()))
        });
        spliced(&source.text, changes.collect())
    }
}

/// [`merge`] for a whole plan, where `document` has the current steps.
pub fn merge_plan(base: &str, typed: &str, document: &Document) -> Result<Merged, Unavailable> {
    let current = write(document, Detail::Exact).text;
    let [base, mut typed] =
        tools::with_current_names(base, typed, &current, document).unwrap_or_else(|| [base, typed].map(str::to_owned));
    let mut as_typed = merge(&base, &typed, &current)?;
    if let Some(freed) = clashes::with_free_names(&base, &typed, &current, &as_typed.renames) {
        as_typed = merge(&base, &freed, &current)?;
        typed = freed;
    }
    if as_typed.conflicts().next().is_none() {
        return Ok(as_typed);
    }
    // A line may differ from the written one only in how it is spelt, which is no change.
    let mut applied = document.clone();
    if !read(&typed, document).is_ok_and(|reading| applied.apply(&reading.edit_for(document)).is_ok()) {
        return Ok(as_typed);
    }
    let as_written = merge(&base, &write(&applied, Detail::Exact).text, &current)?;
    Ok(if as_written.conflicts().count() < as_typed.conflicts().count() { as_written } else { as_typed })
}
