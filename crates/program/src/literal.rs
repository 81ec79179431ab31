//! Values that are written out in Python.

use planwire_python_syntax::tree::{Expr, Kind, Unary};
use serde_json::Value;

/// Those of a dict whose keys are all written out as text.
pub(crate) fn entries(dict: &Expr) -> Option<Vec<(&str, &Expr)>> {
    let Kind::Dict(entries) = &dict.kind else { return None };
    entries
        .iter()
        .map(|(key, value)| if let Kind::Text(key) = &key.as_ref()?.kind { Some((key.as_str(), value)) } else { None })
        .collect()
}

pub(crate) fn items(list: &Expr) -> Option<&[Expr]> {
    let (Kind::List(items) | Kind::Tuple(items)) = &list.kind else { return None };
    items.iter().all(|item| !matches!(item.kind, Kind::Starred(_))).then_some(items)
}

pub(crate) fn literal(expr: &Expr) -> Option<Value> {
    Some(match &expr.kind {
        Kind::None => Value::Null,
        Kind::Bool(flag) => (*flag).into(),
        Kind::Int(number) => u64::try_from(*number).ok()?.into(),
        Kind::Float(number) => (*number).into(),
        Kind::Text(text) => text.as_str().into(),
        Kind::Name(name) if ["true", "false", "null"].contains(&name.as_str()) => serde_json::from_str(name).ok()?,
        Kind::Unary(Unary::Minus, number) => match number.kind {
            Kind::Int(number) => i64::try_from(-i128::try_from(number).ok()?).ok()?.into(),
            Kind::Float(number) => (-number).into(),
            _ => return None,
        },
        Kind::Dict(_) => {
            entries(expr)?.into_iter().map(|(key, value)| Some((key, literal(value)?))).collect::<Option<_>>()?
        }
        _ => items(expr)?.iter().map(literal).collect::<Option<_>>()?,
    })
}
