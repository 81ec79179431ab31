//! Waiting for what another process does.

use std::{
    thread::sleep,
    time::{Duration, Instant},
};

/// Looks again and again until what it sees is as wanted.
#[track_caller]
pub fn until<T: std::fmt::Debug>(mut look: impl FnMut() -> T, is_wanted: impl Fn(&T) -> bool) -> T {
    let began = Instant::now();
    loop {
        let seen = look();
        if is_wanted(&seen) {
            return seen;
        }
        assert!(began.elapsed() < Duration::from_secs(120), "It stays at {seen:#?}");
        sleep(Duration::from_millis(25));
    }
}
