//! The spots of an expression's value.

use planwire_python_syntax::tree::{Comparison, Expr, Kind};

use super::{Code, part_of, text_of};
use crate::rename::spots::{ANY_KEY, OWN_KEYS, Spots};

impl<'a> Code<'a> {
    pub(super) fn expr(&mut self, expr: &'a Expr) -> Spots {
        match &expr.kind {
            Kind::Name(name) => self.variable(name),
            Kind::Attribute(whole, name) => {
                let whole = self.expr(whole);
                self.field(expr, &whole);
                whole.key(&name.text)
            }
            Kind::Subscript(whole, index) => {
                let spots = self.expr(whole);
                self.entry(expr, &spots, Some(index))
            }
            Kind::List(items) | Kind::Set(items) => items.iter().map(|item| self.expr(item).listed()).collect(),
            Kind::Tuple(items) => (0..).zip(items).map(|(index, item)| self.expr(item).placed(index)).collect(),
            Kind::Starred(list) => self.expr(list).elements(),
            Kind::Dict(entries) => entries.iter().map(|(key, value)| self.pair(key.as_ref(), value)).collect(),
            Kind::Binary(left, _, right) => self.expr(left).and(self.expr(right)),
            Kind::And(all) | Kind::Or(all) => self.either(&Vec::from_iter(all)),
            Kind::Conditional { test, then, otherwise } => {
                self.expr(test);
                self.either(&[then, otherwise])
            }
            Kind::Compare(first, rest) => {
                let mut left = (&**first, self.expr(first));
                for (comparison, right) in rest {
                    let right = (right, self.expr(right));
                    self.compare(&left, *comparison, &right);
                    left = right;
                }
                Spots::default()
            }
            Kind::Comprehension { key, element, clauses, .. } => self.scoped(&mut |code| {
                for clause in clauses {
                    let each = code.expr(&clause.over).elements();
                    code.assign(&clause.target, each, false);
                    clause.tests.iter().for_each(|test| drop(code.expr(test)));
                }
                match key {
                    Some(key) => code.pair(Some(key), element),
                    None => code.expr(element).listed(),
                }
            }),
            Kind::Call { function, arguments, keywords } => self.call(expr, function, arguments, keywords),
            Kind::Lambda(..) => {
                self.apply(expr, Spots::default());
                Spots::default()
            }
            _ => {
                expr.parts().into_iter().for_each(|part| drop(self.expr(part)));
                Spots::default()
            }
        }
    }

    /// For `whole[index]` or `whole.get(index)`, where `spots` are those of the whole.
    pub(super) fn entry(&mut self, expr: &'a Expr, spots: &Spots, index: Option<&'a Expr>) -> Spots {
        let key = index.map(|index| self.expr(index)).unwrap_or_default();
        match index.map(|index| &index.kind) {
            Some(Kind::Text(name)) => {
                self.field(expr, spots);
                spots.key(name)
            }
            Some(Kind::Slice(_)) => spots.clone(),
            Some(Kind::Int(position)) => spots.position(usize::try_from(*position).unwrap_or_default()),
            _ => {
                // A table that is looked up by an option has the options as its keys.
                part_of(expr).into_iter().for_each(|(table, _)| _ = self.literal(table, &key.clone().under(OWN_KEYS)));
                spots.elements().and(spots.key(ANY_KEY))
            }
        }
    }

    /// One entry of a dict. One with no key is `**value`.
    fn pair(&mut self, key: Option<&'a Expr>, value: &'a Expr) -> Spots {
        let spots = self.expr(value);
        match key {
            Some(key) => spots.under(text_of(key).unwrap_or(ANY_KEY)).and(self.expr(key).under(OWN_KEYS)),
            None => spots,
        }
    }

    /// Values of which one is taken, so that a literal among them stands in for the others.
    fn either(&mut self, all: &[&'a Expr]) -> Spots {
        let spots: Spots = all.iter().map(|one| self.expr(one)).collect();
        all.iter().filter(|one| one.name().is_none()).for_each(|one| _ = self.literal(one, &spots));
        spots
    }

    fn compare(&mut self, (left, one): &(&'a Expr, Spots), comparison: Comparison, (right, other): &(&'a Expr, Spots)) {
        if matches!(comparison, Comparison::In | Comparison::NotIn) {
            self.key(left, other);
            self.literal(left, &other.elements().and(other.key(OWN_KEYS)));
            self.literal(right, &one.clone().listed().and(one.clone().under(OWN_KEYS)));
        } else {
            self.literal(left, other);
            self.literal(right, one);
        }
    }
}
