//! Reading and rounding numbers, and their methods.

use num_bigint::BigInt;

use super::{
    arithmetic::nearest,
    text::characters::{digit_of, is_space},
};
use crate::{
    meter::{Halt, charge},
    value::{Native, Res, Value, native},
};

pub const INT_METHODS: &[Native] = &[
    native("bit_length _", |a| Ok((a[0].to_big()?.bits() as i64).into())),
    native("bit_count _", |a| Ok((a[0].to_big()?.magnitude().count_ones() as i64).into())),
];

pub const FLOAT_METHODS: &[Native] = &[native("is_integer _", |a| Ok((a[0].float()?.fract() == 0.0).into()))];

/// With ASCII digits, and without the spaces around it and the underscores between its digits.
fn bare(text: &str, is_digit: fn(&u8) -> bool) -> Res<Option<String>> {
    charge(text.len() + 8)?;
    let text =
        text.trim_matches(|letter| is_space(letter) && (!text.is_ascii() || !('\x1c'..='\x1f').contains(&letter)));
    let mut text: String = text.chars().map(|it| digit_of(it).map_or(it, |digit| char::from(b'0' + digit))).collect();
    let is_digit_at = |at: Option<usize>| at.and_then(|at| text.as_bytes().get(at)).is_some_and(is_digit);
    if !text.match_indices('_').all(|(at, _)| is_digit_at(at.checked_sub(1)) && is_digit_at(Some(at + 1))) {
        return Ok(None);
    }
    text.retain(|letter| letter != '_');
    Ok(Some(text))
}

pub fn parse_float(text: &str) -> Res<f64> {
    match bare(text, u8::is_ascii_digit)?.and_then(|bare| bare.parse().ok()) {
        Some(float) => Ok(float),
        None => raise!(ValueError, "could not convert string to float: {}", Value::from(text).repr()?),
    }
}

pub fn parse_int(text: &str, base: i64) -> Res {
    if base != 0 && !(2..=36).contains(&base) {
        return raise!(ValueError, "int() base must be >= 2 and <= 36, or 0");
    }
    if let (10, ..20, Ok(int)) = (base, text.len(), text.parse()) {
        return Ok(Value::Int(int));
    }
    let bare = bare(text, u8::is_ascii_alphanumeric)?.unwrap_or_default().to_ascii_lowercase();
    let unsigned = bare.strip_prefix(['+', '-']).unwrap_or(&bare);
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().filter(|(_, radix)| base == 0 || base == *radix);
    let (digits, radix) = (prefixed.filter(|_| !text.contains("0_x")))
        .find_map(|(prefix, radix)| Some((unsigned.strip_prefix(prefix)?, radix)))
        .unwrap_or((unsigned, if base == 0 { 10 } else { base }));
    let is_old_octal = base == 0 && radix == 10 && digits.starts_with('0') && digits.contains(|digit| digit != '0');
    if digits.is_empty() || is_old_octal || !digits.chars().all(|digit| digit.is_digit(radix as u32)) {
        return raise!(ValueError, "invalid literal for int() with base {base}: {}", Value::from(text).repr()?);
    }
    if digits.len() > 4300 && radix.count_ones() > 1 {
        return raise!(ValueError, "Exceeds the limit (4300 digits) for integer string conversion");
    }
    charge((digits.len().min(4300) / 16).pow(2))?;
    let int = BigInt::parse_bytes(digits.as_bytes(), radix as u32).ok_or(Halt::Digits)?;
    Value::big(if bare.starts_with('-') { -int } else { int })
}

/// A finite float as a fraction.
pub fn fraction(float: f64) -> (BigInt, BigInt) {
    let (digits, exponent, sign) = num_traits::Float::integer_decode(float);
    ((BigInt::from(digits) * sign) << exponent.max(0), BigInt::from(1) << (-exponent).max(0))
}

pub fn round(number: &Value, places: Option<&Value>) -> Res {
    if !number.is_number() {
        return raise!(TypeError, "type {} doesn't define __round__ method", number.kind());
    }
    let unit = |places: i64| {
        charge(100 + (places.unsigned_abs() as usize / 16).pow(2))?;
        Res::Ok(BigInt::from(10).pow(places.unsigned_abs() as u32))
    };
    match (number, places.map(Value::int).transpose()?) {
        (Value::Float(float), None) => Value::whole(float.round_ties_even()),
        (Value::Float(float), Some(places)) if !float.is_finite() || places > 323 => Ok(number.clone()),
        (Value::Float(float), Some(places @ 0..)) => {
            charge(30 + places as usize * 8 + float.abs().log10() as usize * 8)?;
            Ok(format!("{float:.0$}", places as usize).parse().unwrap_or(*float).into())
        }
        (Value::Float(float), Some(places)) => {
            let ((top, bottom), unit) = (fraction(*float), unit(places.max(-400))?);
            Ok(Value::big(nearest(&top, &(bottom * &unit)) * unit)?.float()?.copysign(*float).into())
        }
        (_, None | Some(0..)) => Value::big(number.to_big()?),
        (_, Some(places)) => {
            let unit = unit(places.max(-20_000))?;
            Value::big(nearest(&number.to_big()?, &unit) * unit)
        }
    }
}
