//! What can be wrong with a cron line or a zone.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum ScheduleError {
    #[error(
        "A cron line has five fields (minute, hour, day of the month, month, day of the week), or six with seconds \
         first, but this one has {0}. For example, `0 8 * * MON-FRI` is every weekday at 08:00."
    )]
    FieldCount(usize),
    #[error("The cron line's {} is `{written}`. That field takes {}, or `*`, a list, a range that rises, or a step within those bounds.", field.name(), field.takes())]
    Field { field: Field, written: String },
    #[error("The cron line is never due, since none of its months has such a day.")]
    NeverDue,
    #[error("There is no time zone `{written}`. {}", match meant {
        Some(meant) => format!("Did you mean `{meant}`?"),
        None => "Give a name such as `Europe/Berlin`, `America/New_York` or `UTC`.".to_owned(),
    })]
    Zone { written: String, meant: Option<String> },
}

/// A field of a cron line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Field {
    Second,
    Minute,
    Hour,
    Day,
    Month,
    Weekday,
}

impl Field {
    /// In the order in which they are written.
    pub(crate) const ALL: [Self; 6] = [Self::Second, Self::Minute, Self::Hour, Self::Day, Self::Month, Self::Weekday];

    /// How many values it has.
    pub(crate) fn span(self) -> u32 {
        match self {
            Self::Second | Self::Minute => 60,
            Self::Hour => 24,
            Self::Day => 31,
            Self::Month => 12,
            Self::Weekday => 7,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Second => "second",
            Self::Minute => "minute",
            Self::Hour => "hour",
            Self::Day => "day of the month",
            Self::Month => "month",
            Self::Weekday => "day of the week",
        }
    }

    fn takes(self) -> &'static str {
        match self {
            Self::Second | Self::Minute => "0 to 59",
            Self::Hour => "0 to 23",
            Self::Day => "1 to 31, `L` for the last",
            Self::Month => "1 to 12, `JAN` to `DEC`",
            Self::Weekday => "`MON` to `SUN`, 0 to 7",
        }
    }
}
