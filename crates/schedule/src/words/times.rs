//! The times of a day at which a line is due, in words.

use croner::CronPattern;

use super::{listed, named, stretches};

/// More times than this are told as an interval.
const MOST_LISTED: usize = 4;

pub(super) enum Times {
    /// Such as `08:00 and 17:00`.
    At(String),
    /// Such as `every 5 minutes`.
    Every(String),
}

pub(super) fn of(pattern: &CronPattern) -> Times {
    let [seconds, minutes, hours] = [&pattern.seconds, &pattern.minutes, &pattern.hours].map(|field| field.values());
    let with_seconds = |second: u16| if seconds == [0] { String::new() } else { format!(":{second:02}") };
    let past_the_hour = Vec::from_iter(
        minutes.iter().flat_map(|minute| seconds.iter().map(move |it| format!(":{minute:02}{}", with_seconds(*it)))),
    );
    let (first, last) = (past_the_hour.first().cloned().unwrap_or_default(), past_the_hour.last().cloned());
    let last = last.unwrap_or_default();
    let clock_times =
        || listed(hours.iter().flat_map(|hour| past_the_hour.iter().map(move |it| format!("{hour:02}{it}"))));
    if hours.len() * past_the_hour.len() <= MOST_LISTED {
        return Times::At(clock_times());
    }
    let span = |(from, to): (u16, u16)| format!("from {from:02}{first} to {to:02}{last}");
    let spans = if hours.len() == 24 { String::new() } else { format!(" {}", listed(stretches(&hours).map(span))) };
    let on_the_minute =
        |what: &str| if past_the_hour == [":00"] { what.to_owned() } else { format!("{what} at {first}") };
    let numbers = |values: &[u16]| listed(named(values, |value| value.to_string()));
    Times::Every(match (&seconds[..], step(&seconds, 60), step(&minutes, 60)) {
        (_, Some(step), Some(1)) => every(step, "second") + &spans,
        ([0], _, Some(step)) if minutes[0] == 0 => every(step, "minute") + &spans,
        (_, _, Some(1)) => format!("every minute at second {}{spans}", numbers(&seconds)),
        _ if past_the_hour.len() == 1 => match step(&hours, 24) {
            Some(step) if hours[0] == 0 => on_the_minute(&every(step, "hour")),
            _ if stretches(&hours).all(|(from, to)| from < to) => format!("every hour{spans}"),
            _ => return Times::At(clock_times()),
        },
        _ if past_the_hour.len() <= MOST_LISTED => format!("every hour at {}{spans}", listed(past_the_hour.clone())),
        ([0], ..) => format!("every hour at minutes {}{spans}", numbers(&minutes)),
        _ => format!("every hour at second {} of minute {}{spans}", numbers(&seconds), numbers(&minutes)),
    })
}

/// The distance between the values, if it is the same all round a dial of this size.
fn step(values: &[u16], dial: usize) -> Option<u16> {
    let [first, second, ..] = *values else { return None };
    let step = second - first;
    let is_even = values.windows(2).all(|pair| pair[1] - pair[0] == step);
    (is_even && values.len() * usize::from(step) == dial).then_some(step)
}

fn every(count: u16, unit: &str) -> String {
    if count == 1 { format!("every {unit}") } else { format!("every {count} {unit}s") }
}
