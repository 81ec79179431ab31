//! Operators on numbers.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};
use planwire_python_syntax::tree::{Operator, Unary};

use crate::{
    meter::{Halt, MOST_BITS, charge},
    value::{Class, Res, Value},
};

pub fn unary(operator: Unary, value: &Value) -> Res {
    match (operator, value) {
        (Unary::Not, _) => Ok(Value::Bool(!value.is_true())),
        (Unary::Minus, Value::Float(float)) => Ok(Value::Float(-float)),
        (Unary::Plus, Value::Float(_)) => Ok(value.clone()),
        (Unary::Minus, _) if value.is_int() => calculate(&Value::Int(0), Operator::Subtract, value),
        (Unary::Plus, _) if value.is_int() => calculate(&Value::Int(0), Operator::Add, value),
        (Unary::Invert, _) if value.is_int() => calculate(&Value::Int(-1), Operator::Subtract, value),
        (Unary::Minus | Unary::Plus, _) if matches!(value.class(), Class::TimeDelta | Class::Counter) => {
            let zero = super::call(&Value::Class(value.class()), &[])?;
            super::operate(&zero, if operator == Unary::Minus { Operator::Subtract } else { Operator::Add }, value)
        }
        _ => {
            let sign = if operator == Unary::Minus {
                '-'
            } else if operator == Unary::Plus {
                '+'
            } else {
                '~'
            };
            raise!(TypeError, "bad operand type for unary {sign}: '{}'", value.kind())
        }
    }
}

pub fn unsupported_operands(left: &Value, operator: Operator, right: &Value) -> Res {
    let sign = match operator {
        Operator::Add => "+",
        Operator::Subtract => "-",
        Operator::Multiply => "*",
        Operator::Divide => "/",
        Operator::FloorDivide => "//",
        Operator::Modulo => "%",
        Operator::Power => "** or pow()",
        Operator::BitOr => "|",
        Operator::BitAnd => "&",
        Operator::BitXor => "^",
        Operator::ShiftLeft => "<<",
        Operator::ShiftRight => ">>",
    };
    raise!(TypeError, "unsupported operand type(s) for {sign}: '{}' and '{}'", left.kind(), right.kind())
}

pub fn calculate(left: &Value, operator: Operator, right: &Value) -> Res {
    use Operator::{BitAnd, BitOr, BitXor, ShiftLeft, ShiftRight};
    if let (Some(a), Some(b)) = (left.as_int(), right.as_int())
        && let Some(value) = of_small(a, operator, b)
    {
        let is_logic = matches!((left, operator, right), (Value::Bool(_), BitAnd | BitOr | BitXor, Value::Bool(_)));
        return Ok(if is_logic { value.is_true().into() } else { value });
    }
    if left.is_int() && right.is_int() {
        return of_big(left.to_big()?, operator, right.to_big()?);
    }
    if left.is_number() && right.is_number() && !matches!(operator, BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight) {
        return of_floats(left.float()?, operator, right.float()?).map(Value::Float);
    }
    unsupported_operands(left, operator, right)
}

/// `None` unless 64 bits are enough and nothing is raised.
#[inline]
pub fn of_small(a: i64, operator: Operator, b: i64) -> Option<Value> {
    Some(Value::Int(match operator {
        Operator::Add => a.checked_add(b)?,
        Operator::Subtract => a.checked_sub(b)?,
        Operator::Multiply => a.checked_mul(b)?,
        Operator::FloorDivide if b > 0 => a.div_euclid(b),
        Operator::Modulo if b > 0 => a.rem_euclid(b),
        Operator::Divide if b != 0 && a.unsigned_abs().max(b.unsigned_abs()) <= 1 << 53 => {
            return Some(Value::Float(a as f64 / b as f64));
        }
        Operator::Power => a.checked_pow(b.try_into().ok()?)?,
        Operator::BitOr => a | b,
        Operator::BitAnd => a & b,
        Operator::BitXor => a ^ b,
        _ => return None,
    }))
}

fn of_big(a: BigInt, operator: Operator, b: BigInt) -> Res {
    let within_limit = |bits: Option<u64>| {
        let bits = bits.filter(|bits| *bits <= MOST_BITS).ok_or(Halt::Digits)?;
        charge((bits as usize / 64).pow(2))
    };
    Value::big(match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide if b.is_zero() => return raise!(ZeroDivisionError, "division by zero"),
        Operator::FloorDivide if b.is_zero() => return raise!(ZeroDivisionError, "integer division or modulo by zero"),
        Operator::Modulo if b.is_zero() => return raise!(ZeroDivisionError, "integer modulo by zero"),
        Operator::Divide => return ratio(&a, &b).map(Value::Float),
        Operator::FloorDivide => a.div_floor(&b),
        Operator::Modulo => a.mod_floor(&b),
        Operator::Power if b.is_negative() => {
            return of_floats(Value::big(a)?.float()?, operator, Value::big(b)?.float()?).map(Value::Float);
        }
        Operator::Power if a.bits() <= 1 => a.pow(if b.is_zero() { 0 } else { 2 + u32::from(b.is_odd()) }),
        Operator::Power => {
            within_limit(b.to_u64().and_then(|times| times.checked_mul(a.bits() - 1)))?;
            a.pow(b.to_u32().ok_or(Halt::Digits)?)
        }
        Operator::BitOr => a | b,
        Operator::BitAnd => a & b,
        Operator::BitXor => a ^ b,
        _ if b.is_negative() => return raise!(ValueError, "negative shift count"),
        Operator::ShiftLeft if a.is_zero() => a,
        Operator::ShiftLeft => {
            within_limit(b.to_u64())?;
            a << b.to_u64().unwrap_or_default()
        }
        Operator::ShiftRight => a >> b.to_u64().unwrap_or(u64::MAX).min(MOST_BITS + 1),
    })
}

/// The nearest float to `a / b`, where `b` is not 0.
pub fn ratio(a: &BigInt, b: &BigInt) -> Res<f64> {
    let sign = if a.is_negative() == b.is_negative() { 1.0 } else { -1.0 };
    let (a, b) = (a.abs(), b.abs());
    let scaled = |shift: i64| if shift < 0 { (&a << -shift, b.clone()) } else { (a.clone(), &b << shift) };
    let guess = a.bits() as i64 - b.bits() as i64;
    let (top, bottom) = scaled(guess);
    // The power of two that the float's last bit is worth.
    let last = (guess - 53 + i64::from(top >= bottom)).max(-1074);
    let (top, bottom) = scaled(last);
    let digits = nearest(&top, &bottom).to_f64().unwrap_or_default();
    let power = |exponent: i64| f64::from_bits(((exponent.min(1023) + 1023) as u64) << 52);
    let float = digits * power(last / 2) * power(last - last / 2);
    if float.is_finite() {
        Ok(sign * float)
    } else {
        raise!(OverflowError, "integer division result too large for a float")
    }
}

/// `a / b` rounded half to even, where `b` is not 0.
pub fn nearest(a: &BigInt, b: &BigInt) -> BigInt {
    let (floor, rest) = a.div_mod_floor(b);
    let order = (rest.abs() << 1_u8).cmp(&b.abs());
    if order.is_gt() || (order.is_eq() && floor.is_odd()) { floor + 1 } else { floor }
}

fn of_floats(a: f64, operator: Operator, b: f64) -> Res<f64> {
    Ok(match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide if b == 0.0 => return raise!(ZeroDivisionError, "float division by zero"),
        Operator::FloorDivide if b == 0.0 => return raise!(ZeroDivisionError, "float floor division by zero"),
        Operator::Modulo if b == 0.0 => return raise!(ZeroDivisionError, "float modulo"),
        Operator::Divide => a / b,
        Operator::FloorDivide | Operator::Modulo => {
            charge(10 + (a / b).abs().log2().min(2100.0) as usize)?;
            let (quotient, rest) = divide_floats(a, b);
            if operator == Operator::Modulo { rest } else { quotient }
        }
        _ if a == 0.0 && b < 0.0 && b.is_finite() => {
            return raise!(ZeroDivisionError, "0.0 cannot be raised to a negative power");
        }
        _ => match a.powf(b) {
            power if power.is_finite() || !a.is_finite() || !b.is_finite() => power,
            power if power.is_nan() => return unsupported!("The result is a complex number."),
            _ => return raise!(OverflowError, "(34, 'Numerical result out of range')"),
        },
    })
}

/// The remainder has the sign of the divisor.
fn divide_floats(a: f64, b: f64) -> (f64, f64) {
    let (mut rest, mut quotient) = (a % b, (a - a % b) / b);
    if rest == 0.0 {
        rest = 0.0_f64.copysign(b);
    } else if (rest < 0.0) != (b < 0.0) {
        (rest, quotient) = (rest + b, quotient - 1.0);
    }
    let floor = quotient.floor();
    let whole = if quotient - floor > 0.5 { floor + 1.0 } else { floor };
    (if quotient == 0.0 { 0.0_f64.copysign(a / b) } else { whole }, rest)
}
