//! Values on their way into a job and out of it. docs/python.md describes the exact form.

mod exact;
mod plain;
mod read;

use std::borrow::Cow;

use serde_json::{Map, Value as Json};

pub use self::read::Reader;
use crate::{
    job::Datum,
    meter::{charge, fits, hold},
    value::{Cause, Fault, Res, Value},
};

/// What a tool gets.
pub fn argument(value: &Value) -> Res<Json> {
    plain::Writer::strict().json(value)
}

pub fn record() -> Res<Map<String, Json>> {
    pay(1, 400)?;
    Ok(Map::new())
}

pub fn variable(name: &str, value: &Value) -> Res<Datum<'static>> {
    let mut writer = plain::Writer::lenient();
    let written = writer.json(value).and_then(|plain| {
        let exact = writer.is_lossy.then(|| exact::form(value, &mut writer.drained)).transpose()?;
        Ok(Datum { plain: Cow::Owned(plain), exact: exact.map(Cow::Owned) })
    });
    written.map_err(|fault| match &fault.0.0 {
        Cause::Unsupported(why) => Fault::unsupported(format!("`{name}` cannot be kept for a later step. {why}")),
        _ => fault,
    })
}

/// Whether a variable that no step reads is worth showing.
pub fn is_small_data(value: &Value) -> bool {
    fn spend(value: &Value, left: &mut usize, depth: usize) -> Option<()> {
        let size = match value {
            Value::Text(text) => text.len() / 100,
            Value::Bytes(bytes) => bytes.len() / 100,
            Value::Range(range) => range.length().try_into().ok()?,
            _ => 0,
        };
        *left = left.checked_sub(size)?.checked_sub(1)?;
        let depth = depth.checked_sub(1)?;
        match value {
            Value::List(list) | Value::Tuple(list) => list.read().iter().try_for_each(|item| spend(item, left, depth)),
            Value::Dict(dict) | Value::Set(dict) | Value::View(_, dict) => {
                dict.read().entries().try_for_each(|(key, value)| {
                    if key.as_str().is_none_or(|key| key.len() > 100) {
                        spend(key, left, depth)?;
                    }
                    spend(value, left, depth)
                })
            }
            Value::Object(object) => object.plain().map(drop),
            Value::None | Value::Text(_) | Value::Bytes(_) | Value::Range(_) => Some(()),
            other => other.is_number().then_some(()),
        }
    }
    spend(value, &mut 2000, 50).is_some()
}

/// The items of iterators, which can be had only once, from the plain form to the exact one.
type Drained = std::collections::VecDeque<Value>;

/// For JSON that is about to be made, and that stays until the job ends.
#[inline]
fn pay(values: usize, bytes: usize) -> Res<()> {
    let size = values.saturating_mul(72).saturating_add(bytes);
    fits(size)?;
    hold(size);
    Ok(charge(size / 16)?)
}
