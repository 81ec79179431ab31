//! When a cron line is due in a time zone, and that in words.
//!
//! The binary uses a [`Timetable`]. Code that the page links calls the functions declared here, which keep the cron
//! library out of its first load.

mod calendar;
mod error;
mod line;
mod simple;
mod timetable;
mod words;
mod zone;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::calendar::Calendar;
pub use self::error::{Field, ScheduleError};
use self::line::Line;
pub use self::simple::{Pace, Simple};
pub use self::timetable::Timetable;

/// The zone of a schedule that names none.
pub const DEFAULT_ZONE: &str = "UTC";

/// A schedule as a person is shown it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outlook {
    /// Such as `Every weekday at 08:00`.
    pub words: String,
    /// Such as `Mon 4 Jan 2027, 08:00 CET`.
    pub times: Vec<String>,
}

planwire_on_demand::on_demand! {
    /// What is wrong with the line, and what with the zone.
    pub fn faults(cron: &str, zone: &str) -> Vec<ScheduleError> = faults_of;
    /// Such as `Every weekday at 08:00`. `None` for a faulty line.
    pub fn in_words(cron: &str) -> Option<String> = words_of;
    /// The line in words, and its next `count` times after an instant, which is in milliseconds since 1970.
    pub fn outlook(cron: &str, zone: &str, after_ms: &i64, count: usize) -> Result<Outlook, ScheduleError> = outlook_of;
}

fn faults_of(cron: &str, zone: &str) -> Vec<ScheduleError> {
    Line::parse(cron).err().into_iter().chain(zone::named(zone).err()).collect()
}

fn words_of(cron: &str) -> Option<String> {
    Line::parse(cron).ok().map(|line| words::of(&line))
}

fn outlook_of(cron: &str, zone: &str, after_ms: &i64, count: usize) -> Result<Outlook, ScheduleError> {
    let timetable = Timetable::new(cron, Some(zone))?;
    let times = Timestamp::from_millisecond(*after_ms).into_iter().flat_map(|after| timetable.times_after(after));
    let times = times.take(count).map(|time| timetable.time_in_words(time)).collect();
    Ok(Outlook { words: timetable.in_words(), times })
}
