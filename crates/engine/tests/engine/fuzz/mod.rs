//! Seeded fuzzing of the parsers that Planwire has written, and of its fixes and renames. Whatever is run, runs against the fake host.
//!
//! `PLANWIRE_FUZZ=20` tries twenty times as many cases, and `PLANWIRE_FUZZ_FROM=N` begins with the seed N.

mod curl;
mod documents;
mod faults;
mod fixes;
mod mutate;
mod programs;
mod real_curl;
mod renames;
mod streams;
mod texts;
mod workflows;

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

/// Gives each case a seed of its own. `case` says whether its input got past the parser, which a tenth must.
pub fn campaign(cases: u64, mut case: impl FnMut(&mut Rng) -> bool) {
    let number = |name, usual| std::env::var(name).map_or(usual, |text: String| text.parse::<u64>().unwrap());
    let (first, cases) = (number("PLANWIRE_FUZZ_FROM", 0), cases * number("PLANWIRE_FUZZ", 1));
    let (mut accepted, mut failed) = (0, Vec::new());
    for seed in first..first + cases {
        match catch_unwind(AssertUnwindSafe(|| case(&mut Rng::with_seed(seed)))) {
            Ok(is_accepted) => accepted += u64::from(is_accepted),
            Err(_) => failed.push(seed),
        }
        assert!(failed.len() < 5, "the seeds {failed:?} fail, and the rest were not tried");
    }
    assert!(failed.is_empty(), "the seeds {failed:?} fail");
    println!("{cases} cases, {accepted} accepted");
    assert!(accepted * 10 >= cases, "too few cases reach the properties");
}

fn pick<T: Copy>(random: &mut Rng, from: &[T]) -> T {
    from[random.usize(..from.len())]
}

/// Up to `most` of the pieces, in any order.
fn string(random: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..random.usize(..=most)).map(|_| pick(random, pieces)).collect()
}
