//! Bounds on the values that a run copies. References let a small workflow multiply a value many times over.

use planwire_value::limits::MAX_DEPTH;
use serde_json::Value;

use crate::over_limit::OverLimit;

/// Room for several responses, or a file in Base64, at their own limit.
const MOST_IN_ARGUMENTS: usize = 256 << 20;
const MOST_BUILT: usize = 1 << 30;
/// A list of short values takes memory, though it has next to no text.
const BYTES_PER_VALUE: usize = 8;

/// Roughly the value's bytes, and its depth.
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

/// `copied` with a value that a reference reads added to it, or why that value may not be copied.
pub(super) fn copying(copied: usize, value: &Value) -> Result<usize, OverLimit> {
    let (bytes, depth) = measure(value);
    match copied.saturating_add(bytes) {
        _ if depth > MAX_DEPTH => Err(OverLimit::Depth),
        sum if sum > MOST_IN_ARGUMENTS => Err(OverLimit::Arguments),
        sum => Ok(sum),
    }
}

/// The outputs that the steps of one level have made out of other values. Responses do not count.
#[derive(Default)]
pub(super) struct Built(usize);

impl Built {
    pub fn add(&mut self, output: &Value) {
        self.0 = self.0.saturating_add(bytes_of(output));
    }

    pub fn has_room(&self) -> Result<(), OverLimit> {
        if self.0 > MOST_BUILT { Err(OverLimit::Built) } else { Ok(()) }
    }
}
