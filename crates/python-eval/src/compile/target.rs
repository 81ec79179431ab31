//! What is assigned to, updated or deleted.

use std::rc::Rc;

use planwire_python_syntax::tree::{Expr, Kind, Operator};

use super::{Compiler, Operand, Row};
use crate::{
    library,
    value::{Frame, Items, Res, Value},
};

pub struct Target(Shape);

enum Shape {
    Slot(usize),
    Field(Operand, Value),
    Item(Operand, Operand),
    Slice(Operand, Row),
    /// With the place of the starred one.
    Several(Vec<Target>, Option<usize>),
}

impl Compiler {
    pub fn target(&mut self, target: &Expr) -> Res<Target> {
        self.nested(|this| {
            Ok(Target(match &target.kind {
                Kind::Name(name) => Shape::Slot(this.bind(name)),
                Kind::Starred(inner) => this.target(inner)?.0,
                Kind::Attribute(owner, name) => Shape::Field(this.operand(owner)?, name.text.as_str().into()),
                Kind::Subscript(owner, index) => match &index.kind {
                    Kind::Slice(bounds) => Shape::Slice(this.operand(owner)?, this.bounds(bounds)?),
                    _ => Shape::Item(this.operand(owner)?, this.operand(index)?),
                },
                Kind::Tuple(parts) | Kind::List(parts) => Shape::Several(
                    parts.iter().map(|part| this.target(part)).collect::<Res<_>>()?,
                    parts.iter().position(|part| matches!(part.kind, Kind::Starred(_))),
                ),
                _ => return unsupported!("This cannot be assigned to."),
            }))
        })
    }
}

impl Target {
    #[inline]
    pub fn assign(&self, frame: &Rc<Frame>, value: Value) -> Res<()> {
        match &self.0 {
            Shape::Slot(slot) => {
                frame.set(*slot, value);
                Ok(())
            }
            Shape::Field(owner, name) => library::set_item(&with_fields(owner.get(frame)?, name)?, name, value),
            Shape::Item(owner, index) => library::set_item(&owner.get(frame)?, &index.get(frame)?, value),
            Shape::Slice(owner, bounds) => library::set_slice(&owner.get(frame)?, &bounds.get(frame)?, Some(&value)),
            Shape::Several(targets, star) => {
                let mut items = unpacked(&value, targets.len(), *star)?;
                targets
                    .iter()
                    .zip(items.iter_mut())
                    .try_for_each(|(target, item)| target.assign(frame, std::mem::take(item)))
            }
        }
    }

    /// `current` reads a target that is a name.
    #[inline]
    pub(super) fn update(&self, frame: &Rc<Frame>, current: &Operand, operator: Operator, right: &Operand) -> Res<()> {
        let updated = |left| library::in_place(left, operator, &right.get(frame)?);
        match &self.0 {
            Shape::Slot(slot) => {
                let (left, right) = (current.get(frame)?, right.get(frame)?);
                if let (Value::Text(_), Operator::Add, Value::Text(_)) = (&left, operator, &right) {
                    // With the variable's hold gone, the text can grow in place.
                    frame.set(*slot, Value::None);
                }
                frame.set(*slot, library::in_place(left, operator, &right)?);
                Ok(())
            }
            Shape::Field(owner, name) => {
                let owner = with_fields(owner.get(frame)?, name)?;
                library::set_item(&owner, name, updated(library::attribute(&owner, name)?)?)
            }
            Shape::Item(owner, index) => {
                let (owner, index) = (owner.get(frame)?, index.get(frame)?);
                library::set_item(&owner, &index, updated(library::item(&owner, &index)?)?)
            }
            Shape::Slice(owner, bounds) => {
                let (owner, bounds) = (owner.get(frame)?, bounds.get(frame)?);
                library::set_slice(&owner, &bounds, Some(&updated(library::slice(&owner, &bounds)?)?))
            }
            Shape::Several(..) => unsupported!("Several targets cannot be updated at once."),
        }
    }

    pub(super) fn delete(&self, frame: &Rc<Frame>) -> Res<()> {
        match &self.0 {
            Shape::Slot(_) => unsupported!("A name cannot be deleted."),
            Shape::Field(owner, name) => library::delete_item(&with_fields(owner.get(frame)?, name)?, name),
            Shape::Item(owner, index) => library::delete_item(&owner.get(frame)?, &index.get(frame)?),
            Shape::Slice(owner, bounds) => library::set_slice(&owner.get(frame)?, &bounds.get(frame)?, None),
            Shape::Several(targets, _) => targets.iter().try_for_each(|target| target.delete(frame)),
        }
    }
}

fn with_fields(owner: Value, name: &Value) -> Res {
    match owner {
        Value::Dict(_) => Ok(owner),
        Value::Exception(_) | Value::Function(_) | Value::Module(_) => unsupported!("Only a dict's fields can be set."),
        _ => raise!(AttributeError, "'{}' object has no attribute '{}'", owner.kind(), name.str()?),
    }
}

fn unpacked(value: &Value, count: usize, star: Option<usize>) -> Res<Items> {
    let Ok(mut source) = value.iterate() else {
        return raise!(TypeError, "cannot unpack non-iterable {} object", value.kind());
    };
    let mut items = Items::with_capacity(count)?;
    while let Some(item) = source.next()? {
        if star.is_none() && items.len() == count {
            return raise!(ValueError, "too many values to unpack (expected {count})");
        }
        items.push(item)?;
    }
    let (got, least) = (items.len(), count - usize::from(star.is_some()));
    if got < least {
        let at_least = if star.is_some() { "at least " } else { "" };
        return raise!(ValueError, "not enough values to unpack (expected {at_least}{least}, got {got})");
    }
    if let Some(star) = star {
        items.change(|items| {
            let rest: Vec<_> = items.drain(star..star + got - least).collect();
            items.insert(star, Value::list(rest));
        });
    }
    Ok(items)
}
