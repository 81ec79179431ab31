//! Runs the importers, which the page keeps in its second module. Recognising a format stays in the first.

use serde_json::{Value, json};

use super::{Imported, LiftedSecret, Options, Skipped, WithWays, curl, functions, openapi};
use crate::{formats, load};

pub(super) const CURL: &str = "import_curl";
pub(super) const OPENAPI: &str = "import_openapi";
pub(super) const FUNCTIONS: &str = "import_functions";

type Importer = fn(&Value, &Options, Option<&str>) -> Result<WithWays<Imported>, String>;

/// In the page, only the second module may call this, or the first load gains every importer.
fn importer(name: &str) -> Option<Importer> {
    Some(match name {
        CURL => |text, options, _| Ok((curl::import(text.as_str().unwrap_or_default(), options)?, Vec::new())),
        OPENAPI => openapi::import,
        FUNCTIONS => |list, options, _| Ok((functions::import(list, options)?, Vec::new())),
        _ => return None,
    })
}

pub(super) fn run(
    name: &str,
    source: &Value,
    options: &Options,
    auth: Option<&str>,
) -> Result<WithWays<Imported>, String> {
    if cfg!(not(target_arch = "wasm32"))
        && let Some(import) = importer(name)
    {
        return import(source, options, auth);
    }
    formats::call(name, &request(source, options, auth)).map(from_reply)
}

/// The second module's side of an import. `None` if `function` is no importer.
pub fn serve(function: &str, request: &Value) -> Option<Result<Value, String>> {
    let import = importer(function)?;
    let [base_url, source_url] = [1, 2].map(|index| request[index].as_str().map(str::to_owned));
    let source = load::json::parse(request[0].as_str().unwrap_or_default(), 0).map_err(|error| error.to_string());
    Some(source.and_then(|source| import(&source, &Options { base_url, source_url }, request[3].as_str())).map(reply))
}

/// The source goes as text, since it may already be nested as deeply as JSON is read.
fn request(source: &Value, options: &Options, auth: Option<&str>) -> Value {
    json!([source.to_string(), options.base_url, options.source_url, auth])
}

fn reply((imported, ways): WithWays<Imported>) -> Value {
    let Imported { title, tools, definitions, skipped, notes, needs_base_url, secrets } = imported;
    let skipped = skipped.into_iter().map(|Skipped { what, reason }| json!([what, reason]));
    let secrets = secrets.into_iter().map(|LiftedSecret { name, origin, value }| json!([name, origin, value]));
    Value::Array(vec![
        title.into(),
        tools.into(),
        definitions.into(),
        skipped.collect(),
        notes.into(),
        needs_base_url.into(),
        secrets.collect(),
        json!(ways),
    ])
}

fn from_reply(mut reply: Value) -> WithWays<Imported> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let mut take = |index: usize| reply.get_mut(index).map(Value::take).unwrap_or_default();
    let list = |value: Value| if let Value::Array(items) = value { items } else { Vec::new() };
    let skipped = |parts: &Value| Skipped { what: text(&parts[0]), reason: text(&parts[1]) };
    let secret =
        |parts: &Value| LiftedSecret { name: text(&parts[0]), origin: text(&parts[1]), value: text(&parts[2]) };
    let imported = Imported {
        title: text(&take(0)),
        tools: list(take(1)),
        definitions: take(2).as_object_mut().map(std::mem::take).unwrap_or_default(),
        skipped: list(take(3)).iter().map(skipped).collect(),
        notes: list(take(4)).iter().map(text).collect(),
        needs_base_url: take(5) == true,
        secrets: list(take(6)).iter().map(secret).collect(),
    };
    (imported, serde_json::from_value(take(7)).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_import_is_the_same_through_the_second_module() {
        let pet = json!({"description": "", "schema": {"$ref": "#/definitions/Pet"}});
        let api = json!({
            "swagger": "2.0",
            "security": [{"basic": []}, {"key": []}],
            "securityDefinitions": {"basic": {"type": "basic"}, "key": {"type": "apiKey", "in": "query", "name": "k"}},
            "paths": {"/pet": {"get": {"responses": {"200": pet}}}},
            "definitions": {"Pet": {"type": "object"}},
        });
        let sources = [
            (OPENAPI, api),
            (OPENAPI, json!({"openapi": "3.0.0"})),
            (FUNCTIONS, json!([{"name": "a", "parameters": {}}, {"type": "web_search"}])),
            (CURL, json!("curl https://example.com/a -H 'Authorization: Bearer abcdef123456'")),
        ];
        let address = || Some("https://example.org/v1".to_owned());
        let options = [
            Options::default(),
            Options { base_url: address(), source_url: None },
            Options { base_url: None, source_url: address() },
        ];
        for (name, source) in &sources {
            for (options, auth) in options.iter().zip([None, Some("key"), None]) {
                let served = serve(name, &request(source, options, auth)).unwrap().map(from_reply);
                assert_eq!(served, run(name, source, options, auth), "{source}");
            }
        }
    }
}
