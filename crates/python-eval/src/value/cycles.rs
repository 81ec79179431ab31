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

thread_local! {
    static CHANGED: RefCell<Vec<Weak<dyn Container>>> = const { RefCell::new(Vec::new()) };
}

#[inline]
pub fn watch<T: Container + 'static>(container: &Rc<T>, is_watched: &Cell<bool>) {
    if !is_watched.replace(true) {
        list(Rc::<T>::downgrade(container));
    }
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
