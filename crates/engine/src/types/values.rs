//! The type of a value as a step writes it, with references and literals mixed.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use serde_json::{Value, json};

use super::{
    Inferred,
    copy::{Alternatives, Copier, combined},
    list_of, output_schema, record,
};
use crate::{
    check::channel_schema,
    document::{Document, INPUT_ID, ITEM_ID, Step},
    path::{Path, Segment},
    reference::{Alternative, Reference, Slot, Template},
    schema::{
        Kind, Schema,
        shape::{Shape, follow, identity, shapes_of},
    },
};

/// A place with more alternatives than this is left unchecked.
const MOST_ALTERNATIVES: usize = 64;

pub(super) struct Typer<'a> {
    pub document: &'a Document,
    pub step: &'a Step,
    pub item: Option<Arc<Value>>,
    pub copier: &'a mut Copier,
    done: &'a [Option<Arc<Inferred>>],
    templates: HashMap<&'a Path, &'a Template>,
}

impl<'a> Typer<'a> {
    pub fn new(
        document: &'a Document,
        step: &'a Step,
        done: &'a [Option<Arc<Inferred>>],
        copier: &'a mut Copier,
    ) -> Self {
        let templates = step.templates().iter().map(|(at, template)| (at, template)).collect();
        Self { document, step, item: None, copier, done, templates }
    }

    /// The type of what the step has at this place. The whole of an inferred type is shared, so a chain copies nothing.
    pub fn argument(&mut self, at: &Path) -> Arc<Value> {
        let slot = self.templates.get(at).and_then(|template| template.whole());
        if let Some([Alternative::Reference { reference, .. }]) = slot.map(|slot| slot.alternatives.as_slice())
            && *reference == Reference::output(&reference.step, Path::default())
            && let Some(whole) = self.inferred(&reference.step).and_then(|source| source.output.clone())
        {
            return whole;
        }
        let schema = at.get(self.step.json()).map_or(true.into(), |value| self.written(value, at).0);
        self.copier.finish(schema)
    }

    fn inferred(&self, id: &str) -> Option<&'a Arc<Inferred>> {
        self.done.get(self.document.step_index(id)?)?.as_ref()
    }

    /// The type, and whether a value is sure to be there.
    fn written(&mut self, value: &Value, at: &Path) -> (Value, bool) {
        let schema = match value {
            Value::String(_) if let Some(slot) = self.templates.get(at).copied().and_then(Template::whole) => {
                return self.slot(slot);
            }
            Value::Array(items) => {
                let types = items.iter().enumerate().map(|(index, item)| self.written(item, &at.join(index)).0);
                list_of(combined("anyOf", types.collect()))
            }
            Value::Object(fields) => record(fields.iter().map(|(name, field)| {
                let (schema, is_sure) = self.written(field, &at.join(name.as_str()));
                (name.as_str(), schema, is_sure)
            })),
            scalar => json!({"type": type_name(Kind::of(scalar))}),
        };
        (schema, true)
    }

    fn slot(&mut self, slot: &Slot) -> (Value, bool) {
        let (mut types, mut is_sure, item) = (Vec::new(), false, self.item.clone());
        for (position, alternative) in (1..).zip(&slot.alternatives) {
            let reference = match alternative {
                Alternative::Reference { reference, .. } => reference,
                Alternative::Literal { value, .. } => {
                    types.push(self.written(value, &Path::default()).0);
                    is_sure = true;
                    break;
                }
            };
            let output = match reference.step.as_str() {
                ITEM_ID => Some(self.document.schema(item.as_deref())),
                id => output_schema(self.document, id, self.inferred(id)),
            };
            let source = channel_schema(reference.channel, output.unwrap_or(Schema::ANY));
            let place = follow(source, &reference.path).ok();
            let shapes = place.as_ref().map_or(&[][..], |place| &place.shapes);
            is_sure |= place.as_ref().is_none_or(|place| !place.may_lack(reference.step == INPUT_ID))
                || crate::check::has_default(self.document, reference);
            let mut schema = self.copier.copy(&descend(vec![vec![source]], &reference.path).unwrap_or_default());
            // `??` passes over a null.
            if position < slot.alternatives.len() && shapes.iter().any(Shape::is_null) {
                let kinds = shapes.iter().filter(|shape| !shape.is_null()).filter_map(|shape| shape.kind);
                schema = json!({"allOf": [schema, {"type": Vec::from_iter(kinds.map(type_name))}]});
            }
            types.push(schema);
        }
        (combined("anyOf", types), is_sure)
    }
}

fn type_name(kind: Kind) -> &'static str {
    match kind {
        Kind::String => "string",
        Kind::Array => "array",
        other => other.word(),
    }
}

pub(super) fn shapes<'a>(alternatives: &Alternatives<'a>) -> Vec<Shape<'a>> {
    alternatives.iter().flat_map(|all| shapes_of(all)).collect()
}

/// What lies at the end of `path`, or `None` when no alternative has it.
pub(super) fn descend<'a>(start: Alternatives<'a>, path: &Path) -> Option<Alternatives<'a>> {
    path.0.iter().try_fold(start, |outer, segment| {
        let mut seen = HashSet::new();
        let members = shapes(&outer).into_iter().filter_map(|shape| shape.member(segment));
        let inner: Alternatives<'a> = members.filter(|all| seen.insert(identity(all))).collect();
        (!inner.is_empty()).then(|| if inner.len() > MOST_ALTERNATIVES { vec![Vec::new()] } else { inner })
    })
}

/// The elements of lists. Of what is no list they are unchecked, since the checker reports that once, at the wire.
pub(super) fn elements_of(lists: Alternatives<'_>) -> Alternatives<'_> {
    let is_tuple = shapes(&lists).iter().any(|shape| shape.tuple_length() > 0);
    descend(lists, &Path(vec![Segment::Index(usize::MAX)])).filter(|_| !is_tuple).unwrap_or(vec![Vec::new()])
}

pub(super) fn elements<'a>(document: &'a Document, list: &'a Value) -> Alternatives<'a> {
    elements_of(vec![vec![document.schema(Some(list))]])
}
