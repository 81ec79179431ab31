//! The instants at which a cron line is due in a zone.

use jiff::{Timestamp, tz::TimeZone};

use crate::{DEFAULT_ZONE, ScheduleError, line::Line, words, zone};

/// A time that the clocks skip is due once, when they land, and a time that they repeat is due the first time round.
/// A line that is due in every hour goes by real time instead, so its intervals stay even.
#[derive(Debug, Clone, PartialEq)]
pub struct Timetable {
    pub(crate) line: Line,
    pub(crate) zone: TimeZone,
}

impl Timetable {
    pub fn new(cron: &str, zone: Option<&str>) -> Result<Self, ScheduleError> {
        Ok(Self { line: Line::parse(cron)?, zone: zone::named(zone.unwrap_or(DEFAULT_ZONE))? })
    }

    /// The first time that is later than `instant`. `None` only at the end of the calendar.
    pub fn next_after(&self, instant: Timestamp) -> Option<Timestamp> {
        let whole_second = Timestamp::from_second(instant.as_second()).ok()?;
        let next = self.line.0.find_next_occurrence(&whole_second.to_zoned_datetime(self.zone.clone()), false);
        next.ok().map(|next| next.timestamp())
    }

    pub fn times_after(&self, instant: Timestamp) -> impl Iterator<Item = Timestamp> + '_ {
        std::iter::successors(self.next_after(instant), |last| self.next_after(*last))
    }

    /// The last time that is not later than `instant`.
    pub fn latest_until(&self, instant: Timestamp) -> Option<Timestamp> {
        let whole_second = Timestamp::from_second(instant.as_second()).ok()?;
        let latest = self.line.0.find_previous_occurrence(&whole_second.to_zoned_datetime(self.zone.clone()), true);
        latest.ok().map(|latest| latest.timestamp())
    }

    /// Such as `Every weekday at 08:00`.
    pub fn in_words(&self) -> String {
        words::of(&self.line)
    }

    /// Such as `Mon 4 Jan 2027, 08:00 CET`, with seconds if the line has any.
    pub fn time_in_words(&self, instant: Timestamp) -> String {
        let has_seconds = self.line.0.pattern.seconds.values() != [0];
        let format = if has_seconds { "%a %-d %b %Y, %H:%M:%S %Z" } else { "%a %-d %b %Y, %H:%M %Z" };
        instant.to_zoned_datetime(self.zone.clone()).strftime(format).to_string()
    }
}
