//! Names for tools that add to a source, as cURL commands do, and are no new version of it.

use std::collections::HashSet;

use serde_json::Value;

use crate::fresh_id;

/// Renames each of `tools` so that it takes the place of none of those that are `kept`, unless it is the same request.
pub fn name_apart(tools: &mut [Value], kept: &[(&str, &Value)]) {
    let mut given = HashSet::new();
    for tool in tools {
        let same = kept.iter().find(|(name, other)| other["http"] == tool["http"] && !given.contains(*name));
        let is_taken = |name: &str| given.contains(name) || kept.iter().any(|(taken, _)| *taken == name);
        let name = match same {
            Some((name, _)) => (*name).to_owned(),
            None => fresh_id(tool["name"].as_str().unwrap_or_default(), is_taken),
        };
        tool["name"] = name.as_str().into();
        given.insert(name);
    }
}
