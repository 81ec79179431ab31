//! Computes a plan's Python as CPython would, with no I/O and within limits. docs/python.md describes the language.

/// Fails with an exception that the program may catch.
macro_rules! raise {
    ($class:ident, $($message:tt)+) => { Err($crate::value::Fault::new($crate::value::Class::$class, format!($($message)+))) };
}

/// Fails where CPython would give a value that cannot be matched. No `except` catches it, as that would give another value.
macro_rules! unsupported {
    ($($message:tt)+) => { Err($crate::value::Fault::unsupported(format!($($message)+))) };
}

mod compile;
mod crossing;
mod datum;
mod job;
mod library;
mod meter;
mod run;
mod value;

pub use self::{
    job::{Datum, EXACT, Job, Outcome, Stop},
    run::run_stoppable,
};

/// The most steps of one computation.
pub const MOST_STEPS: u64 = 500_000_000;

planwire_on_demand::on_demand! {
    pub fn evaluate(job: &Job<'_>) -> Outcome = run::run;
}
