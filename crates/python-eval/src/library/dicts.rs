//! The methods of dicts, counters among them.

use std::rc::Rc;

use planwire_python_syntax::tree::Operator;

use super::operate;
use crate::value::{Args, Class, Dict, Fault, Items, Keywords, Native, Res, Table, Value, View, native};

pub const METHODS: &[Native] = &[
    native("get _ _ _?", |a| Ok(a.dict()?.read().get(&a[1])?.unwrap_or(&a[2]).clone())),
    native("keys _", |a| Ok(Value::View(View::Keys, a.dict()?.clone()))),
    native("values _", |a| Ok(Value::View(View::Values, a.dict()?.clone()))),
    native("items _", |a| Ok(Value::View(View::Items, a.dict()?.clone()))),
    native("setdefault _ _ _?", |a| {
        let mut table = a.dict()?.edit();
        let value = table.entry(&a[1])?;
        if value.is_absent() {
            *value = a[2].clone();
        }
        Ok(value.clone())
    }),
    native("pop _ _ _?", |a| {
        let removed = a.dict()?.edit().remove(&a[1])?;
        removed.or_else(|| a.get(2).cloned()).ok_or_else(|| Fault::missing_key(Class::KeyError, &a[1], &a[0]))
    }),
    native("popitem _", |a| pop_end(a.dict()?, true)),
    native("update _ _? **", |a| update_with(a.dict()?, a.get(1), a.keywords).map(Value::from)),
    native("copy _", |a| Ok(like(a.dict()?, a.dict()?.read().copy()?))),
    native("clear _", |a| {
        *a.dict()?.edit() = Table::default();
        Ok(Value::None)
    }),
];

pub const COUNTER_METHODS: &[Native] = &[
    native("most_common _ n?", |a| {
        let most = a.given(1).map_or(Ok(i64::MAX), Value::int)?.clamp(0, i32::MAX.into()) as usize;
        let entries = Value::most_common(a.dict()?)?.into_iter().take(most);
        Ok(Value::list(entries.map(|(key, count)| Value::pair(key, count)).collect::<Vec<_>>()))
    }),
    native("update _ _? **", |a| count(a.dict()?, Operator::Add, a.given(1), a.keywords).map(Value::from)),
    native("subtract _ _? **", |a| count(a.dict()?, Operator::Subtract, a.given(1), a.keywords).map(Value::from)),
    native("total _", |a| {
        let counts = Value::View(View::Values, a.dict()?.clone()).collect()?;
        counts.iter().try_fold(Value::Int(0), |total, count| operate(&total, Operator::Add, count))
    }),
    native("elements _", |a| {
        let mut all = Items::default();
        for (key, count) in a.dict()?.read().entries() {
            (0..count.int()?).try_for_each(|_| all.push(key.clone()))?;
        }
        let mut all = Value::list(all).iterate()?;
        Ok(Value::lazy(Class::Iterator, move || all.next()))
    }),
];

pub const ORDERED_METHODS: &[Native] = &[
    native("popitem _ last?", |a| pop_end(a.dict()?, a.get(1).is_none_or(Value::is_true))),
    native("move_to_end _ key last?", |a| {
        let mut table = a.dict()?.edit();
        let value = table.remove(&a[1])?.ok_or_else(|| Fault::missing_key(Class::KeyError, &a[1], &a[0]))?;
        let after = if a.get(2).is_none_or(Value::is_true) { Table::default() } else { std::mem::take(&mut *table) };
        table.insert(&a[1], value)?;
        after.entries().try_for_each(|(key, value)| table.insert(key, value.clone())).map(Value::from)
    }),
];

pub static CLASS_FUNCTIONS: &[Native] = &[native("fromkeys _ _?", |a| from_keys(Class::Dict, a))];
pub static ORDERED_CLASS_FUNCTIONS: &[Native] =
    &[native("fromkeys iterable value?", |a| from_keys(Class::OrderedDict, a))];

fn from_keys(class: Class, a: &Args<'_>) -> Res {
    let mut table = Table::default();
    a[0].each(|key| table.insert(&key, a[1].clone()))?;
    Ok(Value::keyed(class, table))
}

fn like(model: &Dict, table: Table) -> Value {
    Dict::new(model.class, table).with_factory(model.factory.clone()).with_origin(model.is_from_outside).into()
}

fn pop_end(dict: &Rc<Dict>, is_last: bool) -> Res {
    let mut table = dict.edit();
    let end = if is_last { table.entries().next_back() } else { table.entries().next() };
    let Some(key) = end.map(|(key, _)| key.clone()) else { return raise!(KeyError, "popitem(): dictionary is empty") };
    let value = table.remove(&key)?;
    Ok(Value::pair(key, value))
}

/// Goes through a dict's entries, or through pairs.
fn each_entry(source: &Value, mut visit: impl FnMut(&Value, &Value) -> Res<()>) -> Res<()> {
    if let Value::Dict(dict) = source {
        let table = dict.read().copy()?;
        return table.entries().try_for_each(|(key, value)| visit(key, value));
    }
    let mut place = 0..;
    source.each(|pair| match (&pair.collect()?[..], place.next().unwrap_or(0)) {
        ([key, value], _) => visit(key, value),
        (other, place) => {
            raise!(ValueError, "dictionary update sequence element #{place} has length {}; 2 is required", other.len())
        }
    })
}

pub fn fill(table: &mut Table, source: &Value) -> Res<()> {
    match source {
        Value::Dict(dict) if table.len() == 0 => dict.read().copy().map(|copy| *table = copy),
        _ => each_entry(source, |key, value| table.insert(key, value.clone())),
    }
}

pub fn update(dict: &Rc<Dict>, source: &Value) -> Res<()> {
    each_entry(source, |key, value| dict.edit().insert(key, value.clone()))
}

pub fn update_with(dict: &Rc<Dict>, source: Option<&Value>, keywords: &Keywords) -> Res<()> {
    source.map_or(Ok(()), |source| update(dict, source))?;
    keywords.iter().try_for_each(|(name, value)| dict.edit().insert(&name.clone().into(), value.clone()))
}

/// `left | right`, which has the class of the first that defines the operator for itself.
pub fn merged(left: &Rc<Dict>, right: &Rc<Dict>) -> Res {
    let mut table = left.read().copy()?;
    fill(&mut table, &Value::Dict(right.clone()))?;
    let defines = |dict: &Dict| matches!(dict.class, Class::DefaultDict | Class::OrderedDict);
    Ok(match () {
        () if defines(left) => like(left, table),
        () if defines(right) && left.class == Class::Dict => like(right, table),
        () if defines(right) => return unsupported!("A `Counter` cannot be merged with this. Use `dict(…)` on both."),
        () => Dict::new(Class::Dict, table).with_origin(left.is_from_outside || right.is_from_outside).into(),
    })
}

/// Adds to the counts, or takes from them.
pub fn count(counter: &Rc<Dict>, operator: Operator, source: Option<&Value>, keywords: &Keywords) -> Res<()> {
    let add = |key: &Value, more: &Value| {
        let before = counter.read().get(key)?.cloned().unwrap_or(Value::Int(0));
        let after = operate(&before, operator, more)?;
        counter.edit().insert(key, after)
    };
    match source {
        Some(source @ Value::Dict(_)) if operator == Operator::Add && counter.read().len() == 0 => {
            update(counter, source)?
        }
        Some(source @ Value::Dict(_)) => each_entry(source, add)?,
        Some(source) => source.each(|key| add(&key, &Value::Int(1)))?,
        None => {}
    }
    keywords.iter().try_for_each(|(name, more)| add(&name.clone().into(), more))
}

/// An operator on two counters, which keeps only the counts above zero.
pub fn counted(left: &Dict, operator: Operator, right: &Dict) -> Res<Table> {
    let (left, right, zero, mut table) = (left.read().copy()?, right.read().copy()?, Value::Int(0), Table::default());
    for (key, _) in left.entries().chain(right.entries()) {
        let (one, other) = (left.get(key)?.unwrap_or(&zero), right.get(key)?.unwrap_or(&zero));
        let count = match operator {
            Operator::Add | Operator::Subtract => operate(one, operator, other)?,
            _ if one.order(other, "<")?.is_some_and(|it| it.is_lt()) == (operator == Operator::BitOr) => other.clone(),
            _ => one.clone(),
        };
        if count.order(&zero, ">")?.is_some_and(|it| it.is_gt()) {
            table.insert(key, count)?;
        }
    }
    Ok(table)
}
