//! The input of one level of a run. Its large parts belong to the steps that gave them, so no item of a loop copies them.

use std::{borrow::Cow, sync::Arc};

use planwire_value::{Path, Shared};
use serde_json::Value;

use crate::holdings::Loan;

#[derive(Clone, Default)]
pub(crate) struct Input {
    /// With `null` at the place of each loan.
    own: Arc<Value>,
    loans: Vec<Loan>,
}

impl Input {
    pub fn new(own: Value, loans: Vec<Loan>) -> Self {
        Self { own: Arc::new(own), loans }
    }

    /// The value in which to look for `path`, and how many of its segments lead to that value.
    pub(super) fn root_of(&self, path: &Path) -> (&Value, usize) {
        self.loan_at(path).map_or((&self.own, 0), |loan| (&loan.value, loan.at.0.len()))
    }

    /// What was found at `path`, with any loans below that place copied in.
    pub(super) fn completed<'a>(&self, path: &Path, mut found: Cow<'a, Value>) -> Cow<'a, Value> {
        for Loan { at, value } in self.loans.iter().filter(|loan| loan.at.starts_with(path) && loan.at != *path) {
            Path(at.0[path.0.len()..].to_vec()).set(found.to_mut(), Value::clone(value));
        }
        found
    }

    pub(super) fn shared(&self, path: &Path) -> Shared {
        match self.loan_at(path) {
            Some(Loan { at, value }) => {
                Shared { whole: value.whole.clone(), at: Path([&value.at.0[..], &path.0[at.0.len()..]].concat()) }
            }
            None => Shared { whole: self.own.clone(), at: path.clone() },
        }
    }

    fn loan_at(&self, path: &Path) -> Option<&Loan> {
        self.loans.iter().find(|loan| path.starts_with(&loan.at))
    }
}
