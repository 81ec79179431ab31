//! What one side has made of each statement of the base.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::units::assignment;

/// From this likeness on, a new statement is taken for an edit of an old one.
const ALIKE: f64 = 0.6;
/// The search for such edits is cubic, so a larger change is not searched.
const MOST_PAIRS: usize = 900;

/// Units of the base, and those that one side has in their place.
pub(super) struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// A statement's place in the base, and in the side.
type Pair = (usize, usize);

pub(super) struct Alignment {
    /// For each statement of the base, its place in the side, edited or not.
    pub places: Vec<Option<usize>>,
    /// For each statement of the side, its place in the base.
    pub origins: Vec<Option<usize>>,
    /// The statements of the base that have left their order.
    pub moved: HashSet<usize>,
}

impl Alignment {
    pub fn of(base: &[&str], side: &[&str]) -> Self {
        let mut all = Self { places: vec![None; base.len()], origins: vec![None; side.len()], moved: HashSet::new() };
        let changes = hunks(base, side);
        let kept_old = outside(changes.iter().map(|hunk| &hunk.old), base.len());
        let kept_new = outside(changes.iter().map(|hunk| &hunk.new), side.len());
        kept_old.into_iter().zip(kept_new).for_each(|pair| all.join(pair));
        // These come first, since a statement that takes the place of a moved one is often much like it.
        all.join_twins(base, side, |statement| Some((statement.trim(), "")).filter(|(code, _)| !code.is_empty()));
        all.join_twins(base, side, assignment);
        let in_place: HashSet<usize> =
            changes.iter().flat_map(|hunk| all.pair_up(hunk.old.clone(), hunk.new.clone(), base, side)).collect();
        all.join_strays(base, side);
        let changed = changes.iter().flat_map(|hunk| hunk.old.clone());
        all.moved = changed.filter(|old| all.places[*old].is_some() && !in_place.contains(old)).collect();
        all
    }

    fn join(&mut self, (old, new): Pair) {
        (self.places[old], self.origins[new]) = (Some(new), Some(old));
    }

    fn are_free(&self, (old, new): Pair) -> bool {
        self.places[old].is_none() && self.origins[new].is_none()
    }

    /// Joins the statements that are alone on their sides in having some mark.
    fn join_twins(&mut self, base: &[&str], side: &[&str], mark: fn(&str) -> Option<(&str, &str)>) {
        let mut bearers = HashMap::<_, [Vec<usize>; 2]>::new();
        for (which, (statements, joined)) in [(base, &self.places), (side, &self.origins)].into_iter().enumerate() {
            for (mark, at) in unjoined(joined).into_iter().filter_map(|at| Some((mark(statements[at])?, at))) {
                bearers.entry(mark).or_default()[which].push(at);
            }
        }
        for [old, new] in bearers.into_values() {
            if let ([old], [new]) = (&old[..], &new[..]) {
                self.join((*old, *new));
            }
        }
    }

    /// Joins the statements of a hunk that were only edited, and gives their places in the base.
    fn pair_up(&mut self, old: Range<usize>, new: Range<usize>, base: &[&str], side: &[&str]) -> Vec<usize> {
        if old.len() * new.len() > MOST_PAIRS {
            for pair in old.clone().zip(new.clone()) {
                if old.len() == new.len() && self.are_free(pair) {
                    self.join(pair);
                }
            }
            let mut rest = new;
            let is_in_order = |old: &usize| {
                self.places[*old].filter(|at| rest.contains(at)).inspect(|at| rest.start = at + 1).is_some()
            };
            return old.filter(is_in_order).collect();
        }
        let is_joined = |(old, new): Pair| self.places[old] == Some(new);
        let pairs = old.clone().flat_map(|old| new.clone().map(move |new| (old, new)));
        let scored = pairs.filter(|it| is_joined(*it) || self.are_free(*it)).map(|(old, new)| {
            (likeness(base[old], side[new]) + f64::from(u8::from(is_joined((old, new)))), (old, new))
        });
        let best = scored.filter(|(score, _)| *score >= ALIKE).max_by(|one, other| one.0.total_cmp(&other.0));
        let Some((_, (at, to))) = best else { return Vec::new() };
        self.join((at, to));
        let before = self.pair_up(old.start..at, new.start..to, base, side);
        [before, vec![at], self.pair_up(at + 1..old.end, to + 1..new.end, base, side)].concat()
    }

    /// Joins what was both moved and edited. Under another name, a statement has to say just what it said.
    fn join_strays(&mut self, base: &[&str], side: &[&str]) {
        let (gone, added) = (unjoined(&self.places), unjoined(&self.origins));
        if gone.len() * added.len() > MOST_PAIRS {
            return;
        }
        let score = |(old, new): Pair| {
            let [(name, value), (new_name, new_value)] = [base[old], side[new]].map(|statement| {
                let code = statement.trim();
                code.split_once(" = ").filter(|_| assignment(code).is_some()).unwrap_or(("", code))
            });
            match value {
                "" => 0.0,
                _ if value == new_value => 2.0,
                _ if name == new_name => strsim::sorensen_dice(value, new_value),
                _ => 0.0,
            }
        };
        let pairs = gone.iter().flat_map(|old| added.iter().map(move |new| (*old, *new)));
        let mut alike = Vec::from_iter(pairs.map(|pair| (score(pair), pair)).filter(|(score, _)| *score >= ALIKE));
        alike.sort_by(|one, other| other.0.total_cmp(&one.0));
        for (_, pair) in alike {
            if self.are_free(pair) {
                self.join(pair);
            }
        }
    }

    /// The side's changes. A statement that was only edited has a hunk of its own, as has one that either side has moved.
    pub fn changes(&self, base: &[&str], side: &[&str], is_moved: &dyn Fn(usize) -> bool) -> Vec<Hunk> {
        let places = self.places.iter().enumerate().filter(|(old, _)| !self.moved.contains(old));
        let stayed = places.filter_map(|(old, new)| Some((old, (*new)?)));
        let (mut all, mut old_at, mut new_at) = (Vec::new(), 0, 0);
        for (old, new) in stayed.chain([(base.len(), side.len())]) {
            let has_new_code = self.origins[new_at..new].contains(&None);
            if new_at < new && (old_at == old || is_moved(old_at) || !has_new_code) {
                all.push(Hunk { old: old_at..old_at, new: new_at..new });
                new_at = new;
            }
            while old_at < old {
                let end =
                    if is_moved(old_at) { old_at + 1 } else { (old_at..old).find(|it| is_moved(*it)).unwrap_or(old) };
                all.push(Hunk { old: old_at..end, new: new_at..new });
                (old_at, new_at) = (end, new);
            }
            all.extend((base.get(old) != side.get(new)).then(|| Hunk { old: old..old + 1, new: new..new + 1 }));
            (old_at, new_at) = (old + 1, new + 1);
        }
        all
    }
}

fn likeness(old: &str, new: &str) -> f64 {
    let is_namesake = assignment(old).is_some_and(|head| assignment(new) == Some(head));
    strsim::sorensen_dice(old, new) + f64::from(u8::from(is_namesake))
}

fn unjoined(places: &[Option<usize>]) -> Vec<usize> {
    (0..places.len()).filter(|at| places[*at].is_none()).collect()
}

/// The numbers below `end` that none of these ascending ranges has.
fn outside<'a>(ranges: impl Iterator<Item = &'a Range<usize>>, end: usize) -> Vec<usize> {
    let (mut all, mut next) = (Vec::new(), 0);
    for range in ranges {
        all.extend(next..range.start);
        next = range.end;
    }
    all.extend(next..end);
    all
}

pub(super) fn hunks(base: &[&str], side: &[&str]) -> Vec<Hunk> {
    let steps = capture_diff_slices(Algorithm::Myers, base, side).into_iter().map(|step| step.as_tag_tuple());
    let (mut all, mut old_at, mut new_at) = (Vec::new(), 0, 0);
    let equal = steps.filter(|(tag, ..)| *tag == DiffTag::Equal).map(|(_, old, new)| (old, new));
    for (old, new) in equal.chain([(base.len()..base.len(), side.len()..side.len())]) {
        if old.start > old_at || new.start > new_at {
            all.push(Hunk { old: old_at..old.start, new: new_at..new.start });
        }
        (old_at, new_at) = (old.end, new.end);
    }
    all
}
