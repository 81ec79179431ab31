//! Refuses schemas whose `$ref`s multiply or chain so far that validating one value would not end.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{Schema, SchemaError, address_of};
use crate::limits::MAX_DEPTH;

/// The most schemas that may apply to one value.
const MOST_APPLIED: usize = 100_000;

const IN_PLACE: [&str; 7] = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];

#[derive(Clone, Copy, Default)]
struct Expansion {
    size: usize,
    depth: usize,
}

/// Remembers what it has found sound, so that many schemas which share definitions cost no more than one.
/// The schemas must stay where they are in memory for as long as it is used.
#[derive(Default)]
pub struct Expansions {
    measured: HashMap<usize, Option<Expansion>>,
    seen: HashSet<usize>,
}

impl Expansions {
    pub fn check(&mut self, root: Schema<'_>) -> Result<(), SchemaError> {
        let mut unread = vec![root];
        while let Some(schema) = unread.pop() {
            match schema.node {
                Value::Array(items) => unread.extend(items.iter().map(|item| schema.at(item))),
                Value::Object(fields) if self.seen.insert(address_of(schema.node)) => {
                    measure(schema, 0, &mut self.measured).inspect_err(|_| *self = Self::default())?;
                    unread.extend(fields.values().map(|field| schema.at(field)).chain(schema.target()));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// `None` in `measured` marks a schema that is being measured.
fn measure(
    schema: Schema<'_>,
    level: usize,
    measured: &mut HashMap<usize, Option<Expansion>>,
) -> Result<Expansion, SchemaError> {
    if let Some(known) = measured.get(&address_of(schema.node)) {
        return known.ok_or(SchemaError::Circular);
    }
    if level > MAX_DEPTH {
        return Err(SchemaError::TooDeep);
    }
    measured.insert(address_of(schema.node), None);
    let branches = IN_PLACE.iter().filter_map(|keyword| schema.node.get(keyword));
    let branches = branches.flat_map(|node| node.as_array().map_or(std::slice::from_ref(node), Vec::as_slice));
    let mut total = Expansion { size: 1, depth: 0 };
    for part in branches.map(|node| schema.at(node)).chain(schema.target()) {
        let part = measure(part, level + 1, measured)?;
        total = Expansion { size: total.size + part.size, depth: total.depth.max(part.depth + 1) };
        if total.size > MOST_APPLIED {
            return Err(SchemaError::TooWide);
        }
    }
    if total.depth > MAX_DEPTH {
        return Err(SchemaError::TooDeep);
    }
    measured.insert(address_of(schema.node), Some(total));
    Ok(total)
}
