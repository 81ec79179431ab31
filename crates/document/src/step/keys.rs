//! A step's keys. The checker, the form and the JSON Schema follow from these fields.

use std::num::{NonZeroU64, NonZeroUsize};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Condition, Pages, Paging, Repeat, Retry, ToolName, Wire, hints::add_step_rules};
use crate::keys::{InPlace, KeyFault, Place, Read, keys, plain};

pub const DEFAULT_CONCURRENCY: usize = 6;

keys! {
    Open,
    /// One call of a tool.
    #[derive(Default)]
    #[schemars(rename = "Step", deny_unknown_fields, transform = add_step_rules)]
    pub struct StepKeys {
        /// What references call this step. By default the tool's name.
        #[schemars(with = "Option<String>", pattern(r"^[A-Za-z_][A-Za-z0-9_-]*$"))]
        id: InPlace,
        /// The tool to call: one of `tools`, or a built-in.
        #[schemars(with = "ToolName")]
        name: InPlace,
        /// Its arguments: literals, and references such as `source: STEP.output.field`.
        #[schemars(with = "Map<String, Value>", default, skip_serializing)]
        args: InPlace,
        /// Ids of steps to wait for, though nothing of theirs is read.
        after: Option<StepIds>,
        /// How long the call may take, in milliseconds.
        timeout_ms: Option<NonZeroU64> = "a whole number of milliseconds above 0",
        /// An output that stands in for the call while debugging.
        #[schemars(with = "Option<Value>")]
        pin: InPlace,
        /// The step is skipped if this does not hold.
        when: Option<Condition>,
        /// The step is skipped if this holds.
        unless: Option<Condition>,
        /// A reference to a list. The tool is called for each element, which `args` read as `source: item.output`.
        for_each: Option<Wire> = "a reference to a list",
        /// How many of a loop's calls are under way at once. By default 6.
        concurrency: Option<NonZeroUsize>,
        /// With `for_each`: the output lists `{item, output, error, skipped}` for each element, and not just the results.
        paired: Option<bool>,
        /// Call again, to poll or to fetch pages. Not with `for_each`.
        repeat: Option<Repeat>,
        /// How much of a paged tool's list each call reads. All pages come in the shape of one reply.
        pages: Option<Pages>,
        /// Try again after a network error, a timeout, 408, 429 or 5xx.
        retry: Option<Retry>,
        /// With `continue`, the run goes on if this step fails.
        on_error: Option<OnError>,
        /// Show each call to a person before it is sent.
        approve: Option<bool>,
        /// The id of the `python:if`, `python:for` or other frame that the step is in. That comes earlier in the list.
        inside: Option<String>,
        /// The Python of a `python:` step. It reads each of the step's arguments as a variable. An `except` has its name here.
        code: Option<String>,
        /// The id of the `if` or `try` that an `else` or `except` belongs to.
        of: Option<String>,
        /// The lists that a `python:for` only appends to. Each item starts with an empty one, and they are joined at the end.
        gathers: Option<Vec<String>>,
/// The arguments that a `python:lines` changes in place, and so gives too.
changes: Option<Vec<String>>,
        /// In a step that gives the result: that is its argument `value`, and not an object of all its arguments.
        whole: Option<bool>,
    }
}

impl StepKeys {
    /// The keys that every step may have, the one that only maps the result too.
    pub const BASIC: [&str; 6] = ["id", "name", "args", "after", "timeout_ms", "pin"];

    /// The keys of format 2, which come from a plan's Python.
    pub const PYTHON: [&str; 6] = ["inside", "code", "of", "gathers", "changes", "whole"];

    /// The others, which say when and how a call is made.
    pub fn control() -> impl Iterator<Item = &'static str> {
        Self::KEYS.iter().copied().filter(|key| !Self::BASIC.contains(key) && !Self::PYTHON.contains(key))
    }

    pub fn concurrency(&self) -> usize {
        self.concurrency.map_or(DEFAULT_CONCURRENCY, NonZeroUsize::get)
    }

    pub fn paging(&self) -> Option<Paging<'_>> {
        self.repeat.as_ref()?.paging()
    }
}

/// Of a faulty list, the entries that are text.
#[derive(Debug, Clone, PartialEq, JsonSchema)]
#[schemars(transparent, inline, description = "")]
pub struct StepIds(pub Vec<String>);

impl Read for StepIds {
    fn read(place: &Place<'_>, faults: &mut Vec<KeyFault>) -> Option<Self> {
        place.expect(place.plain::<Vec<String>>(), "a list of step ids", faults);
        Vec::read(place, &mut Vec::new()).map(Self)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OnError {
    Fail,
    Continue,
}

plain! { OnError: "\"continue\" or \"fail\"", }
