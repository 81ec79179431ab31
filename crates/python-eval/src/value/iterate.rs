//! Going through a value's items one by one.

use std::{cell::RefCell, rc::Rc};

use super::{Class, Dict, Items, List, Res, Text, Value};
use crate::meter::{Held, LEVEL, charge, descend, discard};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum View {
    Keys,
    Values,
    Items,
}

impl View {
    pub fn of(self, (key, value): (&Value, &Value)) -> Value {
        match self {
            Self::Keys => key.clone(),
            Self::Values => value.clone(),
            Self::Items => Value::pair(key.clone(), value.clone()),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Range {
    pub start: i64,
    pub stop: i64,
    /// Never 0.
    pub step: i64,
}

impl Range {
    pub fn length(self) -> u64 {
        let is_empty = if self.step > 0 { self.start >= self.stop } else { self.start <= self.stop };
        if is_empty { 0 } else { self.start.abs_diff(self.stop).div_ceil(self.step.unsigned_abs()) }
    }

    /// For an index below the length, where what wraps on the way comes out right.
    pub fn at(self, index: u64) -> i64 {
        self.start.wrapping_add(self.step.wrapping_mul(index as i64))
    }

    pub fn has(self, int: i64) -> bool {
        let is_between =
            if self.step > 0 { self.start <= int && int < self.stop } else { self.stop < int && int <= self.start };
        is_between && int.abs_diff(self.start).is_multiple_of(self.step.unsigned_abs())
    }

    /// The same for ranges with the same items.
    pub fn key(self) -> (u64, Option<i64>, Option<i64>) {
        let length = self.length();
        (length, (length > 0).then_some(self.start), (length > 1).then_some(self.step))
    }
}

type Producer = Box<dyn FnMut() -> Res<Option<Value>>>;

/// An iterator as a value.
pub struct Lazy {
    pub class: Class,
    /// `None` once it has ended.
    producer: RefCell<Option<Producer>>,
    _held: Held,
}

impl Lazy {
    pub fn next(&self) -> Res<Option<Value>> {
        let _descent = descend(LEVEL)?;
        let Ok(mut producer) = self.producer.try_borrow_mut() else {
            return raise!(ValueError, "generator already executing");
        };
        match producer.as_mut().map_or(Ok(None), |produce| produce()) {
            Ok(None) => *producer = None,
            Err(fault) if fault.is(Class::StopIteration) => {}
            other => return other,
        }
        Ok(None)
    }
}

impl Drop for Lazy {
    fn drop(&mut self) {
        discard(self.producer.take());
    }
}

pub enum Iter {
    List(Rc<List>, usize),
    Range { next: i64, step: i64, left: u64 },
    Text { text: Text, offset: usize, is_bytes: bool },
    Dict { dict: Rc<Dict>, view: View, place: usize, length: usize, version: u32 },
    Lazy(Rc<Lazy>),
}

impl Iter {
    #[inline]
    pub fn next(&mut self) -> Res<Option<Value>> {
        charge(2)?;
        Ok(match self {
            Self::List(list, place) => {
                *place += 1;
                list.read().get(*place - 1).cloned()
            }
            Self::Range { left: 0, .. } => None,
            Self::Range { next, step, left } => {
                *left -= 1;
                Some(Value::Int(std::mem::replace(next, next.wrapping_add(*step))))
            }
            Self::Text { text, offset, is_bytes } => text[*offset..].chars().next().map(|letter| {
                *offset += letter.len_utf8();
                if *is_bytes { Value::Int(letter as i64) } else { letter.into() }
            }),
            Self::Dict { dict, view, place, length, version } => {
                let table = dict.read();
                if table.len() != *length {
                    let what = if dict.class == Class::Set { "Set" } else { "dictionary" };
                    return raise!(RuntimeError, "{what} changed size during iteration");
                }
                if table.version() != *version {
                    return unsupported!("The keys changed during a loop over them. Loop over `list(…)` of them.");
                }
                table.advance(place)?.map(|entry| view.of(entry))
            }
            Self::Lazy(lazy) => lazy.next()?,
        })
    }
}

impl Value {
    pub fn lazy(class: Class, produce: impl FnMut() -> Res<Option<Self>> + 'static) -> Self {
        Self::Lazy(Rc::new(Lazy { class, producer: RefCell::new(Some(Box::new(produce))), _held: Held::new(256) }))
    }

    pub fn iterate(&self) -> Res<Iter> {
        let over = |dict: &Rc<Dict>, view| {
            let table = dict.read();
            Iter::Dict { dict: dict.clone(), view, place: 0, length: table.len(), version: table.version() }
        };
        Ok(match self {
            Self::List(list) | Self::Tuple(list) => Iter::List(list.clone(), 0),
            Self::Range(range) => Iter::Range { next: range.start, step: range.step, left: range.length() },
            Self::Text(text) => Iter::Text { text: text.clone(), offset: 0, is_bytes: false },
            Self::Bytes(bytes) => Iter::Text { text: (**bytes).clone(), offset: 0, is_bytes: true },
            Self::Dict(dict) | Self::Set(dict) => over(dict, View::Keys),
            Self::View(view, dict) => over(dict, *view),
            Self::Lazy(lazy) => Iter::Lazy(lazy.clone()),
            Self::Object(object) if let Some(iterator) = object.iterator() => iterator.iterate()?,
            other => return raise!(TypeError, "'{}' object is not iterable", other.kind()),
        })
    }

    #[inline]
    pub fn each(&self, mut visit: impl FnMut(Self) -> Res<()>) -> Res<()> {
        let mut items = self.iterate()?;
        while let Some(item) = items.next()? {
            visit(item)?;
        }
        Ok(())
    }

    pub fn collect(&self) -> Res<Items> {
        if let Self::List(list) | Self::Tuple(list) = self {
            return Items::copied(&list.read());
        }
        let mut items = Items::with_capacity(self.length().unwrap_or(0).try_into().unwrap_or(usize::MAX))?;
        self.each(|item| items.push(item))?;
        Ok(items)
    }
}
