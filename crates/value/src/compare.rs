//! Comparing values, for conditions and for the built-in steps alike.

use std::cmp::Ordering;

use serde_json::{Number, Value};

/// The value in a form in which equal means equal: 2.0 becomes 2.
pub fn canonical(value: &Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() => {
            let whole = number.as_f64().filter(|float| float.fract() == 0.0);
            whole.and_then(|float| Number::from_i128(float as i128)).map_or_else(|| value.clone(), Value::Number)
        }
        Value::Array(items) => items.iter().map(canonical).collect(),
        Value::Object(fields) => fields.iter().map(|(key, field)| (key.clone(), canonical(field))).collect(),
        _ => value.clone(),
    }
}

pub fn is_same_sort(left: &Value, right: &Value) -> bool {
    std::mem::discriminant(left) == std::mem::discriminant(right)
}

/// `None` unless both are numbers or both are text.
pub fn order(left: &Value, right: &Value) -> Option<Ordering> {
    // Large integers that share a float are told apart by their digits.
    let rank = |number: &Number| number.as_f64().map(|float| (float, number.as_i128().unwrap_or(float as i128)));
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => rank(left)?.partial_cmp(&rank(right)?),
        (Value::String(left), Value::String(right)) => Some(left.cmp(right)),
        _ => None,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Op {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Contains,
}

impl Op {
    pub const ALL: [Self; 7] = [
        Self::Equal,
        Self::NotEqual,
        Self::Less,
        Self::LessOrEqual,
        Self::Greater,
        Self::GreaterOrEqual,
        Self::Contains,
    ];

    pub fn word(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Contains => "contains",
        }
    }

    pub fn named(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|op| op.word() == word)
    }

    /// `None` where the types cannot be compared, since `false` would hide the mistake.
    pub fn holds(self, left: &Value, right: &Value) -> Option<bool> {
        let is_equal = || {
            let can_be = is_same_sort(left, right) || left.is_null() || right.is_null();
            can_be.then(|| canonical(left) == canonical(right))
        };
        match (self, left) {
            (Self::Equal, _) => is_equal(),
            (Self::NotEqual, _) => is_equal().map(|is_equal| !is_equal),
            (Self::Less, _) => order(left, right).map(Ordering::is_lt),
            (Self::LessOrEqual, _) => order(left, right).map(Ordering::is_le),
            (Self::Greater, _) => order(left, right).map(Ordering::is_gt),
            (Self::GreaterOrEqual, _) => order(left, right).map(Ordering::is_ge),
            (Self::Contains, Value::String(text)) => right.as_str().map(|part| text.contains(part)),
            (Self::Contains, Value::Array(items)) => {
                let wanted = canonical(right);
                Some(items.iter().any(|item| canonical(item) == wanted))
            }
            (Self::Contains, _) => None,
        }
    }
}
