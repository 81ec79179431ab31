//! A place inside a JSON value, written `field[0]["any key"]`.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Segment {
    Key(String),
    Index(usize),
}

impl From<&str> for Segment {
    fn from(key: &str) -> Self {
        Self::Key(key.to_owned())
    }
}

impl From<usize> for Segment {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

pub fn is_word_char(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The segment as it follows another: `.field`, `[0]` or `["any key"]`.
impl fmt::Display for Segment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(key) if !key.is_empty() && key.chars().all(is_word_char) => write!(out, ".{key}"),
            Self::Key(key) => write!(out, "[{}]", Value::from(key.as_str())),
            Self::Index(index) => write!(out, "[{index}]"),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Path(pub Vec<Segment>);

impl Path {
    pub fn key(key: &str) -> Self {
        Self(vec![key.into()])
    }

    /// The place of a step's arguments, seen from the step.
    pub fn args() -> Self {
        Self::key("args")
    }

    /// The place of one argument, seen from its step.
    pub fn arg(name: &str) -> Self {
        Self::args().join(name)
    }

    /// For a path seen from a step, the part below `args`.
    pub fn within_args(&self) -> Option<Self> {
        match self.0.split_first()? {
            (Segment::Key(key), rest) if key == "args" => Some(Self(rest.to_vec())),
            _ => None,
        }
    }

    /// How messages name a place in a step: `city` for an argument, `after[0]` for any other key.
    pub fn label(&self) -> String {
        self.within_args().filter(|inner| !inner.is_empty()).as_ref().unwrap_or(self).to_string()
    }

    #[must_use]
    pub fn join(&self, segment: impl Into<Segment>) -> Self {
        let mut joined = self.clone();
        joined.0.push(segment.into());
        joined
    }

    pub fn parent(&self) -> Option<Self> {
        self.0.split_last().map(|(_, rest)| Self(rest.to_vec()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn starts_with(&self, prefix: &Self) -> bool {
        self.0.starts_with(&prefix.0)
    }

    /// For a path seen from a step, whether it is that key of the step or lies inside it.
    pub fn is_under(&self, key: &str) -> bool {
        matches!(self.0.first(), Some(Segment::Key(first)) if first == key)
    }

    pub fn get<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(root, |value, segment| match segment {
            Segment::Key(key) => value.get(key),
            Segment::Index(index) => value.get(index),
        })
    }

    pub fn get_mut<'a>(&self, root: &'a mut Value) -> Option<&'a mut Value> {
        self.0.iter().try_fold(root, |value, segment| match segment {
            Segment::Key(key) => value.get_mut(key),
            Segment::Index(index) => value.get_mut(index),
        })
    }

    /// Writes `new` here, making the objects and lists on the way. An index past the end appends.
    pub fn set(&self, root: &mut Value, new: Value) {
        let mut place = root;
        for segment in &self.0 {
            place = match segment {
                Segment::Key(key) => {
                    if !place.is_object() {
                        *place = Value::Object(Map::new());
                    }
                    &mut place[key.as_str()]
                }
                Segment::Index(index) => {
                    if !place.is_array() {
                        *place = Value::Array(Vec::new());
                    }
                    let Value::Array(items) = place else { return };
                    let index = (*index).min(items.len());
                    if index == items.len() {
                        items.push(Value::Null);
                    }
                    &mut items[index]
                }
            };
        }
        *place = new;
    }

    /// Takes out the value here, keeping the order of its neighbours.
    pub fn remove(&self, root: &mut Value) -> Option<Value> {
        match (self.parent()?.get_mut(root)?, self.0.last()?) {
            (Value::Object(fields), Segment::Key(key)) => fields.shift_remove(key),
            (Value::Array(items), Segment::Index(index)) if *index < items.len() => Some(items.remove(*index)),
            _ => None,
        }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text: String = self.0.iter().map(Segment::to_string).collect();
        out.write_str(text.strip_prefix('.').unwrap_or(&text))
    }
}

/// Calls `visit` with every string in `value` and its place, which extends `path`.
pub fn visit_strings<'a>(value: &'a Value, path: &mut Path, visit: &mut dyn FnMut(&Path, &'a str)) {
    let mut descend = |segment: Segment, child: &'a Value| {
        path.0.push(segment);
        visit_strings(child, path, visit);
        path.0.pop();
    };
    match value {
        Value::Array(items) => items.iter().enumerate().for_each(|(index, item)| descend(index.into(), item)),
        Value::Object(fields) => fields.iter().for_each(|(key, field)| descend(key.as_str().into(), field)),
        Value::String(text) => visit(path, text),
        _ => {}
    }
}

/// How many lists and objects enclose the deepest part of `value`.
pub fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
