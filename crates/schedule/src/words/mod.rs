//! A cron line in plain words. They follow from the values that it matches, so two spellings of one line read alike.

mod days;
mod times;

use self::times::Times;
use crate::line::Line;

pub(crate) fn of(line: &Line) -> String {
    let sentence = match (times::of(&line.0.pattern), days::of(line)) {
        (Times::At(times), None) => format!("every day at {times}"),
        (Times::At(times), Some(days)) => format!("{} at {times}", days.leading),
        (Times::Every(interval), None) => interval,
        (Times::Every(interval), Some(days)) => format!("{interval} {}", days.trailing),
    };
    let mut letters = sentence.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// `a, b and c`.
fn listed(parts: impl IntoIterator<Item = String>) -> String {
    let mut parts = Vec::from_iter(parts);
    let last = parts.pop().unwrap_or_default();
    if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) }
}

/// The first and last of each stretch of values that follow one another.
fn stretches(values: &[u16]) -> impl Iterator<Item = (u16, u16)> {
    values.chunk_by(|one, next| one + 1 == *next).filter_map(|run| Some((*run.first()?, *run.last()?)))
}

/// Each value's name, with three or more in a row as `first to last`.
fn named(values: &[u16], name: impl Fn(u16) -> String) -> Vec<String> {
    let stretch = |(first, last): (u16, u16)| match last - first {
        0 | 1 => Vec::from_iter((first..=last).map(&name)),
        _ => vec![format!("{} to {}", name(first), name(last))],
    };
    stretches(values).flat_map(stretch).collect()
}
