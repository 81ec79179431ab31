//! Which of a workflow's steps a rewritten step stands for, even under another id or in another place.

use std::{
    collections::HashMap,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use planwire_document::{Document, Step};
use planwire_language::{Alternative, Template};
use planwire_value::compare::canonical;
use serde_json::{Value, json};

const LIKENESSES: usize = 5;

/// What tells apart steps that are otherwise alike.
#[derive(Clone, Copy)]
enum Tiebreak {
    Id,
    /// So that an approval stays with its branch.
    Conditions,
    Place,
}

impl Tiebreak {
    const ALL: [Self; 3] = [Self::Id, Self::Conditions, Self::Place];

    fn of(self, step: &Step, document: &Document) -> String {
        let tool = |id: &str| document.step(id).map_or(id, |source| source.name()).into();
        match self {
            Self::Id => step.id().to_owned(),
            Self::Conditions => {
                Value::from_iter(["when", "unless", "for_each"].map(|key| meaning(&step.json()[key], &tool)))
                    .to_string()
            }
            Self::Place => String::new(),
        }
    }
}

/// For each step of `new`, the index of its counterpart in `old`. The closest likeness is served first.
pub(super) fn counterparts(old: &Document, new: &Document) -> Vec<Option<usize>> {
    let (old_prints, new_prints) = (fingerprints(old), fingerprints(new));
    let (mut found, mut is_taken) = (vec![None; new.steps().len()], vec![false; old.steps().len()]);
    let likenesses = (0..LIKENESSES).rev().flat_map(|level| Tiebreak::ALL.map(|tiebreak| (Some(level), tiebreak)));
    for (level, tiebreak) in likenesses.chain([(None, Tiebreak::Id)]) {
        let mut waiting: HashMap<_, Vec<usize>> = HashMap::new();
        for (index, step) in old.steps().iter().enumerate().rev().filter(|(index, _)| !is_taken[*index]) {
            let likeness = (level.map(|level| old_prints[level][index]), tiebreak.of(step, old));
            waiting.entry(likeness).or_default().push(index);
        }
        for (index, step) in new.steps().iter().enumerate() {
            let likeness = (level.map(|level| new_prints[level][index]), tiebreak.of(step, new));
            found[index] = found[index].or_else(|| waiting.get_mut(&likeness)?.pop());
        }
        found.iter().flatten().for_each(|index| is_taken[*index] = true);
    }
    found
}

/// Hashes of each step, from the loosest to the closest: of its tool; of that with its arguments and their sources'
/// tools; with their sources' ids instead, which still agree when a source has changed; and with more of what is upstream.
fn fingerprints(document: &Document) -> [Vec<u64>; LIKENESSES] {
    let hashes = |print: &dyn Fn(&Step) -> Value| -> Vec<u64> {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        document.steps().iter().map(|step| hasher.hash_one((step.name(), print(step)))).collect()
    };
    let deeper = |prints: &[u64]| {
        let source = |id: &str| document.step_index(id).map_or(id.into(), |index| prints[index].into());
        hashes(&|step| meaning(step.args(), &source))
    };
    let (tools, by_ids) = (hashes(&|_| Value::Null), hashes(&|step| meaning(step.args(), &|id| id.into())));
    let calls = deeper(&tools);
    let with_sources = deeper(&calls);
    let with_theirs = deeper(&with_sources);
    [tools, calls, by_ids, with_sources, with_theirs]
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
