//! The module `math`.

use std::f64::consts;

use num_bigint::BigInt;
use num_integer::Integer;
use planwire_python_syntax::tree::Operator;

use super::{arithmetic::ratio, numbers::fraction, operate};
use crate::{
    meter::charge,
    value::{Args, Module, Res, Value, native},
};

pub static MODULE: Module = Module {
    name: "math",
    functions: &[
        native("floor _", |a| whole(a, f64::floor)),
        native("ceil _", |a| whole(a, f64::ceil)),
        native("trunc _", |a| whole(a, f64::trunc)),
        native("isnan _", |a| Ok(a[0].float()?.is_nan().into())),
        native("isinf _", |a| Ok(a[0].float()?.is_infinite().into())),
        native("isfinite _", |a| Ok(a[0].float()?.is_finite().into())),
        native("fabs _", |a| of_one(a, f64::abs)),
        native("sqrt _", |a| of_one(a, f64::sqrt)),
        native("exp _", |a| of_one(a, f64::exp)),
        native("sin _", |a| of_one(a, f64::sin)),
        native("cos _", |a| of_one(a, f64::cos)),
        native("tan _", |a| of_one(a, f64::tan)),
        native("asin _", |a| of_one(a, f64::asin)),
        native("acos _", |a| of_one(a, f64::acos)),
        native("atan _", |a| of_one(a, f64::atan)),
        native("radians _", |a| Ok((a[0].float()? * (consts::PI / 180.0)).into())),
        native("degrees _", |a| Ok((a[0].float()? * (180.0 / consts::PI)).into())),
        native("atan2 _ _", |a| of_two(a, f64::atan2)),
        native("copysign _ _", |a| of_two(a, f64::copysign)),
        native("fmod _ _", |a| charge(100).map_err(Into::into).and_then(|()| of_two(a, |left, right| left % right))),
        native("pow _ _", |a| {
            of_two(a, |base, by| if base == 0.0 && by < 0.0 && by.is_finite() { f64::NAN } else { base.powf(by) })
        }),
        native("log2 _", |a| logarithm(&a[0], f64::log2)),
        native("log10 _", |a| logarithm(&a[0], f64::log10)),
        native("log _ _?", |a| match (logarithm(&a[0], f64::ln)?, a.get(1)) {
            (natural, None) => Ok(natural),
            (natural, Some(base)) => operate(&natural, Operator::Divide, &logarithm(base, f64::ln)?),
        }),
        native("gcd *", |a| a.values.iter().try_fold(Value::Int(0), |all, next| Value::big(euclid(&all, next)?.0))),
        native("lcm *", |a| a.values.iter().try_fold(Value::Int(1), |all, next| Value::big(euclid(&all, next)?.1))),
        native("isqrt _", |a| match a[0].to_big()? {
            int if int < BigInt::ZERO => raise!(ValueError, "isqrt() argument must be nonnegative"),
            int => charge(int.bits() as usize * 50).map_err(Into::into).and_then(|()| Value::big(int.sqrt())),
        }),
        native("factorial _", |a| match a[0].int()? {
            ..0 => raise!(ValueError, "factorial() not defined for negative values"),
            last => (1..=last).try_fold(Value::Int(1), |all, next| operate(&all, Operator::Multiply, &next.into())),
        }),
        native("prod _ :start", |a| {
            let mut product = a.named("start").cloned().unwrap_or(Value::Int(1));
            a[0].each(|item| operate(&product, Operator::Multiply, &item).map(|next| product = next))?;
            Ok(product)
        }),
        native("fsum _", exact_sum),
        native("isclose a b :rel_tol :abs_tol", is_close),
    ],
    constant: |name| {
        let all =
            [("pi", consts::PI), ("e", consts::E), ("tau", consts::TAU), ("inf", f64::INFINITY), ("nan", f64::NAN)];
        all.into_iter().find(|(known, _)| *known == name).map(|(_, float)| float.into())
    },
};

fn whole(a: &Args<'_>, round: fn(f64) -> f64) -> Res {
    if a[0].is_int() { Value::big(a[0].to_big()?) } else { Value::whole(round(a[0].float()?)) }
}

fn checked(result: f64, given: &[f64]) -> Res {
    charge(6)?;
    if result.is_nan() && !given.iter().any(|it| it.is_nan()) {
        return raise!(ValueError, "math domain error");
    }
    if result.is_infinite() && given.iter().all(|it| it.is_finite()) {
        raise!(OverflowError, "math range error")
    } else {
        Ok(result.into())
    }
}

fn of_one(a: &Args<'_>, function: fn(f64) -> f64) -> Res {
    a[0].float().and_then(|given| checked(function(given), &[given]))
}

fn of_two(a: &Args<'_>, function: fn(f64, f64) -> f64) -> Res {
    let (left, right) = (a[0].float()?, a[1].float()?);
    checked(function(left, right), &[left, right])
}

fn logarithm(number: &Value, function: fn(f64) -> f64) -> Res {
    match number.float() {
        Ok(..=0.0) => raise!(ValueError, "math domain error"),
        Err(_) if number.is_int() => unsupported!("This integer is too large for a logarithm. Use `bit_length()`."),
        float => Ok(function(float?).into()),
    }
}

/// The greatest common divisor and the least common multiple.
fn euclid(left: &Value, right: &Value) -> Res<(BigInt, BigInt)> {
    let (left, right) = (left.to_big()?, right.to_big()?);
    let bits = left.bits().max(right.bits()) as usize;
    charge(bits * (bits / 64 + 2))?;
    Ok(left.gcd_lcm(&right))
}

fn exact_sum(a: &Args<'_>) -> Res {
    let (unit, mut total) = (BigInt::from(1) << 1075_u32, BigInt::ZERO);
    a[0].each(|item| {
        charge(60)?;
        let float = item.float()?;
        if !float.is_finite() || float.abs() > 1e290 {
            return unsupported!("`math.fsum` adds only numbers below 1e290. Use `sum`.");
        }
        let (top, bottom) = fraction(float);
        total += top << (1076 - bottom.bits());
        Ok(())
    })?;
    ratio(&total, &unit).map(Value::Float)
}

fn is_close(a: &Args<'_>) -> Res {
    let tolerance = |name, usual| a.named(name).map_or(Ok(usual), Value::float);
    let (left, right, relative, absolute) =
        (a[0].float()?, a[1].float()?, tolerance("rel_tol", 1e-9)?, tolerance("abs_tol", 0.0)?);
    if relative < 0.0 || absolute < 0.0 {
        return raise!(ValueError, "tolerances must be non-negative");
    }
    let allowed = [(relative * left).abs(), (relative * right).abs(), absolute];
    let is_near = left.is_finite() && right.is_finite() && allowed.iter().any(|most| (left - right).abs() <= *most);
    Ok((left == right || is_near).into())
}
