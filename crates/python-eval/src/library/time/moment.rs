//! `date`, `time` and `datetime`, which are one type with some fields unused.

use std::{cmp::Ordering, ops::Range};

use jiff::{
    SignedDuration,
    civil::{self, DateTime},
};

use super::{
    delta::{DAY, Delta, SECOND},
    zone::{Zone, offset_text},
};
use crate::{
    meter::charge,
    value::{Args, Class, Object, Res, Value},
};

const FIELDS: [&str; 7] = ["year", "month", "day", "hour", "minute", "second", "microsecond"];
const LEAST: [i64; 7] = [1, 1, 1, 0, 0, 0, 0];
const MOST: [i64; 7] = [9999, 12, 31, 23, 59, 59, 999_999];
/// The fields that a `time` does not have, and that `strptime` is not given.
pub const UNSET: [i64; 7] = [1900, 1, 1, 0, 0, 0, 0];
const EPOCH: DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

#[derive(Clone)]
pub struct Moment {
    pub class: Class,
    pub wall: DateTime,
    pub zone: Option<Zone>,
    /// Python's `fold`: whether it is the second time that the clock shows this.
    pub is_later: bool,
}

fn own_fields(class: Class) -> Range<usize> {
    match class {
        Class::Date => 0..3,
        Class::Time => 3..7,
        _ => 0..7,
    }
}

impl Moment {
    /// Ignores what the class does not have.
    pub fn new(class: Class, given: [i64; 7], zone: Option<Zone>) -> Res<Self> {
        charge(20)?;
        let mut fields = UNSET;
        for place in own_fields(class) {
            fields[place] = match (given[place], place) {
                (field, _) if (LEAST[place]..=MOST[place]).contains(&field) => field,
                (year, 0) => return raise!(ValueError, "year {year} is out of range"),
                (_, 2) => return raise!(ValueError, "day is out of range for month"),
                _ => return raise!(ValueError, "{} must be in {}..{}", FIELDS[place], LEAST[place], MOST[place]),
            };
        }
        if class == Class::Time && matches!(zone, Some(Zone::Named(..))) {
            return unsupported!("A `time` cannot have a `ZoneInfo`. Give the zone to a `datetime`.");
        }
        let [_, month, day, hour, minute, second, _] = fields.map(|field| field as i8);
        match DateTime::new(fields[0] as i16, month, day, hour, minute, second, fields[6] as i32 * 1000) {
            Ok(wall) => Ok(Self { class, wall, zone: zone.filter(|_| class != Class::Date), is_later: false }),
            Err(_) => raise!(ValueError, "day is out of range for month"),
        }
    }

    /// From a constructor's arguments, or from those of `replace` on `base`.
    pub fn build(class: Class, a: &Args<'_>, base: Option<&Self>) -> Res {
        let (mut fields, first) = (base.map_or(UNSET, Self::fields), usize::from(base.is_some()));
        for (place, field) in fields[own_fields(class)].iter_mut().enumerate() {
            *field = a.int_or(first + place, *field)?;
        }
        let zone =
            a.get(first + own_fields(class).len()).map_or(Ok(base.and_then(|it| it.zone.clone())), Zone::given)?;
        let is_later = match a.named("fold").map(Value::int).transpose()? {
            None => base.is_some_and(|it| it.is_later),
            Some(fold @ (0 | 1)) => fold == 1,
            Some(_) => return raise!(ValueError, "fold must be either 0 or 1"),
        };
        Ok(Value::object(Self { is_later, ..Self::new(class, fields, zone)? }))
    }

    pub fn extreme(class: Class, is_latest: bool) -> Self {
        let latest = if is_latest {
            civil::datetime(9999, 12, 31, 23, 59, 59, 999_999_000)
        } else {
            civil::datetime(1, 1, 1, 0, 0, 0, 0)
        };
        let wall = match class {
            Class::Date => latest.start_of_day(),
            Class::Time => civil::date(1900, 1, 1).to_datetime(latest.time()),
            _ => latest,
        };
        Self { class, wall, zone: None, is_later: false }
    }

    /// `instant` is in microseconds since the Unix epoch.
    pub fn at(instant: i128, zone: Option<Zone>) -> Res<Self> {
        charge(30)?;
        let offset = zone.as_ref().map_or(0, |zone| zone.offset_at(instant));
        let wall = wall_at(instant + i128::from(offset) * SECOND)?;
        let is_later = zone.as_ref().is_some_and(|zone| zone.offsets(wall)[0] != offset);
        Ok(Self { class: Class::DateTime, wall, zone, is_later })
    }

    pub fn as_class(&self, class: Class) -> Res<Self> {
        Ok(Self { is_later: self.is_later && class != Class::Date, ..Self::new(class, self.fields(), None)? })
    }

    pub fn fields(&self) -> [i64; 7] {
        let it = self.wall;
        let [month, day, hour, minute, second] =
            [it.month(), it.day(), it.hour(), it.minute(), it.second()].map(i64::from);
        [it.year().into(), month, day, hour, minute, second, i64::from(it.subsec_nanosecond()) / 1000]
    }

    pub fn offset(&self) -> Option<i32> {
        Some(self.zone.as_ref()?.offsets(self.wall)[usize::from(self.is_later)])
    }

    pub fn wall_micros(&self) -> i128 {
        self.wall.duration_since(EPOCH).as_micros()
    }

    pub fn instant(&self) -> i128 {
        self.wall_micros() - i128::from(self.offset().unwrap_or(0)) * SECOND
    }

    /// Python moves the wall clock, whatever the zone does meanwhile.
    pub fn moved(&self, by: Delta, direction: i128) -> Res<Self> {
        charge(30)?;
        let micros = if self.class == Class::Date { by.0.div_euclid(DAY) * DAY } else { by.0 };
        Ok(Self { wall: wall_at(self.wall_micros() + direction * micros)?, is_later: false, ..self.clone() })
    }

    /// In microseconds. `verb` is for the message.
    pub fn since(&self, other: &Self, verb: &str) -> Res<i128> {
        charge(8)?;
        match (&self.zone, &other.zone) {
            (mine, theirs) if mine == theirs => Ok(self.wall.duration_since(other.wall).as_micros()),
            (Some(_), Some(_)) => Ok(self.instant() - other.instant()),
            _ => raise!(TypeError, "can't {verb} offset-naive and offset-aware {}s", self.class.name()),
        }
    }

    pub fn iso(&self, between: &str, timespec: &str) -> Res<String> {
        charge(60)?;
        let [year, month, day, hour, minute, second, micros] = self.fields();
        let length = match timespec {
            "hours" => 2,
            "minutes" => 5,
            "auto" if micros == 0 => 8,
            "seconds" => 8,
            "milliseconds" => 12,
            "auto" | "microseconds" => 15,
            _ => return raise!(ValueError, "Unknown timespec value"),
        };
        let (date, time) =
            (format!("{year:04}-{month:02}-{day:02}"), format!("{hour:02}:{minute:02}:{second:02}.{micros:06}"));
        let offset = self.offset().map(|seconds| offset_text(seconds, ":")).unwrap_or_default();
        Ok(match self.class {
            Class::Date => date,
            Class::Time => [&time[..length], &offset].concat(),
            _ => [&date, between, &time[..length], &offset].concat(),
        })
    }
}

fn wall_at(micros: i128) -> Res<DateTime> {
    let wall =
        i64::try_from(micros).ok().and_then(|micros| EPOCH.checked_add(SignedDuration::from_micros(micros)).ok());
    wall.filter(|wall| wall.year() >= 1).map_or_else(|| raise!(OverflowError, "date value out of range"), Ok)
}

impl Object for Moment {
    fn class(&self) -> Class {
        self.class
    }

    fn repr(&self) -> Res<String> {
        let fields = self.fields();
        let Range { start, end } = own_fields(self.class);
        let end = if end < 7 || fields[6] != 0 { end } else { 5 + usize::from(fields[5] != 0) };
        let mut parts: Vec<_> = fields[start..end].iter().map(i64::to_string).collect();
        parts.extend(self.is_later.then(|| "fold=1".to_owned()));
        if let Some(zone) = &self.zone {
            let place = if self.class == Class::Time { end - start } else { parts.len() };
            parts.insert(place, format!("tzinfo={}", zone.repr()?));
        }
        Ok(format!("{}({})", self.class.shown(), parts.join(", ")))
    }

    fn str(&self) -> Res<String> {
        self.iso(" ", "auto")
    }

    fn format(&self, format: &str) -> Option<Res<String>> {
        Some(self.formatted(format))
    }

    fn attribute(&self, name: &str) -> Res<Option<Value>> {
        Ok(match name {
            "tzinfo" if self.class != Class::Date => Some(self.zone.clone().map(Value::object).into()),
            "fold" if self.class != Class::Date => Some(i64::from(self.is_later).into()),
            _ => own_fields(self.class).find(|place| FIELDS[*place] == name).map(|place| self.fields()[place].into()),
        })
    }

    fn key(&self) -> Option<(Class, i128)> {
        // The two lowest bits keep apart times with no zone, times with one, and times that their zone leaves in doubt.
        // Python holds the last unequal to every time of another zone.
        let key = match self.zone.as_ref().map(|zone| (zone, zone.offsets(self.wall))) {
            None => self.wall_micros() << 2,
            Some((_, [before, after])) if before == after => self.instant() << 2 | 1,
            Some((zone, _)) => (self.wall_micros() << 2 | 2) ^ (zone.key()?.1 << 62),
        };
        Some((self.class, key))
    }

    fn order(&self, other: &Value) -> Res<Option<Ordering>> {
        let other = other.downcast::<Self>().filter(|other| other.class == self.class);
        other.map(|other| Ok(self.since(other, "compare")?.cmp(&0))).transpose()
    }

    fn parts(&self) -> Option<Vec<Value>> {
        let mut parts: Vec<_> = self.fields()[own_fields(self.class)].iter().copied().map(Value::Int).collect();
        parts.extend(["tzinfo", "fold"].iter().filter_map(|name| self.attribute(name).ok()?));
        Some(parts)
    }

    fn plain(&self) -> Option<String> {
        self.iso("T", "auto").ok()
    }
}
