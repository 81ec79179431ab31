//! The places where code spells a field's name or an option.

use planwire_python_syntax::names::is_identifier;
use planwire_python_syntax::tree::{Expr, Kind, Span};
use serde_json::Value;

use super::{Code, text_of};
use crate::rename::spots::{ANY_KEY, OWN_KEYS, Spots};

impl<'a> Code<'a> {
    /// The spots of an expression whose value is to have those that are `wanted`.
    pub(super) fn written(&mut self, expr: &'a Expr, wanted: &Spots) -> Spots {
        let spots = self.expr(expr);
        if self.literal(expr, wanted) { spots.and(wanted.clone()) } else { spots }
    }

    /// Renames in what the expression spells out, and says whether it did. What it reads from a variable is wanted of that.
    pub(super) fn literal(&mut self, expr: &'a Expr, spots: &Spots) -> bool {
        let mut is_spelt = false;
        match &expr.kind {
            _ if spots.is_empty() => {}
            Kind::Text(text) => is_spelt = self.option(&expr.span, &text.as_str().into(), spots),
            Kind::Int(number) => is_spelt = self.option(&expr.span, &u64::try_from(*number).ok().into(), spots),
            Kind::Float(number) => is_spelt = self.option(&expr.span, &(*number).into(), spots),
            Kind::Name(name) => _ = self.wanted.add(spots.clone().under(name)),
            Kind::Attribute(whole, name) => is_spelt = self.literal(whole, &spots.clone().under(&name.text)),
            Kind::Subscript(whole, index) => {
                let outer = text_of(index).map_or_else(|| spots.clone().listed(), |key| spots.clone().under(key));
                is_spelt = self.literal(whole, &outer);
            }
            Kind::List(items) | Kind::Tuple(items) | Kind::Set(items) => {
                (0..).zip(items).for_each(|(index, item)| is_spelt |= self.literal(item, &spots.position(index)));
            }
            Kind::Dict(entries) => {
                for (key, value) in entries {
                    let inner = key.as_ref().map(|key| spots.key(text_of(key).unwrap_or(ANY_KEY)));
                    is_spelt |= self.literal(value, inner.as_ref().unwrap_or(spots));
                    is_spelt |= key.iter().any(|key| self.key(key, spots) | self.literal(key, &spots.key(OWN_KEYS)));
                }
            }
            Kind::Comprehension { key: None, element, .. } => is_spelt = self.literal(element, &spots.elements()),
            Kind::Conditional { then, otherwise, .. } => {
                is_spelt = self.literal(then, spots) | self.literal(otherwise, spots);
            }
            Kind::And(all) | Kind::Or(all) => all.iter().for_each(|one| is_spelt |= self.literal(one, spots)),
            _ => {}
        }
        is_spelt
    }

    fn option(&mut self, span: &Span, value: &Value, spots: &Spots) -> bool {
        let Some(new) = self.change.of_option(value, spots) else { return false };
        let text = new.as_str().map_or_else(|| new.to_string(), |text| quoted(text, self.has_single_quotes(span)));
        self.rewrite(span.clone(), text);
        true
    }

    /// Renames the field that `x.name`, `x["name"]` or `x.get("name")` reads, where `whole` are the spots of `x`.
    pub(super) fn field(&mut self, expr: &Expr, whole: &Spots) -> bool {
        match &expr.kind {
            Kind::Attribute(_, name) => {
                let Some(new) = self.change.of_field(&name.text, whole) else { return false };
                match self.text.get(..name.span.start).and_then(|before| before.rfind('.')) {
                    Some(dot) if !is_identifier(new) => {
                        self.rewrite(dot..name.span.end, format!("[{}]", quoted(new, true)))
                    }
                    _ => self.rewrite(name.span.clone(), new.to_owned()),
                }
                true
            }
            Kind::Subscript(_, index) => self.key(index, whole),
            Kind::Call { arguments, .. } => arguments.first().is_some_and(|key| self.key(key, whole)),
            _ => false,
        }
    }

    /// Renames text that names a field of a value with these spots.
    pub(super) fn key(&mut self, key: &Expr, whole: &Spots) -> bool {
        let Some(new) = text_of(key).and_then(|name| self.change.of_field(name, whole)) else { return false };
        self.rewrite(key.span.clone(), quoted(new, self.has_single_quotes(&key.span)));
        true
    }

    fn has_single_quotes(&self, span: &Span) -> bool {
        self.text.get(span.clone()).is_some_and(|written| written.ends_with('\''))
    }
}

/// JSON's spelling of a text is also Python's.
fn quoted(text: &str, prefers_single: bool) -> String {
    let double = Value::from(text).to_string();
    if prefers_single && !double.contains(['\'', '\\']) { format!("'{text}'") } else { double }
}
