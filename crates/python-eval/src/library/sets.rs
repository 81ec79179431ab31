//! The operations and methods of sets.

use std::rc::Rc;

use planwire_python_syntax::tree::Operator::{self, BitAnd, BitOr, BitXor, Subtract};

use crate::value::{Args, Class, Dict, Fault, Native, Res, Table, Value, native};

pub const READING: &[Native] = &[
    native("copy _", |a| folded(a, BitOr)),
    native("union _ *", |a| folded(a, BitOr)),
    native("intersection _ *", |a| folded(a, BitAnd)),
    native("difference _ *", |a| folded(a, Subtract)),
    native("symmetric_difference _ _", |a| folded(a, BitXor)),
    native("issubset _ _", |a| Ok(a[0].is_within(&set_of(Class::Set, &a[1])?)?.into())),
    native("issuperset _ _", |a| Ok(a[1].is_within(&a[0])?.into())),
    native("isdisjoint _ _", |a| {
        let mut others = a[1].iterate()?;
        while let Some(other) = others.next()? {
            if a.dict()?.read().has(&other)? {
                return Ok(false.into());
            }
        }
        Ok(true.into())
    }),
];

pub const CHANGING: &[Native] = &[
    native("add _ _", |a| a.dict()?.edit().insert(&a[1], Value::None).map(Value::from)),
    native("discard _ _", |a| discard(a).map(|_| Value::None)),
    native("remove _ _", |a| {
        if discard(a)? { Ok(Value::None) } else { Err(Fault::missing_key(Class::KeyError, &a[1], &Value::None)) }
    }),
    native("pop _", |a| {
        let Some(first) = a[0].iterate()?.next()? else { return raise!(KeyError, "pop from an empty set") };
        a.dict()?.edit().remove(&first)?;
        Ok(first)
    }),
    native("clear _", |a| {
        *a.dict()?.edit() = Table::default();
        Ok(Value::None)
    }),
    native("update _ *", |a| changed(a, BitOr)),
    native("intersection_update _ *", |a| changed(a, BitAnd)),
    native("difference_update _ *", |a| changed(a, Subtract)),
    native("symmetric_difference_update _ _", |a| changed(a, BitXor)),
];

fn members(source: &Value) -> Res<Table> {
    if let Value::Set(set) = source {
        return set.read().copy();
    }
    let mut table = Table::default();
    source.each(|member| table.insert(&member, Value::None))?;
    Ok(table)
}

pub fn set_of(class: Class, source: &Value) -> Res {
    Ok(Value::keyed(class, members(source)?))
}

fn discard(a: &Args<'_>) -> Res<bool> {
    let member = if let Value::Set(_) = a[1] { set_of(Class::FrozenSet, &a[1])? } else { a[1].clone() };
    Ok(a.dict()?.edit().remove(&member)?.is_some())
}

pub fn change(set: &Rc<Dict>, operator: Operator, other: &Value) -> Res<()> {
    if operator == BitOr {
        return other.each(|member| set.edit().insert(&member, Value::None));
    }
    let others = members(other)?;
    let mut table = set.edit();
    if operator == BitAnd {
        let mut common = Table::default();
        for (member, _) in table.entries() {
            if others.has(member)? {
                common.insert(member, Value::None)?;
            }
        }
        *table = common;
        return Ok(());
    }
    for (member, _) in others.entries() {
        if table.remove(member)?.is_none() && operator == BitXor {
            table.insert(member, Value::None)?;
        }
    }
    Ok(())
}

pub fn combined(class: Class, left: &Value, operator: Operator, right: &Value) -> Res {
    let set = Rc::new(Dict::new(class, members(left)?));
    change(&set, operator, right)?;
    Ok(Value::Set(set))
}

fn folded(a: &Args<'_>, operator: Operator) -> Res {
    let set = Rc::new(Dict::new(a[0].class(), members(&a[0])?));
    a.values[1..].iter().try_for_each(|other| change(&set, operator, other))?;
    Ok(Value::Set(set))
}

fn changed(a: &Args<'_>, operator: Operator) -> Res {
    a.values[1..].iter().try_for_each(|other| change(a.dict()?, operator, other)).map(Value::from)
}
