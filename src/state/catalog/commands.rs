//! cURL commands on their way to the catalog. They add to what is there, and replace neither a tool nor a key.

use leptos::prelude::*;
use planwire_document::Document;
use planwire_document::catalog::{name_apart, name_in_source, source_of};
use planwire_import::{HeldSecret, Imported};

use super::Catalog;

impl Catalog {
    /// The secrets that have a value, and those that only a tool names, as after the tab that held them has closed.
    pub(super) fn held_secrets(self) -> Vec<HeldSecret> {
        let (mut held, workflow) = (self.secrets.held(), self.editor.document_untracked());
        for named in self.sources.read_untracked().iter().chain([&workflow]).flat_map(HeldSecret::named_in) {
            if held.iter().all(|other| (&other.name, &other.origin) != (&named.name, &named.origin)) {
                held.push(named);
            }
        }
        held
    }

    /// Keeps the tools' names apart from those of their source, and of the workflow's copies from it.
    pub(super) fn name_apart(self, imported: &mut Imported) {
        let (source, workflow) = (self.source(&imported.title), self.editor.document_untracked());
        let copies = workflow.tools().iter().filter(|tool| source_of(tool) == Some(&imported.title));
        let kept = source.iter().flat_map(Document::tools).map(|tool| (tool.name(), tool.json()));
        let mut kept = Vec::from_iter(kept);
        for (name, json) in copies.filter_map(|tool| Some((name_in_source(tool)?, tool.json()))) {
            if kept.iter().all(|(other, _)| *other != name) {
                kept.push((name, json));
            }
        }
        name_apart(&mut imported.tools, &kept);
    }
}
