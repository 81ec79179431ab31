//! `timedelta`.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};
use planwire_python_syntax::tree::Operator;

use super::super::{
    arithmetic::{nearest, ratio},
    numbers::fraction,
};
use crate::{
    meter::charge,
    value::{Args, Class, Object, Res, Value},
};

pub const SECOND: i128 = 1_000_000;
pub const DAY: i128 = 86_400 * SECOND;

/// In microseconds.
#[derive(Clone, Copy)]
pub struct Delta(pub i128);

impl Delta {
    pub fn value(micros: i128) -> Res {
        match micros.div_euclid(DAY) {
            -999_999_999..=999_999_999 => Ok(Value::object(Self(micros))),
            days => raise!(OverflowError, "days={days}; must have magnitude <= 999999999"),
        }
    }

    fn of_big(micros: &BigInt) -> Res {
        Self::value(micros.to_i128().unwrap_or(i128::MAX))
    }

    /// Fractions of a microsecond are added up from the smallest unit, and rounded once.
    pub fn build(a: &Args<'_>) -> Res {
        const UNITS: [(usize, i128); 7] =
            [(2, 1), (3, 1000), (1, SECOND), (4, 60 * SECOND), (5, 3600 * SECOND), (0, DAY), (6, 7 * DAY)];
        let (mut micros, mut leftover) = (BigInt::zero(), 0.0);
        for (place, unit) in UNITS {
            match a.get(place) {
                None => {}
                Some(Value::Float(float)) => {
                    let part = float.fract() * unit as f64;
                    micros += Value::whole(float.trunc())?.to_big()? * unit + part as i128;
                    leftover += part.fract();
                }
                Some(int) if int.is_int() => micros += int.to_big()? * unit,
                Some(other) => {
                    return raise!(TypeError, "unsupported type for a timedelta component: {}", other.kind());
                }
            }
        }
        let odd = f64::from(micros.is_odd());
        let rounded =
            if leftover.fract().abs() == 0.5 { (leftover + odd).round_ties_even() - odd } else { leftover.round() };
        Self::of_big(&(micros + rounded as i64))
    }

    pub fn seconds(self) -> Res<f64> {
        charge(40)?;
        ratio(&self.0.into(), &SECOND.into())
    }

    pub fn operate(self, operator: Operator, other: &Value) -> Option<Res> {
        use Operator::{Add, Divide, FloorDivide, Modulo, Multiply, Subtract};
        let by_zero = || raise!(ZeroDivisionError, "integer division or modulo by zero");
        Some(match (operator, other.downcast::<Self>()) {
            (Add, Some(other)) => Self::value(self.0 + other.0),
            (Subtract, Some(other)) => Self::value(self.0 - other.0),
            (Divide | FloorDivide | Modulo, Some(Self(0))) => by_zero(),
            (Divide, Some(other)) => ratio(&self.0.into(), &other.0.into()).map(Value::Float),
            (FloorDivide, Some(other)) => Value::big(Integer::div_floor(&self.0, &other.0).into()),
            (Modulo, Some(other)) => Self::value(self.0.mod_floor(&other.0)),
            (Divide, None) if other.is_number() && !other.is_true() => by_zero(),
            (FloorDivide, None) if other.is_int() && !other.is_true() => by_zero(),
            (FloorDivide, None) if other.is_int() => {
                other.to_big().and_then(|by| Self::of_big(&BigInt::from(self.0).div_floor(&by)))
            }
            (Multiply | Divide, None) if other.is_number() => self.scaled(other, operator == Divide),
            _ => return None,
        })
    }

    fn scaled(self, by: &Value, is_inverse: bool) -> Res {
        charge(100)?;
        let (top, bottom) = match by {
            Value::Float(float) => Value::whole(float.trunc()).map(|_| fraction(*float))?,
            int => (int.to_big()?, 1.into()),
        };
        Self::of_big(&if is_inverse { nearest(&(bottom * self.0), &top) } else { nearest(&(top * self.0), &bottom) })
    }

    fn fields(self) -> [(&'static str, i64); 3] {
        let rest = self.0.rem_euclid(DAY);
        [
            ("days", self.0.div_euclid(DAY) as i64),
            ("seconds", (rest / SECOND) as i64),
            ("microseconds", (rest % SECOND) as i64),
        ]
    }
}

impl Object for Delta {
    fn class(&self) -> Class {
        Class::TimeDelta
    }

    fn repr(&self) -> Res<String> {
        let fields: Vec<_> =
            self.fields().iter().filter(|it| it.1 != 0).map(|(name, count)| format!("{name}={count}")).collect();
        Ok(format!("datetime.timedelta({})", if fields.is_empty() { "0".into() } else { fields.join(", ") }))
    }

    fn str(&self) -> Res<String> {
        let [days, seconds, micros] = self.fields().map(|(_, count)| count);
        let days =
            if days == 0 { String::new() } else { format!("{days} day{}, ", if days.abs() == 1 { "" } else { "s" }) };
        let micros = if micros == 0 { String::new() } else { format!(".{micros:06}") };
        Ok(format!("{days}{}:{:02}:{:02}{micros}", seconds / 3600, seconds / 60 % 60, seconds % 60))
    }

    fn attribute(&self, name: &str) -> Res<Option<Value>> {
        Ok(self.fields().into_iter().find(|it| it.0 == name).map(|it| it.1.into()))
    }

    fn key(&self) -> Option<(Class, i128)> {
        Some((Class::TimeDelta, self.0))
    }

    fn order(&self, other: &Value) -> Res<Option<Ordering>> {
        Ok(other.downcast::<Self>().map(|other| self.0.cmp(&other.0)))
    }

    fn is_true(&self) -> bool {
        self.0 != 0
    }

    fn parts(&self) -> Option<Vec<Value>> {
        Some(self.fields().map(|it| it.1.into()).into())
    }

    /// An ISO 8601 duration.
    fn plain(&self) -> Option<String> {
        let [days, seconds, micros] = Self(self.0.abs()).fields().map(|(_, count)| count);
        let micros = if micros == 0 { String::new() } else { format!(".{micros:06}") };
        Some(format!("{}P{days}DT{seconds}{micros}S", if self.0 < 0 { "-" } else { "" }))
    }
}
