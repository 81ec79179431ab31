//! What a caller does with values between steps. None of it links the interpreter.

use std::borrow::Cow;

use serde_json::{Map, Value, json};

use crate::job::{Datum, EXACT, TAG};

impl<'a> Datum<'a> {
    /// The variable `name` of a record.
    pub fn of(record: &'a Value, name: &str) -> Option<Self> {
        let exact = record.get(EXACT).and_then(|exact| exact.get(name));
        Some(Self { plain: Cow::Borrowed(record.get(name)?), exact: exact.map(Cow::Borrowed) })
    }

    /// Makes it the variable `name` of a record, in place of any that was there.
    pub fn put(self, record: &mut Map<String, Value>, name: &str) {
        let mut exact = match record.shift_remove(EXACT) {
            Some(Value::Object(exact)) => exact,
            _ => Map::new(),
        };
        record.insert(name.to_owned(), self.plain.into_owned());
        match self.exact {
            Some(form) => exact.insert(name.to_owned(), form.into_owned()),
            None => exact.shift_remove(name),
        };
        if !exact.is_empty() {
            record.insert(EXACT.to_owned(), Value::Object(exact));
        }
    }

    /// One list of the items of all. `None` if one of them is not a list.
    pub fn join_lists(parts: impl Iterator<Item = Self>) -> Option<Datum<'static>> {
        let (mut plain, mut exact) = (Vec::new(), None::<Vec<Value>>);
        for part in parts {
            let Value::Array(items) = part.plain.into_owned() else { return None };
            match (part.exact.map(Cow::into_owned), &mut exact) {
                (Some(Value::Array(forms)), exact) => {
                    exact.get_or_insert_with(|| plain.iter().map(quoted).collect()).extend(forms);
                }
                (Some(_), _) => return None,
                (None, Some(exact)) => exact.extend(items.iter().map(quoted)),
                (None, None) => {}
            }
            plain.extend(items);
        }
        Some(Datum { plain: Cow::Owned(plain.into()), exact: exact.map(|forms| Cow::Owned(forms.into())) })
    }

    /// What `except Exception as e` binds after a tool call has failed.
    pub fn exception(message: &str, status: Option<u16>) -> Datum<'static> {
        let exact = json!({ TAG: ["exception", "Exception", status, message] });
        Datum { plain: Cow::Owned(message.into()), exact: Some(Cow::Owned(exact)) }
    }
}

/// Plain JSON as a part of an exact form.
fn quoted(plain: &Value) -> Value {
    if has_tag(plain) { json!({ TAG: ["json", plain] }) } else { plain.clone() }
}

fn has_tag(plain: &Value) -> bool {
    match plain {
        Value::Array(items) => items.iter().any(has_tag),
        Value::Object(fields) => fields.contains_key(TAG) || fields.values().any(has_tag),
        _ => false,
    }
}
