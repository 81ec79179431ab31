//! Time zones by name.

use jiff::{fmt::temporal::DateTimeParser, tz::TimeZone};

use crate::error::ScheduleError;

/// No zone's name is nearly this long.
const LONGEST_NAME: usize = 64;

/// A name such as `Europe/Berlin`, or an offset such as `+05:30`.
pub(crate) fn named(name: &str) -> Result<TimeZone, ScheduleError> {
    let found =
        if name.starts_with(['+', '-']) { DateTimeParser::new().parse_time_zone(name) } else { TimeZone::get(name) };
    found.ok().filter(|zone| !zone.is_unknown()).ok_or_else(|| {
        let written: String = name.chars().take(LONGEST_NAME).collect();
        ScheduleError::Zone { meant: meant_by(&written), written }
    })
}

/// The zone whose city is the one written, or a slip away from it.
fn meant_by(written: &str) -> Option<String> {
    let folded = |name: &str| name.trim().replace(' ', "_").to_lowercase();
    let city = |name: &str| name.rsplit('/').next().unwrap_or_default().to_owned();
    let written = folded(written);
    // Abbreviations are a letter apart and hours away from one another, so a short name has to match.
    let allowed = (city(&written).len() / 5).min(2);
    let ranked = jiff::tz::db().available().map(|known| {
        let name = folded(known.as_str());
        let distances = [strsim::osa_distance(&city(&written), &city(&name)), strsim::osa_distance(&written, &name)];
        (distances, known.to_string())
    });
    ranked.min().filter(|([slips, _], _)| *slips <= allowed).map(|(_, name)| name)
}
