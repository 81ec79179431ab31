//! Which of a catalog's tools a task is planned with.

use planwire_document::catalog::guidance::gathered;
use planwire_document::catalog::{identities, identity, widened};
use planwire_document::{Document, Tool};

use crate::matcher::shortlist;

const MOST_OFFERED: usize = 20;

/// `document` with all the catalog's tools and their guidance, for a model to search.
pub fn with_every_tool(document: &Document, sources: &[Document]) -> Document {
    gathered(widened(document, sources, |_| true), sources)
}

/// `document` with all the catalog's tools if they are few, and else with those that best match the task's words.
pub fn for_task(document: &Document, sources: &[Document], task: &str) -> Document {
    let held = identities(document);
    let tools = sources.iter().flat_map(Document::tools).map(AsRef::as_ref);
    let mut tools: Vec<&Tool> = tools.filter(|tool| !held.contains(&identity(tool))).collect();
    if tools.len() > MOST_OFFERED {
        tools = shortlist(task, &tools, MOST_OFFERED).into_iter().map(|index| tools[index]).collect();
    }
    let offered = widened(document, sources, |tool| tools.iter().any(|chosen| std::ptr::eq(*chosen, tool)));
    gathered(offered, sources)
}
