//! A time of day, as in "8", "8:30 pm", "noon" and "half past six".

use super::words::{Cursor, number};

#[derive(Debug, Clone, Copy)]
pub(super) struct Clock {
    pub hour: u8,
    pub minute: u8,
    /// Whether it could be in the other half of the day.
    pub is_open: bool,
    /// Whether it is only a number, which could as well count something.
    pub is_bare: bool,
}

impl Clock {
    pub fn read(cursor: &mut Cursor<'_>) -> Option<Self> {
        let offset = cursor.attempt(|ahead| {
            ahead.word("a");
            let minutes = if ahead.word("half quarter")? == "half" { 30 } else { 15 };
            Some(if ahead.word("past to")? == "past" { minutes } else { -minutes })
        });
        let mut clock = cursor.take(Self::in_word)?;
        if cursor.last()?.mark.is_none() {
            clock.is_bare &= cursor.word("o'clock oclock").is_none();
            clock = cursor.take(|word| clock.in_half(word)).unwrap_or(clock);
        }
        let Some(offset) = offset else { return Some(clock) };
        let minutes = (i16::from(clock.hour) * 60 + offset).rem_euclid(24 * 60);
        Some(Self { hour: (minutes / 60) as u8, minute: (minutes % 60) as u8, is_bare: false, ..clock })
    }

    pub fn in_word(word: &str) -> Option<Self> {
        let exact = |hour| Self { hour, minute: 0, is_open: false, is_bare: false };
        match word {
            "noon" | "midday" => return Some(exact(12)),
            "midnight" => return Some(exact(0)),
            _ => {}
        }
        let digits = word.trim_end_matches(|last: char| !last.is_ascii_digit());
        let (digits, half) = if digits.is_empty() { (word, "") } else { word.split_at(digits.len()) };
        let (hour, minute) = digits.split_once([':', '.']).unwrap_or((digits, "00"));
        let (is_bare, is_padded) = (hour == digits, hour.starts_with('0'));
        let (hour, minute) =
            (number(hour).filter(|it| *it < 24)?, number(minute).filter(|it| *it < 60 && minute.len() == 2)?);
        let clock = Self { hour, minute, is_open: (1..=12).contains(&hour) && !is_padded, is_bare };
        if half.is_empty() { Some(clock) } else { clock.in_half(half) }
    }

    fn in_half(self, word: &str) -> Option<Self> {
        let hour = match word {
            "am" | "a.m" if self.hour <= 12 => self.hour % 12,
            "h" => self.hour,
            "pm" | "p.m" => self.hour % 12 + 12,
            _ => return None,
        };
        Some(Self { hour, is_open: false, is_bare: false, ..self })
    }
}
