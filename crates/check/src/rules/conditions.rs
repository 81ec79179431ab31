//! Rule: a comparison is between values that can be compared in that way.

use planwire_document::step::{Condition, Operand};
use planwire_document::types::read_schema;
use planwire_document::{Document, Step};
use planwire_language::Alternative;
use planwire_value::compare::Op;
use planwire_value::schema::Kind;
use planwire_value::schema::fit::{Doubt, misfit};
use planwire_value::schema::shape::{Shape, enter, follow, phrase};

use super::report::{Report, error, warning};
use crate::{Code, wire_type::place};

/// A condition that is one reference is a wire like any other, and is checked as one.
pub(super) fn check(report: &mut Report<'_>, key: &str, step: &Step, condition: &Condition) {
    let Condition::Compare { left, op, right } = condition else { return };
    let side = |operand| shapes(report.document, step, operand);
    let (Some(one), Some(other), Some(at)) = (side(left), side(right), left.at.parent()) else { return };
    let are_both = |kind| may_be(&one, kind) && may_be(&other, kind);
    let (is_sound, rule) = match op {
        Op::Equal | Op::NotEqual if left.value.is_null() || right.value.is_null() => return,
        Op::Equal | Op::NotEqual => (are_alike(&one, &other), "two values of one type"),
        Op::Contains => {
            let is_element = enter(&one, &0.into()).is_some_and(|element| are_alike(&element, &other));
            (is_element || are_both(Kind::String), "text within text, or an element of a list")
        }
        _ => (are_both(Kind::Number) || are_both(Kind::String), "two numbers or two texts"),
    };
    let compares = || format!("{} compares {} with {}", place(key, &at), phrase(&one), phrase(&other));
    let is_listed = |shapes: &[Shape<'_>]| shapes.iter().all(|shape| shape.values.is_some());
    let never_meet = || misfit(&one, &other).is_some_and(|found| found.doubt == Doubt::Never);
    if !is_sound {
        let message = format!("{}, but `{}` takes {rule}.", compares(), op.word());
        report.add(error(Code::TypeMismatch, message).at(key, &at));
    } else if matches!(op, Op::Equal | Op::NotEqual) && is_listed(&one) && is_listed(&other) && never_meet() {
        report.add(warning(Code::NeverEqual, format!("{}, which are never equal.", compares())).at(key, &at));
    }
}

/// What one side can be, `null` aside. `None` where a reference in it is at fault, which has its own message.
fn shapes<'a>(document: &'a Document, step: &'a Step, operand: &'a Operand) -> Option<Vec<Shape<'a>>> {
    let Some((_, template)) = step.templates().iter().find(|(at, _)| *at == operand.at) else {
        return Some(vec![Shape::of_value(&operand.value)]);
    };
    let Some(slot) = template.whole() else { return Some(vec![Shape::of_kind(Kind::String)]) };
    let mut shapes = Vec::new();
    for alternative in &slot.alternatives {
        match alternative {
            Alternative::Literal { value, .. } => shapes.push(Shape::of_value(value)),
            Alternative::Reference { reference, .. } => {
                let schema = read_schema(document, step, &operand.at, reference)?;
                shapes.extend(follow(schema, &reference.path).ok()?.shapes);
            }
        }
    }
    shapes.retain(|shape| !shape.is_null());
    Some(shapes)
}

fn may_be(shapes: &[Shape<'_>], wanted: Kind) -> bool {
    shapes.iter().any(|shape| shape.kind.is_none_or(|kind| kind.is_within(wanted)))
}

fn are_alike(one: &[Shape<'_>], other: &[Shape<'_>]) -> bool {
    let kinds = [Kind::String, Kind::Number, Kind::Boolean, Kind::Array, Kind::Object];
    kinds.into_iter().any(|kind| may_be(one, kind) && may_be(other, kind))
}
