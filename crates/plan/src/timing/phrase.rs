//! One phrase that says when, read part by part in any order, and the cron lines that it comes to.

use super::clock::Clock;
use super::days::{self, OfMonth};
use super::times::{self, part_of_day, within_part};
use super::words::{Cursor, number};

/// For a phrase that names a day and no time.
const USUAL_HOUR: u8 = 9;

/// How a phrase says that it is not about one occasion.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) enum Recurrence {
    #[default]
    None,
    /// "On Mondays", "on the 1st of the month".
    Plural,
    /// "Daily".
    Adverb,
    Every,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Period {
    Seconds(u8),
    Minutes(u8),
    Hours(u8),
    Day,
    Week,
    Months(u8),
    /// One that no cron line keeps, such as every other week.
    Uneven,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Phrase {
    pub recurrence: Recurrence,
    period: Option<Period>,
    weekdays: Option<String>,
    dates: Option<String>,
    month: Option<String>,
    pub times: Vec<Clock>,
    /// The hours that "morning" and the like stand for.
    parts: Vec<u8>,
    minute: Option<u8>,
    stretch: Option<(u8, u8)>,
    pub zone: Option<String>,
}

type Part = fn(&mut Phrase, &mut Cursor<'_>) -> Option<()>;

impl Phrase {
    /// The phrase at the cursor, and those that "and" joins to it.
    pub fn all_at(cursor: &mut Cursor<'_>) -> Vec<Self> {
        let mut all = Vec::from_iter(Self::read(cursor));
        let joined = |ahead: &mut Cursor<'_>| {
            ahead.word("and")?;
            Self::read(ahead).filter(|it| !it.times.is_empty() && (it.weekdays.is_some() || it.period.is_some()))
        };
        while let Some(further) = all.first().and_then(|_| cursor.attempt(joined)) {
            all.push(further);
        }
        all
    }

    fn read(cursor: &mut Cursor<'_>) -> Option<Self> {
        let parts: [Part; 7] =
            [Self::day_of_month, Self::every, Self::adverb, Self::days, Self::except, Self::months, Self::time];
        let (mut phrase, start) = (Self::default(), cursor.at);
        while cursor.at == start || cursor.last().is_some_and(|last| matches!(last.mark, None | Some(','))) {
            let with = |part: &Part| {
                let mut longer = phrase.clone();
                cursor.attempt(|ahead| part(&mut longer, ahead)).map(|()| longer)
            };
            let Some(longer) = parts.iter().find_map(with) else { break };
            phrase = longer;
        }
        (cursor.at > start).then_some(phrase)
    }

    fn recurs(&mut self, how: Recurrence, period: Option<Period>) {
        self.recurrence = if how > self.recurrence { how } else { self.recurrence };
        let is_within_day = |period| matches!(period, Period::Seconds(_) | Period::Minutes(_) | Period::Hours(_));
        self.period = match (self.period, period) {
            (None, only) | (only, None) => only,
            (Some(Period::Day), Some(shorter)) | (Some(shorter), Some(Period::Day)) if is_within_day(shorter) => {
                Some(shorter)
            }
            (Some(one), Some(other)) => Some(if one == other { one } else { Period::Uneven }),
        };
    }

    fn every(&mut self, cursor: &mut Cursor<'_>) -> Option<()> {
        let is_once = cursor.words(&["once twice", "a an per every each"]);
        let is_twice = is_once && cursor.words[cursor.at - 2].is("twice");
        (is_once || cursor.word("every each").is_some()).then_some(())?;
        cursor.word("single");
        let period = match cursor.attempt(period) {
            // Its two times have to follow.
            Some(_) if is_twice && !cursor.is_next("at") => Some(Period::Uneven),
            Some(period) => Some(period),
            None if self.named_days(cursor).is_some() => None,
            None => {
                self.parts = cursor.list(|ahead| ahead.take(part_of_day))?;
                None
            }
        };
        self.recurs(Recurrence::Every, period);
        Some(())
    }

    fn adverb(&mut self, cursor: &mut Cursor<'_>) -> Option<()> {
        cursor.word("once");
        let word = cursor.word("hourly daily nightly weekly monthly quarterly yearly annually everyday")?;
        self.parts.extend(word.strip_suffix("ly").and_then(part_of_day));
        let period = match word {
            "hourly" => Period::Hours(1),
            "weekly" => Period::Week,
            "monthly" => Period::Months(1),
            "quarterly" => Period::Months(3),
            "yearly" | "annually" => Period::Months(12),
            _ => Period::Day,
        };
        self.recurs(Recurrence::Adverb, Some(period));
        Some(())
    }

    fn days(&mut self, cursor: &mut Cursor<'_>) -> Option<()> {
        if cursor.word("on from") == Some("on") && cursor.is_next("every each") {
            return self.every(cursor);
        }
        if self.period == Some(Period::Months(12)) {
            (self.dates, self.month) = Some(days::of_year(cursor)?).unzip();
            return Some(());
        }
        let is_plural = cursor.peek()?.lower.ends_with("days") || cursor.is_next("weekends");
        self.named_days(cursor)?;
        if is_plural
            || self.weekdays.as_ref()?.contains('-')
            || cursor.last()?.is("mornings afternoons evenings nights")
        {
            self.recurs(Recurrence::Plural, None);
        }
        Some(())
    }

    fn except(&mut self, cursor: &mut Cursor<'_>) -> Option<()> {
        (self.recurrence != Recurrence::None && !matches!(self.period, Some(Period::Week | Period::Months(_))))
            .then_some(())?;
        (cursor.words(&["but", "not"]) || cursor.word("except excluding but").is_some()).then_some(())?;
        cursor.word("on for at");
        self.weekdays = Some(days::except(self.weekdays.as_deref(), &days::weekdays(cursor)?)?);
        Some(())
    }

    fn months(&mut self, cursor: &mut Cursor<'_>) -> Option<()> {
        (self.recurrence != Recurrence::None && self.month.is_none()).then(|| cursor.word("in during"))??;
        self.month = Some(cursor.list(|ahead| ahead.take(days::month))?.join(","));
        Some(())
    }

    fn named_days(&mut self, cursor: &mut Cursor<'_>) -> Option<()> {
        self.weekdays.is_none().then_some(())?;
        self.weekdays = Some(days::weekdays(cursor)?);
        if cursor.last()?.mark.is_none() {
            self.parts.extend(cursor.take(part_of_day));
        }
        Some(())
    }

    /// Such as "on the 1st of every month", or "on the 1st" once the phrase is monthly.
    fn day_of_month(&mut self, cursor: &mut Cursor<'_>) -> Option<()> {
        let mut is_every = cursor.word("on at every each").is_some_and(|word| word == "every" || word == "each");
        let end = cursor.attempt(|ahead| ahead.word("the").and_then(|_| ahead.word("start beginning end")));
        match end {
            Some(end) => self.dates = Some(if end == "end" { "L" } else { "1" }.to_owned()),
            None => match days::of_month(cursor)? {
                OfMonth::Dates(dates) => self.dates = Some(dates),
                OfMonth::Weekdays(weekdays) => self.weekdays = Some(weekdays),
            },
        }
        is_every |= cursor.words.get(cursor.at + 1).is_some_and(|word| word.is("every each"));
        if !cursor.words(&["of in", "every each the", "month"]) {
            return matches!(self.period, Some(Period::Months(1..=6))).then_some(());
        }
        self.recurs(if is_every { Recurrence::Every } else { Recurrence::Plural }, Some(Period::Months(1)));
        Some(())
    }

    fn time(&mut self, cursor: &mut Cursor<'_>) -> Option<()> {
        let is_often = matches!(self.period, Some(Period::Seconds(_) | Period::Minutes(_) | Period::Hours(_)));
        if is_often && let Some(minute) = cursor.attempt(times::past_the_hour) {
            self.minute = Some(minute);
        } else if is_often && let Some(stretch) = cursor.attempt(times::stretch) {
            self.stretch = Some(stretch);
        } else if self.times.is_empty()
            && let Some(times) = times::times(cursor)
        {
            self.times = times;
        } else if self.recurrence != Recurrence::None && cursor.words(&["in", "the"]) {
            self.parts.push(cursor.take(part_of_day)?);
        } else {
            let has_hours = !self.times.is_empty() || self.stretch.is_some();
            self.zone = Some(times::zone(cursor).filter(|_| has_hours && self.zone.is_none())?);
        }
        Some(())
    }

    /// Times at different minutes take a line each. `None` if cron cannot say it.
    pub fn cron_lines(&self) -> Option<Vec<String>> {
        let months = self.month.clone().unwrap_or_else(|| match self.period {
            Some(Period::Months(12)) => "JAN".to_owned(),
            Some(Period::Months(count)) => step(count),
            _ => "*".to_owned(),
        });
        let (date, weekday) = match (self.period, self.dates.as_deref(), self.weekdays.as_deref()) {
            (Some(Period::Week), None, None) => ("*", "MON"),
            (Some(Period::Months(_)), None, None) => ("1", "*"),
            (Some(Period::Months(_)), _, Some(weekdays)) if !weekdays.contains('#') => return None,
            (_, date, weekday) => (date.unwrap_or("*"), weekday.unwrap_or("*")),
        };
        let is_only_interval = self.times.is_empty() && self.parts.is_empty();
        let times = match self.period {
            Some(Period::Seconds(count)) if is_only_interval => vec![format!("{} * {}", step(count), self.hours(None))],
            Some(Period::Minutes(count)) if is_only_interval => vec![format!("{} {}", step(count), self.hours(None))],
            Some(Period::Hours(count)) if is_only_interval => {
                vec![format!("{} {}", self.minute.unwrap_or(0), self.hours(Some(count)))]
            }
            Some(Period::Uneven | Period::Seconds(_) | Period::Minutes(_) | Period::Hours(_)) => return None,
            Some(Period::Day | Period::Week | Period::Months(_)) | None => self.clock_times(),
        };
        Some(times.iter().map(|time| format!("{time} {date} {months} {weekday}")).collect())
    }

    /// "Until 17" takes in 17:00 for runs on the hour, and no later minute of that hour for any.
    fn hours(&self, every: Option<u8>) -> String {
        let Some((from, to)) = self.stretch else { return step(every.unwrap_or(1)) };
        let count = (to + 24 - from) % 24 + u8::from(every.is_some() && self.minute.unwrap_or(0) == 0);
        let hours = Vec::from_iter((0..count).step_by(every.unwrap_or(1).into()).map(|later| (from + later) % 24));
        match hours[..] {
            [first, .., last] if every.unwrap_or(1) == 1 && first < last => format!("{first}-{last}"),
            _ => listed(&hours),
        }
    }

    fn clock_times(&self) -> Vec<String> {
        let part = |index: usize| self.parts.get(index).or(self.parts.last());
        let placed =
            self.times.iter().enumerate().map(|(index, it)| part(index).map_or(*it, |part| within_part(*it, *part)));
        let mut times = Vec::<(u8, u8)>::new();
        for clock in placed {
            // "At 9 and 5" goes on through the day.
            let is_later =
                clock.is_open && clock.hour < 12 && times.last().is_some_and(|(_, hour)| clock.hour <= *hour);
            times.push((clock.minute, if is_later { clock.hour + 12 } else { clock.hour }));
        }
        if times.is_empty() {
            times.extend(self.parts.iter().chain(self.parts.is_empty().then_some(&USUAL_HOUR)).map(|hour| (0, *hour)));
        }
        let mut by_minute = indexmap::IndexMap::<u8, Vec<u8>>::new();
        times.into_iter().for_each(|(minute, hour)| by_minute.entry(minute).or_default().push(hour));
        by_minute.iter().map(|(minute, hours)| format!("{minute} {}", listed(hours))).collect()
    }
}

/// What follows "every": "day", "5 minutes", "half hour".
fn period(cursor: &mut Cursor<'_>) -> Option<Period> {
    if cursor.words(&["half-hour"]) || cursor.words(&["half", "hour"]) || cursor.words(&["half", "an", "hour"]) {
        return Some(Period::Minutes(30));
    }
    if cursor.words(&["quarter", "hour"]) || cursor.words(&["quarter", "of", "an", "hour"]) {
        return Some(Period::Minutes(15));
    }
    // "Every week day" and "every second Monday" start as periods do.
    (!cursor.clone().words(&["week", "day"])).then_some(())?;
    let is_other = cursor.word("other").is_some() || (cursor.is_next("second") && is_unit_after(*cursor));
    cursor.at += usize::from(is_other && cursor.is_next("second"));
    if is_other && days::weekdays(cursor).is_some() {
        return Some(Period::Uneven);
    }
    let count = if is_other { 2 } else { cursor.take(number).unwrap_or(1) };
    let divides = |whole: u8| count > 0 && whole.is_multiple_of(count);
    cursor.take(|word| {
        Some(match word.strip_suffix('s').unwrap_or(word) {
            "second" | "sec" if count == 60 => Period::Minutes(1),
            "second" | "sec" if divides(60) => Period::Seconds(count),
            "minute" | "min" if [60, 120, 180, 240].contains(&count) => Period::Hours(count / 60),
            "minute" | "min" if divides(60) => Period::Minutes(count),
            "hour" | "hr" if count == 24 => Period::Day,
            "hour" | "hr" if divides(24) => Period::Hours(count),
            "day" if count == 1 => Period::Day,
            "day" if count == 7 => Period::Week,
            "week" if count == 1 => Period::Week,
            "month" if divides(12) => Period::Months(count),
            "quarter" if count == 1 => Period::Months(3),
            "year" if count == 1 => Period::Months(12),
            "second" | "minute" | "min" | "hour" | "day" | "week" | "month" | "year" => Period::Uneven,
            _ => return None,
        })
    })
}

fn is_unit_after(mut cursor: Cursor<'_>) -> bool {
    cursor.at += 1;
    cursor.last().is_some_and(|last| last.mark.is_none())
        && (cursor.is_next("minute hour day week month year") || days::weekdays(&mut cursor).is_some())
}

fn step(count: u8) -> String {
    if count == 1 { "*".to_owned() } else { format!("*/{count}") }
}

fn listed(hours: &[u8]) -> String {
    Vec::from_iter(hours.iter().map(u8::to_string)).join(",")
}
