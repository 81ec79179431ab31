//! A step's `pin`: an output kept in the document, which stands in for calling the step.

use planwire_builtin::Construct;
use planwire_value::Path;
use serde_json::Value;

use crate::{Document, Edit, Step};

pub const PIN: &str = "pin";

/// A pin travels with every save and link.
const MOST_BYTES: usize = 1 << 20;

/// The result's step, `end`, and the `python:` steps that steer others do more than give an output, so no output can stand in for them.
pub fn can_pin(document: &Document, step: &Step) -> bool {
    let steers = step.construct().is_some_and(|it| it.is_exit() || (it.is_frame() && it != Construct::If));
    !step.is_output() && !document.is_end(step) && !steers
}

/// As with every key, `null` counts as absent.
pub fn pin_of<'a>(document: &Document, step: &'a Step) -> Option<&'a Value> {
    step.json().get(PIN).filter(|pin| !pin.is_null() && can_pin(document, step))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum PinError {
    #[error("`null` cannot be pinned, as it means that there is no pin.")]
    Null,
    #[error("This output is over the limit of 1 MB for a pin. Type a shorter one.")]
    TooLarge,
}

/// The edit that pins `value`, or with `None` unpins the step.
pub fn pin_edit(key: &str, value: Option<&Value>) -> Result<Edit, PinError> {
    match value {
        Some(Value::Null) => Err(PinError::Null),
        Some(value) if value.to_string().len() > MOST_BYTES => Err(PinError::TooLarge),
        _ => Ok(Edit::SetValue { step: key.to_owned(), at: Path::key(PIN), value: value.cloned() }),
    }
}
