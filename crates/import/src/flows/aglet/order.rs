//! A workflow's nodes, in the order in which Aglet takes them.

use std::collections::{HashMap, VecDeque, hash_map::Entry};

use serde_json::Value;

use super::error::WorkflowError;
use crate::flows::listed;

pub(super) struct Node<'a> {
    pub id: String,
    pub json: &'a Value,
}

impl Node<'_> {
    pub fn tool(&self) -> Option<&str> {
        self.json["tool"].as_str().filter(|tool| !tool.is_empty())
    }

    pub fn is_final(&self) -> bool {
        self.tool().is_none() && !self.json["final"].is_null()
    }
}

pub(super) fn nodes<'a>(config: &'a Value, notes: &mut Vec<String>) -> Result<Vec<Node<'a>>, WorkflowError> {
    let (mut nodes, mut places, mut repeated) = (Vec::new(), HashMap::new(), Vec::new());
    for (index, json) in list(config, "nodes")?.iter().enumerate() {
        let id = id_of(&json["id"]).ok_or_else(|| WorkflowError::NoId(index + 1))?;
        if let Some(key) = ["tool", "final"].into_iter().find(|key| !json[key].is_null() && !json[key].is_string()) {
            Err(WorkflowError::NotText { key: key.to_string(), id: id.to_string() })?;
        }
        match places.entry(id.clone()) {
            Entry::Occupied(_) => repeated.push(id),
            Entry::Vacant(place) => {
                place.insert(nodes.len());
                nodes.push(Node { id, json });
            }
        }
    }
    if !repeated.is_empty() {
        let ids = listed(repeated.iter().map(String::as_str));
        notes.push(format!("Of the nodes that share an id ({ids}) only the first is kept, as Aglet runs no other."));
    }
    let (mut waits, mut followers) = (vec![0; nodes.len()], vec![Vec::new(); nodes.len()]);
    for edge in list(config, "edges")? {
        let ends = edge.as_array().and_then(|ends| ends.iter().map(id_of).collect::<Option<Vec<_>>>());
        let Some([from, to]) = ends.as_deref() else {
            return Err(WorkflowError::Edge(edge.to_string()));
        };
        let place = |id: &String| places.get(id).ok_or_else(|| WorkflowError::EdgeEnd(id.to_string()));
        let (from, to) = (*place(from)?, *place(to)?);
        followers[from].push(to);
        waits[to] += 1;
    }
    let mut due: VecDeque<usize> = (0..nodes.len()).filter(|index| waits[*index] == 0).collect();
    let (mut waiting, mut sorted): (Vec<_>, _) = (nodes.into_iter().map(Some).collect(), Vec::new());
    while let Some(index) = due.pop_front() {
        sorted.extend(waiting[index].take());
        for follower in &followers[index] {
            waits[*follower] -= 1;
            due.extend((waits[*follower] == 0).then_some(follower));
        }
    }
    match listed(waiting.iter().flatten().map(|node| node.id.as_str())).as_str() {
        "" => Ok(sorted),
        stuck => Err(WorkflowError::Cycle(stuck.to_string())),
    }
}

fn id_of(written: &Value) -> Option<String> {
    written.as_str().map(str::to_owned).or_else(|| written.as_number().map(ToString::to_string))
}

/// The list under `key`, which may be left out.
pub(super) fn list<'a>(within: &'a Value, key: &str) -> Result<&'a [Value], WorkflowError> {
    match &within[key] {
        Value::Null => Ok(&[]),
        other => other.as_array().map(Vec::as_slice).ok_or_else(|| WorkflowError::NotAList(key.to_string())),
    }
}
