//! Functions and methods of the library, and their arguments.

use std::{ops::Index, rc::Rc};

use super::{Dict, List, Object, Res, Text, Value};
use crate::meter::{afford, charge};

pub type Keywords = [(Text, Value)];

pub struct Native {
    pub name: &'static str,
    parameters: &'static str,
    least: usize,
    most: usize,
    run: fn(&Args<'_>) -> Res,
}

/// The signature is the name and then the parameters, with a space before each. A method's first is its receiver.
///
/// `_` cannot be passed by keyword and `:name` only so, `name?` is optional, `*` takes any further values, and `**` any
/// keywords.
pub const fn native(signature: &'static str, run: fn(&Args<'_>) -> Res) -> Native {
    let (bytes, mut at) = (signature.as_bytes(), signature.len());
    let (mut name_end, mut least, mut most) = (at, 0, 0_usize);
    while at > 0 {
        at -= 1;
        if bytes[at] == b' ' {
            match (bytes[at + 1], bytes[name_end - 1], name_end - at) {
                (b'*', _, 2) => most = usize::MAX,
                (b'*' | b':', ..) => {}
                (_, b'?', _) => most = most.saturating_add(1),
                _ => (least, most) = (least + 1, most.saturating_add(1)),
            }
            name_end = at;
        }
    }
    let (name, parameters) = signature.split_at(name_end);
    Native { name, parameters, least, most, run }
}

impl Native {
    #[inline]
    pub fn call(&self, values: &[Value], keywords: &Keywords) -> Res {
        charge(3)?;
        if keywords.is_empty() && (self.least..=self.most).contains(&values.len()) {
            return (self.run)(&Args { name: self.name, values, keywords });
        }
        (self.run)(&Args { name: self.name, values: &self.bind(values, keywords)?, keywords })
    }

    /// Puts keywords in the places of their parameters.
    fn bind(&self, values: &[Value], keywords: &Keywords) -> Res<Vec<Value>> {
        let (name, mut bound) = (self.name, values.to_vec());
        if values.len() > self.most {
            return raise!(TypeError, "{name}() was given too many arguments");
        }
        for (keyword, value) in keywords {
            charge(20)?;
            let mut parameters = self.parameters.split_whitespace().enumerate();
            match parameters.find(|(_, it)| it.trim_matches([':', '?']) == &**keyword && !it.starts_with(['_', '*'])) {
                Some((_, parameter)) if parameter.starts_with(':') => {}
                Some((place, _)) if place < values.len() => {
                    return raise!(TypeError, "{name}() got multiple values for argument '{keyword}'");
                }
                Some((place, _)) => {
                    bound.resize(bound.len().max(place + 1), Value::Absent);
                    bound[place] = value.clone();
                }
                None if self.parameters.ends_with("**") => {}
                None => return raise!(TypeError, "{name}() got an unexpected keyword argument '{keyword}'"),
            }
        }
        if bound.len() < self.least || bound[..self.least].iter().any(Value::is_absent) {
            return raise!(TypeError, "{name}() is missing a required argument");
        }
        Ok(bound)
    }
}

pub struct Args<'a> {
    pub name: &'static str,
    pub values: &'a [Value],
    pub keywords: &'a Keywords,
}

impl Index<usize> for Args<'_> {
    type Output = Value;

    /// One that was left out is `None`.
    #[inline]
    fn index(&self, place: usize) -> &Value {
        self.get(place).unwrap_or(const { &Value::None })
    }
}

impl<'a> Args<'a> {
    #[inline]
    pub fn get(&self, place: usize) -> Option<&'a Value> {
        self.values.get(place).filter(|value| !value.is_absent())
    }

    /// For a parameter whose default is `None`.
    pub fn given(&self, place: usize) -> Option<&'a Value> {
        self.get(place).filter(|value| !value.is_none())
    }

    pub fn named(&self, name: &str) -> Option<&'a Value> {
        self.keywords.iter().find(|(keyword, _)| &**keyword == name).map(|(_, value)| value)
    }

    pub fn flag(&self, name: &str) -> bool {
        self.named(name).is_some_and(Value::is_true)
    }

    pub fn int_or(&self, place: usize, default: i64) -> Res<i64> {
        self.get(place).map_or(Ok(default), Value::int)
    }

    pub fn wrong<T>(&self, place: usize, wanted: &str) -> Res<T> {
        raise!(TypeError, "{}() argument must be {wanted}, not {}", self.name, self[place].kind())
    }

    /// Pays for a pass over the text, and for a copy.
    #[inline]
    pub fn text(&self, place: usize) -> Res<&'a Text> {
        let text = self.unread_text(place)?;
        afford(text.len())?;
        charge(text.len() / 8)?;
        Ok(text)
    }

    #[inline]
    pub fn unread_text(&self, place: usize) -> Res<&'a Text> {
        if let Some(Value::Text(text)) = self.get(place) { Ok(text) } else { self.wrong(place, "str") }
    }

    pub fn text_or(&self, place: usize, default: &'a str) -> Res<&'a str> {
        if self.get(place).is_some() { Ok(self.text(place)?) } else { Ok(default) }
    }

    pub fn bytes(&self, place: usize) -> Res<Vec<u8>> {
        match &self[place] {
            Value::Bytes(bytes) => Ok(bytes.to_bytes()?),
            other => raise!(TypeError, "a bytes-like object is required, not '{}'", other.kind()),
        }
    }

    /// The receiver.
    pub fn list(&self) -> Res<&'a Rc<List>> {
        if let Some(Value::List(list) | Value::Tuple(list)) = self.get(0) { Ok(list) } else { self.wrong(0, "list") }
    }

    /// The receiver, which may be a set.
    pub fn dict(&self) -> Res<&'a Rc<Dict>> {
        if let Some(Value::Dict(dict) | Value::Set(dict)) = self.get(0) { Ok(dict) } else { self.wrong(0, "dict") }
    }

    pub fn object<T: Object>(&self, place: usize) -> Res<&'a T> {
        self.get(place).and_then(Value::downcast).map_or_else(|| self.wrong(place, "of another type"), Ok)
    }
}
