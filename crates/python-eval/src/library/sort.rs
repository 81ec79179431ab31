//! Sorting.

use std::cmp::Ordering;

use super::call;
use crate::{
    meter::{afford, charge},
    value::{Args, Items, Res, Value},
};

/// By the keywords `key` and `reverse`.
pub fn sorted(items: &[Value], a: &Args<'_>) -> Res<Items> {
    let is_reversed = a.named("reverse").map_or(Ok(0), Value::int)? != 0;
    let mut computed = Items::default();
    let keys = match a.named("key").filter(|key| !key.is_none()) {
        Some(key) => {
            items.iter().try_for_each(|item| computed.push(call(key, std::slice::from_ref(item))?))?;
            &computed
        }
        None => items,
    };
    afford(keys.len() * 48)?;
    let order = if let Some(numbers) = keys.iter().map(rank).collect::<Option<Vec<_>>>() {
        merge_sort(numbers, is_reversed, |left, right| Ok(left < right))?
    } else {
        merge_sort(keys.iter().collect(), is_reversed, |left, right| {
            charge(2)?;
            match left.order(right, "<")? {
                Some(order) => Ok(order == Ordering::Less),
                None => unsupported!("These values have no order, as with `nan` or with sets."),
            }
        })?
    };
    let mut sorted = Items::with_capacity(items.len())?;
    order.into_iter().try_for_each(|place| sorted.push(items[place].clone()))?;
    Ok(sorted)
}

/// A number that can be compared as a float.
fn rank(key: &Value) -> Option<f64> {
    match key {
        Value::Int(int) if int.unsigned_abs() <= 1 << 53 => Some(*int as f64),
        Value::Float(float) if !float.is_nan() => Some(*float),
        _ => None,
    }
}

/// The places of the keys in stable order. The standard sort cannot stop for a failure, or when the steps run out.
fn merge_sort<K: Copy>(keys: Vec<K>, is_reversed: bool, is_less: impl Fn(K, K) -> Res<bool>) -> Res<Vec<usize>> {
    let mut runs: Vec<_> = keys.into_iter().zip(0..).collect();
    if is_reversed {
        runs.reverse();
    }
    let (mut merged, mut width) = (Vec::with_capacity(runs.len()), 1);
    while width < runs.len() {
        for pair in runs.chunks(2 * width) {
            charge(pair.len())?;
            let (mut left, mut right) = pair.split_at(width.min(pair.len()));
            while let ([first, after_first @ ..], [second, after_second @ ..]) = (left, right) {
                if is_less(second.0, first.0)? {
                    merged.push(*second);
                    right = after_second;
                } else {
                    merged.push(*first);
                    left = after_first;
                }
            }
            merged.extend(left.iter().chain(right));
        }
        std::mem::swap(&mut runs, &mut merged);
        merged.clear();
        width *= 2;
    }
    if is_reversed {
        runs.reverse();
    }
    Ok(runs.into_iter().map(|(_, place)| place).collect())
}
