//! The cron lines that can be chosen from a few lists.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    Minutes,
    Hourly,
    Daily,
    Weekdays,
    Weekly,
    Monthly,
}

/// It holds the settings of every pace, so that a change of pace keeps the time of day.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Simple {
    pub pace: Pace,
    /// One of [`Self::INTERVALS`].
    pub interval: u8,
    pub minute: u8,
    pub hour: u8,
    /// From 0, which is Sunday.
    pub weekday: u8,
    /// Of the month.
    pub day: u8,
}

const WEEKDAYS: [&str; 7] = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];

impl Default for Simple {
    fn default() -> Self {
        Self { pace: Pace::Daily, interval: 15, minute: 0, hour: 8, weekday: 1, day: 1 }
    }
}

impl Simple {
    /// In minutes. Cron starts anew each hour, so any other would be uneven.
    pub const INTERVALS: [u8; 11] = [1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30];

    /// `None` for a line that says anything else.
    pub fn of(cron: &str) -> Option<Self> {
        let cron = cron.to_ascii_uppercase();
        let [minute, hour, day, "*", weekday] = Vec::from_iter(cron.split_whitespace())[..] else { return None };
        let number = |text: &str, most: u8| {
            text.parse().ok().filter(|number| *number <= most && text.starts_with(|first: char| first.is_ascii_digit()))
        };
        let usual = Self::default();
        if [hour, day, weekday] == ["*"; 3] {
            let interval = if minute == "*" { Some("1") } else { minute.strip_prefix("*/") };
            return Some(match interval {
                Some(text) => {
                    let interval = number(text, 59).filter(|interval| Self::INTERVALS.contains(interval))?;
                    Self { pace: Pace::Minutes, interval, ..usual }
                }
                None => Self { pace: Pace::Hourly, minute: number(minute, 59)?, ..usual },
            });
        }
        let daily = Self { minute: number(minute, 59)?, hour: number(hour, 23)?, ..usual };
        Some(match (day, weekday) {
            ("*", "*") => daily,
            ("*", "MON-FRI" | "1-5") => Self { pace: Pace::Weekdays, ..daily },
            ("*", _) => {
                let named = (0..).zip(WEEKDAYS).find(|(_, name)| *name == weekday).map(|(number, _)| number);
                Self { pace: Pace::Weekly, weekday: named.or(number(weekday, 7))? % 7, ..daily }
            }
            (_, "*") => Self { pace: Pace::Monthly, day: number(day, 31).filter(|day| *day > 0)?, ..daily },
            _ => return None,
        })
    }

    pub fn cron(self) -> String {
        let Self { pace, interval, minute, hour, weekday, day } = self;
        match pace {
            Pace::Minutes if interval == 1 => "* * * * *".to_owned(),
            Pace::Minutes => format!("*/{interval} * * * *"),
            Pace::Hourly => format!("{minute} * * * *"),
            Pace::Daily => format!("{minute} {hour} * * *"),
            Pace::Weekdays => format!("{minute} {hour} * * MON-FRI"),
            Pace::Weekly => format!("{minute} {hour} * * {}", WEEKDAYS[usize::from(weekday % 7)]),
            Pace::Monthly => format!("{minute} {hour} {day} * *"),
        }
    }
}
