//! Where two versions of a tool differ, looking through their shared definitions.

use std::collections::{HashSet, VecDeque};

use planwire_value::schema::shared_definition_name;
use serde_json::Value;

use super::definitions;
use crate::Document;

const MOST_LISTED: usize = 8;
/// Bounds the length of a place, which a chain of definitions would not.
const LONGEST_PLACE: usize = 200;

/// Phrases such as `input_schema.limit added`. None if the two tools mean the same, whatever they are named.
pub(super) fn between(old: (&Document, &Value), new: (&Document, &Value)) -> Vec<String> {
    let (mut found, mut followed) = (Vec::new(), HashSet::new());
    let mut unread = VecDeque::from([(String::new(), old.1, new.1)]);
    while let Some((place, before, after)) = unread.pop_front() {
        match (before, after) {
            (Value::Object(before), Value::Object(after)) => {
                let keys = before.keys().chain(after.keys().filter(|key| !before.contains_key(*key)));
                for key in keys.filter(|key| !place.is_empty() || *key != "name") {
                    match (before.get(key), after.get(key)) {
                        (Some(before), Some(after)) if ["properties", "$ref"].contains(&key.as_str()) => {
                            unread.push_back((place.clone(), before, after));
                        }
                        (Some(before), Some(after)) => unread.push_back((inside(&place, key), before, after)),
                        (Some(_), None) => found.push(format!("`{}` removed", inside(&place, key))),
                        (None, _) => found.push(format!("`{}` added", inside(&place, key))),
                    }
                }
            }
            (Value::Array(before), Value::Array(after)) if before.len() == after.len() => {
                unread.extend(before.iter().zip(after).map(|(before, after)| (place.clone(), before, after)));
            }
            _ => match target(old.0, before).zip(target(new.0, after)) {
                Some(((ours, our_part), (theirs, their_part))) if our_part == their_part => {
                    if followed.insert((std::ptr::from_ref(ours), std::ptr::from_ref(theirs))) {
                        unread.push_back((place, ours, theirs));
                    }
                }
                _ if before == after => {}
                _ => found.push(format!("`{place}` changed")),
            },
        }
    }
    found.dedup();
    if found.len() > MOST_LISTED {
        let rest = found.split_off(MOST_LISTED - 1).len();
        found.push(format!("{rest} more"));
    }
    found
}

fn inside(place: &str, key: &str) -> String {
    match place.len() {
        0 => key.to_owned(),
        1..LONGEST_PLACE => format!("{place}.{key}"),
        _ => place.to_owned(),
    }
}

/// The definition that `value` refers to, and the part of it that is meant.
fn target<'a>(document: &'a Document, value: &'a Value) -> Option<(&'a Value, Option<&'a str>)> {
    let reference = value.as_str()?;
    let definition = definitions::of(document)?.get(&shared_definition_name(reference)?)?;
    Some((definition, reference.split_once('#').map(|(_, part)| part)))
}
