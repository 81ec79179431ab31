//! A row of values whose memory is counted.

use std::{
    cell::{Cell, Ref, RefCell, RefMut},
    mem,
    ops::{Deref, DerefMut},
    rc::Rc,
};

use super::{
    Res, Value,
    cycles::{Container, Watch, watch},
};
use crate::meter::{afford, discard, hold, release};

/// The same on every target, so that a program meets the limit at the same point.
const SLOT: usize = 24;
/// For whatever owns the row, and the allocator's own needs.
const OVERHEAD: usize = 96;

/// Whatever holds values holds them in this, so that dropping them never goes deep.
pub struct Items(Vec<Value>);

impl Items {
    #[inline]
    pub fn with_capacity(count: usize) -> Res<Self> {
        afford(count.saturating_mul(SLOT))?;
        Ok(Vec::with_capacity(count).into())
    }

    pub fn copied(values: &[Value]) -> Res<Self> {
        afford(values.len() * SLOT)?;
        Ok(values.to_vec().into())
    }

    #[inline]
    pub fn push(&mut self, value: Value) -> Res<()> {
        self.reserve(1)?;
        self.0.push(value);
        Ok(())
    }

    pub fn extend(&mut self, values: &[Value]) -> Res<()> {
        self.reserve(values.len())?;
        afford(values.len() * SLOT)?;
        self.0.extend_from_slice(values);
        Ok(())
    }

    #[inline]
    pub fn reserve(&mut self, more: usize) -> Res<()> {
        if self.0.capacity() - self.0.len() < more { self.grow(more) } else { Ok(()) }
    }

    fn grow(&mut self, more: usize) -> Res<()> {
        let more = more.max(self.0.len() / 2).max(4);
        afford(more.saturating_mul(SLOT))?;
        self.change(|values| values.reserve_exact(more));
        Ok(())
    }

    /// For changes that grow it by no more than was reserved.
    pub fn change<T>(&mut self, change: impl FnOnce(&mut Vec<Value>) -> T) -> T {
        release(self.0.capacity() * SLOT);
        let result = change(&mut self.0);
        hold(self.0.capacity() * SLOT);
        result
    }
}

impl From<Vec<Value>> for Items {
    #[inline]
    fn from(values: Vec<Value>) -> Self {
        hold(values.capacity() * SLOT + OVERHEAD);
        Self(values)
    }
}

impl Default for Items {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl Clone for Items {
    fn clone(&self) -> Self {
        self.0.clone().into()
    }
}

impl Drop for Items {
    #[inline]
    fn drop(&mut self) {
        release(self.0.capacity() * SLOT + OVERHEAD);
        discard(mem::take(&mut self.0));
    }
}

impl Deref for Items {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        &self.0
    }
}

impl DerefMut for Items {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Value] {
        &mut self.0
    }
}

/// A list or a tuple. No borrow of it may last while the program's own code runs.
pub struct List {
    items: RefCell<Items>,
    watch: Cell<Watch>,
    /// Whether it is what `isocalendar` gives, whose items also have names.
    pub is_iso_week: bool,
}

impl List {
    pub fn new(items: Items) -> Rc<Self> {
        Rc::new(Self { items: RefCell::new(items), watch: Cell::new(Watch::Unchanged), is_iso_week: false })
    }

    pub fn iso_week(items: Items) -> Rc<Self> {
        Rc::new(Self { items: RefCell::new(items), watch: Cell::new(Watch::Unchanged), is_iso_week: true })
    }

    #[inline]
    pub fn read(&self) -> Ref<'_, Items> {
        self.items.borrow()
    }

    pub fn mark_kept(&self) {
        self.watch.set(Watch::Kept);
    }

    #[inline]
    pub fn edit<'a>(self: &'a Rc<Self>) -> RefMut<'a, Items> {
        watch(self, &self.watch);
        self.items.borrow_mut()
    }
}

impl Container for List {
    fn empty(&self) {
        self.items.take();
    }
}
