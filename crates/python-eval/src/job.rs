//! What is to be computed, and what comes of it.

use std::borrow::Cow;

use planwire_python_syntax::tree::Form;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The key of a record under which those of its variables stand again that JSON cannot hold exactly.
pub const EXACT: &str = "$python";

/// In an exact form, `{TAG: [kind, parts…]}` stands for a value that is not JSON.
pub(crate) const TAG: &str = "$";

/// A variable's value between steps.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Datum<'a> {
    /// What a tool gets: a set or a tuple is a list, a date is its ISO text, and a dict's keys are text.
    pub plain: Cow<'a, Value>,
    /// Only where `plain` would read back as another value.
    pub exact: Option<Cow<'a, Value>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job<'a> {
    pub code: Cow<'a, str>,
    pub form: Form,
    pub variables: Vec<(String, Datum<'a>)>,
    /// More variables, by the tickets under which they were [kept](crate::keep).
    pub kept: Vec<(String, u64)>,
    /// The variables that other steps read.
    pub wanted: Vec<String>,
    /// The fields that some schema calls optional. Absent from data that came from outside, they read as `None`.
    pub optional: Vec<String>,
    /// Milliseconds since the Unix epoch.
    pub now_ms: Option<u64>,
    /// How many steps it may take.
    pub most_steps: u64,
}

/// By form: `Lines` give a record of their variables, `Value` its plain value, `Test` a boolean, and `Loop` a list with
/// a record of the target's variables for each item.
pub type Outcome = Result<Value, Stop>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Stop {
    /// `line` counts from 1 within the code. `exception` is what an `except` would bind, unless none may catch it.
    #[error("{kind}: {message}")]
    Raised { kind: String, message: String, line: usize, exception: Option<Box<Datum<'static>>> },
    #[error("It took more than the limit of {0} steps.")]
    OutOfSteps(u64),
    /// Memory, depth or the size of a pattern, in a whole sentence.
    #[error("{0}")]
    OverLimit(String),
    /// It reads the clock, and was given none.
    #[error("The clock cannot be read here. Assign the time to a name on an earlier line.")]
    NeedsClock,
}
