//! What a poll makes of a list: which items are new, in which order they came, and when to look again.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use jiff::Timestamp;
use serde_json::Value;

/// How far a poll's `since` reaches behind its last look, for an API whose clock or index lags.
const MARGIN_MS: u64 = 15 * 60_000;
const LONGEST_BACKOFF: Duration = Duration::from_mins(10);
const LONGEST_RETRY_AFTER: Duration = Duration::from_hours(1);

#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    pub key: String,
    /// What the store knows it by.
    pub mark: String,
    pub value: Value,
}

#[derive(Debug, Default, PartialEq)]
pub struct News {
    /// Oldest first, where that can be told.
    pub new: Vec<Item>,
    /// The marks of the items that are no longer in the list.
    pub left: Vec<String>,
    /// Of those that are in it again.
    pub returned: Vec<String>,
}

impl News {
    /// `marks` says of each item that has been seen whether it was in the last list.
    pub fn of(list: Vec<Item>, marks: &HashMap<String, bool>) -> Self {
        let (mut news, mut listed) = (Self::default(), HashSet::new());
        let mut is_newest_first = None;
        for item in list.into_iter().filter(|item| listed.insert(item.mark.clone())) {
            let Some(was_listed) = marks.get(&item.mark) else {
                news.new.push(item);
                continue;
            };
            is_newest_first.get_or_insert(!news.new.is_empty());
            news.returned.extend((!was_listed).then_some(item.mark));
        }
        let left = marks.iter().filter(|(mark, was_listed)| **was_listed && !listed.contains(*mark));
        news.left.extend(left.map(|(mark, _)| mark.clone()));
        // From the weakest sign to the strongest, as each sort keeps the order of equals.
        if is_newest_first == Some(true) {
            news.new.reverse();
        }
        sort_if_all_have(&mut news.new, |item| item.key.parse().ok());
        sort_if_all_have(&mut news.new, |item| creation(&item.value));
        news
    }
}

fn sort_if_all_have(items: &mut [Item], rank: impl Fn(&Item) -> Option<i128>) {
    if items.iter().all(|item| rank(item).is_some()) {
        items.sort_by_cached_key(rank);
    }
}

/// From a field such as `created_at`, `createdTime` or `created`. A number in `created_by` would be no time.
fn creation(item: &Value) -> Option<i128> {
    item.as_object()?.iter().find_map(|(name, value)| match value {
        Value::String(text) if name.to_lowercase().contains("creat") => text.parse().ok().map(Timestamp::as_nanosecond),
        Value::Number(number) if name == "created" || name == "created_at" => number.as_i128(),
        _ => None,
    })
}

/// The time for a poll's `since`. Whatever the clock does, it is never before that of the first look, behind which
/// nothing has a mark.
pub fn since_ms(began_ms: u64, reached_ms: u64, now_ms: u64) -> u64 {
    reached_ms.min(now_ms).max(began_ms).saturating_sub(MARGIN_MS)
}

/// The time until the next look, after so many failed ones in a row.
pub fn pause(interval: Duration, failures: u32, retry_after: Option<Duration>) -> Duration {
    let backoff = interval.saturating_mul(1 << failures.min(3)).min(LONGEST_BACKOFF);
    backoff.max(interval).max(retry_after.unwrap_or_default().min(LONGEST_RETRY_AFTER))
}
