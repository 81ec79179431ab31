//! `readOnly` and `writeOnly`: which schemas differ between a request and a response.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::description::Description;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Side {
    Input,
    Output,
}

impl Side {
    /// The keyword that takes a property out of this side.
    pub fn hidden_by(self) -> &'static str {
        match self {
            Self::Input => "readOnly",
            Self::Output => "writeOnly",
        }
    }
}

/// Every node that holds either keyword at any depth, also by way of `$ref`s.
pub(super) fn two_sided(description: Description<'_>) -> HashSet<*const Value> {
    let mut holders: HashMap<*const Value, Vec<*const Value>> = HashMap::new();
    let mut found: Vec<*const Value> = Vec::new();
    let mut unread = vec![description.root];
    while let Some(node) = unread.pop() {
        if node["readOnly"] == true || node["writeOnly"] == true {
            found.push(node);
        }
        let inner =
            node.as_array().into_iter().flatten().chain(node.as_object().into_iter().flat_map(|all| all.values()));
        let inner: Vec<&Value> = inner.filter(|inner| inner.is_object() || inner.is_array()).collect();
        let target = node["$ref"].as_str().and_then(|reference| description.target(reference).ok());
        for held in inner.iter().copied().chain(target) {
            holders.entry(held).or_default().push(node);
        }
        unread.extend(inner);
    }
    let mut two_sided = HashSet::new();
    while let Some(node) = found.pop() {
        if two_sided.insert(node) {
            found.extend(holders.remove(&node).into_iter().flatten());
        }
    }
    two_sided
}
