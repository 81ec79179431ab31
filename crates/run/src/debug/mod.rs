//! Debugging a workflow: pinned outputs, running a part of it over earlier results, and the record of a run.

mod abridge;
mod carry;
mod dry;
mod notes;
mod part;
mod pin;
mod refusals;
mod rehearsal;
mod results;
mod scope;
mod so_far;
mod step_record;
mod trace;

pub use self::dry::DependentWrite;
pub use self::notes::Notes;
pub use self::part::Plan;
pub use self::pin::{misfit, pins};
pub use self::refusals::refused_secrets;
pub use self::rehearsal::Rehearsal;
pub use self::results::{Results, Stale};
pub use self::scope::{Aim, NoSuchStep, Scope, up_to};
pub use self::step_record::{Attempt, ItemCounts, StepRecord, Steps, Withheld};
pub use self::trace::{Placed, Trace, innermost};
