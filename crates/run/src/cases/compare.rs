//! An expected result against the real one, field by field.

use std::fmt;

use planwire_value::{Path, Segment, compare::canonical};
use serde::{Serialize, Serializer};
use serde_json::Value;

/// How many differences are kept. The rest are counted.
const MOST_KEPT: usize = 100;
const MOST_CHARACTERS_SHOWN: usize = 300;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Difference {
    /// The place in the result. Empty for the result as a whole.
    #[serde(serialize_with = "as_text")]
    pub path: Path,
    pub kind: DifferenceKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual: Option<Value>,
    /// The steps that the value came from, or should have. Text can be made of several.
    pub steps: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DifferenceKind {
    Changed,
    Missing,
    Extra,
}

fn as_text<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(path)
}

impl Difference {
    /// The path as messages name it.
    pub fn place(&self) -> String {
        if self.path.is_empty() { "the result".to_owned() } else { self.path.to_string() }
    }

    /// The expected and the actual value as JSON, cut short if it is long.
    pub fn sides(&self) -> [String; 2] {
        [&self.expected, &self.actual].map(|value| {
            let mut text = value.as_ref().map_or_else(|| "nothing".to_owned(), Value::to_string);
            if let Some((cut, _)) = text.char_indices().nth(MOST_CHARACTERS_SHOWN) {
                text.replace_range(cut.., "…");
            }
            text
        })
    }
}

/// One line, for a person or a model.
impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [expected, actual] = self.sides();
        write!(out, "{}: expected {expected}, got {actual}", self.place())?;
        if self.steps.is_empty() { Ok(()) } else { write!(out, " (from {})", self.steps.join(", ")) }
    }
}

#[derive(Default)]
pub(super) struct Comparison {
    pub differences: Vec<Difference>,
    pub omitted: usize,
    is_partial: bool,
    path: Path,
}

impl Comparison {
    pub fn of(expected: &Value, actual: &Value, is_partial: bool) -> Self {
        let mut comparison = Self { is_partial, ..Self::default() };
        comparison.compare(Some(expected), Some(actual));
        comparison
    }

    /// It goes no deeper than `expected`, whose depth the loader limits.
    fn compare(&mut self, expected: Option<&Value>, actual: Option<&Value>) {
        let kind = match (expected, actual) {
            (Some(Value::Object(expected)), Some(Value::Object(actual))) => {
                for (key, field) in expected {
                    self.descend(key.as_str().into(), Some(field), actual.get(key));
                }
                if !self.is_partial {
                    for (key, field) in actual.iter().filter(|(key, _)| !expected.contains_key(*key)) {
                        self.descend(key.as_str().into(), None, Some(field));
                    }
                }
                return;
            }
            (Some(Value::Array(expected)), Some(Value::Array(actual))) => {
                for index in 0..expected.len().max(actual.len()) {
                    self.descend(index.into(), expected.get(index), actual.get(index));
                }
                return;
            }
            (Some(expected), Some(actual)) if canonical(expected) == canonical(actual) => return,
            (_, None) => DifferenceKind::Missing,
            (None, _) => DifferenceKind::Extra,
            _ => DifferenceKind::Changed,
        };
        if self.differences.len() == MOST_KEPT {
            self.omitted += 1;
            return;
        }
        let (path, expected, actual) = (self.path.clone(), expected.cloned(), actual.cloned());
        self.differences.push(Difference { path, kind, expected, actual, steps: Vec::new() });
    }

    fn descend(&mut self, segment: Segment, expected: Option<&Value>, actual: Option<&Value>) {
        self.path.0.push(segment);
        self.compare(expected, actual);
        self.path.0.pop();
    }
}
