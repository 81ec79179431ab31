//! A short stand-in for a value, by which a later run knows it again.

use std::hash::Hasher;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use siphasher::sip128::{Hasher128, SipHasher13};

/// 128 bits, since two calls that were taken for one would lose a write. Journals hold these, so the way in which they
/// are made must not change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Digest(u128);

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        format!("{:x}", digest.0)
    }
}

impl TryFrom<String> for Digest {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        u128::from_str_radix(&text, 16).map(Self)
    }
}

impl Digest {
    pub fn of<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut hasher = SipHasher13::new();
        values.into_iter().for_each(|value| feed(&mut hasher, value));
        Self(hasher.finish128().as_u128())
    }
}

fn head(hasher: &mut SipHasher13, tag: u8, length: usize) {
    hasher.write(&[tag]);
    hasher.write(&(length as u64).to_le_bytes());
}

fn text(hasher: &mut SipHasher13, tag: u8, text: &str) {
    head(hasher, tag, text.len());
    hasher.write(text.as_bytes());
}

/// The order of an object's keys does not count, as a form or the Text tab may change it.
fn feed(hasher: &mut SipHasher13, value: &Value) {
    match value {
        Value::Null => head(hasher, b'n', 0),
        Value::Bool(holds) => head(hasher, b'b', usize::from(*holds)),
        Value::Number(number) => text(hasher, b'd', &number.to_string()),
        Value::String(string) => text(hasher, b's', string),
        Value::Array(items) => {
            head(hasher, b'a', items.len());
            items.iter().for_each(|item| feed(hasher, item));
        }
        Value::Object(fields) => {
            head(hasher, b'o', fields.len());
            let mut fields = Vec::from_iter(fields);
            fields.sort_unstable_by_key(|(key, _)| *key);
            for (key, field) in fields {
                text(hasher, b'k', key);
                feed(hasher, field);
            }
        }
    }
}
