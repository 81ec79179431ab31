//! Arguments that leave large values where they are.

use std::{borrow::Cow, cell::RefCell, sync::Arc};

use planwire_document::{INPUT_ID, step::Operand};
use planwire_language::{Channel, Reference};
use planwire_value::{Path, Segment, Shared};
use serde_json::{Value, json};

use super::{Gap, Resolver, Unresolved};
use crate::{StepState, holdings::Loan, value_size::is_large};

/// What has been left out of the arguments so far.
#[derive(Default)]
pub(super) enum Lending<'a> {
    #[default]
    Nothing,
    Lists(RefCell<Lent<'a>>),
    Large(RefCell<Vec<Loan>>),
}

/// By argument.
type Lent<'a> = Vec<(String, &'a Value)>;

impl<'a> Resolver<'a> {
    /// For a built-in: a list that another step holds is not copied where any list will do. An empty one stands in its
    /// place, and the list itself is given beside the arguments.
    pub fn args_lending(mut self) -> Result<(Value, Lent<'a>), Unresolved> {
        self.lending = Lending::Lists(RefCell::default());
        Ok((self.args()?, if let Lending::Lists(lent) = self.lending { lent.into_inner() } else { Vec::new() }))
    }

    /// For a body: `null` stands in the place of each large value that another step or the input holds.
    pub fn args_with_loans(mut self) -> Result<(Value, Vec<Loan>), Unresolved> {
        self.lending = Lending::Large(RefCell::default());
        Ok((self.args()?, if let Lending::Large(loans) = self.lending { loans.into_inner() } else { Vec::new() }))
    }

    /// A list that another step or the input holds is shared with it.
    pub fn shared(&self, operand: &Operand) -> Result<Shared, Unresolved> {
        let value = self.operand(operand)?;
        match self.holder_of(&operand.at, &value) {
            Some(shared) => Ok(shared),
            None => {
                Ok(Shared { whole: Arc::new(self.copy(value).map_err(|gap| self.explain(gap))?), at: Path::default() })
            }
        }
    }

    pub(super) fn lend_or_copy(&self, place: &Path, value: Cow<'a, Value>) -> Result<Value, Gap> {
        match (&self.lending, &place.0[..], &value) {
            (Lending::Lists(lent), [_, Segment::Key(name)], Cow::Borrowed(list @ Value::Array(_)))
                if self.document.args_schema(self.step).node["properties"][name] == json!({"type": "array"}) =>
            {
                lent.borrow_mut().push((name.clone(), list));
                Ok(json!([]))
            }
            // A place in a list is not sure, as an element before it may be left out.
            (Lending::Large(loans), [_, within @ ..], Cow::Borrowed(borrowed))
                if within.iter().all(|segment| matches!(segment, Segment::Key(_)))
                    && is_large(borrowed)
                    && let Some(value) = self.holder_of(place, borrowed) =>
            {
                loans.borrow_mut().push(Loan { at: Path(within.to_vec()), value });
                Ok(Value::Null)
            }
            _ => self.copy(value),
        }
    }

    /// Whoever holds the very value that the reference at `place` has found.
    pub(super) fn holder_of(&self, place: &Path, found: &Value) -> Option<Shared> {
        let mut holders = self.templates.get(place)?.references().filter_map(|wire| self.held(wire));
        holders.find(|held| std::ptr::eq(&**held, found))
    }

    fn held(&self, Reference { step, channel, path }: &Reference) -> Option<Shared> {
        match self.document.step_index(step).map(|index| &self.state.steps[index]) {
            _ if *channel != Channel::Output => None,
            _ if step == INPUT_ID => Some(self.level?.0.shared(path)),
            Some(StepState::Done(output)) => Some(Shared { whole: output.value.clone(), at: path.clone() }),
            _ => None,
        }
    }
}
