//! Which of a workflow's steps a rewritten step stands for, even under another id or in another place.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use serde_json::{Value, json};

use crate::{
    compare::canonical,
    document::Document,
    reference::{Alternative, Template},
};

/// How far upstream two calls are compared, to tell apart those that differ only in what they read.
const DEPTH: usize = 3;

/// For each step of `new`, the index of its counterpart in `old`. The closest likeness is served first.
pub(super) fn counterparts(old: &Document, new: &Document) -> Vec<Option<usize>> {
    let (old_prints, new_prints) = (fingerprints(old), fingerprints(new));
    let (mut found, mut is_taken) = (vec![None; new.steps().len()], vec![false; old.steps().len()]);
    let likenesses = (0..=DEPTH).rev().flat_map(|depth| [(Some(depth), true), (Some(depth), false)]);
    for (depth, by_id) in likenesses.chain([(None, true)]) {
        let mut waiting: HashMap<_, Vec<usize>> = HashMap::new();
        for (index, step) in old.steps().iter().enumerate().rev().filter(|(index, _)| !is_taken[*index]) {
            let likeness = (depth.map(|depth| old_prints[depth][index]), by_id.then(|| step.id()));
            waiting.entry(likeness).or_default().push(index);
        }
        for (index, step) in new.steps().iter().enumerate() {
            let likeness = (depth.map(|depth| new_prints[depth][index]), by_id.then(|| step.id()));
            found[index] = found[index].or_else(|| waiting.get_mut(&likeness)?.pop());
        }
        found.iter().flatten().for_each(|index| is_taken[*index] = true);
    }
    found
}

/// By depth, a hash of each step: first of its tool, then also of its arguments with the hashes of their sources.
fn fingerprints(document: &Document) -> Vec<Vec<u64>> {
    let mut prints: Vec<Vec<u64>> = Vec::new();
    for _ in 0..=DEPTH {
        let hashes = document.steps().iter().map(|step| {
            let mut hasher = DefaultHasher::new();
            step.name().hash(&mut hasher);
            if let Some(shallower) = prints.last() {
                let source = |id: &str| document.step_index(id).map_or(id.into(), |index| shallower[index].into());
                meaning(step.args(), &source).hash(&mut hasher);
            }
            hasher.finish()
        });
        prints.push(hashes.collect());
    }
    prints
}

/// Whether the two differ in spelling at most, as `2.0` does from `2`, and a reference from itself in braces.
pub(super) fn means_the_same(one: &Value, other: &Value) -> bool {
    meaning(one, &|id| id.into()) == meaning(other, &|id| id.into())
}

fn meaning(value: &Value, source: &dyn Fn(&str) -> Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| meaning(item, source)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, field)| (key.clone(), meaning(field, source))).collect(),
        Value::String(text) => {
            let Some(template) = Template::parse(text) else { return value.clone() };
            let (mut parts, mut end) = (Vec::new(), 0);
            for slot in template.slots() {
                let alternatives = slot.alternatives.iter().map(|alternative| match alternative {
                    Alternative::Reference { reference: read, .. } => {
                        json!([source(&read.step), read.channel.word(), read.path.to_string()])
                    }
                    Alternative::Literal { value, .. } => canonical(value),
                });
                parts.extend([text[end..slot.span.start].into(), alternatives.collect::<Value>()]);
                end = slot.span.end;
            }
            json!({"\0": parts, "end": text[end..]})
        }
        _ => canonical(value),
    }
}
