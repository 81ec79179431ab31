//! What a review says besides where the steps send: what they read of the user's, and where unused tools would send.

use super::ANY_HOST;
use std::collections::HashSet;

use indexmap::IndexSet;
use planwire_builtin::{Effect, Work};
use planwire_document::{Document, Step, Tool, tool::builtin_named};
use planwire_language::literal;
use url::Url;

use super::{Target, Targets};

/// A phrase for each thing, in the order of the steps.  Knowledge has a notice of its own.
/// A workflow that cannot run reads nothing.
pub fn reads(document: &Document, base: Option<&Url>) -> Vec<String> {
    let Ok(targets) = Targets::with_polls(document, base, &[]) else { return Vec::new() };
    let found: IndexSet<String> = targets.steps.iter().filter_map(|(id, step)| read_by(document, id, step)).collect();
    found.into_iter().collect()
}

fn read_by(document: &Document, id: &str, step: &Step) -> Option<String> {
    let memory = || "Its memory of the chat session".to_owned();
    if let Some(tool) = document.declared_tool(step.name()) {
        return tool.is_agent().then(memory);
    }
    let args = step.args();
    match builtin_named(step.name())?.work()? {
        Work::Errand(Effect::ReadState { key }, _) => {
            Some(format!("Its stored state: {}", literal(&args[key]).unwrap_or("any key")))
        }
        Work::PickFile => Some(format!("A file that you pick for step {id}")),
        Work::AskModel if !args["remember"].is_null() && args["remember"] != false => Some(memory()),
        _ => None,
    }
}

/// The hosts of the declared tools that no step calls. One of them may even have the name of a built-in step.
pub fn unused_hosts(document: &Document, base: Option<&Url>) -> Vec<String> {
    let called: HashSet<&str> = document.called_tools().into_iter().map(|tool| tool.name()).collect();
    let host = |tool: &Tool| {
        if tool.calls_others() {
            let fetches = tool
                .callees()
                .filter_map(|name| builtin_named(name)?.effect())
                .any(|it| matches!(it, Effect::Fetch { .. }));
            return fetches.then(|| format!("{ANY_HOST}tool {} fetches addresses of its own", tool.name()));
        }
        Target::of(document, tool, base).ok()?.origin()
    };
    let unused = document.tools().iter().filter(|tool| !called.contains(tool.name()));
    let found: IndexSet<String> = unused.filter_map(|tool| host(tool)).collect();
    found.into_iter().collect()
}
