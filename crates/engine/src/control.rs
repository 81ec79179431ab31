//! A step's keys with their defaults filled in.

pub use planwire_document::step::{
    Condition, DEFAULT_CONCURRENCY, DEFAULT_MAX_PAGES, DEFAULT_RETRY_DELAY_MS, Operand, Pages,
};
use planwire_document::{
    Step,
    step::{self, StepKeys},
};
use planwire_value::Path;
pub use planwire_value::compare::Op;

pub const KEYS: [&str; 8] = ["when", "unless", "for_each", "concurrency", "retry", "on_error", "approve", "repeat"];

#[deprecated = "use `Step::keys`"]
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Control {
    pub when: Option<Condition>,
    pub unless: Option<Condition>,
    pub for_each: Option<ForEach>,
    pub retry: Option<Retry>,
    pub continues_on_error: bool,
    pub needs_approval: bool,
    pub repeat: Option<Repeat>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ForEach {
    pub list: Operand,
    pub concurrency: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Retry {
    pub attempts: u32,
    pub delay_ms: u64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Repeat {
    pub max: usize,
    pub until: Option<Condition>,
    pub paging: Option<Paging>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Paging {
    Cursor { arg: String, from: Operand },
    Page { arg: String, items: Operand },
    Link,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("`{at}` {problem}.")]
pub struct ControlFault {
    pub at: Path,
    pub problem: String,
}

impl Paging {
    pub fn arg(&self) -> &str {
        match self {
            Self::Cursor { arg, .. } | Self::Page { arg, .. } => arg,
            Self::Link => "",
        }
    }
}

impl Repeat {
    pub fn is_by_offset(step: &Step) -> bool {
        matches!(step.keys().paging(), Some(step::Paging::Page { is_offset: true, .. }))
    }

    pub fn delay_ms(step: &Step) -> Option<u64> {
        step.keys().repeat.as_ref()?.delay_ms
    }
}

impl Control {
    pub fn of(step: &Step) -> Result<Self, ControlFault> {
        let (control, faults) = Self::read(step);
        faults.into_iter().next().map_or(Ok(control), Err)
    }

    /// The keys that are well formed, and a fault for each of the others.
    pub fn read(step: &Step) -> (Self, Vec<ControlFault>) {
        let keys = step.keys();
        let paging = keys.paging().map(|paging| match paging {
            step::Paging::Cursor { arg, from } => Paging::Cursor { arg: arg.into(), from: from.clone() },
            step::Paging::Page { arg, items, .. } => Paging::Page { arg: arg.into(), items: items.clone() },
            step::Paging::Link => Paging::Link,
        });
        let retry = |it: &step::Retry| Retry {
            attempts: it.attempts.get(),
            delay_ms: it.delay_ms.unwrap_or(DEFAULT_RETRY_DELAY_MS),
        };
        let control = Self {
            when: keys.when.clone(),
            unless: keys.unless.clone(),
            for_each: keys.for_each.clone().map(|list| ForEach { list: list.0, concurrency: keys.concurrency() }),
            retry: keys.retry.as_ref().map(retry),
            continues_on_error: step.continues_on_error(),
            needs_approval: keys.approve == Some(true),
            repeat: keys.repeat.as_ref().map(|it| Repeat { max: it.max.get(), until: it.until.clone(), paging }),
        };
        let faults = keys.faults.iter().filter(|fault| StepKeys::control().any(|key| fault.at.is_under(key)));
        (control, faults.map(|fault| ControlFault { at: fault.at.clone(), problem: fault.predicate() }).collect())
    }
}
