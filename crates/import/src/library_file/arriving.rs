//! How what a library file holds stands to what a browser has. It goes beside that, and never over it.

use std::{collections::HashSet, hash::Hasher};

use fnv::FnvHasher;
use planwire_connect::provider::ModelSettings;
use planwire_document::{Document, Edit, Tool};
use url::{Host, Url};

use super::Workflow;

const RESTORED: &str = " (restored";

impl Workflow {
    /// Whether taking `other` in would bring nothing new.
    pub fn holds_all_of(&self, other: &Self) -> bool {
        let documents: HashSet<&String> = self.versions.iter().map(|version| &version.document).collect();
        self.document == other.document
            && (other.is_deleted || !self.is_deleted)
            && other.versions.iter().all(|it| it.document == self.document || documents.contains(&it.document))
            && other.runs.iter().all(|run| self.runs.iter().any(|own| own.text == run.text))
            && other.kept.iter().all(|kept| self.kept.contains(kept))
    }

    /// Knows this very entry again after its copy has been edited. It is stored, so every build must agree on it.
    pub fn fingerprint(&self) -> String {
        let mut hasher = FnvHasher::default();
        let versions = self.versions.iter().map(|version| &version.document);
        let records = self.runs.iter().map(|run| &run.text).chain(self.kept.iter().map(|kept| &kept.text));
        for text in [&self.document].into_iter().chain(versions).chain(records) {
            hasher.write(text.as_bytes());
            hasher.write(&[0xff]);
        }
        format!("{:016x}", hasher.finish())
    }
}

/// `None` if `name` is free.
pub fn name_beside(name: &str, is_taken: &dyn Fn(&str) -> bool) -> Option<String> {
    let numbered = (2..).map(|number| format!("{name}{RESTORED} {number})"));
    is_taken(name).then(|| [format!("{name}{RESTORED})")].into_iter().chain(numbered).find(|it| !is_taken(it)))?
}

/// What the catalog gains by `source`, if anything. Beside a namesake that is the tools which differ, under a new name,
/// so that a file cannot change where a tool that the user knows sends its secret.
pub fn source_beside(mut source: Document, held: &[Document]) -> Option<Document> {
    let name = source.name()?.to_owned();
    let copies = format!("{name}{RESTORED}");
    let namesakes = held.iter().filter(|it| it.name().is_some_and(|own| own == name || own.starts_with(&copies)));
    let is_held = |tool: &Tool| {
        namesakes.clone().any(|it| it.declared_tool(tool.name()).is_some_and(|own| own.json() == tool.json()))
    };
    let new = source.tools().iter().filter(|tool| !is_held(tool)).map(|tool| tool.name());
    let wanted: HashSet<&str> = source.tools_behind(new).into_iter().map(|tool| tool.name()).collect();
    let spare = source.tools().iter().filter(|tool| !wanted.contains(tool.name()));
    let mut edits = Vec::from_iter(spare.map(|tool| Edit::RemoveTool { name: tool.name().to_owned() }));
    if wanted.is_empty() {
        return None;
    }
    let renamed = name_beside(&name, &|name| held.iter().any(|it| it.name() == Some(name)));
    edits.extend(renamed.map(|name| Edit::SetField { key: "name".to_owned(), value: Some(name.into()) }));
    source.apply(&Edit::Batch { edits }).ok().map(|()| source)
}

/// Whether the server is this computer or a provider's own, and so cannot be one that the file's author runs.
pub fn is_well_known(settings: &ModelSettings) -> bool {
    let Ok(url) = settings.base_url() else { return false };
    let is_local = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    is_local || Url::parse(settings.preset().usual_url()).is_ok_and(|usual| usual.origin() == url.origin())
}
