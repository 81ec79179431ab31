//! Guesses at the name that a misspelt one stands for, and at the source that a place should read.

use planwire_document::Document;
use planwire_language::Reference;
use planwire_value::Path;

use crate::wiring::Profiles;

/// The names compared in one check. With thousands of faults only the first get a guess, which keeps the check linear.
const MOST_COMPARISONS: usize = 40_000;
/// The places whose sources are ranked in one check, for the same reason.
const MOST_RANKINGS: usize = 24;
/// The fields gone through in one check to say which there are, for the same reason.
const MOST_LISTED: usize = 200_000;
const LONGEST_NAME: usize = 100;

#[derive(Default)]
pub(super) struct Suggester<'a> {
    profiles: Profiles<'a>,
    comparisons: usize,
    rankings: usize,
    listed: usize,
}

impl<'a> Suggester<'a> {
    /// The results of `ids`, nearest last, that the place `at` in a step is likely to want, best first.
    pub fn sources(&mut self, document: &'a Document, key: &str, at: &Path, ids: &[&str]) -> Vec<Reference> {
        self.rankings += 1;
        if self.rankings > MOST_RANKINGS { Vec::new() } else { self.profiles.likely_sources(document, key, at, ids) }
    }

    /// Whether a fault may still have advice that goes through all of these fields.
    pub fn may_list<'f>(&mut self, fields: impl Iterator<Item = &'f str>) -> bool {
        let may_list = self.listed < MOST_LISTED;
        if may_list {
            self.listed += fields.count();
        }
        may_list
    }

    /// The candidate that is evidently meant: the closest, if it is close and no other is as close.
    pub fn closest<'c>(&mut self, written: &str, candidates: impl Iterator<Item = &'c str>) -> Option<&'c str> {
        if self.comparisons >= MOST_COMPARISONS || written.len() > LONGEST_NAME {
            return None;
        }
        let written = folded(written);
        // `fetch_2` is the sibling of `fetch` and `fetch_3`, and no slip for either.
        let stem = written.trim_end_matches(|last: char| last.is_ascii_digit());
        let is_sibling = |other: &str| {
            stem != written && other != written && other.trim_end_matches(|last: char| last.is_ascii_digit()) == stem
        };
        let (mut best, mut is_tied) = (None, false);
        for candidate in candidates {
            self.comparisons += 1;
            let other = folded(candidate);
            let Some(distance) = distance(&written, &other).filter(|_| !is_sibling(&other)) else { continue };
            match best {
                Some((least, name)) if distance >= least => is_tied |= distance == least && name != candidate,
                _ => (best, is_tied) = (Some((distance, candidate)), false),
            }
        }
        best.filter(|_| !is_tied).map(|(_, name)| name)
    }
}

/// Without case and separators, so that `getWeather` is `get_weather`.
pub(super) fn folded(name: &str) -> String {
    name.chars()
        .take(LONGEST_NAME)
        .filter(|character| character.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// `None` when the two are too far apart for one to be a slip for the other.
fn distance(left: &str, right: &str) -> Option<usize> {
    let (short, long) = if left.len() <= right.len() { (left, right) } else { (right, left) };
    let extra = long.len() - short.len();
    if short.len() >= 3 && extra <= 2 * short.len() && (long.starts_with(short) || long.ends_with(short)) {
        return Some(extra);
    }
    let allowed = (long.len() / 4).min(3);
    (extra <= allowed).then(|| strsim::osa_distance(short, long)).filter(|distance| *distance <= allowed)
}
