//! What an API's description says to enter for each secret, which its source keeps.

use planwire_document::http::{Endpoint, SecretName};
use planwire_document::keys::Parsed;
use planwire_document::{Document, Edit};
use planwire_import::{AuthWay, Imported};
use serde_json::json;

use crate::state::secrets::Instructions;

/// The field of a source that keeps what to enter for each of its secrets.
const INSTRUCTIONS: &str = "secret_instructions";

/// The secrets that an import's tools send, each with what to enter for it.
pub(super) fn instructions_in(imported: &Imported, ways: &[AuthWay]) -> Instructions {
    let mut found = Instructions::new();
    let bindings = imported
        .tools
        .iter()
        .filter(|_| !ways.is_empty())
        .filter_map(|tool| Endpoint::new(&Parsed::of(&tool["http"]), None).ok());
    for secret in bindings.flat_map(|binding| Vec::from_iter(binding.secrets())) {
        let credential = ways.iter().flat_map(|way| &way.credentials).find(|it| it.secret == secret.name);
        if let Some(credential) = credential.filter(|_| found.iter().all(|(known, _)| *known != secret)) {
            found.push((secret, credential.instructions()));
        }
    }
    found
}

pub(super) fn kept_instructions(source: &Document) -> Instructions {
    let entries = source.field(INSTRUCTIONS).and_then(|kept| kept.as_array()).into_iter().flatten();
    let read = |entry: &serde_json::Value| {
        let text = |key: &str| entry[key].as_str().map(str::to_owned);
        Some((SecretName { name: text("name")?, origin: text("origin")? }, text("text")?))
    };
    entries.filter_map(read).collect()
}

/// The earlier ones stay, since a tool whose change was declined still sends its earlier secret.
pub(super) fn keeping_instructions(source: &Document, new: &Instructions) -> Edit {
    let earlier = kept_instructions(source);
    let earlier = earlier.iter().filter(|(secret, _)| new.iter().all(|(other, _)| other != secret));
    let entry =
        |(secret, text): &(SecretName, String)| json!({"name": secret.name, "origin": secret.origin, "text": text});
    let entries = Vec::from_iter(new.iter().chain(earlier).map(entry));
    Edit::SetField { key: INSTRUCTIONS.to_owned(), value: (!entries.is_empty()).then(|| entries.into()) }
}
