//! The parts of a phrase that are about the time of day: times, a part of the day, a stretch of hours, a zone.

use planwire_schedule::ScheduleError;

use super::clock::Clock;
use super::words::{Cursor, number};

/// Each part of a day, with the hour that it stands for alone.
const PARTS: [(&str, u8); 4] = [("morning", 8), ("afternoon", 14), ("evening", 18), ("night", 22)];

/// People say "EST" all year, and mean the clocks of a place.
const ZONES: [(&str, &str); 8] = [
    ("utc gmt", "UTC"),
    ("cet cest", "Europe/Berlin"),
    ("bst uk", "Europe/London"),
    ("et est edt eastern", "America/New_York"),
    ("ct cdt central", "America/Chicago"),
    ("mt mst mdt mountain", "America/Denver"),
    ("pt pst pdt pacific", "America/Los_Angeles"),
    ("jst", "Asia/Tokyo"),
];

pub(super) fn part_of_day(word: &str) -> Option<u8> {
    PARTS.into_iter().find(|(name, _)| word.strip_suffix('s').unwrap_or(word) == *name).map(|(_, hour)| hour)
}

/// "At 8 in the evening" is 20, and "at 2 at night" is 2.
pub(super) fn within_part(clock: Clock, part: u8) -> Clock {
    let hour = match (clock.hour, part) {
        _ if !clock.is_open => clock.hour,
        (12, 22) => 0,
        (1..=5, 22) | (_, 8) | (12, _) => clock.hour,
        (hour, _) => hour + 12,
    };
    Clock { hour, is_open: false, ..clock }
}

/// Such as "at 8, 12 and 5pm". A number alone needs the "at".
pub(super) fn times(cursor: &mut Cursor<'_>) -> Option<Vec<Clock>> {
    let mut is_first = true;
    cursor.list(|ahead| {
        let (follows_and, has_at) = (
            ahead.last().is_some_and(|last| last.is("and")),
            ahead.words(&["at", "about around"]) || ahead.word("at around @").is_some(),
        );
        let clock = Clock::read(ahead)?;
        let is_listed = follows_and || ahead.last()?.mark.is_some() || ahead.is_next("and");
        (has_at || !clock.is_bare || (!is_first && is_listed)).then_some(())?;
        is_first = false;
        let part = ahead
            .attempt(|ahead| (ahead.words(&["in", "the"]) || ahead.words(&["at"])).then(|| ahead.take(part_of_day))?);
        Some(part.map_or(clock, |part| within_part(clock, part)))
    })
}

/// The minute of "on the hour", "at 15 past", "at half past" or "at minute 15".
pub(super) fn past_the_hour(cursor: &mut Cursor<'_>) -> Option<u8> {
    if cursor.words(&["on", "the", "hour"]) {
        return Some(0);
    }
    cursor.word("at")?;
    if cursor.word("minute").is_some() {
        return cursor.take(number).filter(|minute| *minute < 60);
    }
    let minute = cursor.take(|word| match word {
        "half" => Some(30),
        "quarter" => Some(15),
        _ => number(word).filter(|minute| *minute < 60),
    })?;
    cursor.word("minutes");
    cursor.word("past")?;
    cursor.words(&["the", "hour"]);
    Some(minute)
}

/// The whole hours of "between 9 and 17", "from 9am to 5pm" or "from 9-5".
pub(super) fn stretch(cursor: &mut Cursor<'_>) -> Option<(u8, u8)> {
    cursor.word("between from")?;
    let joined = cursor
        .take(|word| word.split_once(['-', '–']).and_then(|(from, to)| Clock::in_word(from).zip(Clock::in_word(to))));
    let (from, to) = match joined {
        Some(both) => both,
        None => (Clock::read(cursor)?, cursor.word("and to until till - –").and_then(|_| Clock::read(cursor))?),
    };
    let is_afternoon = to.is_open && to.hour < from.hour && from.hour <= 12;
    let end = if is_afternoon { to.hour + 12 } else { to.hour };
    (from.minute == 0 && to.minute == 0 && end != from.hour).then_some((from.hour, end))
}

/// Such as "UTC", "Europe/Berlin", "Pacific time" or "New York time".
pub(super) fn zone(cursor: &mut Cursor<'_>) -> Option<String> {
    cursor.word("in");
    let first = cursor.peek()?;
    let usual = ZONES.into_iter().find(|(names, _)| first.is(names)).map(|(_, zone)| zone.to_owned());
    let is_name = |ahead: &Cursor<'_>| {
        ahead.peek().is_some_and(|word| word.text.trim_start_matches('(').starts_with(char::is_uppercase))
    };
    let mut name = Vec::new();
    while name.len() < 3 && is_name(cursor) && !cursor.is_next("time") {
        name.push(cursor.peek()?.text.trim_matches(['(', ')']));
        cursor.at += 1;
        if cursor.last()?.mark.is_some() || usual.is_some() || name[0].contains('/') {
            break;
        }
    }
    cursor.at += usize::from(name.is_empty() && usual.is_some());
    let says_time = cursor.last()?.mark.is_none() && cursor.word("time").is_some();
    if usual.is_some() {
        return usual.filter(|_| says_time || first.lower.len() <= 4);
    }
    let name = Some(name.join("_")).filter(|name| !name.is_empty() && (says_time || name.contains('/')))?;
    match planwire_schedule::faults("* * * * *", &name).unwrap_or_default().pop() {
        Some(ScheduleError::Zone { meant, .. }) => meant.or(says_time.then_some(name)),
        _ => Some(name),
    }
}
