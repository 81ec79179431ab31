//! Frees values that contain themselves, which counting references never would.
//!
//! Every cycle passes through something that was changed after it was made, so only such things are listed.

use std::{
    cell::{Cell, RefCell},
    rc::{Rc, Weak},
};

pub trait Container {
    fn empty(&self);
}

#[derive(Clone, Copy, PartialEq)]
pub enum Watch {
    Unchanged,
    /// Unchanged, and a part of a value that later jobs are to see too.
    Kept,
    Changed,
}

thread_local! {
    static HAS_CHANGED_KEPT: Cell<bool> = const { Cell::new(false) };
    static CHANGED: RefCell<Vec<Weak<dyn Container>>> = const { RefCell::new(Vec::new()) };
}

#[inline]
pub fn watch<T: Container + 'static>(container: &Rc<T>, state: &Cell<Watch>) {
    let before = state.replace(Watch::Changed);
    if before != Watch::Changed {
        HAS_CHANGED_KEPT.set(HAS_CHANGED_KEPT.get() || before == Watch::Kept);
        list(Rc::<T>::downgrade(container));
    }
}

/// Since this was last asked.
pub fn has_changed_kept() -> bool {
    HAS_CHANGED_KEPT.take()
}

fn list(container: Weak<dyn Container>) {
    CHANGED.with_borrow_mut(|changed| {
        if changed.len() == changed.capacity() {
            changed.retain(|it| it.strong_count() > 0);
            changed.reserve(changed.len() + 16);
        }
        changed.push(container);
    });
}

/// Ends a job. No value of it may be used afterwards.
pub fn break_cycles() {
    CHANGED.take().iter().filter_map(Weak::upgrade).for_each(|container| container.empty());
}
