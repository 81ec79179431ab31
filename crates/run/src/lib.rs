//! Running a workflow: [`Scheduler`] decides what happens next, and [`Run`] carries it out over a host.

mod call;
mod condition;
mod doubts;
mod driver;
mod errand;
mod event;
mod fate;
mod fit;
mod gate;
mod holdings;
mod journal;
mod ledger;
mod level;
mod mask_guard;
mod memory;
mod meter;
mod note;
mod over_limit;
mod pause;
mod python;
mod refusal;
mod repeat;
mod resolve;
mod scheduler;
mod state;
mod step_count;
mod supervisor;
mod value_size;

pub mod cases;
pub mod debug;

pub use self::driver::{Run, RunOptions};
pub use self::event::RunEvent;
pub use self::journal::Entry;
pub use self::note::{Change, Note, Ruling};
pub use self::python::{evaluate_in_worker, serve};
pub use self::refusal::Refusal;
pub use self::scheduler::Scheduler;
pub use self::scheduler::{Call, Command, Event, INTERNAL_KEYS};
pub use self::state::{CallId, CallState, Failure, Outcome, Phase, RunState, StepState};
pub use self::supervisor::{Decision, ItemDecision, LoopItem, Question, QuestionKind, Supervisor, Unattended};
