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
mod kept;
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
    /// Converts a variable once, for the jobs on this thread that name it in [`Job::kept`]. Only data can be kept.
    pub fn keep(ticket: &u64, datum: &Datum<'_>) -> bool = kept::keep_converted;
    /// A job that changes a kept value has it forgotten, and so do later ones that take its room.
    pub fn has_kept(tickets: &[u64]) -> bool = kept::are_kept;
    pub fn forget(tickets: &[u64]) -> () = kept::forget_tickets;
}
