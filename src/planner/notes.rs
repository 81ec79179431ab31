//! What the planner did besides asking the model: its shortlist, its lookups and its own fixes.

use planwire_engine::{
    diagnostic::has_errors,
    plan::{Attempt, Event},
};

/// Lookups and fixes go by the index of their attempt.
#[derive(Clone, Default)]
pub struct Notes {
    shown_tools: usize,
    all_tools: usize,
    lookups: Vec<(usize, String)>,
    fixes: Vec<(usize, String)>,
}

impl Notes {
    pub fn record(&mut self, attempt: usize, event: Event) {
        match event {
            // The planner may cut a list that was already cut from the catalog.
            Event::Shortlisted { kept, of } => (self.shown_tools, self.all_tools) = (kept, of.max(self.all_tools)),
            Event::LookedUp { call, result } => self.lookups.push((attempt, format!("Looked up `{call}`: {result}"))),
            Event::Mended(fixes) => {
                self.fixes.extend(fixes.iter().map(|fix| (attempt, format!("Fixed without the model: {fix}."))));
            }
            _ => {}
        }
    }

    pub fn is_lookup(&self, attempt: usize) -> bool {
        self.lookups.iter().any(|(own, _)| *own == attempt)
    }

    /// An attempt's own fixes, and the lookups so far, which stay in the prompt.
    pub fn of(&self, attempt: usize) -> Vec<String> {
        let Self { shown_tools, all_tools, lookups, fixes } = self;
        let shortlist = (shown_tools < all_tools)
            .then(|| format!("{shown_tools} of {all_tools} tools shown to the model: those that best match the task."));
        let lookups = lookups.iter().filter(|(own, _)| *own <= attempt);
        let lines = lookups.chain(fixes.iter().filter(|(own, _)| *own == attempt)).map(|(_, line)| line.clone());
        shortlist.into_iter().chain(lines).collect()
    }
}

/// How many attempts came after a faulty one. One that follows a lookup is no repair.
pub fn repairs_in(attempts: &[Attempt]) -> usize {
    attempts
        .iter()
        .rev()
        .skip(1)
        .filter(|attempt| attempt.failure.is_some() || has_errors(&attempt.diagnostics))
        .count()
}
