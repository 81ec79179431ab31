//! Which operation an operator is, by the classes of its operands.

use std::rc::Rc;

use planwire_python_syntax::tree::Operator;

use super::{
    arithmetic::{calculate, of_small},
    dicts, format, lists, sets, time,
};
use crate::{
    meter::afford,
    value::{Class, Items, Res, Text, Value},
};

#[inline]
pub fn binary(left: &Value, operator: Operator, right: &Value) -> Res {
    match (left, operator, right) {
        (Value::Int(a), _, Value::Int(b)) if let Some(value) = of_small(*a, operator, *b) => Ok(value),
        (Value::Float(a), Operator::Add, Value::Float(b)) => Ok(Value::Float(a + b)),
        (Value::Int(_) | Value::Float(_), _, Value::Int(_) | Value::Float(_)) => calculate(left, operator, right),
        _ => of_others(left, operator, right),
    }
}

fn is_sequence(value: &Value) -> bool {
    matches!(value, Value::Text(_) | Value::Bytes(_) | Value::List(_) | Value::Tuple(_))
}

fn of_others(left: &Value, operator: Operator, right: &Value) -> Res {
    use Operator::{Add, BitAnd, BitOr, BitXor, Modulo, Multiply, Subtract};
    let is_view = |value: &Value| value.is_set_like() && matches!(value, Value::View(..));
    match (left, operator, right) {
        (Value::Text(a), Add, Value::Text(b)) => joined(a.clone(), b).map(Value::Text),
        (Value::Bytes(a), Add, Value::Bytes(b)) => Ok(Value::Bytes(Rc::new(joined((**a).clone(), b)?))),
        (Value::List(a), Add, Value::List(b)) | (Value::Tuple(a), Add, Value::Tuple(b)) => {
            let mut items = Items::with_capacity(a.read().len() + b.read().len())?;
            items.extend(&a.read())?;
            items.extend(&b.read())?;
            Ok(like(left, items))
        }
        (_, Add, _) if is_sequence(left) => {
            raise!(TypeError, "can only concatenate {0} (not \"{1}\") to {0}", left.kind(), right.kind())
        }
        (_, Multiply, _) if is_sequence(left) => repeated(left, right),
        (_, Multiply, _) if is_sequence(right) => repeated(right, left),
        (Value::Text(template), Modulo, _) => format::percent(template, right).map(Value::from),
        (Value::Bytes(_), Modulo, _) => unsupported!("`%` does not format bytes. Format text, and encode that."),
        (Value::Set(set), BitOr | BitAnd | BitXor | Subtract, Value::Set(_)) => {
            sets::combined(set.class, left, operator, right)
        }
        (_, BitOr | BitAnd | BitXor | Subtract, _) if is_view(left) || is_view(right) => {
            sets::combined(Class::Set, left, operator, right)
        }
        (Value::Dict(a), Add | Subtract | BitOr | BitAnd, Value::Dict(b)) if (a.class, b.class) == COUNTERS => {
            Ok(Value::keyed(Class::Counter, dicts::counted(a, operator, b)?))
        }
        (Value::Dict(a), BitOr, Value::Dict(b)) => dicts::merged(a, b),
        (Value::Class(_), BitOr, Value::Class(_) | Value::None) => {
            unsupported!("Write several types as `(int, float)`.")
        }
        _ => time::operate(left, operator, right).unwrap_or_else(|| calculate(left, operator, right)),
    }
}

const COUNTERS: (Class, Class) = (Class::Counter, Class::Counter);

/// `left += right` and its kin, which change a list, a set or a dict itself.
#[inline]
pub fn in_place(left: Value, operator: Operator, right: &Value) -> Res {
    use Operator::{Add, BitAnd, BitOr, BitXor, Multiply, Subtract};
    match (&left, operator, right) {
        (Value::Int(_) | Value::Float(_), ..) => return binary(&left, operator, right),
        (Value::Text(text), Add, Value::Text(more)) => {
            let text = text.clone();
            drop(left);
            return joined(text, more).map(Value::Text);
        }
        (Value::List(list), Add, _) => lists::extend(list, right)?,
        (Value::List(list), Multiply, _) => *list.edit() = repeated(&left, right)?.collect()?,
        (Value::Set(set), BitOr | BitAnd | BitXor | Subtract, Value::Set(_)) if set.class == Class::Set => {
            sets::change(set, operator, right)?;
        }
        (Value::Dict(a), Add | Subtract | BitOr | BitAnd, Value::Dict(b)) if a.class == Class::Counter => {
            *a.edit() = dicts::counted(a, operator, b)?;
        }
        (Value::Dict(dict), BitOr, _) if dict.class != Class::Counter => dicts::update(dict, right)?,
        _ => return binary(&left, operator, right),
    }
    Ok(left)
}

fn joined(mut text: Text, more: &str) -> Res<Text> {
    text.append(more)?;
    Ok(text)
}

fn like(model: &Value, items: Items) -> Value {
    if matches!(model, Value::List(_)) { Value::list(items) } else { Value::tuple(items) }
}

fn repeated(sequence: &Value, times: &Value) -> Res {
    if !times.is_int() {
        return raise!(TypeError, "can't multiply sequence by non-int of type '{}'", times.kind());
    }
    let times = if sequence.is_true() {
        usize::try_from(times.int()?.max(0)).unwrap_or(usize::MAX)
    } else {
        times.int().map(|_| 0)?
    };
    let of_text = |text: &str| {
        afford(text.len().saturating_mul(times))?;
        Res::Ok(Text::from(text.repeat(times)))
    };
    match sequence {
        Value::Text(text) => of_text(text).map(Value::Text),
        Value::Bytes(bytes) => Ok(Value::Bytes(Rc::new(of_text(bytes)?))),
        _ => {
            let once = sequence.collect()?;
            let mut items = Items::with_capacity(once.len().saturating_mul(times))?;
            (0..times).try_for_each(|_| items.extend(&once))?;
            Ok(like(sequence, items))
        }
    }
}
