//! Rule: a workflow stays within its limits with all that its tools hold and lead to.

use indexmap::IndexSet;
use planwire_document::Document;
use planwire_value::limits::MAX_STEPS;

use super::report::error;
use crate::{Code, Diagnostic};

const MOST_HANDOFFS: usize = 100_000;
/// Many steps that each lack many arguments have more faults than the file has bytes.
pub(super) const MOST_PROBLEMS: usize = 50_000;

/// Why the workflow is too large to be checked at all. `called` has the tools that it leads to.
pub(super) fn refusal(document: &Document, called: &IndexSet<&str>) -> Option<Diagnostic> {
    let tools = || called.iter().filter_map(|name| document.declared_tool(name));
    let written = document.steps().len() + tools().map(|tool| tool.callees().count()).sum::<usize>();
    if written > MAX_STEPS {
        let message = format!(
            "This workflow has {written} steps, with those of its workflow tools and the tools and handoffs of its \
             agents; the limit is 20,000. Split it up."
        );
        return Some(error(Code::TooManySteps, message));
    }
    let mut handoffs = 0;
    let mut reach_too_far = |names: &mut dyn Iterator<Item = &str>| {
        let mut agents = IndexSet::<&str>::from_iter(names).into_iter().filter_map(|name| document.declared_tool(name));
        agents.any(|first| {
            handoffs += document.team_of(first).iter().map(|agent| agent.handoff_targets().count()).sum::<usize>();
            handoffs > MOST_HANDOFFS
        })
    };
    let is_over = reach_too_far(&mut document.steps().iter().map(|step| step.name()))
        || tools().any(|tool| tool.has_body() && reach_too_far(&mut tool.callees()));
    let message = "The agents that the steps call can reach more than the limit of 100,000 handoffs between them. \
                   Let fewer agents hand off to each other.";
    is_over.then(|| error(Code::TooManySteps, message.to_owned()))
}

pub(super) fn too_many_problems() -> Diagnostic {
    error(
        Code::TooManyProblems,
        "Checking stopped at the limit of 50,000 problems. Mend some, to see the others.".into(),
    )
}
