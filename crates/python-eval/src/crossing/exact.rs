//! A value as JSON from which it can be made again.

use serde_json::{Map, Value as Json, json};

use super::{Drained, pay};
use crate::{
    job::TAG,
    library,
    meter::{LEVEL, descend},
    value::{Class, Dict, Res, Value, float_repr},
};

/// The iterator that a value is, or that it wraps.
pub fn iterator_of(value: &Value) -> Option<Value> {
    match value {
        Value::Lazy(_) => Some(value.clone()),
        Value::Object(object) if object.parts().is_none() => object.iterator(),
        _ => None,
    }
}

pub fn form(value: &Value, drained: &mut Drained) -> Res<Json> {
    pay(1, value.as_str().map_or(0, str::len))?;
    let (kind, parts): (_, Vec<Value>) = match value {
        Value::None => return Ok(Json::Null),
        Value::Bool(truth) => return Ok(Json::Bool(*truth)),
        Value::Int(int) => return Ok((*int).into()),
        Value::Float(float) if float.is_finite() => return Ok((*float).into()),
        Value::Text(text) => return Ok(Json::String(text.to_string())),
        Value::List(_) | Value::View(..) => return forms(&value.collect()?, drained).map(Json::Array),
        Value::Dict(dict) => return of_dict(dict, drained),
        Value::Tuple(list) if list.is_iso_week => (Class::IsoCalendarDate.shown(), list.read().to_vec()),
        Value::Tuple(_) | Value::Set(_) => return tagged(value.kind(), &value.collect()?, drained),
        other if let Some(iterator) = iterator_of(other) => {
            let items = drained.pop_front().unwrap_or(iterator);
            return forms(&items.collect()?, drained).map(Json::Array);
        }
        other => parts_of(other)?,
    };
    // The plain form has not been through these parts, so it has drained nothing in them.
    tagged(kind, &parts, &mut Drained::new())
}

fn parts_of(value: &Value) -> Res<(&'static str, Vec<Value>)> {
    Ok(match value {
        Value::Float(float) => ("float", vec![float_repr(*float).into()]),
        Value::Big(_) => ("int", vec![value.to_big()?.to_str_radix(16).into()]),
        Value::Bytes(bytes) => ("bytes", vec![(**bytes).clone().into()]),
        Value::Range(range) => ("range", vec![range.start.into(), range.stop.into(), range.step.into()]),
        Value::Class(class) => ("class", vec![class.shown().into()]),
        Value::Exception(it) => {
            ("exception", [&[it.class.shown().into(), it.status.into()], &it.arguments[..]].concat())
        }
        Value::Function(function) => match &function.definition.source {
            Some(source) => ("function", [&[source.as_str().into()], &function.defaults[..]].concat()),
            None => {
                return unsupported!("It holds a function that reads the variables of another. Define it at the top.");
            }
        },
        Value::Method(method, receiver) => ("method", [&[method.name.into()], &receiver.read()[..]].concat()),
        Value::Object(object) if let Some(parts) = object.parts() => (value.kind(), parts),
        other if let Some(path) = library::path_of(other) => ("import", vec![path.into()]),
        other => return unsupported!("It holds a `{}`. Finish with that before the next tool call.", other.kind()),
    })
}

fn forms(values: &[Value], drained: &mut Drained) -> Res<Vec<Json>> {
    let _descent = descend(LEVEL)?;
    values.iter().map(|value| form(value, drained)).collect()
}

fn tagged(kind: &str, parts: &[Value], drained: &mut Drained) -> Res<Json> {
    pay(3, 200)?;
    let mut all = vec![json!(kind)];
    all.extend(forms(parts, drained)?);
    Ok(Json::Object(Map::from_iter([(TAG.to_owned(), Json::Array(all))])))
}

fn of_dict(dict: &Dict, drained: &mut Drained) -> Res<Json> {
    let table = dict.read().copy()?;
    if dict.class == Class::Dict && table.entries().all(|(key, _)| key.as_str().is_some_and(|key| key != TAG)) {
        let _descent = descend(LEVEL)?;
        let field = |(key, value): (&Value, _)| {
            let key = key.as_str().unwrap_or_default();
            pay(1, key.len())?;
            Ok((key.to_owned(), form(value, drained)?))
        };
        return table.entries().map(field).collect::<Res<_>>().map(Json::Object);
    }
    let factory = (dict.class == Class::DefaultDict).then(|| dict.factory.as_deref().cloned().into());
    let entries = table.entries().flat_map(|(key, value)| [key.clone(), value.clone()]);
    tagged(dict.class.shown(), &factory.into_iter().chain(entries).collect::<Vec<_>>(), drained)
}
