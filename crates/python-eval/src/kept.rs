//! Large variables that stay converted from one job to the next, so that no item of a loop pays for a whole table.

use std::{cell::RefCell, collections::VecDeque, mem::ManuallyDrop, sync::atomic::AtomicBool};

use crate::{
    MOST_STEPS,
    compile::Compiler,
    crossing::Reader,
    job::Datum,
    meter::{self, Surroundings},
    value::{Frame, Value, has_changed_kept},
};

const MOST_KEPT: usize = 8;

thread_local! {
    /// Oldest first. Dropping a value needs the meter, which may be gone when the thread ends.
    static KEPT: ManuallyDrop<RefCell<VecDeque<(u64, Value)>>> = ManuallyDrop::default();
}

pub fn value_of(ticket: u64) -> Option<Value> {
    KEPT.with(|kept| kept.borrow().iter().find(|(own, _)| *own == ticket).map(|(_, value)| value.clone()))
}

pub fn are_kept(tickets: &[u64]) -> bool {
    tickets.iter().all(|ticket| value_of(*ticket).is_some())
}

pub fn keep_converted(ticket: &u64, datum: &Datum<'_>) -> bool {
    let surroundings = Surroundings { now_ms: None, optional: Vec::new() };
    meter::within(MOST_STEPS, &AtomicBool::new(false), &surroundings, || {
        let (mut compiler, globals) = (Compiler::new(""), Frame::new(0, None));
        let Some(value) = Reader::new(&mut compiler, &globals).datum(datum).ok().filter(mark) else { return false };
        KEPT.with(|kept| {
            let mut kept = kept.borrow_mut();
            let surplus = (kept.len() + 1).saturating_sub(MOST_KEPT);
            kept.drain(..surplus);
            kept.push_back((*ticket, value));
        });
        true
    })
}

pub fn forget_tickets(tickets: &[u64]) {
    KEPT.with(|kept| kept.borrow_mut().retain(|(ticket, _)| !tickets.contains(ticket)));
}

/// Ends a job. The next one must see each variable as its step has it, and not as this one left it.
pub fn forget_if_changed() {
    if has_changed_kept() {
        KEPT.with(|kept| kept.take());
    }
}

/// Says whether it is data alone. A function or an iterator has state that changes unnoticed.
fn mark(value: &Value) -> bool {
    match value {
        Value::List(list) | Value::Tuple(list) => {
            list.mark_kept();
            list.read().iter().all(mark)
        }
        Value::Dict(dict) | Value::Set(dict) => {
            dict.mark_kept();
            dict.factory.iter().all(|factory| mark(factory))
                && dict.read().entries().all(|(key, value)| mark(key) && mark(value))
        }
        Value::Object(object) => object.plain().is_some(),
        Value::None | Value::Text(_) | Value::Bytes(_) | Value::Class(_) => true,
        other => other.is_number(),
    }
}
