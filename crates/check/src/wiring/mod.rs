//! Which result an argument is likely to want, judged by the words and types of both.
//!
//! Scores are weighted sums of evidence. `docs/drafts.md` says how the weights were fitted, and what they reach.

pub mod profile;
mod sources;
pub mod terms;
pub mod weights;
pub mod wires;

pub(crate) use self::sources::Profiles;
pub use self::sources::{Wiring, auto_wire, best_source};

/// The places of the highest scores above zero, best first. Of equal ones the earlier comes first.
pub fn best_first(scores: &[f64], most: usize) -> Vec<usize> {
    let mut best: Vec<usize> = Vec::new();
    for (index, &score) in scores.iter().enumerate().filter(|(_, score)| **score > 0.0) {
        best.insert(best.partition_point(|&other| scores[other] >= score), index);
        best.truncate(most);
    }
    best
}

/// `weight` if the evidence is there.
pub fn given(is_there: bool, weight: f64) -> f64 {
    if is_there { weight } else { 0.0 }
}
