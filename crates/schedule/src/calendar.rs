//! A timetable in the plain terms of another scheduler, which wakes Planwire to look at it.

use jiff::{SignedDuration, Timestamp, civil::DateTime};

use crate::Timetable;

/// How many changes of the clocks ahead are provided for. Most zones have two a year.
const CHANGES_AHEAD: usize = 40;

/// It has every time at which the timetable is due, and may have more. A time is in it if all its fields are.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Calendar {
    pub seconds: Vec<u16>,
    pub minutes: Vec<u16>,
    pub hours: Vec<u16>,
    pub days: Vec<u16>,
    pub months: Vec<u16>,
    /// 0 is Sunday.
    pub weekdays: Vec<u16>,
    /// Its name in the IANA database.
    pub zone: String,
    /// Single times beside those: where the clocks land after skipping one that is due.
    pub landings: Vec<DateTime>,
}

impl Timetable {
    pub fn calendar(&self, from: Timestamp) -> Calendar {
        let pattern = &self.line.0.pattern;
        let every_hour = Calendar {
            seconds: pattern.seconds.values(),
            minutes: pattern.minutes.values(),
            hours: Vec::from_iter(0..24),
            days: Vec::from_iter(1..=31),
            months: Vec::from_iter(1..=12),
            weekdays: Vec::from_iter(0..7),
            zone: "UTC".to_owned(),
            landings: Vec::new(),
        };
        let Some(zone) = self.zone.iana_name() else {
            let offset = self.zone.to_offset(from).seconds();
            let in_utc =
                |local: &[u16], by: i32| local.iter().map(|it| (i32::from(*it) - by).rem_euclid(60) as u16).collect();
            let minutes =
                if offset % 60 == 0 { in_utc(&every_hour.minutes, offset / 60) } else { Vec::from_iter(0..60) };
            return Calendar { seconds: in_utc(&every_hour.seconds, offset), minutes, ..every_hour };
        };
        let changes = self.zone.following(from).take(CHANGES_AHEAD).map(|change| change.timestamp());
        let landings =
            changes.filter(|change| self.next_after(*change - SignedDuration::from_secs(1)) == Some(*change));
        let every_day = Calendar {
            hours: pattern.hours.values(),
            months: pattern.months.values(),
            zone: zone.to_owned(),
            landings: landings.map(|change| self.zone.to_datetime(change)).collect(),
            ..every_hour
        };
        // With both fields a day needs only one of them, and `L`, `W` and `#` have no such terms.
        match self.line.day_fields() {
            _ if pattern.days.has_modifiers() || pattern.days_of_week.has_modifiers() => every_day,
            ("*", _) => {
                Calendar { weekdays: pattern.days_of_week.values().iter().map(|day| day % 7).collect(), ..every_day }
            }
            (_, "*") => Calendar { days: pattern.days.values(), ..every_day },
            _ => every_day,
        }
    }
}
