//! The built-in functions.

use std::{cmp::Ordering, slice};

use num_traits::{Signed, Zero};
use planwire_python_syntax::tree::{Operator, Unary};

use super::{
    arithmetic::unary,
    call,
    format::{converted, format},
    numbers::round,
    operators::binary,
    sort::sorted,
};
use crate::{
    meter::{LEVEL, charge, descend},
    value::{Args, Class, Native, Res, Value, native},
};

pub static FUNCTIONS: &[Native] = &[
    native("len _", |a| match a[0].length().map(i64::try_from) {
        Some(Ok(length)) => Ok(length.into()),
        Some(Err(_)) => raise!(OverflowError, "Python int too large to convert to C ssize_t"),
        None => raise!(TypeError, "object of type '{}' has no len()", a[0].kind()),
    }),
    native("sum _ start?", |a| {
        let mut total = a.get(1).cloned().unwrap_or(Value::Int(0));
        if matches!(total, Value::Text(_) | Value::Bytes(_)) {
            return raise!(TypeError, "sum() can't sum strings [use ''.join(seq) instead]");
        }
        a[0].each(|item| binary(&total, Operator::Add, &item).map(|sum| total = sum))?;
        Ok(total)
    }),
    native("min _ * :key :default", |a| extreme(a, Ordering::Less)),
    native("max _ * :key :default", |a| extreme(a, Ordering::Greater)),
    native("sorted _ :key :reverse", |a| sorted(&a[0].collect()?, a).map(Value::list)),
    native("round number ndigits?", |a| round(&a[0], a.given(1))),
    native("any _", |a| finds(&a[0], true).map(Value::Bool)),
    native("all _", |a| finds(&a[0], false).map(|found| Value::Bool(!found))),
    native("abs _", abs),
    native("divmod _ _", |a| match &a[0] {
        Value::Text(_) => raise!(TypeError, "unsupported operand type(s) for divmod(): 'str' and '{}'", a[1].kind()),
        left => Ok(Value::pair(binary(left, Operator::FloorDivide, &a[1])?, binary(left, Operator::Modulo, &a[1])?)),
    }),
    native("pow base exp mod?", pow),
    native("isinstance _ _", |a| is_instance(a[0].class(), &a[1]).map(Value::Bool)),
    native("repr _", |a| converted(a[0].clone(), Some('r'))),
    native("ascii _", |a| converted(a[0].clone(), Some('a'))),
    native("format _ _?", |a| format(&a[0], a.text_or(1, "")?).map(Value::Text)),
    native("chr _", |a| match u32::try_from(a[0].int()?) {
        Ok(code) if let Some(letter) = char::from_u32(code) => Ok(letter.into()),
        Ok(..0x110000) => unsupported!("Text cannot hold half of a surrogate pair."),
        _ => raise!(ValueError, "chr() arg not in range(0x110000)"),
    }),
    native("ord _", |a| {
        let text = if let Value::Bytes(bytes) = &a[0] { bytes } else { a.unread_text(0)? };
        match (text.chars().next(), text.length()) {
            (Some(letter), 1) => Ok(Value::Int(letter as i64)),
            (_, length) => raise!(TypeError, "ord() expected a character, but string of length {length} found"),
        }
    }),
    native("hex _", |a| in_base(a, "#x")),
    native("oct _", |a| in_base(a, "#o")),
    native("bin _", |a| in_base(a, "#b")),
    native("print * :sep :end :flush", |_| Ok(Value::None)),
];

fn in_base(a: &Args<'_>, base: &str) -> Res {
    format(&Value::big(a[0].to_big()?)?, base).map(Value::Text)
}

fn finds(source: &Value, truth: bool) -> Res<bool> {
    let mut items = source.iterate()?;
    while let Some(item) = items.next()? {
        if item.is_true() == truth {
            return Ok(true);
        }
    }
    Ok(false)
}

fn extreme(a: &Args<'_>, wanted: Ordering) -> Res {
    let (key, default) = (a.named("key").filter(|key| !key.is_none()), a.named("default"));
    if a.values.len() > 1 && default.is_some() {
        return raise!(TypeError, "Cannot specify a default for {}() with multiple positional arguments", a.name);
    }
    let source = if let [only] = a.values { only.clone() } else { Value::tuple(a.values.to_vec()) };
    let (mut best, sign) = (None::<(Value, Value)>, if wanted.is_lt() { "<" } else { ">" });
    source.each(|item| {
        let rank = key.map_or_else(|| Ok(item.clone()), |key| call(key, slice::from_ref(&item)))?;
        if best.as_ref().map_or(Ok(Some(wanted)), |(best, _)| rank.order(best, sign))? == Some(wanted) {
            best = Some((rank, item));
        }
        Ok(())
    })?;
    let found = best.map(|(_, item)| item).or_else(|| default.cloned());
    found.map_or_else(|| raise!(ValueError, "{}() arg is an empty sequence", a.name), Ok)
}

fn abs(a: &Args<'_>) -> Res {
    match &a[0] {
        Value::Float(float) => Ok(float.abs().into()),
        value if value.is_int() || value.class() == Class::TimeDelta => {
            let negated = unary(Unary::Minus, value)?;
            if negated.order(value, ">")? == Some(Ordering::Less) { unary(Unary::Plus, value) } else { Ok(negated) }
        }
        other => raise!(TypeError, "bad operand type for abs(): '{}'", other.kind()),
    }
}

fn pow(a: &Args<'_>) -> Res {
    let Some(modulus) = a.given(2) else { return binary(&a[0], Operator::Power, &a[1]) };
    let (base, exponent, modulus) = (a[0].to_big()?, a[1].to_big()?, modulus.to_big()?);
    if modulus.is_zero() {
        return raise!(ValueError, "pow() 3rd argument cannot be 0");
    }
    if exponent.is_negative() {
        return unsupported!("`pow` with a modulus needs an exponent that is not negative.");
    }
    charge((exponent.bits() as usize + 64).saturating_mul((modulus.bits() as usize / 64 + 4).pow(2)))?;
    Value::big(base.modpow(&exponent, &modulus))
}

fn is_instance(class: Class, of: &Value) -> Res<bool> {
    let _descent = descend(LEVEL)?;
    charge(2)?;
    match of {
        Value::Class(base) => Ok(class.is_a(*base)),
        Value::Tuple(all) => all.read().iter().try_fold(false, |found, one| Ok(found || is_instance(class, one)?)),
        _ => raise!(TypeError, "isinstance() arg 2 must be a type, a tuple of types, or a union"),
    }
}
