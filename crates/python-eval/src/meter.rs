//! The steps, memory and depth that the job on this thread has left.
//!
//! They belong to the thread because a value gives its memory back in `Drop`, which takes no argument.

use std::{
    any::Any,
    cell::{Cell, RefCell},
    sync::atomic::{AtomicBool, Ordering},
};

pub const MOST_BYTES: usize = 1 << 30;
pub const MOST_BITS: u64 = 1 << 16;
pub const MOST_LEVELS: usize = 200;
/// The depth that a level of data takes. A level of an expression takes one.
pub const LEVEL: usize = 3;
/// How many steps pass between two looks at the stop flag.
const RATION: u64 = 1 << 16;

/// A limit that was reached.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Halt {
    Steps,
    Memory,
    Depth,
    Digits,
    Pattern,
    Clock,
}

thread_local! {
    static FUEL: Cell<u64> = const { Cell::new(0) };
    static RESERVE: Cell<u64> = const { Cell::new(0) };
    static ROOM: Cell<i64> = const { Cell::new(0) };
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    static DROPPING: Cell<usize> = const { Cell::new(0) };
    static HAS_DEFERRED: Cell<bool> = const { Cell::new(false) };
    static DEFERRED: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

/// What a job knows of the world.
pub struct Surroundings {
    pub now_ms: Option<u64>,
    pub optional: Vec<String>,
}

scoped_tls::scoped_thread_local!(static STOP: AtomicBool);
scoped_tls::scoped_thread_local!(static SURROUNDINGS: Surroundings);

pub fn within<T>(steps: u64, stop: &AtomicBool, surroundings: &Surroundings, work: impl FnOnce() -> T) -> T {
    FUEL.set(0);
    RESERVE.set(steps);
    ROOM.set(MOST_BYTES as i64);
    STOP.set(stop, || SURROUNDINGS.set(surroundings, work))
}

pub fn now_ms() -> Result<u64, Halt> {
    SURROUNDINGS.with(|it| it.now_ms).ok_or(Halt::Clock)
}

pub fn is_optional(field: &str) -> bool {
    SURROUNDINGS.with(|it| it.optional.iter().any(|name| name == field))
}

#[inline]
pub fn charge(steps: usize) -> Result<(), Halt> {
    match FUEL.get().checked_sub(steps as u64) {
        Some(left) => {
            FUEL.set(left);
            Ok(())
        }
        None => refuel(steps as u64),
    }
}

/// Comes before work that cannot be stopped and may take this many steps, but is charged for what it took.
pub fn could_pay(steps: u64) -> Result<(), Halt> {
    if steps > FUEL.get() + RESERVE.get() { Err(Halt::Steps) } else { Ok(()) }
}

#[cold]
fn refuel(steps: u64) -> Result<(), Halt> {
    if ROOM.get() < 0 {
        return Err(Halt::Memory);
    }
    let left = (FUEL.get() + RESERVE.get()).checked_sub(steps).ok_or(Halt::Steps)?;
    if STOP.with(|stop| stop.load(Ordering::Relaxed)) {
        return Err(Halt::Steps);
    }
    FUEL.set(left.min(RATION));
    RESERVE.set(left - FUEL.get());
    Ok(())
}

/// Comes before an allocation whose size the program chooses, and pays for filling it.
#[inline]
pub fn afford(bytes: usize) -> Result<(), Halt> {
    fits(bytes)?;
    charge(bytes / 16 + 1)
}

#[inline]
pub fn fits(bytes: usize) -> Result<(), Halt> {
    if bytes as u64 > ROOM.get().max(0) as u64 { Err(Halt::Memory) } else { Ok(()) }
}

/// Counts memory as taken. If that is too much, the next step fails.
#[inline]
pub fn hold(bytes: usize) {
    ROOM.set(ROOM.get() - bytes as i64);
    if ROOM.get() < 0 {
        RESERVE.set(RESERVE.get() + FUEL.replace(0));
    }
}

#[inline]
pub fn release(bytes: usize) {
    ROOM.set(ROOM.get() + bytes as i64);
}

/// Memory that counts as taken while this lives.
#[derive(Default)]
pub struct Held(usize);

impl Held {
    pub fn new(bytes: usize) -> Self {
        hold(bytes);
        Self(bytes)
    }

    pub fn grow(&mut self, bytes: usize) {
        hold(bytes);
        self.0 += bytes;
    }
}

impl Clone for Held {
    fn clone(&self) -> Self {
        Self::new(self.0)
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        release(self.0);
    }
}

/// Depth that counts as taken while this lives.
pub struct Descent(usize);

#[inline]
pub fn descend(depth: usize) -> Result<Descent, Halt> {
    if DEPTH.get() + depth > MOST_LEVELS * LEVEL {
        return Err(Halt::Depth);
    }
    DEPTH.set(DEPTH.get() + depth);
    Ok(Descent(depth))
}

impl Drop for Descent {
    #[inline]
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - self.0);
    }
}

/// Drops what may hold further values. Those that lie deep wait for the outermost call, so that the stack stays short.
#[inline]
pub fn discard<T: 'static>(garbage: T) {
    let depth = DROPPING.get();
    if depth > 32 {
        HAS_DEFERRED.set(true);
        return DEFERRED.with_borrow_mut(|deferred| deferred.push(Box::new(garbage)));
    }
    DROPPING.set(depth + 1);
    drop(garbage);
    if depth == 0 && HAS_DEFERRED.get() {
        while let Some(next) = DEFERRED.with_borrow_mut(Vec::pop) {
            drop(next);
        }
        HAS_DEFERRED.set(false);
    }
    DROPPING.set(depth);
}
