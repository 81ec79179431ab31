//! Running a test case, and its differences with the steps that they came from.

mod compare;
mod origin;
mod people;
mod runner;

pub use self::{
    compare::{Difference, DifferenceKind},
    people::{Attended, Need, answer_for, attended_steps},
    runner::{Setting, Verdict, needs_consent, run, run_checked},
};
