//! A plain wire is kept only where the types show that it means what its Python does. The rest become expressions.

use planwire_builtin::Construct;
use planwire_document::types::{has_default, source_schema, wanted_schema};
use planwire_document::{Document, Step};
use planwire_language::{Reference, Template};
use planwire_value::schema::shape::{Shape, follow};
use planwire_value::schema::{Kind, Schema};
use planwire_value::{Path, Segment};
use serde_json::{Value, json};

use super::earlier::stem_for;
use super::{Draft, Reader, Wired};

impl Reader<'_> {
    pub(super) fn keep_faithful(&mut self) {
        let document = self.as_document();
        for (mut draft, step) in std::mem::take(&mut self.drafts).into_iter().zip(document.steps()) {
            for Wired { at, code, variables } in std::mem::take(&mut draft.wired) {
                let Some(template) = at.get(step.json()).and_then(Value::as_str).and_then(Template::parse) else {
                    continue;
                };
                let kept =
                    self.earlier.wire_like(step, &at, &template).or_else(|| faithful(&document, step, &at, &template));
                let value = kept.unwrap_or_else(|| {
                    let (stem, keys) = (stem_for(&draft.json, &at), json!({"code": code, "args": variables}));
                    let (id, mut json) = self.earlier.construct(Construct::Value, &stem, keys, &self.callees);
                    step.keys().inside.iter().for_each(|frame| json["inside"] = frame.as_str().into());
                    self.drafts.push(Draft { json, at: draft.at, ..Draft::default() });
                    Reference::output(&id, Path::default()).source()
                });
                at.set(&mut draft.json, value.into());
            }
            self.drafts.push(draft);
        }
    }
}

/// The wire as it is to be written, or `None` if no wire will do.
fn faithful(document: &Document, reader: &Step, at: &Path, template: &Template) -> Option<String> {
    let Some(wire) = template.whole().and_then(|slot| slot.references().next()) else {
        // A wire writes a boolean, a fraction or a list in another way than Python, and fails on `None`.
        let prints_alike = |wire: &Reference| {
            let Ok(place) = follow(source_schema(document, wire)?, &wire.path) else {
                return is_reply(document, wire).then_some(());
            };
            let is_simple = |shape: &Shape<'_>| matches!(shape.kind, Some(Kind::String | Kind::Integer));
            (leads_through_data(document, wire) && !place.may_be_missing && place.shapes.iter().all(is_simple))
                .then_some(())
        };
        return template.references().try_for_each(prints_alike).map(|()| template.source().to_owned());
    };
    leads_through_data(document, wire).then_some(())?;
    let (wanted, inner) = wanted_schema(document, reader, at);
    let source = source_schema(document, wire)?;
    let (Ok(source), Ok(target)) = (follow(source, &wire.path), follow(wanted, &inner)) else {
        return Some(wire.source());
    };
    let is_left_out = inner.parent().zip(inner.0.last()).is_some_and(|(parent, last)| {
        wanted.descend(&parent).fields().iter().any(|field| Segment::from(field.name) == *last && !field.required)
    });
    let takes_none = !is_left_out && target.shapes.iter().any(|shape| shape.kind.is_none() || shape.is_null());
    match wire.path.0.len() - root_of(document, wire) {
        _ if !source.may_be_missing || !takes_none || has_default(document, wire) => Some(wire.source()),
        1 => Some(format!("{{{} ?? null}}", wire.source())),
        _ => None,
    }
}

/// How many segments of the path name the variable.
fn root_of(document: &Document, wire: &Reference) -> usize {
    usize::from(!is_reply(document, wire)).min(wire.path.0.len())
}

fn is_reply(document: &Document, wire: &Reference) -> bool {
    document.step(&wire.step).is_none_or(|step| step.construct().is_none())
}

/// Whether each segment enters a dict or a list, and not text, a date or `None`. What a reply lacks is the checker's to say.
fn leads_through_data(document: &Document, wire: &Reference) -> bool {
    let (Some(whole), is_reply) = (source_schema(document, wire), is_reply(document, wire)) else { return true };
    (root_of(document, wire)..wire.path.0.len()).all(|depth| {
        let outer = Path(wire.path.0[..depth].to_vec());
        let Ok(place) = follow(whole, &outer) else { return is_reply };
        let is_pythons = |schema: Schema<'_>| {
            schema.keyword("format").and_then(Value::as_str).is_some_and(|it| it.starts_with("python:"))
        };
        place.shapes.iter().all(|shape| match (shape.kind, &wire.path.0[depth]) {
            (Some(Kind::String), Segment::Index(_)) => false,
            (Some(Kind::Null), _) => false,
            _ if is_reply => true,
            (Some(Kind::Object), Segment::Key(key)) => shape.declares(key) && !is_pythons(whole.descend(&outer)),
            (Some(Kind::Array), Segment::Index(_)) => !is_pythons(whole.descend(&outer)),
            _ => false,
        })
    })
}
