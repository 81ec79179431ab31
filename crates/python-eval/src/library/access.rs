//! Attributes and items.

use std::rc::Rc;

use super::{bound, call, class_attribute, member, method};
use crate::{
    meter::{charge, is_optional},
    value::{Class, Dict, Fault, Items, Res, Value},
};

/// Attributes of CPython's own types that are not here.
#[rustfmt::skip]
const LACKING: &[&str] = &[
    "add_note", "as_integer_ratio", "close", "conjugate", "denominator", "from_bytes", "fromhex", "hex", "imag",
    "isdisjoint", "isidentifier", "maketrans", "mapping", "numerator", "real", "send", "throw", "to_bytes",
];

#[inline]
pub fn attribute(owner: &Value, name: &Value) -> Res {
    if let Value::Dict(dict) = owner
        && let Some(value) = dict.read().get(name)?
    {
        return Ok(value.clone());
    }
    other_attribute(owner, name)
}

fn other_attribute(owner: &Value, key: &Value) -> Res {
    let name = key.as_str().unwrap_or_default();
    charge(6)?;
    let found = match (owner, name) {
        (Value::Dict(dict), _) if is_left_out(dict, key) => Some(Value::None),
        (Value::Module(module), _) => member(module, name),
        (Value::Class(class), "__name__") => Some(class.name().into()),
        (Value::Class(class), _) => class_attribute(*class, name),
        (Value::Function(function), "__name__") => Some(function.definition.name.as_str().into()),
        (Value::Exception(exception), "args") => Some(Value::tuple(Items::copied(&exception.arguments)?)),
        (Value::Exception(exception), "status") => Some(exception.status.into()),
        (Value::Tuple(list), _) if list.is_iso_week => ["year", "week", "weekday"]
            .into_iter()
            .zip(list.read().iter())
            .find(|it| it.0 == name)
            .map(|it| it.1.clone()),
        (Value::Range(range), "start") => Some(range.start.into()),
        (Value::Range(range), "stop") => Some(range.stop.into()),
        (Value::Range(range), "step") => Some(range.step.into()),
        (_, "__class__") => Some(Value::Class(owner.class())),
        (Value::Object(object), _) => object.attribute(name)?,
        _ => None,
    };
    match (found.or_else(|| Some(bound(method(owner.class(), name)?, owner))), owner) {
        (Some(value), _) => Ok(value),
        (None, Value::Dict(dict)) => missing(owner, dict, key, Class::FieldError),
        (None, Value::Module(module)) => unsupported!("`{}.{name}` is not available.", module.name),
        (None, Value::Class(class)) => unsupported!("`{}.{name}` is not available.", class.name()),
        _ if may_be_in_cpython(owner, name) => unsupported!("`{name}` of a `{}` is not available.", owner.kind()),
        _ => raise!(AttributeError, "'{}' object has no attribute '{name}'", owner.kind()),
    }
}

fn may_be_in_cpython(owner: &Value, name: &str) -> bool {
    match owner {
        _ if name.starts_with("__") => true,
        Value::None | Value::List(_) | Value::Tuple(_) | Value::Set(_) => false,
        Value::Object(_) | Value::Bytes(_) | Value::Range(_) => true,
        Value::Exception(exception) => exception.class != Class::Exception,
        _ => LACKING.contains(&name),
    }
}

fn is_left_out(dict: &Dict, key: &Value) -> bool {
    dict.is_from_outside && key.as_str().is_some_and(is_optional)
}

fn missing(owner: &Value, dict: &Rc<Dict>, key: &Value, error: Class) -> Res {
    charge(10)?;
    match &dict.factory {
        Some(factory) => {
            let made = call(factory, &[])?;
            dict.edit().insert(key, made.clone())?;
            Ok(made)
        }
        None if dict.class == Class::Counter => Ok(Value::Int(0)),
        None if is_left_out(dict, key) => Ok(Value::None),
        None => Err(Fault::missing_key(error, key, owner)),
    }
}

/// The place that an index names, which may count from the end. `what` begins the message if there is none.
#[inline]
pub fn place(owner: &Value, index: &Value, what: &str) -> Res<u64> {
    let Some(int) = index.clamped() else {
        return match owner {
            Value::Text(_) => raise!(TypeError, "string indices must be integers, not '{}'", index.kind()),
            _ => raise!(TypeError, "{} indices must be integers or slices, not {}", owner.kind(), index.kind()),
        };
    };
    let length = owner.length().unwrap_or(0);
    match if int < 0 { length.checked_sub(int.unsigned_abs()) } else { Some(int as u64) } {
        Some(place) if place < length => Ok(place),
        _ => raise!(IndexError, "{what} out of range"),
    }
}

#[inline]
pub fn item(owner: &Value, index: &Value) -> Res {
    match owner {
        Value::Dict(dict) => {
            let found = dict.read().get(index)?.cloned();
            found.map_or_else(|| missing(owner, dict, index, Class::KeyError), Ok)
        }
        Value::List(list) => Ok(list.read()[place(owner, index, "list index")? as usize].clone()),
        Value::Tuple(list) => Ok(list.read()[place(owner, index, "tuple index")? as usize].clone()),
        _ => other_item(owner, index),
    }
}

fn other_item(owner: &Value, index: &Value) -> Res {
    match owner {
        Value::Text(text) => {
            Ok(text[text.offset(place(owner, index, "string index")? as usize)?..].chars().next().into())
        }
        Value::Bytes(bytes) => {
            let offset = bytes.offset(place(owner, index, "index")? as usize)?;
            Ok(bytes[offset..].chars().next().map(|byte| byte as i64).into())
        }
        Value::Range(range) => Ok(range.at(place(owner, index, "range object index")?).into()),
        Value::Object(object) if let Some(item) = object.item(index) => item,
        Value::Class(_) => unsupported!("A type with parameters can stand only in an annotation."),
        _ => raise!(TypeError, "'{}' object is not subscriptable", owner.kind()),
    }
}

#[inline]
pub fn set_item(owner: &Value, index: &Value, value: Value) -> Res<()> {
    match owner {
        Value::Dict(dict) => dict.edit().insert(index, value),
        Value::List(list) => {
            let place = place(owner, index, "list assignment index")?;
            list.edit()[place as usize] = value;
            Ok(())
        }
        _ => raise!(TypeError, "'{}' object does not support item assignment", owner.kind()),
    }
}

pub fn delete_item(owner: &Value, index: &Value) -> Res<()> {
    match owner {
        Value::Dict(dict) => match dict.edit().remove(index)? {
            None if dict.class != Class::Counter => Err(Fault::missing_key(Class::KeyError, index, owner)),
            _ => Ok(()),
        },
        Value::List(list) => {
            let place = place(owner, index, "list assignment index")? as usize;
            charge((list.read().len() - place) / 16)?;
            list.edit().change(|items| items.remove(place));
            Ok(())
        }
        _ => raise!(TypeError, "'{}' object doesn't support item deletion", owner.kind()),
    }
}
