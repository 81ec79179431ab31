//! A workflow's schemas in the form that MCP wants: of an object, and with no reference to the document.

use std::collections::{HashMap, HashSet};

use planwire_document::{Document, fresh_id, used_definitions};
use planwire_value::schema::{Kind, shared_definition_name};
use serde_json::{Map, Value, json};

/// The one argument of a workflow whose input is not an object.
pub const WRAPPER: &str = "input";

/// Keywords that hold values, in which a `$ref` is no reference.
const DATA: [&str; 4] = ["const", "enum", "default", "examples"];
/// Keywords whose keys are names, and not keywords.
const NAMED: [&str; 5] = ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];
/// What may stand beside a `$ref` that is replaced with its target.
const BESIDE_REF: [&str; 5] = ["$ref", "$defs", "$schema", "title", "description"];

type Keywords = Map<String, Value>;

pub fn is_wrapped(document: &Document) -> bool {
    let kinds = document.schema(document.input_schema()).kinds();
    !kinds.is_empty() && !kinds.contains(&Kind::Object)
}

pub fn input_schema(document: &Document) -> Keywords {
    let mut schema = document.input_schema().cloned().unwrap_or_else(|| json!({"properties": {}}));
    if is_wrapped(document) {
        relocate(&mut schema, &format!("#/properties/{WRAPPER}"), &HashMap::new());
        schema = json!({"type": "object", "properties": {WRAPPER: schema}, "required": [WRAPPER]});
    }
    standalone(document, schema)
}

/// The shared definitions that `schema` uses come along under `$defs`.
pub fn standalone(document: &Document, schema: Value) -> Keywords {
    let mut schema = Value::Object(keywords(schema));
    let shared = document.field("definitions").and_then(Value::as_object);
    let used = shared.map(|all| used_definitions(all, [&schema].into_iter())).unwrap_or_default();
    let mut taken: HashSet<String> = schema["$defs"].as_object().into_iter().flat_map(Map::keys).cloned().collect();
    let mut keys = HashMap::new();
    for name in used.keys() {
        let key = fresh_id(name, |key| taken.contains(key));
        taken.insert(key.clone());
        keys.insert(name.clone(), key);
    }
    relocate(&mut schema, "#", &keys);
    for (name, mut definition) in used {
        relocate(&mut definition, &format!("#/$defs/{}", keys[&name]), &keys);
        if !schema["$defs"].is_object() {
            schema["$defs"] = json!({});
        }
        schema["$defs"][&keys[&name]] = definition;
    }
    let mut root = with_fields_on_top(schema);
    root.insert("type".to_owned(), "object".into());
    // Clients refuse `true` and `false` as the schemas of these.
    for field in root.get_mut("properties").and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut) {
        *field = keywords(field.take()).into();
    }
    root
}

/// Visits the schema and each one within it.
pub fn visit(schema: &mut Value, change: &mut dyn FnMut(&mut Keywords)) {
    match schema {
        Value::Array(schemas) => schemas.iter_mut().for_each(|schema| visit(schema, change)),
        Value::Object(keywords) => {
            change(keywords);
            for (keyword, value) in keywords.iter_mut().filter(|(keyword, _)| !DATA.contains(&keyword.as_str())) {
                match value {
                    Value::Object(named) if NAMED.contains(&keyword.as_str()) => {
                        named.values_mut().for_each(|schema| visit(schema, change));
                    }
                    _ => visit(value, change),
                }
            }
        }
        _ => {}
    }
}

/// Rewrites the references of a schema that moves to `home`. `keys` has each shared definition's key in `$defs`.
fn relocate(schema: &mut Value, home: &str, keys: &HashMap<String, String>) {
    if let Some(keywords) = schema.as_object_mut().filter(|_| home != "#") {
        // Either would make it a document of its own, with another meaning for `#`.
        keywords.retain(|keyword, _| keyword != "$id" && keyword != "$schema");
    }
    visit(schema, &mut |keywords| {
        let Some(Value::String(reference)) = keywords.get_mut("$ref") else { return };
        let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let start = match shared_definition_name(address).and_then(|name| keys.get(&name)) {
            Some(key) => format!("#/$defs/{key}"),
            None if address.is_empty() => home.to_owned(),
            None => return,
        };
        let is_anchor = !fragment.is_empty() && !fragment.starts_with('/');
        *reference = format!("{}{fragment}", if is_anchor { "#" } else { &start });
    });
}

/// Many clients read only the top level's `properties`, so a schema that is just a `$ref` becomes its target.
fn with_fields_on_top(schema: Value) -> Keywords {
    let target = schema["$ref"].as_str().and_then(|address| schema.pointer(address.strip_prefix('#')?)).cloned();
    let mut root = keywords(schema);
    if let Some(target) = target.filter(|_| root.keys().all(|keyword| BESIDE_REF.contains(&keyword.as_str()))) {
        root.shift_remove("$ref");
        for (keyword, value) in keywords(target) {
            root.entry(keyword).or_insert(value);
        }
    }
    root
}

fn keywords(schema: Value) -> Keywords {
    match schema {
        Value::Object(keywords) => keywords,
        Value::Bool(false) => Map::from_iter([("not".to_owned(), json!({}))]),
        _ => Map::new(),
    }
}
