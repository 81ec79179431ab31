//! How large values are, and the bound on what one step copies. References let a small workflow multiply a value many
//! times over.

use planwire_value::limits::MAX_DEPTH;
use serde_json::Value;

use crate::over_limit::OverLimit;

/// Room for several responses, or a file in Base64, at their own limit.
const MOST_IN_ARGUMENTS: usize = 256 << 20;
/// A list of short values takes room, though it has next to no text.
const BYTES_PER_VALUE: usize = 8;
/// Below this much memory, a copy costs less than avoiding it would.
const LARGE: usize = 16 << 10;

/// Roughly the value's bytes as text, and its depth.
fn measure(value: &Value) -> (usize, usize) {
    let add = |(bytes, depth): (usize, usize), key: &str, child: &Value| {
        let (more, below) = measure(child);
        (bytes.saturating_add(key.len()).saturating_add(more), depth.max(below + 1))
    };
    match value {
        Value::Array(items) => items.iter().fold((BYTES_PER_VALUE, 1), |sum, item| add(sum, "", item)),
        Value::Object(fields) => fields.iter().fold((BYTES_PER_VALUE, 1), |sum, (key, field)| add(sum, key, field)),
        other => (BYTES_PER_VALUE + other.as_str().map_or(0, str::len), 0),
    }
}

pub(super) fn bytes_of(value: &Value) -> usize {
    measure(value).0
}

/// The memory that the value takes, which for rows of short fields is ten times their text. It stops counting once it
/// is past `enough`.
pub(super) fn memory_of(value: &Value, enough: usize) -> usize {
    /// An allocator hands out multiples of 16 bytes, and keeps a word for itself.
    fn block(bytes: usize) -> usize {
        if bytes == 0 { 0 } else { (bytes + 8).next_multiple_of(16).max(32) }
    }
    fn add(sum: usize, value: &Value, enough: usize) -> Result<usize, usize> {
        match value {
            _ if sum > enough => Err(sum),
            Value::String(text) => Ok(sum + block(text.capacity())),
            Value::Array(items) => {
                let own = sum + block(items.capacity() * size_of::<Value>());
                items.iter().try_fold(own, |sum, item| add(sum, item, enough))
            }
            Value::Object(fields) if !fields.is_empty() => {
                // A hash table of places, at most seven eighths full, and a row of as many entries as that may hold.
                let places = (fields.len() * 8 / 7 + 1).next_power_of_two().max(4);
                let row = (places * 7 / 8) * size_of::<(usize, String, Value)>();
                let own = sum + block(places * (size_of::<usize>() + 1) + 16) + block(row);
                fields.iter().try_fold(own, |sum, (key, field)| add(sum + block(key.len()), field, enough))
            }
            _ => Ok(sum),
        }
    }
    add(size_of::<Value>(), value, enough).unwrap_or_else(|past| past)
}

/// Takes no longer for a larger value.
pub(super) fn is_large(value: &Value) -> bool {
    memory_of(value, LARGE) > LARGE
}

/// What one step's references have copied.
#[derive(Clone, Copy, Default)]
pub(super) struct Copied {
    text: usize,
    pub memory: usize,
}

impl Copied {
    /// With one more value, or why that may not be copied.
    pub fn and(self, value: &Value) -> Result<Self, OverLimit> {
        let (bytes, depth) = measure(value);
        match self.text.saturating_add(bytes) {
            _ if depth > MAX_DEPTH => Err(OverLimit::Depth),
            text if text > MOST_IN_ARGUMENTS => Err(OverLimit::Arguments),
            text => Ok(Self { text, memory: self.memory.saturating_add(memory_of(value, usize::MAX)) }),
        }
    }
}
