//! The keywords of draft 2020-12 that mean the same wherever they stand, and the form of each one's value.

use std::collections::HashSet;

use boon::Draft;
use serde_json::Value;

use super::Kind;

pub(super) enum Role {
    /// Holds one schema.
    Applies,
    /// Holds a list of schemas.
    AppliesAll,
    /// Holds schemas by name.
    AppliesByName,
    /// Holds schemas by name, which count only where a `$ref` leads to them.
    Defines,
    Refers,
    Asserts,
    /// Has no effect on validation.
    Annotates,
}

/// `None` if the value lacks the keyword's form, or the keyword changes how others are read.
pub(super) fn role(keyword: &str, value: &Value) -> Option<Role> {
    let (role, has_form) = match keyword {
        "items"
        | "contains"
        | "additionalProperties"
        | "propertyNames"
        | "unevaluatedItems"
        | "unevaluatedProperties"
        | "not"
        | "if"
        | "then"
        | "else" => (Role::Applies, true),
        "allOf" | "anyOf" | "oneOf" | "prefixItems" => {
            (Role::AppliesAll, value.as_array().is_some_and(|all| !all.is_empty()))
        }
        "properties" | "patternProperties" | "dependentSchemas" => (Role::AppliesByName, value.is_object()),
        "$defs" | "definitions" => (Role::Defines, value.is_object()),
        "$ref" => (Role::Refers, value.is_string()),
        "type" => (Role::Asserts, is_type(value)),
        "const" => (Role::Asserts, true),
        "enum" => (Role::Asserts, value.is_array()),
        "pattern" => (Role::Asserts, value.is_string()),
        "uniqueItems" => (Role::Asserts, value.is_boolean()),
        "required" => (Role::Asserts, is_set_of_names(value)),
        "dependentRequired" => (Role::Asserts, value.as_object().is_some_and(|all| all.values().all(is_set_of_names))),
        "multipleOf" => (Role::Asserts, value.as_f64().is_some_and(|factor| factor > 0.0)),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => (Role::Asserts, value.is_number()),
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minContains" | "maxContains" | "minProperties"
        | "maxProperties" => (Role::Asserts, value.is_u64()),
        "title" | "description" | "$comment" | "format" | "contentEncoding" | "contentMediaType" => {
            (Role::Annotates, value.is_string())
        }
        "deprecated" | "readOnly" | "writeOnly" => (Role::Annotates, value.is_boolean()),
        "examples" => (Role::Annotates, value.is_array()),
        "$schema" => {
            let is_default = |url: &str| Draft::from_url(url).is_none_or(|draft| draft == Draft::V2020_12);
            (Role::Annotates, value.as_str().is_some_and(is_default))
        }
        "$id" | "$anchor" | "$dynamicAnchor" | "$dynamicRef" | "$recursiveAnchor" | "$recursiveRef" | "$vocabulary"
        | "contentSchema" | "dependencies" => return None,
        _ => (Role::Annotates, true),
    };
    has_form.then_some(role)
}

fn is_type(value: &Value) -> bool {
    let is_kind = |name: &Value| name.as_str().and_then(Kind::named).is_some();
    match value {
        Value::Array(names) => !names.is_empty() && names.iter().all(is_kind) && is_set_of_names(value),
        name => is_kind(name),
    }
}

fn is_set_of_names(value: &Value) -> bool {
    let mut seen = HashSet::new();
    value.as_array().is_some_and(|names| names.iter().all(|name| name.as_str().is_some_and(|name| seen.insert(name))))
}
