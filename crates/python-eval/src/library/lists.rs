//! The methods of lists and tuples.

use std::{mem, ops::Range, rc::Rc};

use super::sort::sorted;
use crate::{
    meter::charge,
    value::{Args, Items, List, Native, Res, Value, native},
};

pub const READING: &[Native] = &[
    native("count _ _", |a| {
        let items = a.list()?.read();
        items.iter().try_fold(0, |count, item| Ok(count + usize::from(item.same(&a[1])?))).map(Value::from)
    }),
    native("index _ _ _? _?", |a| {
        let length = a.list()?.read().len();
        match position(a, clamped(a.int_or(2, 0)?, length)..clamped(a.int_or(3, i64::MAX)?, length))? {
            Some(place) => Ok(place.into()),
            None if matches!(a[0], Value::Tuple(_)) => raise!(ValueError, "tuple.index(x): x not in tuple"),
            None => raise!(ValueError, "{} is not in list", a[1].repr()?),
        }
    }),
];

pub const CHANGING: &[Native] = &[
    native("append _ _", |a| a.list()?.edit().push(a[1].clone()).map(Value::from)),
    native("extend _ _", |a| extend(a.list()?, &a[1]).map(Value::from)),
    native("copy _", |a| Ok(Value::list(a[0].collect()?))),
    native("clear _", |a| {
        *a.list()?.edit() = Items::default();
        Ok(Value::None)
    }),
    native("reverse _", |a| {
        charge(a.list()?.read().len())?;
        a.list()?.edit().reverse();
        Ok(Value::None)
    }),
    native("insert _ _ _", |a| {
        let mut items = a.list()?.edit();
        let place = clamped(a[1].int()?, items.len());
        charge((items.len() - place) / 16)?;
        items.reserve(1)?;
        items.change(|items| items.insert(place, a[2].clone()));
        Ok(Value::None)
    }),
    native("pop _ _?", |a| {
        let (index, length) = (a.int_or(1, -1)?, a.list()?.read().len() as i64);
        match if index < 0 { index + length } else { index } {
            _ if length == 0 => raise!(IndexError, "pop from empty list"),
            place if (0..length).contains(&place) => take(a.list()?, place as usize),
            _ => raise!(IndexError, "pop index out of range"),
        }
    }),
    native("remove _ _", |a| match position(a, 0..usize::MAX)? {
        Some(place) => take(a.list()?, place).map(|_| Value::None),
        None => raise!(ValueError, "list.remove(x): x not in list"),
    }),
    native("sort _ :key :reverse", |a| {
        // As in CPython, the list is empty while the key runs.
        let items = mem::take(&mut *a.list()?.edit());
        let (result, items) = match sorted(&items, a) {
            Ok(sorted) => (Ok(Value::None), sorted),
            Err(fault) => (Err(fault), items),
        };
        let meanwhile = mem::replace(&mut *a.list()?.edit(), items);
        if meanwhile.is_empty() { result } else { result.and(raise!(ValueError, "list modified during sort")) }
    }),
];

fn clamped(index: i64, length: usize) -> usize {
    (if index < 0 { index + length as i64 } else { index }).clamp(0, length as i64) as usize
}

fn position(a: &Args<'_>, among: Range<usize>) -> Res<Option<usize>> {
    for (place, item) in a.list()?.read().iter().enumerate().take(among.end).skip(among.start) {
        if item.same(&a[1])? {
            return Ok(Some(place));
        }
    }
    Ok(None)
}

fn take(list: &Rc<List>, place: usize) -> Res {
    charge((list.read().len() - place) / 16)?;
    Ok(list.edit().change(|items| items.remove(place)))
}

pub fn extend(list: &Rc<List>, more: &Value) -> Res<()> {
    if let Value::Lazy(_) = more {
        // A generator may look at the list, and must see what it has given so far.
        return more.each(|item| list.edit().push(item));
    }
    let more = more.collect()?;
    list.edit().extend(&more)
}
