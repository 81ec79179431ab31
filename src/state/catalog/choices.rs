//! Every tool that a workflow could call, as a list to pick from.

use std::sync::Arc;

use leptos::prelude::*;
use planwire_document::{Document, Tool};

use super::Catalog;
use crate::{state::Choice, vocabulary::tool_icon};

/// Gets the name of the chosen tool, and its source if it is one of the catalog's.
type OnChoice = Arc<dyn Fn(&str, Option<&Document>) + Send + Sync>;

/// The `wanted` tools for a picker: the workflow's, the catalog's, and the built-ins.
pub fn tool_choices(
    document: &Document,
    catalog: Catalog,
    wanted: &dyn Fn(&Tool) -> bool,
    act: OnChoice,
) -> Vec<Choice> {
    let choice = |tool: &Tool, source: Option<Document>| {
        let (name, detail, act) = (tool.name().to_owned(), tool.description(), act.clone());
        let detail =
            source.as_ref().and_then(Document::name).map_or(detail.to_owned(), |from| format!("{from} · {detail}"));
        wanted(tool).then(|| Choice::new(tool_icon(tool), tool.name(), detail, move || act(&name, source.as_ref())))
    };
    let mut choices: Vec<Choice> = document.tools().iter().filter_map(|tool| choice(tool, None)).collect();
    for (source, tools) in untrack(|| catalog.on_offer(document)) {
        choices.extend(tools.iter().filter_map(|tool| choice(tool, Some(source.clone()))));
    }
    choices.extend(document.builtins().filter_map(|tool| choice(tool, None)));
    choices
}
