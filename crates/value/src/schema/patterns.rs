//! Leaves unchecked the patterns that the validator cannot compile, such as those with lookahead.

use boon::{Compiler, Schemas};
use serde_json::{Map, Value, json};

/// Keywords whose value is an object of schemas under names of the author's choosing.
const NAMED: [&str; 6] =
    ["properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"];
/// Keywords whose value is data.
const DATA: [&str; 5] = ["const", "enum", "default", "examples", "example"];

pub(super) fn compiles(pattern: &str) -> bool {
    const URL: &str = "planwire://schema/pattern";
    let mut compiler = Compiler::new();
    compiler.add_resource(URL, json!({"pattern": pattern})).is_ok()
        && compiler.compile(URL, &mut Schemas::new()).is_ok()
}

/// Takes those patterns out, so that the schema allows all that it did. Gives whether it may now allow more.
pub(super) fn loosen(schema: &mut Value) -> bool {
    match schema {
        Value::Array(schemas) => loosen_all(schemas.iter_mut()),
        Value::Object(keywords) => loosen_keywords(keywords),
        _ => false,
    }
}

fn loosen_all<'a>(schemas: impl Iterator<Item = &'a mut Value>) -> bool {
    schemas.map(loosen).filter(|is_looser| *is_looser).count() > 0
}

fn loosen_keywords(keywords: &mut Map<String, Value>) -> bool {
    let mut looser = Vec::new();
    for (keyword, value) in keywords.iter_mut() {
        let is_looser = match (keyword.as_str(), value) {
            ("pattern", Value::String(pattern)) => !compiles(pattern),
            // What it points to may be loosened elsewhere.
            ("$ref" | "$dynamicRef", _) => true,
            (keyword, _) if DATA.contains(&keyword) => false,
            (keyword, Value::Object(named)) if NAMED.contains(&keyword) => loosen_all(named.values_mut()),
            (_, value) => loosen(value),
        };
        looser.extend(is_looser.then(|| keyword.clone()));
    }
    if let Some(Value::Object(by_pattern)) = keywords.get_mut("patternProperties") {
        let count = by_pattern.len();
        by_pattern.retain(|pattern, _| compiles(pattern));
        if by_pattern.len() < count {
            // Which fields are the others is no longer known.
            keywords.retain(|keyword, _| keyword != "additionalProperties" && keyword != "unevaluatedProperties");
            looser.push("patternProperties".to_owned());
        }
    }
    // Where matching counts against a value, a schema that matches more would refuse values that are sound.
    for keyword in &looser {
        let dropped: &[&str] = match keyword.as_str() {
            "pattern" => &["pattern"],
            "not" => &["not"],
            "if" => &["if", "unevaluatedProperties", "unevaluatedItems"],
            "contains" => &["maxContains"],
            _ => &[],
        };
        keywords.retain(|keyword, _| !dropped.contains(&keyword.as_str()));
        if keyword == "oneOf"
            && let Some(branches) = keywords.shift_remove("oneOf")
        {
            keywords.entry("anyOf").or_insert(branches);
        }
    }
    !looser.is_empty()
}
