//! A three-way merge by statements, and within one by words. A merge by lines, as in version control, takes changes to
//! neighbouring lines for a conflict, and in a plan of a few lines most changes are neighbours.

use std::cmp::Reverse;

use super::Merged;
use super::alignment::{Alignment, Hunk};
use super::moves::{Row, Stretch, Texts, carry_additions, settled};
use super::regions::{Region, agreed, by_words, regions};
use super::units::{assignment, margin, statements, words};

pub fn merge(base: &str, typed: &str, current: &str) -> Merged {
    let ended =
        |text: &str| if text.is_empty() || text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") };
    let whole = [base, typed, current].map(ended);
    let [base, typed, current] = whole.each_ref().map(|text| statements(text));
    let alignments = &[&typed, &current].map(|side| Alignment::of(&base, side));
    let found = Texts { base: &base, sides: [&typed, &current], alignments };
    let carried = [0, 1].map(|side| carry_additions(&found, side));
    let [typed, current] = carried.each_ref().map(|side| Vec::from_iter(side.iter().map(String::as_str)));
    let texts = Texts { sides: [&typed, &current], ..found };
    let changes = [0, 1].map(|side| alignments[side].changes(&base, texts.sides[side], &|old| texts.is_moved(old)));
    let changes = [0, 1].map(|side| texts.parted(side, &changes));
    let stretches = Vec::from_iter(regions(base.len(), &changes).iter().map(|region| texts.stretch(region)));
    let renames = [0, 1].map(|side| texts.renames(side, &changes[side]));
    Merged { pieces: settled(&texts, &stretches), renames }
}

impl Texts<'_> {
    /// The changes of `side`, with each deletion cut where the other side has moved statements in between. Those that
    /// went into a deleted block stay a conflict.
    fn parted(&self, side: usize, changes: &[Vec<Hunk>; 2]) -> Vec<Hunk> {
        let (other, mut all) = (1 - side, Vec::new());
        for Hunk { old, new } in &changes[side] {
            let is_between =
                |hunk: &&Hunk| hunk.old.is_empty() && old.start < hunk.old.start && hunk.old.start < old.end;
            let has_only_moved = |at: usize| {
                let is_outside = margin(self.sides[other][at]).len() <= margin(self.base[old.start]).len();
                self.alignments[other].origins[at].is_some() && is_outside
            };
            let cuts = changes[other]
                .iter()
                .filter(is_between)
                .filter(|hunk| new.is_empty() && hunk.new.clone().all(has_only_moved));
            let mut start = old.start;
            for end in cuts.map(|hunk| hunk.old.start).chain([old.end]) {
                all.push(Hunk { old: start..end, new: new.clone() });
                start = end;
            }
        }
        all
    }

    fn stretch(&self, region: &Region) -> Stretch {
        let row = |side: usize, at: usize| match self.alignments[side].origins[at].filter(|old| self.is_moved(*old)) {
            Some(old) => Row::Moved { old, side },
            None => Row::Text(self.sides[side][at].to_owned()),
        };
        let rows = |side: usize| Vec::from_iter(region.sides[side].clone().map(|at| row(side, at)));
        let units = region.units(self.base, self.sides);
        let both = match units {
            // Its old place is kept in reserve, as its new one may be lost in a conflict.
            [[_], ..] if self.is_moved(region.base.start) => Some([rows(0), rows(1)].concat()),
            _ if let Some(side) = agreed(units) => Some(rows(side)),
            [[], ..] => {
                let mut order = [1, 0];
                order.sort_by_key(|side| place_of(units[1 + side]));
                Some(order.map(rows).concat())
            }
            [[base], [typed], [current]] => by_words(base, typed, current).map(|text| vec![Row::Text(text)]),
            _ => None,
        };
        both.map_or_else(|| [rows(0), rows(1)], |both| [both.clone(), both])
    }

    /// The variables that have another name on this side.
    fn renames(&self, side: usize, changes: &[Hunk]) -> Vec<(String, String)> {
        let Alignment { places, origins, moved } = &self.alignments[side];
        let single = changes.iter().filter(|hunk| hunk.old.len() == 1 && hunk.new.len() == 1);
        let edited = single.map(|hunk| (hunk.old.start, hunk.new.start));
        let edited = edited.filter(|(old, new)| origins[*new].is_none_or(|origin| origin == *old));
        let moved = (0..places.len()).filter(|old| moved.contains(old)).filter_map(|old| Some((old, places[old]?)));
        let rename = |(old, new): (usize, usize)| {
            let ((old, called), (new, calls)) = assignment(self.base[old]).zip(assignment(self.sides[side][new]))?;
            (old != new && called == calls).then(|| (old.to_owned(), new.to_owned()))
        };
        edited.chain(moved).filter_map(rename).collect()
    }
}

/// Of two additions at one place, the one that goes on with a block comes first. One that opens a block for the lines
/// below, or returns, comes last.
fn place_of(statements: &[&str]) -> (Reverse<usize>, bool, bool) {
    let depth = statements.iter().find(|statement| !statement.trim().is_empty()).map_or(0, |first| margin(first).len());
    let opens = statements.last().is_some_and(|last| last.trim_end().ends_with(':'));
    let returns = |statement: &&str| statement.get(depth..).is_some_and(|code| words(code).first() == Some(&"return"));
    (Reverse(depth), opens, statements.iter().any(returns))
}
