//! A three-way merge by statements, and within one by words. A merge by lines, as in version control, takes changes to
//! neighbouring lines for a conflict, and in a plan of a few lines most changes are neighbours.

use std::ops::Range;

use planwire_python_syntax::names::is_identifier;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{Conflict, Merged, Piece};

/// From this likeness on, a new statement is taken for an edit of an old one.
const ALIKE: f64 = 0.6;
/// The search for such edits is cubic, so a larger change is not searched.
const MOST_PAIRS: usize = 900;

/// Units of the base, and those that one side has in their place.
struct Hunk {
    old: Range<usize>,
    new: Range<usize>,
}

/// A stretch of the base, and what each side has made of it.
struct Region<'a> {
    base: &'a [&'a str],
    typed: &'a [&'a str],
    current: &'a [&'a str],
}

pub fn merge(base: &str, typed: &str, current: &str) -> Merged {
    let ended =
        |text: &str| if text.is_empty() || text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") };
    let texts = [base, typed, current].map(ended);
    let [base, typed, current] = texts.each_ref().map(|text| statements(text));
    let changes = [&typed, &current]
        .map(|side| Vec::from_iter(hunks(&base, side).into_iter().flat_map(|hunk| paired(hunk, &base, side))));
    let rename = |hunk: &Hunk| {
        let ([old], [new]) = (&base[hunk.old.clone()], &current[hunk.new.clone()]) else { return None };
        let ((old, _), (new, _)) = assignment(old).zip(assignment(new)).filter(|(old, new)| old.1 == new.1)?;
        (old != new).then(|| (old.to_owned(), new.to_owned()))
    };
    let renames = changes[1].iter().filter_map(rename).collect();
    Merged { pieces: regions(&base, [&typed, &current], &changes).iter().map(Region::piece).collect(), renames }
}

/// The variable that a statement assigns, and what it calls.
fn assignment(statement: &str) -> Option<(&str, &str)> {
    let (name, value) = statement.trim_start().split_once(" = ").filter(|(name, _)| is_identifier(name))?;
    Some((name, value.split('(').next()?))
}

/// The lines, with those of a call that has a line for each argument as one.
fn statements(text: &str) -> Vec<&str> {
    let (mut all, mut start, mut end, mut is_open) = (Vec::new(), 0, 0, false);
    for line in text.split_inclusive('\n') {
        let code = line.trim();
        if !is_open && !code.starts_with([')', ']', '}']) && end > start {
            all.push(&text[start..end]);
            start = end;
        }
        end += line.len();
        if !code.starts_with('#') {
            is_open = code.ends_with(['(', '[', '{', ',']);
        }
    }
    all.extend((end > start).then(|| &text[start..]));
    all
}

/// A text in quotes is one word, as is a number, so that two edits of one value are never blended.
fn words(mut text: &str) -> Vec<&str> {
    let mut all = Vec::new();
    while let Some(first) = text.chars().next() {
        let run = |is_part: &dyn Fn(char) -> bool| text.find(|next| !is_part(next)).unwrap_or(text.len());
        let length = match first {
            '"' | '\'' => {
                let mut is_escaped = false;
                let closes = |next: char| {
                    let is_literal = is_escaped;
                    is_escaped = !is_literal && next == '\\';
                    !is_literal && next == first
                };
                text[1..].find(closes).map_or(1, |at| at + 2)
            }
            '0'..='9' => run(&|next| next.is_alphanumeric() || "._".contains(next)),
            _ if first.is_alphanumeric() || first == '_' => run(&|next| next.is_alphanumeric() || next == '_'),
            _ if first.is_whitespace() => run(&char::is_whitespace),
            _ => first.len_utf8(),
        };
        all.push(&text[..length]);
        text = &text[length..];
    }
    all
}

fn hunks(base: &[&str], side: &[&str]) -> Vec<Hunk> {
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

/// `hunk` cut up so that each statement that was only edited has a hunk of its own.
fn paired(hunk: Hunk, base: &[&str], side: &[&str]) -> Vec<Hunk> {
    let Hunk { old, new } = hunk;
    let pair = |old: usize, new: usize| Hunk { old: old..old + 1, new: new..new + 1 };
    let is_large = old.len() * new.len() > MOST_PAIRS;
    if is_large && old.len() == new.len() {
        return old.zip(new).map(|(old, new)| pair(old, new)).collect();
    }
    let likeness = |(old, new): (usize, usize)| {
        let is_namesake = assignment(base[old]).is_some_and(|head| assignment(side[new]) == Some(head));
        (strsim::sorensen_dice(base[old], side[new]) + f64::from(u8::from(is_namesake)), old, new)
    };
    let pairs = old.clone().filter(|_| !is_large).flat_map(|old| new.clone().map(move |new| (old, new)));
    match pairs.map(likeness).filter(|(score, ..)| *score >= ALIKE).max_by(|one, other| one.0.total_cmp(&other.0)) {
        Some((_, at, to)) => {
            let mut all = paired(Hunk { old: old.start..at, new: new.start..to }, base, side);
            all.push(pair(at, to));
            all.extend(paired(Hunk { old: at + 1..old.end, new: to + 1..new.end }, base, side));
            all
        }
        None => Vec::from_iter((!old.is_empty() || !new.is_empty()).then_some(Hunk { old, new })),
    }
}

/// All of the base, cut wherever that cuts no hunk. What both sides add at one place is one region.
fn regions<'a>(base: &'a [&'a str], sides: [&'a [&'a str]; 2], changes: &[Vec<Hunk>; 2]) -> Vec<Region<'a>> {
    let mut waiting = Vec::from_iter((0..2).flat_map(|side| changes[side].iter().map(move |hunk| (side, hunk))));
    waiting.sort_by_key(|(_, hunk)| (hunk.old.start, hunk.old.end));
    let (mut waiting, mut all) = (waiting.into_iter().peekable(), Vec::new());
    let kept = |units| Region { base: units, typed: units, current: units };
    // How far the base, and each side, has been dealt out.
    let (mut done, mut dealt) = (0, [0, 0]);
    while let Some((_, first)) = waiting.peek() {
        let (mut old, mut last) = (first.old.clone(), [None::<&Hunk>; 2]);
        while let Some((side, hunk)) = waiting.next_if(|(_, hunk)| hunk.old.start < old.end || hunk.old == old) {
            old.end = old.end.max(hunk.old.end);
            last[side] = Some(hunk);
        }
        all.push(kept(&base[done..old.start]));
        let [typed, current] = [0, 1].map(|side| {
            let start = dealt[side] + old.start - done;
            dealt[side] = last[side].map_or(start + old.len(), |hunk| hunk.new.end + old.end - hunk.old.end);
            &sides[side][start..dealt[side]]
        });
        done = old.end;
        all.push(Region { base: &base[old], typed, current });
    }
    all.push(kept(&base[done..]));
    all
}

impl Region<'_> {
    /// Its text, unless the sides have changed it in two ways.
    fn agreed(&self) -> Option<String> {
        let Self { base, typed, current } = self;
        (current == base || current == typed)
            .then_some(typed)
            .or((typed == base).then_some(current))
            .map(|it| it.concat())
    }

    /// For a region of statements.
    fn piece(&self) -> Piece {
        let both = || match (self.base, self.typed, self.current) {
            ([], typed, current) => {
                let mut added = [current, typed];
                added.sort_by_key(|statements| place_of(statements));
                Some(added.concat().concat())
            }
            ([base], [typed], [current]) => by_words(base, typed, current),
            _ => None,
        };
        let conflict = || Piece::Conflict(Conflict { typed: self.typed.concat(), current: self.current.concat() });
        self.agreed().or_else(both).map_or_else(conflict, Piece::Agreed)
    }
}

/// Of two additions at one place, the one that goes on with a block comes first, and one that returns comes last.
fn place_of(statements: &[&str]) -> (std::cmp::Reverse<usize>, bool) {
    let first = statements.iter().find(|statement| !statement.trim().is_empty());
    let margin = first.map_or(0, |first| first.len() - first.trim_start().len());
    let returns = |statement: &&str| statement.get(margin..).is_some_and(|code| words(code).first() == Some(&"return"));
    (std::cmp::Reverse(margin), statements.iter().any(returns))
}

fn by_words(base: &str, typed: &str, current: &str) -> Option<String> {
    let [base, typed, current] = [base, typed, current].map(words);
    let changes = [&typed, &current].map(|side| hunks(&base, side));
    let merged = |region: &Region<'_>| {
        let adds_arguments =
            region.base.is_empty() && [region.typed, region.current].iter().all(|it| it.first() == Some(&","));
        region.agreed().or_else(|| adds_arguments.then(|| [region.current, region.typed].concat().concat()))
    };
    regions(&base, [&typed, &current], &changes).iter().map(merged).collect()
}
