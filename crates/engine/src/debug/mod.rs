//! Debugging a workflow: pinned outputs, running a part of it over earlier results, and the record of a run.

mod part;
mod pin;
mod results;

pub use part::{Aim, Plan, Scope, up_to};
pub use pin::{PIN, can_pin, misfit, pin_edit, pin_of, pins};
pub use results::{Results, Stale};
