//! An argument: a literal, a wire, or the step that computes it.

use planwire_builtin::Construct;
use planwire_document::calls::Joined;
use planwire_language::{Channel, Reference, Template, escape_all};
use planwire_python_syntax::names::Names;
use planwire_python_syntax::tree::{Expr, Kind, Piece};
use planwire_value::{Path, Segment};
use serde_json::{Value, json};

use super::{Draft, Reader, Wired, earlier::stem_for};
use crate::callees::is_unformatted;
use crate::literal::{entries, items, literal};

impl<'a> Reader<'a> {
    /// What `reader` is to have at `at`.
    pub(super) fn value(&mut self, expr: &'a Expr, at: Path, reader: &mut Draft) -> Value {
        if let Some(literal) = literal(expr) {
            return escape_all(&literal);
        }
        if let Some(fields) = entries(expr) {
            return fields.into_iter().map(|(key, field)| (key, self.value(field, at.join(key), reader))).collect();
        }
        if let Some(items) = items(expr) {
            return items.iter().enumerate().map(|(index, item)| self.value(item, at.join(index), reader)).collect();
        }
        if self.callees.is_spelt_wire(expr) {
            return self.wire(expr).unwrap_or_else(|| {
                let message = "`wire` has `first`, `status`, `headers`, `error` and `raw`. They take plain fields of earlier calls.";
                self.refuse(expr.span.start, message);
                Value::Null
            });
        }
        let (code, variables) = (self.source.of(&expr.span).to_owned(), self.variables(&Names::of_expr(expr)));
        if let Some(wire) = self.wire(expr) {
            reader.wired.push(Wired { at, code, variables });
            return wire;
        }
        self.kept.push(expr.span.clone());
        let keys = json!({"code": code, "args": variables});
        let id = self.construct(Construct::Value, &stem_for(&reader.json, &at), keys, expr.span.start, None);
        Reference::output(&id, Path::default()).source().into()
    }

    /// The expression as a string with references in it, if it can be one.
    fn wire(&self, expr: &Expr) -> Option<Value> {
        match (&expr.kind, self.callees.wire(expr)) {
            (_, Some(("raw", [written]))) => literal(written),
            (_, Some(("first", alternatives))) => {
                let spell =
                    |one: &Expr| literal(one).map(|it| it.to_string()).or_else(|| Some(self.reference(one)?.source()));
                let group = format!("{{{}}}", alternatives.iter().map(spell).collect::<Option<Vec<_>>>()?.join(" ?? "));
                Template::parse(&group)?.whole().map(|_| group.as_str().into())
            }
            (Kind::Format(pieces), _) if pieces.iter().all(is_unformatted) => {
                let mut joined = Joined::default();
                for piece in pieces {
                    joined.push(&match piece {
                        Piece::Text(text) => escape_all(&text.as_str().into()),
                        Piece::Field { value, .. } => self.wire(value)?,
                    });
                }
                // Alone in its string a reference keeps its type, where an f-string always gives text.
                Some(joined.finish())
                    .filter(|text| text.as_str().and_then(Template::parse).is_none_or(|it| it.whole().is_none()))
            }
            _ => Some(self.reference(expr)?.source().into()),
        }
    }

    fn reference(&self, expr: &Expr) -> Option<Reference> {
        let (whole, segment): (_, Segment) = match &expr.kind {
            Kind::Name(name) => return self.scope.get(name)?.only().cloned(),
            Kind::Attribute(whole, field) => (whole, field.text.as_str().into()),
            Kind::Subscript(whole, index) => match &index.kind {
                Kind::Text(key) => (whole, key.as_str().into()),
                Kind::Int(position) => (whole, usize::try_from(*position).ok()?.into()),
                _ => return None,
            },
            _ => {
                let (word, [call]) = self.callees.wire(expr)? else { return None };
                let channel = Channel::ALL.into_iter().find(|channel| channel.word() == word)?;
                let call = self.scope.get(call.name()?)?.wires().next().filter(|call| call.path.is_empty())?;
                return Some(Reference { channel, ..call.clone() });
            }
        };
        let whole = self.reference(whole)?;
        Some(Reference { path: whole.path.join(segment), ..whole })
    }
}
