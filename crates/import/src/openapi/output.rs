//! An operation's successful responses as its output schema.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::Importer;
use super::arguments::Arguments;
use super::description::{Version, entries};
use super::media::{self, Media};
use super::operation::Operation;
use super::visibility::Side;

impl<'a> Importer<'a> {
    /// `None` where a reply may be anything. Also asks for JSON where the server offers a choice.
    pub fn output_schema(&mut self, operation: &Operation<'a>, arguments: &mut Arguments) -> Option<Value> {
        let responses = &operation.node["responses"];
        let mut successes: Vec<_> = entries(responses).filter(|(status, _)| status.starts_with('2')).collect();
        if successes.is_empty() {
            successes.extend(entries(responses).filter(|(status, _)| *status == "default"));
        }
        let (mut schemas, mut is_known) = (IndexSet::new(), true);
        for (_, response) in successes {
            let offered = match self.description.resolve(response) {
                Ok(response) => self.contents(operation, response),
                Err(fault) => {
                    self.notes.insert(format!("{}: its output is not typed. {fault}", operation.label()));
                    return None;
                }
            };
            let Some(&(media_type, schema)) = offered.iter().min_by_key(|(media, _)| Media::of(media)) else {
                continue;
            };
            let media = Media::of(media_type);
            if media < Media::Any && (offered.len() > 1 || media == Media::OtherJson) {
                arguments.fill_header("Accept", media_type.to_owned());
            }
            let schema = match media {
                _ if schema["type"] == "file" || schema["format"] == "binary" => json!({}),
                _ if media.is_json() => {
                    self.schemas.convert(schema, Side::Output, &format!("{}.output", arguments.tool))
                }
                Media::Text => json!({"type": "string"}),
                _ => json!({}),
            };
            is_known &= schema != json!({});
            schemas.insert(schema);
        }
        match schemas.len() {
            1 if is_known => schemas.pop(),
            2.. if is_known => Some(json!({"anyOf": Vec::from_iter(schemas)})),
            _ => None,
        }
    }

    /// Whether a successful response lists `Link` among its headers.
    pub fn declares_link(&self, operation: &Operation<'a>) -> bool {
        let successes = entries(&operation.node["responses"]).filter(|(status, _)| status.starts_with('2'));
        let responses = successes.filter_map(|(_, response)| self.description.resolve(response).ok());
        responses.flat_map(|response| entries(&response["headers"])).any(|(name, _)| name.eq_ignore_ascii_case("link"))
    }

    /// The media types that a response comes in, each with its schema.
    fn contents(&self, operation: &Operation<'a>, response: &'a Value) -> Vec<(&'a str, &'a Value)> {
        if self.description.version > Version::V2 {
            return entries(&response["content"]).map(|(media, content)| (media, &content["schema"])).collect();
        }
        let Some(schema) = response.get("schema") else { return Vec::new() };
        let mut produced = media::listed("produces", operation.node, self.description.root);
        produced.extend(produced.is_empty().then_some("application/json"));
        produced.into_iter().map(|media| (media, schema)).collect()
    }
}
