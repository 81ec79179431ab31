//! Tools kept outside any workflow, and how they get into one.
//!
//! A catalog is a list of *sources*. Each is a document with a name, tools and definitions, and no steps.

mod definitions;
mod difference;
pub mod guidance;
mod merge;
mod naming;
mod update;

use std::collections::HashSet;

use serde_json::Value;

pub(crate) use self::merge::redirect_steps;
pub use self::merge::{Merged, adopt, merge};
pub use self::naming::name_apart;
pub use self::update::{Change, Row, Update, source_from};
use crate::{Document, Edit, Tool};

/// The key of an imported tool that says where it is from, so that a copy can be found under any name.
const ORIGIN_KEY: &str = "catalog";

/// What a tool has in common with its copies, whatever number their names were given to keep them apart.
pub fn identity(tool: &Tool) -> String {
    tool.json().get(ORIGIN_KEY).map(Value::to_string).unwrap_or_else(|| {
        let numbered = tool.name().rsplit_once('_').filter(|(_, number)| number.parse::<u32>().is_ok());
        let binding = tool.binding().map_or(&Value::Null, |(_, settings)| settings);
        format!("{} {binding}", numbered.map_or(tool.name(), |(stem, _)| stem))
    })
}

/// The title of the import that a tool came from.
pub fn source_of(tool: &Tool) -> Option<&str> {
    tool.json()[ORIGIN_KEY]["source"].as_str()
}

/// What an imported tool is called in its source.
pub fn name_in_source(tool: &Tool) -> Option<&str> {
    tool.json()[ORIGIN_KEY]["tool"].as_str()
}

pub fn identities(document: &Document) -> HashSet<String> {
    document.tools().iter().map(|tool| identity(tool)).collect()
}

/// `document` with copies of the catalog's tools that it lacks and that are `wanted`, for trying them out.
pub fn widened(document: &Document, sources: &[Document], wanted: impl Fn(&Tool) -> bool) -> Document {
    let (held, mut wide) = (identities(document), document.clone());
    for source in sources {
        let tools = source.tools().iter().filter(|tool| wanted(tool) && !held.contains(&identity(tool)));
        // A source whose tools cannot go into a document has none to offer.
        _ = wide.apply(&merge(&wide, source, tools.map(AsRef::as_ref)).edit);
    }
    wide
}

/// The edit that puts `tool` of `document` into `source`, in place of any copy of what it was `before`.
pub fn keeping(source: &Document, document: &Document, tool: &Tool, before: Option<&Tool>) -> Edit {
    let outdated = before.map(identity);
    let copies = source.tools().iter().filter(|kept| Some(identity(kept)) == outdated);
    let removal = merge::replace(source, document, Vec::new(), &copies.map(|kept| kept.name()).collect());
    let mut rest = source.clone();
    _ = rest.apply(&removal);
    Edit::Batch { edits: vec![removal, merge(&rest, document, [tool]).edit] }
}
