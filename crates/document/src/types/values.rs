//! The type of a value as a step writes it, with references and literals mixed.

use std::{collections::HashMap, sync::Arc};

use planwire_builtin::Scope;
use planwire_language::{Alternative, Reference, Slot, Template};
use planwire_value::Path;
use planwire_value::schema::compose::{combined, descend, list_of, record};
use planwire_value::schema::shape::{Shape, follow};
use planwire_value::schema::{Copier, Kind, Schema};
use serde_json::{Value, json};

use super::{has_default, output_schema, wires::channel_schema};
use crate::{Document, INPUT_ID, ITEM_ID, Inferred, Step};

pub(super) struct Typer<'a> {
    pub document: &'a Document,
    pub step: &'a Step,
    pub item: Option<Arc<Value>>,

    done: &'a [Option<Arc<Inferred>>],
    templates: HashMap<&'a Path, &'a Template>,
}

impl Scope for Typer<'_> {
    /// The whole of an inferred type is shared, so a chain copies nothing.
    fn type_at(&self, at: &Path, copier: &mut Copier) -> Arc<Value> {
        let slot = self.templates.get(at).and_then(|template| template.whole());
        if let Some([Alternative::Reference { reference, .. }]) = slot.map(|slot| slot.alternatives.as_slice())
            && *reference == Reference::output(&reference.step, Path::default())
            && let Some(whole) = self.inferred(&reference.step).and_then(|source| source.output.clone())
        {
            return whole;
        }
        let schema = at.get(self.step.json()).map_or(true.into(), |value| self.written(value, at, copier).0);
        copier.finish(schema)
    }

    fn input_schema_of(&self, tool: &str) -> Option<&Value> {
        self.document.tool(tool)?.input_schema()
    }
}

impl<'a> Typer<'a> {
    pub fn new(document: &'a Document, step: &'a Step, done: &'a [Option<Arc<Inferred>>]) -> Self {
        let templates = step.templates().iter().map(|(at, template)| (at, template)).collect();
        Self { document, step, item: None, done, templates }
    }

    fn inferred(&self, id: &str) -> Option<&'a Arc<Inferred>> {
        self.done.get(self.document.step_index(id)?)?.as_ref()
    }

    /// The type, and whether a value is sure to be there.
    fn written(&self, value: &Value, at: &Path, copier: &mut Copier) -> (Value, bool) {
        let schema = match value {
            Value::String(_) if let Some(slot) = self.templates.get(at).copied().and_then(Template::whole) => {
                return self.slot(slot, copier);
            }
            Value::Array(items) => {
                let types = items.iter().enumerate().map(|(index, item)| self.written(item, &at.join(index), copier).0);
                list_of(combined("anyOf", types.collect()))
            }
            Value::Object(fields) => record(fields.iter().map(|(name, field)| {
                let (schema, is_sure) = self.written(field, &at.join(name.as_str()), copier);
                (name.as_str(), schema, is_sure)
            })),
            scalar => json!({"type": type_name(Kind::of(scalar))}),
        };
        (schema, true)
    }

    fn slot(&self, slot: &Slot, copier: &mut Copier) -> (Value, bool) {
        let (mut types, mut is_sure, item) = (Vec::new(), false, self.item.as_deref());
        for (position, alternative) in (1..).zip(&slot.alternatives) {
            let reference = match alternative {
                Alternative::Reference { reference, .. } => reference,
                Alternative::Literal { value, .. } => {
                    types.push(self.written(value, &Path::default(), copier).0);
                    is_sure = true;
                    break;
                }
            };
            let output = match reference.step.as_str() {
                ITEM_ID => Some(self.document.schema(item)),
                id => output_schema(self.document, id, self.inferred(id)),
            };
            let source = channel_schema(reference.channel, output.unwrap_or(Schema::ANY));
            let place = follow(source, &reference.path).ok();
            let shapes = place.as_ref().map_or(&[][..], |place| &place.shapes);
            is_sure |= place.as_ref().is_none_or(|place| !place.may_lack(reference.step == INPUT_ID))
                || has_default(self.document, reference);
            let mut schema = copier.copy(&descend(vec![vec![source]], &reference.path).unwrap_or_default());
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
