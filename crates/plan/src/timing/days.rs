//! Days of the week, of the month and of the year, as cron writes them.

use super::words::Cursor;

const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const MONTHS: &str = "january february march april may june july august september october november december";
const ORDINALS: &str = "first second third fourth fifth";

/// `MON` for "Monday", "Mondays" and "Mon".
fn weekday(word: &str) -> Option<String> {
    let word = word.strip_suffix('s').unwrap_or(word);
    let is_short = |day: &str| (3..=4).contains(&word.len()) && day.starts_with(word) && word != "mond";
    WEEKDAYS.into_iter().find(|day| *day == word || is_short(day)).map(|day| day[..3].to_uppercase())
}

/// Such as `MON,WED` or `MON-FRI`.
pub(super) fn weekdays(cursor: &mut Cursor<'_>) -> Option<String> {
    let mut is_first = true;
    let days = cursor.list(|ahead| {
        if !std::mem::take(&mut is_first) {
            ahead.word("every each on");
        }
        if ahead.words(&["weekday weekdays workday workdays"])
            || ahead.words(&["week work working business", "day days"])
        {
            return Some("MON-FRI".to_owned());
        }
        if ahead.words(&["weekend weekends"]) {
            return Some("SAT,SUN".to_owned());
        }
        let joined =
            ahead.take(|word| word.split_once(['-', '–']).and_then(|(from, to)| weekday(from).zip(weekday(to))));
        if let Some((from, to)) = joined {
            return Some(format!("{from}-{to}"));
        }
        let from = ahead.take(weekday)?;
        let to = ahead.attempt(|ahead| ahead.word("to through thru until till - –").and_then(|_| ahead.take(weekday)));
        Some(to.map_or(from.clone(), |to| format!("{from}-{to}")))
    });
    days.map(|days| days.join(","))
}

/// The days of `all`, or of the week, that are not among `left_out`. Each is as [`weekdays`] writes it.
pub(super) fn except(all: Option<&str>, left_out: &str) -> Option<String> {
    let week = WEEKDAYS.map(|day| day[..3].to_uppercase());
    let has = |days: &str, day: usize| {
        let place = |name: &str| week.iter().position(|known| known == name);
        let mut ranges = days.split(',').map(|part| part.split_once('-').unwrap_or((part, part)));
        ranges.any(|(from, to)| {
            place(from).zip(place(to)).is_some_and(|(from, to)| (day + 7 - from) % 7 <= (to + 7 - from) % 7)
        })
    };
    let kept = (0..7).filter(|day| all.is_none_or(|all| has(all, *day)) && !has(left_out, *day));
    Some(Vec::from_iter(kept.map(|day| week[day].as_str())).join(",")).filter(|kept| !kept.is_empty())
}

/// `JUN` for "June".
pub(super) fn month(word: &str) -> Option<String> {
    MONTHS.split(' ').find(|month| *month == word).map(|month| month[..3].to_uppercase())
}

/// `15` for "15th", and `L` for "last".
fn ordinal(word: &str) -> Option<String> {
    let spelt = || ORDINALS.split(' ').zip(1..).find(|(name, _)| *name == word).map(|(_, number)| number);
    let digits = ["st", "nd", "rd", "th"].into_iter().find_map(|ending| word.strip_suffix(ending)?.parse::<u8>().ok());
    let number = digits.filter(|day| (1..=31).contains(day)).or_else(spelt);
    number.map(|number| number.to_string()).or_else(|| (word == "last").then(|| "L".to_owned()))
}

pub(super) enum OfMonth {
    Dates(String),
    Weekdays(String),
}

/// Such as "the 1st and 15th", "the last day" or "the first Monday".
pub(super) fn of_month(cursor: &mut Cursor<'_>) -> Option<OfMonth> {
    let places = cursor.list(|ahead| {
        ahead.word("the");
        ahead.take(ordinal)
    })?;
    let each = |write: &dyn Fn(&String) -> String| Vec::from_iter(places.iter().map(write)).join(",");
    if let Some(day) = cursor.take(weekday) {
        return Some(OfMonth::Weekdays(each(&|place| format!("{day}#{place}"))));
    }
    if cursor.words(&["weekday workday"]) || cursor.words(&["working business", "day"]) {
        let is_an_end = places.iter().all(|place| place == "1" || place == "L");
        return is_an_end.then(|| OfMonth::Dates(each(&|place| format!("{place}W"))));
    }
    cursor.word("day");
    Some(OfMonth::Dates(places.join(",")))
}

/// The day and the month of "1 March", "the 1st of March" or "March 1st".
pub(super) fn of_year(cursor: &mut Cursor<'_>) -> Option<(String, String)> {
    let day = |word: &str| ordinal(word).or_else(|| ordinal(&format!("{word}th")));
    if let Some(month) = cursor.take(month) {
        return Some((cursor.take(day)?, month));
    }
    cursor.word("the");
    let day = cursor.take(day)?;
    cursor.word("of");
    Some((day, cursor.take(month)?))
}
