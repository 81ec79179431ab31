//! What a schedule has to do at an instant.

use jiff::{SignedDuration, Timestamp};
use planwire_schedule::Timetable;

/// A clock that is being corrected goes back by less, and nobody needs to hear of that.
const SLIGHT: SignedDuration = SignedDuration::from_mins(1);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Due {
    /// The latest time that has come. It stands for all those that were missed before it.
    Now(Timestamp),
    Later(Timestamp),
    /// The clock shows a time that the schedule has passed already.
    SetBack,
    Never,
}

/// All times up to `reached` have been dealt with.
pub fn due(timetable: &Timetable, reached: Timestamp, now: Timestamp) -> Due {
    match timetable.next_after(reached) {
        _ if reached.duration_since(now) > SLIGHT => Due::SetBack,
        None => Due::Never,
        Some(next) if next > now => Due::Later(next),
        Some(next) => Due::Now(timetable.latest_until(now).map_or(next, |latest| latest.max(next))),
    }
}
