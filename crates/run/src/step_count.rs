//! Refuses a run in which a few bodies, each calling the next many times, stand for more steps than could be made.

use std::collections::HashMap;

use planwire_document::Document;

use crate::Refusal;

const MOST_STEPS: usize = 1_000_000;

pub(super) fn check(document: &Document) -> Result<(), Refusal> {
    // How many steps one call of each tool stands for.
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let called = document.callees_first(document.steps().iter().map(|step| step.name()));
    for tool in called.iter().filter_map(|name| document.declared_tool(name)) {
        let inner = tool.callees().map(|callee| counts.get(callee).copied().unwrap_or(1));
        // An agent chooses among its tools, where a body calls all of them.
        let inner = inner.fold(0, if tool.is_agent() { usize::max } else { usize::saturating_add });
        counts.insert(tool.name(), inner.saturating_add(1));
    }
    let mut total: usize = 0;
    for step in document.steps() {
        total = total.saturating_add(counts.get(step.name()).copied().unwrap_or(1));
        if total > MOST_STEPS {
            let reason =
                "Workflow tools call one another so often that the run would pass the limit of 1,000,000 steps.";
            return Err(Refusal::Unrunnable {
                step: step.id().into(),
                tool: step.name().into(),
                reason: reason.into(),
            });
        }
    }
    Ok(())
}
