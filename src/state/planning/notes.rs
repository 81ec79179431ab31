//! What the planner did besides asking the model: its searches, its lookups and its own fixes.

use planwire_check::has_errors;
use planwire_plan::{Attempt, Event, Sought};

/// One search of the catalog.
#[derive(Clone, PartialEq)]
pub struct Search {
    pub title: String,
    /// The tools' names, with commas between them.
    pub found: String,
}

/// All but the shortlist go by the index of their attempt.
#[derive(Clone, Default)]
pub struct Notes {
    shown_tools: usize,
    all_tools: usize,
    shortlist: Option<String>,
    searches: Vec<(usize, Search)>,
    lookups: Vec<(usize, String)>,
    fixes: Vec<(usize, String)>,
}

impl Notes {
    pub fn record(&mut self, attempt: usize, event: Event) {
        match event {
            Event::Shortlisted { kept, of } => (self.shown_tools, self.all_tools) = (kept, of),
            Event::LookedUp { call, result } => match Sought::by(&call) {
                Sought::Shortlist => self.shortlist = Some(result),
                Sought::Tools => {
                    self.searches.push((attempt, Search { title: format!("Searched with `{call}`"), found: result }))
                }
                Sought::Details => self.lookups.push((attempt, format!("Asked for `{call}`."))),
                Sought::Data => self.lookups.push((attempt, format!("Looked up `{call}`: {result}"))),
            },
            Event::Mended(fixes) => {
                self.fixes.extend(fixes.iter().map(|fix| (attempt, format!("Fixed without the model: {fix}."))));
            }
            _ => {}
        }
    }

    /// What the attempt was, if its reply was a question and no plan.
    pub fn question_of(&self, attempt: usize) -> Option<&'static str> {
        let has_searched = self.searches.iter().any(|(own, _)| *own == attempt);
        has_searched.then_some("search").or(self.lookups.iter().any(|(own, _)| *own == attempt).then_some("lookup"))
    }

    /// The searches so far, which stay in the prompt, beginning with the planner's own.
    pub fn searches_of(&self, attempt: usize) -> Vec<Search> {
        let Self { shown_tools, all_tools, .. } = self;
        let title = format!("Searched the catalog for the task: {shown_tools} of {all_tools} tools shown to the model");
        let shortlist = self.shortlist.clone().map(|found| Search { title, found });
        let later = self.searches.iter().filter(|(own, _)| *own <= attempt).map(|(_, search)| search.clone());
        shortlist.into_iter().chain(later).collect()
    }

    /// The lookups so far, and the attempt's own fixes.
    pub fn of(&self, attempt: usize) -> Vec<String> {
        let lookups = self.lookups.iter().filter(|(own, _)| *own <= attempt);
        lookups.chain(self.fixes.iter().filter(|(own, _)| *own == attempt)).map(|(_, line)| line.clone()).collect()
    }
}

/// How many attempts came after a faulty one. One that follows a search or a lookup is no repair.
pub fn repairs_in(attempts: &[Attempt]) -> usize {
    attempts
        .iter()
        .rev()
        .skip(1)
        .filter(|attempt| attempt.failure.is_some() || has_errors(&attempt.diagnostics))
        .count()
}
