//! The days on which a line is due, in words.

use super::{listed, named};
use crate::line::Line;

const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

pub(super) struct Days {
    /// Ahead of a time, such as `every weekday`.
    pub leading: String,
    /// After an interval, such as `on weekdays`.
    pub trailing: String,
}

/// `None` for every day of the year.
pub(super) fn of(line: &Line) -> Option<Days> {
    let pattern = &line.0.pattern;
    let (dates, months) = (pattern.days.values(), pattern.months.values());
    let mut weekdays = Vec::from_iter(pattern.days_of_week.values().into_iter().map(|day| (day + 6) % 7 + 1));
    weekdays.sort_unstable();
    let months = (months.len() < 12).then(|| listed(named(&months, |month| MONTHS[usize::from(month - 1)].to_owned())));
    let within = months.as_ref().map(|months| format!(" in {months}")).unwrap_or_default();

    let (every_date, every_weekday) = (dates.len() == 31, weekdays.len() == 7);
    let is_either = !pattern.is_dom_wildcard() && !pattern.is_dow_wildcard() && !pattern.matches_dom_and_dow();
    if (every_date && every_weekday) || (is_either && (every_date || every_weekday)) {
        return months.map(|_| Days { leading: format!("every day{within}"), trailing: within.trim().to_owned() });
    }
    let (date_field, weekday_field) = line.day_fields();
    let of_month = |days: Vec<String>| {
        let month = months.as_deref().unwrap_or("every month");
        (!days.is_empty()).then(|| format!("on the {} of {month}", listed(days)))
    };
    let dates = named(&dates, ordinal).into_iter().chain(date_field.split(',').filter_map(special_date));
    let by_date = of_month(dates.collect()).filter(|_| !every_date);
    let by_week = of_month(weekday_field.split(',').filter_map(counted_weekday).collect());
    let worded = |weekly: fn(&[u16]) -> String| {
        let weekly = (!weekdays.is_empty() && !every_weekday).then(|| weekly(&weekdays) + &within);
        let by_weekday = listed(by_week.clone().into_iter().chain(weekly));
        match &by_date {
            Some(by_date) if by_weekday.is_empty() => by_date.clone(),
            Some(by_date) if is_either => format!("{by_date} and {by_weekday}"),
            Some(by_date) => format!("{by_weekday} that is also {by_date}"),
            None => by_weekday,
        }
    };
    let leading = worded(|days| match days {
        [1, 2, 3, 4, 5] => "every weekday".to_owned(),
        _ => format!("every {}", listed(named(days, |day| weekday(day).to_owned()))),
    });
    let trailing = worded(|days| match days {
        [1, 2, 3, 4, 5] => "on weekdays".to_owned(),
        _ => format!("on {}", listed(named(days, |day| format!("{}s", weekday(day))))),
    });
    Some(Days { leading, trailing })
}

fn weekday(number: u16) -> &'static str {
    WEEKDAYS[usize::from(number % 7)]
}

fn ordinal(number: u16) -> String {
    let ending = match (number % 10, number / 10) {
        (1, 0 | 2 | 3) => "st",
        (2, 0 | 2) => "nd",
        (3, 0 | 2) => "rd",
        _ => "th",
    };
    format!("{number}{ending}")
}

/// `L`, `LW` and `15W`.
fn special_date(written: &str) -> Option<String> {
    Some(match written {
        "L" => "last day".to_owned(),
        "LW" => "last weekday".to_owned(),
        "1W" => "first weekday".to_owned(),
        _ => {
            let near = written.strip_suffix('W')?;
            format!("weekday nearest the {}", near.parse().map_or_else(|_| near.to_owned(), ordinal))
        }
    })
}

/// `1#2`, `5L` and `5#L`.
fn counted_weekday(written: &str) -> Option<String> {
    let (days, which) = written.split_once('#').or_else(|| Some((written.strip_suffix('L')?, "L")))?;
    let counts = [("1", "first"), ("2", "second"), ("3", "third"), ("4", "fourth"), ("5", "fifth")];
    let which = counts.iter().find(|(digit, _)| *digit == which).map_or("last", |(_, word)| word);
    let days = days.trim_start_matches('+').split('-').filter_map(|day| day.parse().ok()).map(weekday);
    Some(format!("{which} {}", Vec::from_iter(days).join(" to ")))
}
