//! `json.dumps`.

use std::slice;

use super::super::{call, sort::sorted};
use crate::{
    meter::{LEVEL, afford, charge, descend},
    value::{Args, Res, Text, Value, View, push},
};

pub fn dumps(a: &Args<'_>) -> Res {
    let given = |name| a.named(name).filter(|value| !value.is_none());
    let indent = match given("indent") {
        None => None,
        Some(Value::Text(text)) => Some(text.to_string()),
        Some(width) => {
            let width = usize::try_from(width.int()?.max(0)).unwrap_or(usize::MAX);
            afford(width)?;
            Some(" ".repeat(width))
        }
    };
    let (comma, colon) = match given("separators").map(Value::collect).transpose()?.as_deref() {
        None => (if indent.is_some() { "," } else { ", " }.into(), ": ".into()),
        Some([Value::Text(comma), Value::Text(colon)]) => (comma.clone(), colon.clone()),
        Some(_) => return unsupported!("`separators` must be a pair of texts."),
    };
    let is_on = |name| a.named(name).is_none_or(Value::is_true);
    let (is_ascii, allows_nan, sorts_keys) = (is_on("ensure_ascii"), is_on("allow_nan"), a.flag("sort_keys"));
    let mut writer = Writer {
        out: String::new(),
        indent,
        comma,
        colon,
        is_ascii,
        allows_nan,
        sorts_keys,
        default: given("default"),
    };
    writer.value(&a[0], 0)?;
    Ok(writer.out.into())
}

/// The text of a key.
pub fn json_key(key: &Value) -> Res<String> {
    Ok(match key {
        Value::Text(text) => text.to_string(),
        Value::None => "null".into(),
        Value::Bool(truth) => truth.to_string(),
        Value::Float(float) if float.is_nan() => "NaN".into(),
        Value::Float(float) if float.is_infinite() => if *float > 0.0 { "Infinity" } else { "-Infinity" }.into(),
        _ if key.is_number() => key.repr()?,
        _ => return raise!(TypeError, "keys must be str, int, float, bool or None, not {}", key.kind()),
    })
}

struct Writer<'a> {
    out: String,
    indent: Option<String>,
    comma: Text,
    colon: Text,
    is_ascii: bool,
    allows_nan: bool,
    sorts_keys: bool,
    default: Option<&'a Value>,
}

impl Writer<'_> {
    fn value(&mut self, value: &Value, level: usize) -> Res<()> {
        charge(6)?;
        match value {
            Value::Text(text) => self.string(text),
            Value::Float(float) if !float.is_finite() && !self.allows_nan => {
                raise!(ValueError, "Out of range float values are not JSON compliant")
            }
            _ if value.is_none() || value.is_number() => Ok(push(&mut self.out, &json_key(value)?)?),
            Value::List(_) | Value::Tuple(_) => {
                self.row(['[', ']'], &value.collect()?, level, |this, item| this.value(item, level + 1))
            }
            Value::Dict(dict) => {
                let (table, mut keys) = (dict.read().copy()?, Value::View(View::Keys, dict.clone()).collect()?);
                if self.sorts_keys {
                    keys = sorted(&keys, &Args { name: "sorted", values: &[], keywords: &[] })?;
                }
                self.row(['{', '}'], &keys, level, |this, key| {
                    this.string(&json_key(key)?)?;
                    push(&mut this.out, &this.colon)?;
                    this.value(table.get(key)?.unwrap_or(&Value::None), level + 1)
                })
            }
            _ => {
                let (_descent, Some(default)) = (descend(LEVEL)?, self.default) else {
                    return raise!(TypeError, "Object of type {} is not JSON serializable", value.class().name());
                };
                self.value(&call(default, slice::from_ref(value))?, level)
            }
        }
    }

    fn row(
        &mut self,
        [open, close]: [char; 2],
        items: &[Value],
        level: usize,
        write: impl Fn(&mut Self, &Value) -> Res<()>,
    ) -> Res<()> {
        let _descent = descend(LEVEL)?;
        self.out.push(open);
        for (place, item) in items.iter().enumerate() {
            push(&mut self.out, if place == 0 { "" } else { &self.comma })?;
            self.new_line(level + 1)?;
            write(self, item)?;
        }
        if !items.is_empty() {
            self.new_line(level)?;
        }
        self.out.push(close);
        Ok(())
    }

    fn new_line(&mut self, level: usize) -> Res<()> {
        if let Some(indent) = &self.indent {
            self.out.push('\n');
            (0..level).try_for_each(|_| push(&mut self.out, indent))?;
        }
        Ok(())
    }

    fn string(&mut self, text: &str) -> Res<()> {
        afford(text.len().saturating_mul(6))?;
        let quoted = serde_json::to_string(text).unwrap_or_default();
        if !self.is_ascii || quoted.bytes().all(|byte| byte < 0x7f) {
            return Ok(push(&mut self.out, &quoted)?);
        }
        for unit in quoted.encode_utf16() {
            match u8::try_from(unit) {
                Ok(byte @ ..0x7f) => self.out.push(byte.into()),
                _ => charge(8).and_then(|()| push(&mut self.out, &format!("\\u{unit:04x}")))?,
            }
        }
        Ok(())
    }
}
