//! Telling that items have come before, where they have no `id` to say so.

use std::collections::HashSet;

use planwire_document::pagination::names;
use serde_json::Value;

fn are_distinct<'a>(values: impl IntoIterator<Item = &'a Value>) -> bool {
    let mut seen = HashSet::new();
    values.into_iter().all(|value| seen.insert(value))
}

/// Whether two pages have the same items but for what changes with each request, such as a signed address.
pub(super) fn is_same_page(one: &[Value], other: &[Value]) -> bool {
    let Some(Value::Object(sample)) = one.first().filter(|_| one.len() == other.len()) else { return false };
    let agrees = |key: &&String| one.iter().zip(other).all(|(one, other)| one[key] == other[key]);
    let identifies = |key: &&String| {
        let name = names::plain(key);
        // A row's number may start again on each page.
        let counts_rows = |first: usize| one.iter().zip(first..).all(|(item, row)| item[key] == row);
        let is_telling = name.ends_with("id") || name.ends_with("key") || !(counts_rows(0) || counts_rows(1));
        one.len() > 1 && is_telling && are_distinct(one.iter().map(|item| &item[key]))
    };
    let agreeing: Vec<&String> = sample.keys().filter(agrees).collect();
    !sample.contains_key("id") && agreeing.len() * 2 >= sample.len() && agreeing.iter().any(identifies)
}

/// How many items at the start of `page` are the end of the page `before`. Where items recur anyway, none is.
pub(super) fn overlap(before: &[Value], page: &[Value]) -> usize {
    let start = before.iter().position(|item| Some(item) == page.first());
    let shared = start.map(|start| &before[start..]).filter(|shared| page.starts_with(shared));
    shared.filter(|_| are_distinct(before) && are_distinct(page)).map_or(0, <[Value]>::len)
}
