//! `timezone` and `ZoneInfo`.

use std::hash::BuildHasher;

use jiff::{
    Timestamp,
    civil::DateTime,
    tz::{AmbiguousOffset, Offset, TimeZone},
};

use super::delta::{DAY, Delta, SECOND};
use crate::{
    meter::charge,
    value::{Args, Class, Object, Res, Text, Value},
};

#[derive(Clone, PartialEq)]
pub enum Zone {
    /// Seconds east of UTC, and a name.
    Fixed(i32, Option<Text>),
    Named(Text, TimeZone),
}

impl Zone {
    pub const UTC: Self = Self::Fixed(0, None);

    pub fn fixed(micros: i128, name: Option<Text>) -> Res<Self> {
        if micros.abs() >= DAY {
            return raise!(
                ValueError,
                "offset must be a timedelta strictly between -timedelta(hours=24) and timedelta(hours=24)"
            );
        }
        if micros % SECOND != 0 {
            return unsupported!("A zone's offset must be whole seconds.");
        }
        Ok(Self::Fixed((micros / SECOND) as i32, name))
    }

    pub fn fixed_from(a: &Args<'_>) -> Res<Self> {
        Self::fixed(a.object::<Delta>(0)?.0, a.get(1).map(|_| a.text(1).cloned()).transpose()?)
    }

    pub fn named(key: &Text) -> Res<Self> {
        charge(200)?;
        match TimeZone::get(key) {
            // The library ignores case, and Python does not.
            Ok(zone) if zone.iana_name() == Some(key) => Ok(Self::Named(key.clone(), zone)),
            _ => raise!(ZoneInfoNotFoundError, "No time zone found with key {key}"),
        }
    }

    pub fn given(value: &Value) -> Res<Option<Self>> {
        match value.downcast::<Self>() {
            None if !value.is_none() => {
                raise!(TypeError, "tzinfo argument must be None or of a tzinfo subclass, not type '{}'", value.kind())
            }
            zone => Ok(zone.cloned()),
        }
    }

    /// In seconds, by fold. The two differ where the clock skips or repeats that time.
    pub fn offsets(&self, wall: DateTime) -> [i32; 2] {
        match self {
            Self::Fixed(seconds, _) => [*seconds; 2],
            Self::Named(_, zone) => match zone.to_ambiguous_timestamp(wall).offset() {
                AmbiguousOffset::Unambiguous { offset } => [offset.seconds(); 2],
                AmbiguousOffset::Gap { before, after } | AmbiguousOffset::Fold { before, after } => {
                    [before.seconds(), after.seconds()]
                }
            },
        }
    }

    /// In seconds, at a number of microseconds since the Unix epoch.
    pub fn offset_at(&self, instant: i128) -> i32 {
        match self {
            Self::Fixed(seconds, _) => *seconds,
            Self::Named(_, zone) => {
                let second = instant
                    .div_euclid(SECOND)
                    .clamp(Timestamp::MIN.as_second().into(), Timestamp::MAX.as_second().into());
                zone.to_offset(Timestamp::from_second(second as i64).unwrap_or_default()).seconds()
            }
        }
    }

    pub fn abbreviation(&self, wall: DateTime, is_later: bool) -> String {
        let Self::Named(_, zone) = self else { return self.str().unwrap_or_default() };
        let [before, after] = self.offsets(wall);
        // In a gap, each offset leads to the far side of the change.
        let offset = if is_later == (before < after) { before } else { after };
        let instant = Offset::from_seconds(offset).and_then(|offset| offset.to_timestamp(wall));
        zone.to_offset_info(instant.unwrap_or(Timestamp::MAX)).abbreviation().to_owned()
    }
}

/// As in `+01:30`, with seconds if there are any.
pub fn offset_text(seconds: i32, between: &str) -> String {
    let (sign, size) = (if seconds < 0 { '-' } else { '+' }, seconds.abs());
    let rest = if size % 60 == 0 { String::new() } else { format!("{between}{:02}", size % 60) };
    format!("{sign}{:02}{between}{:02}{rest}", size / 3600, size / 60 % 60)
}

impl Object for Zone {
    fn class(&self) -> Class {
        if let Self::Fixed(..) = self { Class::TimeZone } else { Class::ZoneInfo }
    }

    fn repr(&self) -> Res<String> {
        let parts = self.parts().iter().flatten().map(Value::repr).collect::<Res<Vec<_>>>()?.join(", ");
        Ok(match self {
            Self::Fixed(0, None) => "datetime.timezone.utc".into(),
            Self::Fixed(..) => format!("datetime.timezone({parts})"),
            Self::Named(..) => format!("zoneinfo.ZoneInfo(key={parts})"),
        })
    }

    fn str(&self) -> Res<String> {
        Ok(match self {
            Self::Fixed(_, Some(name)) | Self::Named(name, _) => {
                charge(name.len())?;
                name.to_string()
            }
            Self::Fixed(0, None) => "UTC".into(),
            Self::Fixed(seconds, None) => format!("UTC{}", offset_text(*seconds, ":")),
        })
    }

    fn attribute(&self, name: &str) -> Res<Option<Value>> {
        Ok(if let (Self::Named(key, _), "key") = (self, name) { Some(key.clone().into()) } else { None })
    }

    fn key(&self) -> Option<(Class, i128)> {
        Some(match self {
            Self::Fixed(seconds, _) => (Class::TimeZone, (*seconds).into()),
            Self::Named(key, _) => (Class::ZoneInfo, foldhash::quality::FixedState::default().hash_one(&**key).into()),
        })
    }

    fn parts(&self) -> Option<Vec<Value>> {
        Some(match self {
            Self::Fixed(seconds, name) => [Value::object(Delta(i128::from(*seconds) * SECOND))]
                .into_iter()
                .chain(name.clone().map(Value::Text))
                .collect(),
            Self::Named(key, _) => vec![key.clone().into()],
        })
    }

    fn plain(&self) -> Option<String> {
        self.str().ok()
    }
}
