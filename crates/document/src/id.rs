//! The ids that the format keeps to itself, and new ones for steps.

use std::collections::{HashMap, HashSet};

use planwire_language::default_id;

/// The id under which steps read the run's input.
pub const INPUT_ID: &str = "input_model";
/// The name and id of the step that maps the run's result.
pub const OUTPUT_ID: &str = "output_model";
/// The id under which a loop's step reads the current element.
pub const ITEM_ID: &str = "item";
pub const RESERVED_IDS: [&str; 3] = [INPUT_ID, OUTPUT_ID, ITEM_ID];

/// Gives out ids as [`fresh_id`] does, in time that does not grow with the number of namesakes.
#[derive(Default)]
pub struct FreshIds {
    taken: HashSet<String>,
    /// For each id without its number, the last that was numbered anew.
    latest: HashMap<String, String>,
}

impl FreshIds {
    pub fn take(&mut self, wanted: &str) -> String {
        let mut id = fresh_id(wanted, |_| false);
        if self.taken.contains(&id) {
            let stem = numbered(&id).0.to_owned();
            id = fresh_id(self.latest.get(&stem).unwrap_or(&id), |id| self.taken.contains(id));
            self.latest.insert(stem, id.clone());
        }
        self.taken.insert(id.clone());
        id
    }
}

/// `wanted` made into a valid id that is neither reserved nor taken.
pub fn fresh_id(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let is_free = |id: &str| !RESERVED_IDS.contains(&id) && !is_taken(id);
    let id = default_id(wanted);
    if is_free(&id) {
        return id;
    }
    // A copy of `fetch_2` is `fetch_3`, not `fetch_2_2`.
    let (stem, taken) = numbered(&id);
    let mut number = usize::from(taken);
    loop {
        number += 1;
        let candidate = format!("{stem}_{number}");
        if is_free(&candidate) {
            return candidate;
        }
    }
}

/// The id without its number, and that number, which is 1 if it has none.
fn numbered(id: &str) -> (&str, u16) {
    id.rsplit_once('_').and_then(|(stem, number)| Some((stem, number.parse().ok()?))).unwrap_or((id, 1))
}
