//! A statement that a side has moved ends up in one place, with the edits of both sides.

use std::collections::HashMap;

use super::alignment::Alignment;
use super::regions::by_words;
use super::units::{margin, shifted};
use super::{Conflict, Piece};

/// The statements of the three texts. Whatever comes in twos has the typed side first.
pub(super) struct Texts<'a> {
    pub base: &'a [&'a str],
    pub sides: [&'a [&'a str]; 2],
    pub alignments: &'a [Alignment; 2],
}

impl Texts<'_> {
    pub fn is_moved(&self, old: usize) -> bool {
        self.alignments.iter().any(|side| side.moved.contains(&old))
    }

    fn version(&self, old: usize, side: usize) -> Option<&str> {
        self.alignments[side].places[old].map(|at| self.sides[side][at])
    }

    /// What a moved statement says at the place that `side` has for it. Deleted on the other side, it is gone unless
    /// it was edited too.
    fn wording(&self, old: usize, side: usize, winner: usize) -> String {
        let versions = [0, 1].map(|side| self.version(old, side));
        let (base, own) = (self.base[old], versions[side].unwrap_or_default());
        let shift = |statement: &str| shifted(statement, margin(own));
        let merged = match versions {
            [Some(typed), Some(current)] => by_words(&shift(base), &shift(typed), &shift(current)),
            _ => (own == base).then(String::new),
        };
        merged.or_else(|| versions[winner].map(shift)).unwrap_or_default()
    }
}

#[derive(Clone)]
pub(super) enum Row {
    Text(String),
    /// The place that one side has for a statement of the base that either has moved.
    Moved {
        old: usize,
        side: usize,
    },
}

/// The rows of a region, for each side as the winner.
pub(super) type Stretch = [Vec<Row>; 2];

/// The statements of `side`. One that it adds to a block that the other side has moved becomes a part of the statement
/// above it, and so goes along.
pub(super) fn carry_additions(texts: &Texts<'_>, side: usize) -> Vec<String> {
    let (statements, origins) = (texts.sides[side], &texts.alignments[side].origins);
    let is_carried = |at: usize| origins[at].is_some_and(|old| texts.alignments[1 - side].moved.contains(&old));
    let mut all = Vec::from_iter(statements.iter().map(|statement| (*statement).to_owned()));
    let (mut open, mut above) = (Vec::<usize>::new(), None);
    for (at, statement) in statements.iter().enumerate().filter(|(_, statement)| !statement.trim().is_empty()) {
        open.retain(|header| margin(statements[*header]).len() < margin(statement).len());
        match above.filter(|above| is_carried(*above) && open.iter().any(|header| is_carried(*header))) {
            _ if origins[at].is_some() => above = Some(at),
            Some(above) => {
                all[above].push_str(statement);
                all[at].clear();
            }
            None => above = None,
        }
        open.push(at);
    }
    all
}

pub(super) fn settled(texts: &Texts<'_>, stretches: &[Stretch]) -> Vec<Piece> {
    let homes = [0, 1].map(|winner| homes(texts, stretches, winner));
    // Where the place of a statement is at issue, one conflict shows both orders.
    let mut reach = Vec::from_iter(0..stretches.len());
    for (old, (one, _)) in &homes[0] {
        if let Some((other, _)) = homes[1].get(old) {
            let first = *one.min(other);
            reach[first] = reach[first].max(*one.max(other));
        }
    }
    let (mut pieces, mut gathered, mut end) = (Vec::new(), [String::new(), String::new()], 0);
    for (at, stretch) in stretches.iter().enumerate() {
        for (winner, text) in gathered.iter_mut().enumerate() {
            for row in &stretch[winner] {
                match row {
                    Row::Text(own) => text.push_str(own),
                    Row::Moved { old, side } if homes[winner].get(old) == Some(&(at, *side)) => {
                        text.push_str(&texts.wording(*old, *side, winner));
                    }
                    Row::Moved { .. } => {}
                }
            }
        }
        end = end.max(reach[at]);
        if end == at {
            let [typed, current] = std::mem::take(&mut gathered);
            pieces.push(if typed == current {
                Piece::Agreed(typed)
            } else {
                Piece::Conflict(Conflict { typed, current })
            });
        }
    }
    pieces
}

/// For each moved statement, the stretch where it ends up, and the side that has it there.
fn homes(texts: &Texts<'_>, stretches: &[Stretch], winner: usize) -> HashMap<usize, (usize, usize)> {
    let mut homes = HashMap::new();
    for (at, row) in stretches.iter().enumerate().flat_map(|(at, it)| it[winner].iter().map(move |row| (at, row))) {
        let Row::Moved { old, side } = *row else { continue };
        // To put a line in a block, or take it out, is to give it another place too.
        let is_shifted = |side: usize| texts.version(old, side).is_some_and(|it| margin(it) != margin(texts.base[old]));
        let rank = |side: usize| (texts.alignments[side].moved.contains(&old) || is_shifted(side), side == winner);
        if homes.get(&old).is_none_or(|(_, rival)| rank(side) > rank(*rival)) {
            homes.insert(old, (at, side));
        }
    }
    homes
}
