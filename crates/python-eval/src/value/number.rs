//! Integers of any size, and floats as text.

use num_bigint::BigInt;
use num_traits::{FromPrimitive, Signed, ToPrimitive};

use super::{Res, Value};
use crate::meter::{Halt, Held, MOST_BITS, charge};

pub struct Big {
    pub int: BigInt,
    _held: Held,
}

impl Value {
    pub fn big(int: BigInt) -> Res {
        if let Some(small) = int.to_i64() {
            return Ok(Self::Int(small));
        }
        if int.bits() > MOST_BITS {
            return Err(Halt::Digits.into());
        }
        Ok(Self::Big(Big { _held: Held::new(int.bits() as usize / 8 + 80), int }.into()))
    }

    /// Of a float with no fraction.
    pub fn whole(float: f64) -> Res {
        match BigInt::from_f64(float) {
            Some(int) => Self::big(int),
            None if float.is_nan() => raise!(ValueError, "cannot convert float NaN to integer"),
            None => raise!(OverflowError, "cannot convert float infinity to integer"),
        }
    }

    #[inline]
    pub fn as_int(&self) -> Option<i64> {
        match self {
            Self::Int(int) => Some(*int),
            Self::Bool(truth) => Some(i64::from(*truth)),
            _ => None,
        }
    }

    pub fn is_int(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Bool(_) | Self::Big(_))
    }

    pub fn is_number(&self) -> bool {
        self.is_int() || matches!(self, Self::Float(_))
    }

    pub fn int(&self) -> Res<i64> {
        match self.as_int() {
            Some(int) => Ok(int),
            None if self.is_int() => unsupported!("This needs an integer that fits in 64 bits."),
            None => raise!(TypeError, "'{}' object cannot be interpreted as an integer", self.kind()),
        }
    }

    /// Pays for multiplying or dividing it.
    pub fn to_big(&self) -> Res<BigInt> {
        let int = if let Self::Big(big) = self { big.int.clone() } else { self.int()?.into() };
        let words = int.bits() as usize / 64;
        charge(8 + words + words * words / 2)?;
        Ok(int)
    }

    /// For a bound of a slice, where any huge integer will do.
    pub fn clamped(&self) -> Option<i64> {
        match self {
            Self::Big(big) => Some(if big.int.is_negative() { -i64::MAX } else { i64::MAX }),
            other => other.as_int().map(|int| int.max(-i64::MAX)),
        }
    }

    #[inline]
    pub fn float(&self) -> Res<f64> {
        match self {
            Self::Float(float) => Ok(*float),
            Self::Int(int) => Ok(*int as f64),
            Self::Bool(truth) => Ok(f64::from(*truth)),
            Self::Big(big) => match big.int.to_f64() {
                Some(float) if float.is_finite() => Ok(float),
                _ => raise!(OverflowError, "int too large to convert to float"),
            },
            other => raise!(TypeError, "must be real number, not {}", other.kind()),
        }
    }
}

/// The shortest text that reads back as the same float.
pub fn float_repr(float: f64) -> String {
    if !float.is_finite() {
        return float.to_string().to_lowercase();
    }
    let mut buffer = ryu::Buffer::new();
    let (sign, text) = (if float.is_sign_negative() { "-" } else { "" }, buffer.format_finite(float.abs()));
    // Ryu turns to exponents where Python does, except that it writes out one more small power.
    match (text.split_once('e'), text.strip_prefix("0.0000")) {
        (Some((digits, exponent)), _) => format!("{sign}{digits}e{:+03}", exponent.parse::<i32>().unwrap_or_default()),
        (None, Some(digits)) if digits.len() > 1 => format!("{sign}{}.{}e-05", &digits[..1], &digits[1..]),
        (None, Some(digit)) => format!("{sign}{digit}e-05"),
        (None, None) => format!("{sign}{text}"),
    }
}
