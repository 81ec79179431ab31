//! A cron line, read by `croner` under Planwire's rules.

use croner::parser::{CronParser, FixedTimeRule};
use croner::{Cron, CronError};
use jiff::civil::DateTime;

use crate::error::{Field, ScheduleError};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Line(pub Cron);

impl Line {
    pub fn parse(text: &str) -> Result<Self, ScheduleError> {
        let fields = Vec::from_iter(text.split_whitespace());
        let is_nickname = matches!(fields[..], [only] if only.starts_with('@'));
        if !is_nickname && !(5..=6).contains(&fields.len()) {
            return Err(ScheduleError::FieldCount(fields.len()));
        }
        let by_the_clock = read(text, FixedTimeRule::All).map_err(|_| fault_in(&fields))?;
        if let Some(fault) = overlong_step(&fields) {
            return Err(fault);
        }
        // Going by the clock, a line that is due in every hour would stand still for the whole of a repeated one.
        let cron = match by_the_clock.pattern.hours.values().len() {
            24 => read(text, FixedTimeRule::SingleValue).unwrap_or(by_the_clock),
            _ => by_the_clock,
        };
        // The library searches up to the year 5000, and the calendar has every kind of year in any 40.
        let late = DateTime::constant(4960, 1, 1, 0, 0, 0, 0);
        cron.find_next_occurrence(&late, true).map_err(|_| ScheduleError::NeverDue)?;
        Ok(Self(cron))
    }

    /// The day of the month and the day of the week as they are written, with numbers for names.
    pub fn day_fields(&self) -> (&str, &str) {
        let mut backwards = self.0.pattern.as_str().split_whitespace().rev();
        let weekday = backwards.next().unwrap_or_default();
        (backwards.nth(1).unwrap_or_default(), weekday)
    }
}

fn read(text: &str, rule: FixedTimeRule) -> Result<Cron, CronError> {
    // Many schedulers write `0/15` for `*/15`.
    CronParser::builder().sloppy_ranges(true).fixed_time_rule(rule).build().parse(text)
}

/// The library takes `*/90` minutes for every hour, as a step starts anew in each.
fn overlong_step(fields: &[&str]) -> Option<ScheduleError> {
    Field::ALL.into_iter().rev().zip(fields.iter().rev()).find_map(|(field, written)| {
        let step: u32 = written.rsplit_once('/')?.1.parse().ok()?;
        (step > field.span()).then(|| ScheduleError::Field { field, written: (*written).to_owned() })
    })
}

/// The library does not say which field it refused, so each is tried in a line of its own.
fn fault_in(fields: &[&str]) -> ScheduleError {
    let first = Field::ALL.len().saturating_sub(fields.len());
    let is_refused = |place: usize, written: &str| {
        let mut alone = ["*"; 6];
        alone[place] = written;
        read(&alone.join(" "), FixedTimeRule::All).is_err()
    };
    match (first..).zip(fields).find(|(place, written)| fields.len() > 1 && is_refused(*place, written)) {
        Some((place, written)) => ScheduleError::Field { field: Field::ALL[place], written: (*written).to_owned() },
        None => ScheduleError::FieldCount(fields.len()),
    }
}
