//! Debugging a workflow: pinned outputs, running a part of it over earlier results, and the record of a run.

mod abridge;
mod dry;
mod part;
mod pin;
mod results;
mod step_record;
mod trace;

pub use dry::DependentWrite;
pub use part::{Aim, Plan, Scope, up_to};
pub use pin::{PIN, can_pin, misfit, pin_edit, pin_of, pins};
pub use results::{Results, Stale};
pub use step_record::{Attempt, ItemCounts, StepRecord, Steps, Withheld};
pub use trace::{Placed, Trace, innermost};
