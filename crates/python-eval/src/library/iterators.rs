//! The built-ins that give iterators.

use std::slice;

use planwire_python_syntax::tree::Operator;

use super::{access::item, arithmetic::calculate, call};
use crate::{
    meter::{Held, afford, charge},
    value::{Args, Class, Exception, Items, Iter, Native, Res, Value, native},
};

pub static FUNCTIONS: &[Native] = &[
    native("iter _", |a| match a[0].iterate()? {
        Iter::Lazy(lazy) => Ok(Value::Lazy(lazy)),
        mut items => Ok(Value::lazy(Class::Iterator, move || items.next())),
    }),
    native("next _ _?", |a| {
        let iterator = if let Value::Object(object) = &a[0] { object.iterator() } else { None };
        let Value::Lazy(lazy) = iterator.as_ref().unwrap_or(&a[0]) else {
            return raise!(TypeError, "'{}' object is not an iterator", a[0].kind());
        };
        lazy.next()?
            .or_else(|| a.get(1).cloned())
            .ok_or_else(|| Exception::new(Class::StopIteration, Vec::new()).into())
    }),
    native("reversed _", reversed),
];

pub const CLASSES: &[Native] = &[
    native("enumerate iterable start?", |a| {
        let (mut items, mut count) = (a[0].iterate()?, Value::Int(a.int_or(1, 0)?));
        Ok(Value::lazy(Class::Enumerate, move || {
            let Some(item) = items.next()? else { return Ok(None) };
            charge(6)?;
            let next = calculate(&count, Operator::Add, &Value::Int(1))?;
            Ok(Some(Value::pair(std::mem::replace(&mut count, next), item)))
        }))
    }),
    native("zip * :strict", |a| {
        let (mut sources, is_strict) = (Sources::of(a.values)?, a.flag("strict"));
        Ok(Value::lazy(Class::Zip, move || Ok(sources.next(is_strict)?.map(Value::tuple))))
    }),
    native("map _ _ *", |a| {
        let (function, mut sources) = (a[0].clone(), Sources::of(&a.values[1..])?);
        Ok(Value::lazy(Class::Map, move || sources.next(false)?.map(|values| call(&function, &values)).transpose()))
    }),
    native("filter _ _", |a| {
        let (test, mut items) = (a[0].clone(), a[1].iterate()?);
        Ok(Value::lazy(Class::Filter, move || {
            while let Some(item) = items.next()? {
                if if test.is_none() { item.is_true() } else { call(&test, slice::from_ref(&item))?.is_true() } {
                    return Ok(Some(item));
                }
            }
            Ok(None)
        }))
    }),
];

/// Iterators that advance together.
struct Sources {
    all: Vec<Iter>,
    _held: Held,
}

impl Sources {
    fn of(values: &[Value]) -> Res<Self> {
        afford(values.len() * 48)?;
        Ok(Self { all: values.iter().map(Value::iterate).collect::<Res<_>>()?, _held: Held::new(values.len() * 48) })
    }

    fn next(&mut self, is_strict: bool) -> Res<Option<Items>> {
        charge(6)?;
        let mut row = Items::with_capacity(self.all.len())?;
        for (place, source) in self.all.iter_mut().enumerate() {
            match source.next()? {
                Some(_) if row.len() < place => {
                    return raise!(ValueError, "zip() argument {} is longer than argument 1", place + 1);
                }
                Some(item) => row.push(item)?,
                None if !is_strict => return Ok(None),
                None if !row.is_empty() => {
                    return raise!(ValueError, "zip() argument {} is shorter than argument 1", place + 1);
                }
                None => {}
            }
        }
        Ok((!row.is_empty()).then_some(row))
    }
}

fn reversed(a: &Args<'_>) -> Res {
    let source = match &a[0] {
        Value::List(_) | Value::Tuple(_) | Value::Range(_) => a[0].clone(),
        Value::Text(_) | Value::Bytes(_) | Value::Dict(_) | Value::View(..) => Value::list(a[0].collect()?),
        other => return raise!(TypeError, "'{}' object is not reversible", other.kind()),
    };
    let (mut left, original) = (source.length().unwrap_or(0), a[0].clone());
    let length = left;
    Ok(Value::lazy(Class::Iterator, move || {
        if matches!(original, Value::Dict(_) | Value::View(..)) && original.length() != Some(length) {
            return raise!(RuntimeError, "dictionary changed size during iteration");
        }
        if left == 0 || Some(left) > source.length() {
            return Ok(None);
        }
        left -= 1;
        if let Value::Range(range) = &source {
            Ok(Some(range.at(left).into()))
        } else {
            item(&source, &Value::Int(left as i64)).map(Some)
        }
    }))
}
