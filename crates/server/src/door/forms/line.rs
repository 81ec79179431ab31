//! The controls of one line, and how their text differs from a value's.

use jiff::civil::{Date, DateTime, Time};
use jiff::{Timestamp, tz::TimeZone};
use planwire_value::schema::{Kind, Schema};
use serde_json::Value;

use crate::door::payload::typing::of_text;

#[derive(Clone, Copy, PartialEq)]
pub enum Line {
    Text,
    Email,
    Url,
    Phone,
    Password,
    Date,
    Time,
    /// A browser sends no zone with it, so it is asked for in UTC.
    Instant,
    Integer,
    Number,
}

impl Line {
    pub fn of(schema: Schema<'_>) -> Self {
        match schema.kinds().as_slice() {
            [Kind::Integer] => return Self::Integer,
            [Kind::Number] | [Kind::Integer, Kind::Number] | [Kind::Number, Kind::Integer] => return Self::Number,
            _ => {}
        }
        match schema.keyword("format").and_then(Value::as_str) {
            Some("email" | "idn-email") => Self::Email,
            Some("uri" | "iri" | "url") => Self::Url,
            Some("tel" | "phone") => Self::Phone,
            Some("password") => Self::Password,
            Some("date") => Self::Date,
            Some("time") => Self::Time,
            Some("date-time") => Self::Instant,
            _ => Self::Text,
        }
    }

    pub fn input_type(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Email => "email",
            Self::Url => "url",
            Self::Phone => "tel",
            Self::Password => "password",
            Self::Date => "date",
            Self::Time => "time",
            Self::Instant => "datetime-local",
            Self::Integer | Self::Number => "number",
        }
    }

    pub fn written(self, value: &str) -> String {
        match value.parse::<Timestamp>() {
            Ok(instant) if self == Self::Instant => instant.strftime("%Y-%m-%dT%H:%M").to_string(),
            _ => value.to_owned(),
        }
    }

    /// Validation takes `format` as a hint only. A person's slip is worth catching, also where no browser has.
    pub fn read(self, typed: &str, schema: Schema<'_>) -> Result<Value, &'static str> {
        let text = typed.trim();
        let read = match self {
            Self::Text | Self::Phone => return Ok(of_text(text, schema).unwrap_or_default()),
            Self::Password => return Ok(typed.into()),
            Self::Integer => {
                let whole = of_text(text, schema).filter(|number| Kind::of(number) == Kind::Integer);
                return whole.ok_or("Enter a whole number, such as 12.");
            }
            Self::Number => {
                return of_text(text, schema).filter(Value::is_number).ok_or("Enter a number, such as 12.5.");
            }
            Self::Email => is_email(text).then(|| text.to_owned()).ok_or("Enter an address such as name@example.com."),
            Self::Url => {
                url::Url::parse(text).map(|_| text.to_owned()).or(Err("Enter an address such as https://example.com."))
            }
            Self::Date => text.parse::<Date>().map(|date| date.to_string()).or(Err("Enter a date such as 2030-12-31.")),
            Self::Time => text.parse::<Time>().map(|time| time.to_string()).or(Err("Enter a time such as 14:30.")),
            Self::Instant => {
                instant(text).map(|it| it.to_string()).ok_or("Enter a date and time such as 2030-12-31 14:30.")
            }
        };
        read.map(Value::from)
    }
}

fn is_email(text: &str) -> bool {
    let is_plain =
        |part: &str| !part.is_empty() && !part.contains(|sign: char| sign.is_whitespace() || "@,;<>".contains(sign));
    text.split_once('@').is_some_and(|(name, domain)| is_plain(name) && is_plain(domain))
}

fn instant(text: &str) -> Option<Timestamp> {
    text.parse().ok().or_else(|| TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok())
}
