//! Reading back what Planwire has stored: values that were within the limit on depth, in envelopes that add to it.

use planwire_value::limits::MAX_DEPTH;
use serde::de::{DeserializeOwned, Error};
use serde_json::de::{Deserializer, StrRead};

/// A value at the limit can stand at the limit in a step's arguments, and those in the results of nested bodies. A Python
/// value has up to 200 levels, of which each takes two in its exact form.
const DEEPEST: usize = 4 * MAX_DEPTH;

pub fn read_stored<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    let mut reader = reader_of(text)?;
    T::deserialize(&mut reader).and_then(|value| reader.end().map(|()| value))
}

/// For values that follow one another, as in JSON Lines.
pub fn read_all_stored<T: DeserializeOwned>(text: &str) -> serde_json::Result<Vec<T>> {
    reader_of(text)?.into_iter().collect()
}

/// serde_json has one fixed limit or none, and with none a damaged file could overflow the stack.
fn reader_of(text: &str) -> serde_json::Result<Deserializer<StrRead<'_>>> {
    let (mut depth, mut is_in_text, mut bytes) = (0_usize, false, text.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_in_text = !is_in_text,
            _ if is_in_text => {}
            b'[' | b'{' if depth == DEEPEST => return Err(Error::custom("it is nested too deeply")),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    let mut reader = Deserializer::from_str(text);
    reader.disable_recursion_limit();
    Ok(reader)
}
