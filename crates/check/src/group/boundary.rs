//! The values that cross a group's edge in one direction, each as a field of the new tool's input or output.

use std::collections::HashMap;

use planwire_document::{Document, INPUT_ID, ITEM_ID, Step};
use planwire_language::{Reference, Slot};
use planwire_value::{Path, Segment};
use serde_json::{Map, Value, json};

pub(super) struct Boundary<'a> {
    /// The id under which readers find the fields.
    carrier: &'a str,
    /// What fills each field, as it is written on the far side.
    sources: Map<String, Value>,
    names: HashMap<String, String>,
    /// The last number that each name was given.
    numbers: HashMap<String, usize>,
}

/// Whether the reference reads another step, or the run's input.
pub(super) fn is_wire(step: &Step, at: &Path, reference: &Reference) -> bool {
    !step.is_own_item(at, reference) && !step.is_own_reply(at, reference)
}

impl<'a> Boundary<'a> {
    pub fn new(carrier: &'a str) -> Self {
        Self { carrier, sources: Map::new(), names: HashMap::new(), numbers: HashMap::new() }
    }

    /// The step's JSON, with what it reads from the far side read from a field instead.
    pub fn carry(&mut self, step: &Step, is_far: impl Fn(&str) -> bool) -> Value {
        let mut json = step.json().clone();
        for (at, template) in step.templates() {
            let crosses = |wire: &Reference| is_wire(step, at, wire) && is_far(&wire.step);
            let mut changes = Vec::new();
            for slot in template.slots() {
                // A reader's own fallback stays with it, for when the whole group is skipped.
                let has_literal = slot.alternatives.iter().any(|alternative| alternative.reference().is_none());
                if slot.references().all(crosses) && (self.carrier == INPUT_ID || !has_literal) {
                    let Some(read) = self.slot(slot, &template.source()[slot.span.clone()]) else { continue };
                    let is_whole = template.whole().is_some();
                    changes.push((slot.span.clone(), if is_whole { read } else { format!("{{{read}}}") }));
                    continue;
                }
                for alternative in &slot.alternatives {
                    let Some(wire) = alternative.reference().filter(|wire| crosses(wire)) else { continue };
                    // `??` passes over a null as it does over a skipped step, and a null can be handed across.
                    let field = self.field(wire, format!("{{{} ?? null}}", wire.source()));
                    changes.push((alternative.span(), field.source()));
                }
            }
            at.set(&mut json, template.splice(changes).into());
        }
        json
    }

    /// The reference that stands in for a slot whose references are all on the far side.
    fn slot(&mut self, slot: &Slot, text: &str) -> Option<String> {
        let wire = slot.references().next()?;
        if slot.alternatives.len() > 1 {
            return Some(self.field(wire, text.to_owned()).source());
        }
        // A list crosses whole. Its element may be missing, which must not matter unless the reader runs.
        let segments = &wire.path.0;
        let list_end = segments.iter().position(|segment| matches!(segment, Segment::Index(_)));
        let (head, tail) = segments.split_at(list_end.unwrap_or(segments.len()));
        let far = Reference { path: Path(head.to_vec()), ..wire.clone() };
        let mut near = self.field(&far, far.source());
        near.path.0.extend_from_slice(tail);
        Some(near.source())
    }

    /// The field that `source` fills, which is named after what `wire` ends in.
    fn field(&mut self, wire: &Reference, source: String) -> Reference {
        let name = self.names.entry(source).or_insert_with_key(|source| {
            let last_key = wire.path.0.iter().rev().find_map(|segment| match segment {
                Segment::Key(key) => Some(key.as_str()),
                Segment::Index(_) => None,
            });
            let stem =
                last_key.unwrap_or(if [INPUT_ID, ITEM_ID].contains(&&*wire.step) { "input" } else { &wire.step });
            let (number, mut name) = (self.numbers.entry(stem.to_owned()).or_insert(1), stem.to_owned());
            while self.sources.contains_key(&name) {
                *number += 1;
                name = format!("{stem}_{number}");
            }
            self.sources.insert(name.clone(), source.as_str().into());
            name
        });
        Reference::output(self.carrier, Path::key(name))
    }

    /// The arguments that fill the fields, and their schema. `None` where nothing crosses.
    pub fn fields(self, document: &Document) -> Option<(Value, Value)> {
        if self.sources.is_empty() {
            return None;
        }
        let filler = Step::new(Map::from_iter([("args".to_owned(), self.sources.into())]));
        let mut schema = document.type_of_args(&filler);
        for field in schema["properties"].as_object_mut().into_iter().flat_map(Map::values_mut) {
            match field.as_object_mut() {
                // A run fills in its input's defaults, and so would make up a value that the source did not give.
                Some(keywords) => drop(keywords.shift_remove("default")),
                None => *field = json!({}),
            }
        }
        Some((filler.args().clone(), schema))
    }
}
