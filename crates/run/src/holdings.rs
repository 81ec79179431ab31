//! What all levels of a run know of the values that it holds. No value is kept alive by being known here.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError, Weak,
        atomic::{AtomicU64, Ordering},
    },
};

use planwire_value::{Path, Shared};
use serde_json::Value;

use crate::over_limit::OverLimit;

use crate::value_size::memory_of;

const MOST_BUILT: usize = 1 << 30;
/// A value that is passed along, or carried from item to item, is read fewer times than this.
const READS_WORTH_KEEPING: usize = 3;

#[derive(Clone, Default)]
pub(crate) struct Holdings(Arc<Mutex<Known>>);

#[derive(Default)]
struct Known {
    /// The outputs that steps have made out of other values, with their memory. Responses do not count.
    built: Vec<(Weak<Value>, usize)>,
    built_bytes: usize,
    /// How many of them were alive when last looked at.
    alive: usize,
    /// The `Weak` keeps another value from coming to have the same address.
    fitting: HashMap<LoanKey, Weak<Value>>,
    /// How often code has read each large value, and the ticket under which the evaluator may keep it.
    reads: HashMap<(usize, Path), (Weak<Value>, usize, u64)>,
    tickets: Vec<u64>,
}

/// A value that stands at a place in a call's arguments without having been copied there.
#[derive(Clone)]
pub(crate) struct Loan {
    pub at: Path,
    pub value: Shared,
}

/// A tool, a place in its arguments, and the address of a value with a place in that.
type LoanKey = (String, Path, usize, Path);

impl Holdings {
    pub fn add_built(&self, output: &Arc<Value>) {
        // A body's result is counted already, as the output of its last step.
        if Arc::weak_count(output) > 0 {
            return;
        }
        let (mut known, bytes) = (self.known(), memory_of(output, usize::MAX));
        known.built.push((Arc::downgrade(output), bytes));
        known.built_bytes = known.built_bytes.saturating_add(bytes);
        if known.built.len() > 2 * known.alive + 64 {
            known.sweep();
        }
    }

    /// Only outputs that someone still holds count: a step that has yet to read them, or a front end that shows them.
    pub fn has_room_for(&self, bytes: usize) -> Result<(), OverLimit> {
        let mut known = self.known();
        let is_over = |known: &Known| known.built_bytes.saturating_add(bytes) > MOST_BUILT;
        if is_over(&known) {
            known.sweep();
        }
        if is_over(&known) { Err(OverLimit::Built) } else { Ok(()) }
    }

    /// Whether the tool has taken this very value in this place before.
    pub fn has_fitted(&self, tool: &str, loan: &Loan) -> bool {
        self.known().fitting.contains_key(&key_of(tool, loan))
    }

    pub fn note_fit(&self, tool: &str, loan: &Loan) {
        self.known().fitting.insert(key_of(tool, loan), Arc::downgrade(&loan.value.whole));
    }

    /// Counts a read of the value by a step's code.
    pub fn ticket_for(&self, Shared { whole, at }: &Shared) -> Option<u64> {
        // Runs on one thread share an evaluator.
        static NEXT_TICKET: AtomicU64 = AtomicU64::new(0);
        let known = &mut *self.known();
        let first = || (Arc::downgrade(whole), 0, NEXT_TICKET.fetch_add(1, Ordering::Relaxed));
        let (_, reads, ticket) = known.reads.entry((Arc::as_ptr(whole).addr(), at.clone())).or_insert_with(first);
        *reads += 1;
        known.tickets.extend((*reads == READS_WORTH_KEEPING).then_some(*ticket));
        (*reads >= READS_WORTH_KEEPING).then_some(*ticket)
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Known {
    fn sweep(&mut self) {
        self.built.retain(|(output, _)| output.strong_count() > 0);
        self.fitting.retain(|_, value| value.strong_count() > 0);
        self.reads.retain(|_, (value, ..)| value.strong_count() > 0);
        self.alive = self.built.len();
        self.built_bytes = self.built.iter().fold(0, |sum, (_, bytes)| sum.saturating_add(*bytes));
    }
}

impl Drop for Known {
    fn drop(&mut self) {
        if !self.tickets.is_empty() {
            // An evaluator that is not there has nothing to forget.
            _ = planwire_python_eval::forget(&self.tickets);
        }
    }
}

fn key_of(tool: &str, Loan { at, value }: &Loan) -> LoanKey {
    (tool.to_owned(), at.clone(), Arc::as_ptr(&value.whole).addr(), value.at.clone())
}
