//! Says where a secret goes: to which API, and in which header or parameter.

use planwire_document::Document;
use planwire_document::http::{Endpoint, SecretName, SecretPlace};
use serde_json::Value;

use crate::browser::page_url;

/// Without repeats.
pub type Places = Vec<(SecretName, SecretPlace)>;

pub fn places_of(tools: &mut dyn Iterator<Item = &Value>) -> Places {
    let (base, mut places) = (page_url(), Places::new());
    for place in tools.filter_map(|tool| Endpoint::of_tool(tool, base.as_ref())).flat_map(|it| it.secret_places()) {
        if !places.contains(&place) {
            places.push(place);
        }
    }
    places
}

pub(super) fn places_in(document: &Document) -> Places {
    places_of(&mut document.tools().iter().map(|tool| tool.json()))
}

/// Its origin, and its places if a tool is known to send it.
pub(super) fn sent_to(places: &Places, secret: &SecretName) -> String {
    let own = Vec::from_iter(places.iter().filter(|(own, _)| own == secret).map(|(_, place)| place.to_string()));
    let comma = if own.is_empty() { "" } else { ", " };
    format!("Sent only to {}{comma}{}.", secret.origin, own.join(" and "))
}
