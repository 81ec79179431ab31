//! `format`, f-strings, `str.format` and `%`.

mod number;
mod percent;
mod spec;
mod template;

use self::spec::Spec;
pub use self::{percent::percent, template::METHODS};
use crate::{
    meter::charge,
    value::{Res, Text, Value, escape_beyond_ascii},
};

/// After `!r`, `!s` or `!a`.
#[inline]
pub fn converted(value: Value, conversion: Option<char>) -> Res {
    match conversion {
        None => Ok(value),
        Some('s') => value.str().map(Value::Text),
        Some('r') => value.repr().map(Value::from),
        Some('a') => escape_beyond_ascii(&value.repr()?).map(Value::from),
        Some(other) => raise!(ValueError, "Unknown conversion specifier {other}"),
    }
}

pub fn format(value: &Value, spec: &str) -> Res<Text> {
    if spec.is_empty() {
        return value.str();
    }
    charge(20 + spec.len())?;
    Ok(Text::from(match value {
        Value::Text(text) => Spec::parse(spec)?.text(text)?,
        _ if value.is_number() => number::formatted(value, &Spec::parse(spec)?)?,
        Value::Object(object) if let Some(text) = object.format(spec) => text?,
        _ => return raise!(TypeError, "unsupported format string passed to {}.__format__", value.kind()),
    }))
}
