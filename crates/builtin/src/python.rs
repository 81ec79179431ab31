//! Values as Python's `json.dumps` writes them.

use std::fmt::Write;

use serde_json::{Number, Value};

/// Values reach this nested no deeper than the engine's limit.
pub(crate) fn dump(value: &Value, out: &mut String) {
    let separator = |index: usize| if index == 0 { "" } else { ", " };
    match value {
        Value::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(separator(index));
                dump(item, out);
            }
            out.push(']');
        }
        Value::Object(fields) => {
            out.push('{');
            for (index, (key, field)) in fields.iter().enumerate() {
                out.push_str(separator(index));
                dump(&key.as_str().into(), out);
                out.push_str(": ");
                dump(field, out);
            }
            out.push('}');
        }
        Value::Number(number) => out.push_str(&python_number(number)),
        other => {
            for unit in other.to_string().encode_utf16() {
                match u8::try_from(unit) {
                    Ok(byte @ ..=b'~') => out.push(byte.into()),
                    _ => _ = write!(out, "\\u{unit:04x}"),
                }
            }
        }
    }
}

/// Rust's debug form turns to an exponent where Python does, which then gives it a sign and two digits.
fn python_number(number: &Number) -> String {
    let Some(float) = number.as_f64().filter(|_| number.is_f64()) else { return number.to_string() };
    let text = format!("{float:?}");
    match text.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => text,
    }
}
