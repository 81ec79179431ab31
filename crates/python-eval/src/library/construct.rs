//! Calls of the classes of data.

use std::rc::Rc;

use planwire_python_syntax::tree::Operator;

use super::{bytes, dicts, numbers, sets::set_of};
use crate::{
    meter::afford,
    value::{Args, Class, Dict, Items, Native, Range, Res, Table, Value, native},
};

pub const CLASSES: &[Native] = &[
    native("str object? encoding? errors?", |a| match a.get(0) {
        None => Ok("".into()),
        Some(_) if a.values.len() > 1 => bytes::decode(a),
        Some(value) => value.str().map(Value::Text),
    }),
    native("int _? base?", int),
    native("float _?", |a| match a.get(0).unwrap_or(&Value::Float(0.0)) {
        Value::Text(text) => numbers::parse_float(text).map(Value::Float),
        Value::Bytes(bytes) if bytes.is_ascii() => numbers::parse_float(bytes).map(Value::Float),
        number if number.is_number() => number.float().map(Value::Float),
        other => raise!(TypeError, "float() argument must be a string or a real number, not '{}'", other.kind()),
    }),
    native("list _?", |a| items(a).map(Value::list)),
    native("bool _?", |a| Ok(a[0].is_true().into())),
    native("tuple _?", |a| items(a).map(Value::tuple)),
    native("set _?", |a| set(Class::Set, a)),
    native("frozenset _?", |a| set(Class::FrozenSet, a)),
    native("dict _? **", |a| {
        let is_from_outside = matches!(&a[0], Value::Dict(dict) if dict.is_from_outside);
        dict(Dict::new(Class::Dict, Table::default()).with_origin(is_from_outside), a, 0)
    }),
    native("range _ _? _?", |a| {
        let (start, stop) = if a.values.len() == 1 { (0, a[0].int()?) } else { (a[0].int()?, a[1].int()?) };
        match a.int_or(2, 1)? {
            0 => raise!(ValueError, "range() arg 3 must not be zero"),
            step => Ok(Value::Range(Rc::new(Range { start, stop, step }))),
        }
    }),
    native("type _", |a| match a[0].class() {
        Class::Iterator | Class::Builtin => unsupported!("The type of this value is not available."),
        class => Ok(Value::Class(class)),
    }),
    native("OrderedDict _? **", |a| dict(Dict::new(Class::OrderedDict, Table::default()), a, 0)),
    native("defaultdict _? _? **", |a| {
        if !matches!(a[0], Value::None | Value::Class(_) | Value::Function(_) | Value::Native(_) | Value::Method(..)) {
            return raise!(TypeError, "first argument must be callable or None");
        }
        dict(Dict::new(Class::DefaultDict, Table::default()).with_factory(a.given(0).cloned().map(Rc::new)), a, 1)
    }),
    native("Counter _? **", |a| {
        let counter = Rc::new(Dict::new(Class::Counter, Table::default()));
        dicts::count(&counter, Operator::Add, a.given(0), a.keywords)?;
        Ok(Value::Dict(counter))
    }),
    native("bytes source? encoding? errors?", |a| match a.get(0) {
        Some(Value::Text(_)) if a.get(1).is_some() => bytes::encode(a),
        Some(Value::Text(_)) => raise!(TypeError, "string argument without an encoding"),
        _ if a.values.len() > 1 => raise!(TypeError, "encoding without a string argument"),
        Some(count) if count.is_int() => {
            let Ok(count) = usize::try_from(count.int()?) else { return raise!(ValueError, "negative count") };
            afford(count.saturating_mul(2))?;
            Ok(Value::bytes(&vec![0; count]))
        }
        _ => {
            let byte = |item: &Value| match u8::try_from(item.int()?) {
                Ok(byte) => Ok(byte),
                Err(_) => raise!(ValueError, "bytes must be in range(0, 256)"),
            };
            Ok(Value::bytes(&items(a)?.iter().map(byte).collect::<Res<Vec<_>>>()?))
        }
    }),
];

fn items(a: &Args<'_>) -> Res<Items> {
    a.get(0).map_or_else(|| Ok(Items::default()), Value::collect)
}

fn set(class: Class, a: &Args<'_>) -> Res {
    a.get(0).map_or_else(|| Ok(Value::keyed(class, Table::default())), |source| set_of(class, source))
}

fn dict(empty: Dict, a: &Args<'_>, source: usize) -> Res {
    let dict = Rc::new(empty);
    dicts::update_with(&dict, a.get(source), a.keywords)?;
    Ok(Value::Dict(dict))
}

fn int(a: &Args<'_>) -> Res {
    match a.get(0).unwrap_or(&Value::Int(0)) {
        Value::Text(text) => numbers::parse_int(text, a.int_or(1, 10)?),
        Value::Bytes(bytes) if bytes.is_ascii() => numbers::parse_int(bytes, a.int_or(1, 10)?),
        _ if a.get(1).is_some() => raise!(TypeError, "int() can't convert non-string with explicit base"),
        Value::Float(float) if float.abs() < 1e18 => Ok(Value::Int(*float as i64)),
        Value::Float(float) => Value::whole(float.trunc()),
        Value::Bool(truth) => Ok(Value::Int(i64::from(*truth))),
        int if int.is_int() => Ok(int.clone()),
        other => raise!(
            TypeError,
            "int() argument must be a string, a bytes-like object or a real number, not '{}'",
            other.kind()
        ),
    }
}
