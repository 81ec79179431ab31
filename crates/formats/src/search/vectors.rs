//! Embeddings at a byte for each number, which ranks as floats do in a quarter of the room.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::Value;

pub(super) struct Vector {
    numbers: Vec<i8>,
    length: f32,
}

impl Vector {
    fn new(numbers: Vec<i8>) -> Self {
        Self { length: (dot(&numbers, &numbers) as f32).sqrt(), numbers }
    }

    /// From a list of numbers of any scale.
    pub fn of(list: &Value) -> Self {
        let numbers = || list.as_array().into_iter().flatten().filter_map(Value::as_f64);
        let largest = numbers().fold(f64::MIN_POSITIVE, |largest, number| largest.max(number.abs()));
        Self::new(numbers().map(|number| (number / largest * 127.0).round() as i8).collect())
    }

    pub fn dimensions(&self) -> usize {
        self.numbers.len()
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        dot(&self.numbers, &other.numbers) as f32 / (self.length * other.length).max(1.0)
    }
}

/// Each part's sum fits 32 bits, in which the loop is several times as fast.
fn dot(left: &[i8], right: &[i8]) -> i64 {
    let part = |(left, right): (&[i8], &[i8])| -> i32 {
        left.iter().zip(right).map(|(left, right)| i32::from(*left) * i32::from(*right)).sum()
    };
    left.chunks(1 << 16).zip(right.chunks(1 << 16)).map(part).map(i64::from).sum()
}

pub(super) fn pack(vectors: &[Vector]) -> String {
    STANDARD.encode(Vec::from_iter(vectors.iter().flat_map(|it| &it.numbers).map(|number| number.cast_unsigned())))
}

/// `None` unless it holds just that many vectors of that size.
pub(super) fn unpack(packed: &str, count: usize, dimensions: usize) -> Option<Vec<Vector>> {
    let bytes = STANDARD.decode(packed).ok().filter(|bytes| dimensions > 0 && bytes.len() == count * dimensions)?;
    Some(bytes.chunks(dimensions).map(|it| Vector::new(it.iter().map(|byte| byte.cast_signed()).collect())).collect())
}
