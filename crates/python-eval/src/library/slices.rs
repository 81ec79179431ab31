//! `x[start:stop:step]`.

use std::rc::Rc;

use crate::{
    meter::{afford, charge},
    value::{Items, Range, Res, Text, Value},
};

pub fn bound(value: &Value) -> Res<Option<i64>> {
    match value.clamped() {
        None if !value.is_none() => {
            raise!(TypeError, "slice indices must be integers or None or have an __index__ method")
        }
        bound => Ok(bound),
    }
}

/// The places that start, stop and step select.
fn places(owner: &Value, bounds: &[Value]) -> Res<Range> {
    let (Ok(length), [start, stop, step]) = (i64::try_from(owner.length().unwrap_or(0)), bounds) else {
        return unsupported!("This range is too long to slice.");
    };
    let step = bound(step)?.unwrap_or(1);
    if step == 0 {
        return raise!(ValueError, "slice step cannot be zero");
    }
    let (low, high) = if step > 0 { (0, length) } else { (-1, length - 1) };
    let clamp = |int: i64| (if int < 0 { int + length } else { int }).clamp(low, high);
    let (first, last) = if step > 0 { (low, high) } else { (high, low) };
    Ok(Range { start: bound(start)?.map_or(first, clamp), stop: bound(stop)?.map_or(last, clamp), step })
}

fn each(places: Range) -> impl Iterator<Item = usize> {
    (0..places.length()).map(move |index| places.at(index) as usize)
}

pub fn slice(owner: &Value, bounds: &[Value]) -> Res {
    Ok(match owner {
        Value::Text(text) => of_text(text, places(owner, bounds)?)?.into(),
        Value::Bytes(bytes) => Value::Bytes(Rc::new(of_text(bytes, places(owner, bounds)?)?)),
        Value::List(list) | Value::Tuple(list) => {
            let (places, list) = (places(owner, bounds)?, list.read());
            let mut items = Items::with_capacity(places.length() as usize)?;
            each(places).try_for_each(|place| items.push(list[place].clone()))?;
            if matches!(owner, Value::List(_)) { Value::list(items) } else { Value::tuple(items) }
        }
        Value::Range(range) => {
            let places = places(owner, bounds)?;
            let at = |place: i64| range.start.checked_add(place.checked_mul(range.step)?);
            match (at(places.start), at(places.stop), range.step.checked_mul(places.step)) {
                (Some(start), Some(stop), Some(step)) => Value::Range(Rc::new(Range { start, stop, step })),
                _ => return unsupported!("A range needs integers that fit in 64 bits."),
            }
        }
        Value::Dict(_) => return raise!(TypeError, "unhashable type: 'slice'"),
        Value::Object(_) => return unsupported!("A `{}` cannot be sliced.", owner.kind()),
        _ => return raise!(TypeError, "'{}' object is not subscriptable", owner.kind()),
    })
}

fn of_text(text: &Text, places: Range) -> Res<Text> {
    if places.length() == 0 {
        return Ok("".into());
    }
    let (low, high) = if places.step > 0 { (places.start, places.stop) } else { (places.stop + 1, places.start + 1) };
    let part = &text[text.offset(low as usize)?..text.offset(high as usize)?];
    afford(part.len())?;
    if places.step == 1 {
        return Ok(part.into());
    }
    charge(part.len())?;
    let stride = usize::try_from(places.step.unsigned_abs()).unwrap_or(usize::MAX);
    let picked: String = if places.step > 0 {
        part.chars().step_by(stride).collect()
    } else {
        part.chars().rev().step_by(stride).collect()
    };
    Ok(picked.into())
}

/// Deletes the slice if there is no replacement.
pub fn set_slice(owner: &Value, bounds: &[Value], replacement: Option<&Value>) -> Res<()> {
    let Value::List(list) = owner else {
        return raise!(TypeError, "'{}' object does not support item assignment", owner.kind());
    };
    let new = replacement.map(Value::collect).transpose()?;
    let (places, mut items) = (places(owner, bounds)?, list.edit());
    charge(items.len() / 2)?;
    match new {
        Some(new) if places.step == 1 => {
            let replaced = places.start as usize..places.stop.max(places.start) as usize;
            items.reserve(new.len())?;
            items.change(|items| drop(items.splice(replaced, new.iter().cloned())));
        }
        Some(new) if new.len() as u64 != places.length() => {
            let (given, size) = (new.len(), places.length());
            return raise!(ValueError, "attempt to assign sequence of size {given} to extended slice of size {size}");
        }
        Some(new) => each(places).zip(new.iter()).for_each(|(place, item)| items[place] = item.clone()),
        None => {
            each(places).for_each(|place| items[place] = Value::Absent);
            items.change(|items| items.retain(|item| !item.is_absent()));
        }
    }
    Ok(())
}
