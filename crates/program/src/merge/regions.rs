//! Lays the changes of two sides over each other, be they of statements or of words.

use std::ops::Range;

use super::alignment::{Hunk, hunks};
use super::units::words;

/// A stretch of the base, and what each side has made of it.
pub(super) struct Region {
    pub base: Range<usize>,
    pub sides: [Range<usize>; 2],
}

/// All of the base, cut wherever that cuts no hunk. What both sides add at one place is one region.
pub(super) fn regions(length: usize, changes: &[Vec<Hunk>; 2]) -> Vec<Region> {
    let mut waiting = Vec::from_iter((0..2).flat_map(|side| changes[side].iter().map(move |hunk| (side, hunk))));
    waiting.sort_by_key(|(_, hunk)| (hunk.old.start, hunk.old.end));
    let (mut waiting, mut all) = (waiting.into_iter().peekable(), Vec::new());
    let kept = |base: Range<usize>, dealt: [usize; 2]| Region { sides: dealt.map(|at| at..at + base.len()), base };
    // How far the base, and each side, has been dealt out.
    let (mut done, mut dealt) = (0, [0, 0]);
    while let Some((_, first)) = waiting.peek() {
        let (mut old, mut last) = (first.old.clone(), [None::<&Hunk>; 2]);
        while let Some((side, hunk)) = waiting.next_if(|(_, hunk)| hunk.old.start < old.end || hunk.old == old) {
            old.end = old.end.max(hunk.old.end);
            last[side] = Some(hunk);
        }
        all.push(kept(done..old.start, dealt));
        let sides = [0, 1].map(|side| {
            let start = dealt[side] + old.start - done;
            dealt[side] = last[side].map_or(start + old.len(), |hunk| hunk.new.end + old.end - hunk.old.end);
            start..dealt[side]
        });
        done = old.end;
        all.push(Region { base: old, sides });
    }
    all.push(kept(done..length, dealt));
    all
}

impl Region {
    pub fn units<'a>(&self, base: &'a [&'a str], sides: [&'a [&'a str]; 2]) -> [&'a [&'a str]; 3] {
        [&base[self.base.clone()], &sides[0][self.sides[0].clone()], &sides[1][self.sides[1].clone()]]
    }
}

/// The side that has all changes, unless the two have changed the base in two ways.
pub(super) fn agreed([base, typed, current]: [&[&str]; 3]) -> Option<usize> {
    (current == base || current == typed).then_some(0).or((typed == base).then_some(1))
}

pub(super) fn by_words(base: &str, typed: &str, current: &str) -> Option<String> {
    let [base, typed, current] = [base, typed, current].map(words);
    let changes = [&typed, &current].map(|side| hunks(&base, side));
    let merged = |region: &Region| {
        let units @ [base, typed, current] = region.units(&base, [&typed, &current]);
        let adds_arguments = base.is_empty() && [typed, current].iter().all(|it| it.first() == Some(&","));
        let agreed = agreed(units).map(|side| units[1 + side].concat());
        agreed.or_else(|| adds_arguments.then(|| [current, typed].concat().concat()))
    };
    regions(base.len(), &changes).iter().map(merged).collect()
}
