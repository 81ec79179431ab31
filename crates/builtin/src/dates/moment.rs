//! A date as it was written: a day, a time on a clock, or an instant. Nothing here assumes a zone.

use jiff::{
    ZonedDateTime,
    civil::{Date, DateTime, Time},
    fmt::{
        rfc2822, strtime,
        temporal::{DateTimeParser, Pieces},
    },
    tz::{AmbiguousOffset, Offset, TimeZone},
};

use crate::error::DateError;

type Dated<T> = Result<T, DateError>;

pub(super) enum Moment {
    Day(Date),
    Clock(DateTime),
    Instant(ZonedDateTime),
}

/// A zone, and the step's `if_ambiguous`.
pub(super) struct Place<'a> {
    pub zone: TimeZone,
    pub choice: Option<&'a str>,
}

impl Place<'_> {
    /// When this zone's clocks show `clock`.
    pub fn instant(&self, clock: DateTime) -> Dated<ZonedDateTime> {
        let candidates = self.zone.to_ambiguous_zoned_datetime(clock);
        let zone = || self.zone.iana_name().unwrap_or("this zone").to_owned();
        match (candidates.offset(), self.choice) {
            (_, Some("earlier")) => candidates.earlier(),
            (_, Some(_)) | (AmbiguousOffset::Unambiguous { .. }, _) => candidates.later(),
            (AmbiguousOffset::Gap { .. }, None) => return Err(DateError::Skipped(clock, zone())),
            (AmbiguousOffset::Fold { .. }, None) => return Err(DateError::Repeated(clock, zone())),
        }
        .map_err(out_of_range)
    }
}

pub(super) fn out_of_range(_: jiff::Error) -> DateError {
    DateError::OutOfRange
}

impl Moment {
    /// Reads ISO 8601, or a date as in mail and HTTP headers.
    pub fn read(text: &str) -> Dated<Self> {
        let text = text.trim();
        let pieces = match Pieces::parse(text) {
            Ok(pieces) => pieces,
            Err(error) => return rfc2822::parse(text).map(Self::Instant).map_err(|_| unreadable(text, error)),
        };
        let named = pieces.to_time_zone().map_err(|error| unreadable(text, error))?;
        Self::of(pieces.date(), pieces.time(), pieces.to_numeric_offset(), named)
    }

    pub fn read_as(text: &str, format: &str) -> Dated<Self> {
        let misfit = |error| DateError::OtherFormat(quoted(text), quoted(format), error);
        let parts = strtime::parse(format, text.trim()).map_err(misfit)?;
        if let Some(timestamp) = parts.timestamp() {
            return Ok(Self::Instant(timestamp.to_zoned_datetime(TimeZone::UTC)));
        }
        if format.contains("%Y") && parts.year().is_some_and(|year| (0..100).contains(&year)) {
            return Err(DateError::ShortYear(quoted(text)));
        }
        let time = parts.hour().or(parts.minute()).map(|_| parts.to_time()).transpose().map_err(misfit)?;
        Self::of(parts.to_date().map_err(misfit)?, time, parts.offset(), parts.iana_time_zone().map(zone).transpose()?)
    }

    fn of(day: Date, time: Option<Time>, offset: Option<Offset>, named: Option<TimeZone>) -> Dated<Self> {
        let written = time.map_or(Self::Day(day), |time| Self::Clock(day.to_datetime(time)));
        let fixed = offset.map(|offset| if offset == Offset::UTC { TimeZone::UTC } else { TimeZone::fixed(offset) });
        fixed.into_iter().chain(named).try_fold(written, |moment, zone| moment.at(Some(&Place { zone, choice: None })))
    }

    /// In a place, everything is an instant: a day is its start, and a time without an offset is that place's.
    pub fn at(self, place: Option<&Place<'_>>) -> Dated<Self> {
        let Some(place) = place else { return Ok(self) };
        Ok(Self::Instant(match self {
            // Where the clocks skip midnight, the day starts when they land.
            Self::Day(day) => day.to_zoned_datetime(place.zone.clone()).map_err(out_of_range)?,
            Self::Clock(clock) => place.instant(clock)?,
            Self::Instant(instant) => instant.with_time_zone(place.zone.clone()),
        }))
    }

    pub fn clock(&self) -> DateTime {
        match self {
            Self::Day(day) => day.to_datetime(Time::midnight()),
            Self::Clock(clock) => *clock,
            Self::Instant(instant) => instant.datetime(),
        }
    }

    /// ISO 8601 with no zone name, which is what APIs take.
    pub fn text(&self) -> String {
        match self {
            Self::Day(day) => day.to_string(),
            Self::Clock(clock) => clock.to_string(),
            Self::Instant(instant) if *instant.time_zone() == TimeZone::UTC => instant.timestamp().to_string(),
            Self::Instant(instant) => {
                // Local mean times had offsets with seconds, which ISO 8601 cannot write. Rounding both keeps the instant.
                let offset = Offset::from_seconds(instant.offset().seconds() / 60 * 60).unwrap_or(Offset::UTC);
                instant.timestamp().display_with_offset(offset).to_string()
            }
        }
    }
}

fn unreadable(text: &str, error: jiff::Error) -> DateError {
    match Vec::from_iter(text.split(|c: char| !c.is_ascii_digit()).take(3).map(str::len))[..] {
        [4, 2, 2] => DateError::Invalid(quoted(text), error),
        [1 | 2, 1 | 2, 2 | 4] => DateError::DayOrMonth(quoted(text)),
        [9..=11] => DateError::Seconds(quoted(text)),
        _ => DateError::NotADate(quoted(text)),
    }
}

const LONGEST_QUOTE: usize = 80;

pub(super) fn quoted(text: &str) -> String {
    let start: String = text.chars().take(LONGEST_QUOTE).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}

pub(crate) fn zone(name: &str) -> Dated<TimeZone> {
    let name = name.trim();
    let found = match name.starts_with(['+', '-']) {
        true => DateTimeParser::new().parse_time_zone(name),
        false => TimeZone::get(&name.replace(' ', "_")),
    };
    found.ok().filter(|zone| !zone.is_unknown()).ok_or_else(|| {
        let city = format!("/{}", name.rsplit('/').next().unwrap_or(name).replace(' ', "_").to_lowercase());
        match jiff::tz::db().available().find(|known| known.as_str().to_lowercase().ends_with(&city)) {
            Some(known) => DateError::MisspeltZone(quoted(name), known.to_string()),
            None => DateError::NoZone(quoted(name)),
        }
    })
}
