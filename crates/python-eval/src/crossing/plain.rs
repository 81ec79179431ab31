//! A value as the JSON that a tool gets.

use num_traits::ToPrimitive;
use serde_json::{Map, Number, Value as Json};

use super::{Drained, pay};
use crate::{
    library,
    meter::{LEVEL, descend},
    value::{Class, Dict, Res, Value},
};

#[derive(Default)]
pub struct Writer {
    /// Whether to fail on what JSON cannot hold, rather than describe it.
    is_strict: bool,
    /// Whether what was written would read back as another value.
    pub is_lossy: bool,
    pub drained: Drained,
}

impl Writer {
    pub fn strict() -> Self {
        Self { is_strict: true, ..Self::default() }
    }

    pub fn lenient() -> Self {
        Self::default()
    }

    pub fn json(&mut self, value: &Value) -> Res<Json> {
        Ok(match value {
            Value::None => Json::Null,
            Value::Bool(truth) => Json::Bool(*truth),
            Value::Int(int) => (*int).into(),
            Value::Float(float) if let Some(number) = Number::from_f64(*float) => Json::Number(number),
            Value::Big(big) if let Some(int) = big.int.to_u64() => int.into(),
            Value::Text(text) => {
                pay(0, text.len() + 32)?;
                Json::String(String::from(&**text))
            }
            Value::List(_) | Value::View(..) => self.array(&value.collect()?)?,
            Value::Tuple(_) | Value::Set(_) | Value::Range(_) => {
                self.is_lossy = true;
                self.array(&value.collect()?)?
            }
            Value::Dict(dict) => self.object(dict)?,
            other if let Some(items) = super::exact::iterator_of(other) => {
                let items = items.collect()?;
                self.drained.push_back(Value::list(items.clone()));
                self.array(&items)?
            }
            other => {
                self.is_lossy = true;
                let text = self.described(other)?;
                pay(0, text.len() + 32)?;
                text.into()
            }
        })
    }

    fn array(&mut self, items: &[Value]) -> Res<Json> {
        let _descent = descend(LEVEL)?;
        pay(items.len(), 32)?;
        let mut array = Vec::with_capacity(items.len());
        for item in items {
            array.push(self.json(item)?);
        }
        Ok(Json::Array(array))
    }

    fn object(&mut self, dict: &Dict) -> Res<Json> {
        // A copy, since draining a generator among the values may change the dict.
        let (_descent, table) = (descend(LEVEL)?, dict.read().copy()?);
        self.is_lossy |= dict.class != Class::Dict;
        pay(table.len(), table.len() * 48 + 64)?;
        let mut object = Map::with_capacity(table.len());
        for (key, value) in table.entries() {
            let key = match key {
                Value::Text(text) => String::from(&**text),
                other => self.key(other)?,
            };
            pay(0, key.len() + 24)?;
            object.insert(key, self.json(value)?);
        }
        Ok(Json::Object(object))
    }

    fn key(&mut self, key: &Value) -> Res<String> {
        self.is_lossy = true;
        match key {
            Value::Object(object) if let Some(text) = object.plain() => Ok(text),
            _ if self.is_strict || key.is_number() || key.is_none() => library::json_key(key),
            _ => self.described(key),
        }
    }

    fn described(&self, value: &Value) -> Res<String> {
        let advice = match value {
            Value::Object(object) if let Some(text) = object.plain() => return Ok(text),
            Value::Exception(exception) => return exception.message(),
            Value::Function(function) if !self.is_strict => {
                return Ok(format!("<function {}>", function.definition.name));
            }
            _ if !self.is_strict => return Ok(value.repr().unwrap_or_else(|_| format!("<{}>", value.kind()))),
            Value::Float(_) => return raise!(ValueError, "JSON cannot hold `{}`. Use `None` or text.", value.repr()?),
            Value::Big(_) => return raise!(ValueError, "JSON cannot hold an integer beyond 64 bits. Use `str(…)`."),
            Value::Bytes(_) => "Use `.decode()`, or `base64.b64encode(…).decode()`.",
            Value::Function(_) | Value::Native(_) | Value::Method(..) => "Call it, with `()`.",
            _ => "Turn it into text, a number, a list or a dict.",
        };
        raise!(TypeError, "JSON cannot hold a value of the type `{}`. {advice}", value.class().name())
    }
}
