//! The keys of a run's input that its schema does not know. Validation lets them pass, and a default then stands in
//! for the field that was meant.

use indexmap::IndexMap;
use planwire_document::Document;
use planwire_value::schema::Kind;
use planwire_value::schema::shape::{Shape, enter, shapes_of};
use planwire_value::{Path, Segment};
use serde_json::Value;

use super::report::{did_you_mean, names};
use super::suggest::{Suggester, folded};

const MOST_WARNINGS: usize = 10;

/// A sentence for each. A key that recurs in the elements of a list is named once.
pub fn unknown_input_keys(document: &Document, input: &Value) -> Vec<String> {
    let mut walk = Walk::default();
    if let Some(schema) = document.enforced_input_schema() {
        walk.visit(input, &shapes_of(&[document.schema(Some(schema))]), &Path::default());
    }
    let mut warnings: Vec<String> = walk.warnings.into_values().collect();
    if let Some(last) = warnings.get_mut(MOST_WARNINGS) {
        *last = "The input has more keys that its schema does not know.".to_owned();
    }
    warnings
}

#[derive(Default)]
struct Walk {
    suggester: Suggester<'static>,
    /// By the key's place, less any indexes.
    warnings: IndexMap<Vec<Segment>, String>,
}

impl Walk {
    fn visit(&mut self, value: &Value, shapes: &[Shape<'_>], at: &Path) {
        if !shapes.iter().any(|shape| shape.kind == Some(Kind::of(value))) {
            return;
        }
        let is_group = |child: &Value| child.is_object() || child.is_array();
        for (index, item) in value.as_array().into_iter().flatten().enumerate().filter(|(_, item)| is_group(item)) {
            self.visit(item, &enter(shapes, &index.into()).unwrap_or_default(), &at.join(index));
        }
        for (name, field) in value.as_object().into_iter().flatten() {
            if !shapes.iter().any(|shape| shape.declares(name)) {
                self.judge(name, value, shapes, at);
            }
            if is_group(field) {
                self.visit(field, &enter(shapes, &name.as_str().into()).unwrap_or_default(), &at.join(name.as_str()));
            }
        }
    }

    fn judge(&mut self, name: &str, parent: &Value, shapes: &[Shape<'_>], at: &Path) {
        let declared = || shapes.iter().flat_map(Shape::field_names);
        let is_free_form = !at.is_empty() && declared().next().is_none();
        // Where other fields are forbidden, validation refuses the input.
        if is_free_form || self.warnings.len() > MOST_WARNINGS || shapes.iter().all(Shape::forbids_other_fields) {
            return;
        }
        let here = at.join(name);
        let place: Vec<Segment> = here.0.iter().filter(|part| matches!(part, Segment::Key(_))).cloned().collect();
        if self.warnings.contains_key(&place) {
            return;
        }
        let may_list = self.suggester.may_list(declared());
        let mut absent = declared().take_while(|_| may_list).filter(|field| parent.get(field).is_none());
        let advice = if shapes.iter().any(|shape| shape.member(&name.into()).is_some()) {
            // Among the other fields that a schema allows, only one that is a declared one respelt is a slip.
            let Some(meant) = absent.find(|field| folded(field) == folded(name)) else { return };
            did_you_mean(Some(meant))
        } else {
            match self.suggester.closest(name, absent) {
                None if declared().next().is_some() => format!(" It knows {}.", names(declared())),
                guess => did_you_mean(guess),
            }
        };
        self.warnings.insert(place, format!("The input has `{here}`, which its schema does not know.{advice}"));
    }
}
