//! A description's schemas as JSON Schema 2020-12, with what is referred to or large as shared definitions.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use planwire_value::{limits::MAX_BYTES, schema::Schema};
use serde_json::{Map, Value, json};

use super::description::{Description, Version, entries, list, size_of};
use super::names::{Taken, identifier};
use super::oddities::Oddities;
use super::visibility::{Side, two_sided};
use super::{OpenApiError, keywords};

/// A schema that weighs more is shared, since many tools may take it from one component.
const HEAVIEST_INLINE: usize = 1024;
/// Conversion adds levels, so a schema this deep goes on in a definition, to stay within the limit on nesting.
const DEEPEST_INLINE: usize = 24;
/// The bytes that an import may write and look through.
const MOST_GROWTH: usize = 2 * MAX_BYTES;
/// Named so that no schema of a description can be, since their names have no `~`.
const FILE: &str = "~file";

/// One definition: a node of the description as it is on one side.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant {
    node: *const Value,
    side: Side,
    /// Without its `oneOf` or `anyOf`, for the members of that union which inherit from it.
    is_base: bool,
}

pub(super) struct Schemas<'a> {
    description: Description<'a>,
    two_sided: HashSet<*const Value>,
    names: HashMap<Variant, String>,
    taken: Taken,
    /// Named, but not yet converted. A queue rather than recursion, since `$ref`s chain to any length.
    waiting: Vec<(&'a Value, Variant, String)>,
    definitions: Value,
    oddities: Oddities,
    growth: usize,
}

/// Where in a schema the conversion is.
#[derive(Clone, Copy)]
struct Context<'c> {
    side: Side,
    depth: usize,
    /// What a definition made from here is named after.
    hint: &'c str,
    /// The properties that an `allOf` around this node hides, whichever branch requires them.
    hidden: Option<&'c HashSet<&'c str>>,
}

impl<'a> Schemas<'a> {
    pub fn new(description: Description<'a>) -> Self {
        Self {
            description,
            two_sided: two_sided(description),
            names: HashMap::new(),
            taken: Taken::default(),
            waiting: Vec::new(),
            definitions: json!({}),
            oddities: Oddities::default(),
            growth: 0,
        }
    }

    /// The definitions, and notes on what was left unchecked.
    pub fn finish(self) -> (Value, Vec<String>) {
        (self.definitions, self.oddities.into_notes().collect())
    }

    pub fn grow(&mut self, bytes: usize) {
        self.growth = self.growth.saturating_add(bytes);
    }

    pub fn check_growth(&self) -> Result<(), OpenApiError> {
        match self.growth {
            0..=MOST_GROWTH => Ok(()),
            _ => Err(OpenApiError::TooLarge),
        }
    }

    pub fn view<'v>(&'v self, converted: &'v Value) -> Schema<'v> {
        Schema::new(converted, Some(&self.definitions))
    }

    /// The schema of an argument that is sent as a file.
    pub fn file(&mut self) -> Value {
        let text = json!({"type": "string"});
        self.definitions[FILE] = json!({
            "description": "A file: its text, or an object with its content in `text` or `base64`.",
            "type": ["string", "object"],
            "properties": {"text": text, "base64": text, "filename": text, "content_type": text},
            "additionalProperties": true,
        });
        reference_to(FILE)
    }

    /// `node` for a tool to hold. If it becomes a definition, that is named after `hint`.
    pub fn convert(&mut self, node: &'a Value, side: Side, hint: &str) -> Value {
        let is_known = self.names.contains_key(&self.variant(node, side, false));
        let is_heavy = || node.get("$ref").is_none() && size_of(node) > HEAVIEST_INLINE;
        let converted = match is_known || is_heavy() {
            true => self.share(node, side, false, hint),
            false => self.schema(node, Context { side, depth: 0, hint, hidden: None }),
        };
        while let Some((node, variant, name)) = self.waiting.pop().filter(|_| self.check_growth().is_ok()) {
            let context = Context { side: variant.side, depth: 0, hint: &name, hidden: None };
            let definition = self.object(node, context, variant.is_base);
            self.grow(size_of(&definition));
            self.definitions[&name] = definition;
        }
        converted
    }

    /// `node`, and all that holds with it through `$ref` and `allOf`, as written.
    pub fn conjuncts(&mut self, node: &'a Value) -> Vec<&'a Value> {
        let (mut found, mut seen, mut unread) = (Vec::new(), HashSet::<*const Value>::new(), vec![node]);
        while let Some(node) = unread.pop().filter(|_| self.check_growth().is_ok()) {
            if seen.insert(node) {
                self.grow(1 + node["properties"].as_object().map_or(0, Map::len));
                unread.extend(list(&node["allOf"]).iter().rev());
                unread.extend(self.target(node));
                found.push(node);
            }
        }
        found
    }

    /// Whether `property` is left out on this side.
    pub fn hides(&mut self, property: &'a Value, side: Side) -> bool {
        self.two_sided.contains(&std::ptr::from_ref(property))
            && self.conjuncts(property).iter().any(|part| part[side.hidden_by()] == true)
    }

    fn target(&self, node: &Value) -> Option<&'a Value> {
        self.description.target(node["$ref"].as_str()?).ok()
    }

    fn variant(&self, node: &Value, side: Side, is_base: bool) -> Variant {
        let side = if self.two_sided.contains(&std::ptr::from_ref(node)) { side } else { Side::Output };
        Variant { node, side, is_base }
    }

    fn share(&mut self, node: &'a Value, side: Side, is_base: bool, hint: &str) -> Value {
        let variant = self.variant(node, side, is_base);
        let name = self.names.entry(variant).or_insert_with(|| {
            let suffixes = [is_base.then_some("base"), (variant.side == Side::Input).then_some("input")];
            let words = hint.split('.').chain(suffixes.into_iter().flatten()).map(identifier);
            let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
            let name = self.taken.claim(&if words.is_empty() { "Schema".to_owned() } else { words.join(".") });
            self.waiting.push((node, variant, name.clone()));
            name
        });
        reference_to(name)
    }

    fn schema(&mut self, node: &'a Value, context: Context<'_>) -> Value {
        match context.depth {
            DEEPEST_INLINE.. => self.share(node, context.side, false, context.hint),
            _ => self.object(node, context, false),
        }
    }

    fn object(&mut self, node: &'a Value, context: Context<'_>, is_base: bool) -> Value {
        if node.is_boolean() {
            return node.clone();
        }
        if !node.is_object() && !node.is_null() {
            self.oddities.keyword(context.hint, "schema", node);
        }
        let mut hidden = HashSet::new();
        if self.two_sided.contains(&std::ptr::from_ref(node)) && context.hidden.is_none() {
            let parts = if node.get("$ref").is_some() { vec![node] } else { self.conjuncts(node) };
            let properties = parts.into_iter().flat_map(|part| entries(&part["properties"]));
            hidden.extend(properties.filter(|(_, field)| self.hides(field, context.side)).map(|(name, _)| name));
        }
        let hidden = context.hidden.unwrap_or(&hidden);
        let inner = Context { depth: context.depth + 1, hidden: None, ..context };
        // Before 3.1, what stands beside a `$ref` does not constrain the value.
        let is_only_reference = node["$ref"].is_string() && self.description.version < Version::V3_1;

        let mut converted = Map::new();
        for (keyword, value) in entries(node) {
            let oddities = self.oddities.count;
            let (keyword, value) = match (keyword, value) {
                ("$ref", Value::String(reference)) => {
                    converted.extend(self.reference(reference, context.side, false).map(|to| ("$ref".to_owned(), to)));
                    continue;
                }
                _ if is_only_reference && !matches!(keyword, "description" | "default") => continue,
                ("oneOf" | "anyOf", _) if is_base => continue,
                (_, Value::Array(items)) if items.is_empty() && keyword != "default" && keyword != "const" => continue,
                ("allOf", Value::Array(parts)) => {
                    let context = Context { hidden: Some(hidden), ..inner };
                    (keyword, parts.iter().map(|part| self.conjunct(node, part, context)).collect())
                }
                // The discriminator tells the branches apart, where their schemas often do not.
                ("oneOf", Value::Array(all)) if node.get("discriminator").is_some() && node.get("anyOf").is_none() => {
                    ("anyOf", self.each(all, inner))
                }
                ("oneOf" | "anyOf" | "prefixItems", Value::Array(all)) => (keyword, self.each(all, inner)),
                ("items", Value::Array(all)) => ("prefixItems", self.each(all, inner)),
                ("additionalItems", _) if node["items"].is_array() => ("items", self.schema(value, inner)),
                (
                    "items"
                    | "additionalProperties"
                    | "unevaluatedProperties"
                    | "unevaluatedItems"
                    | "propertyNames"
                    | "contains"
                    | "not"
                    | "if"
                    | "then"
                    | "else",
                    Value::Object(_) | Value::Bool(_),
                ) => (keyword, self.schema(value, inner)),
                // To the checker, an empty list of properties would mean that the object has none.
                ("properties" | "patternProperties" | "dependentSchemas", Value::Object(all)) if !all.is_empty() => {
                    let shown = entries(value).filter(|(name, _)| !hidden.contains(name));
                    (keyword, shown.map(|(name, field)| (name, self.schema(field, inner))).collect())
                }
                ("required", Value::Array(names)) => {
                    let names = names.iter().filter_map(Value::as_str).filter(|name| !hidden.contains(name));
                    (keyword, names.collect::<IndexSet<_>>().into_iter().collect())
                }
                _ => {
                    converted.extend(self.plain(node, keyword, value, context.hint));
                    continue;
                }
            };
            // Where matching counts against a value, a schema that has lost a keyword would refuse sound values.
            match (keyword, self.oddities.count > oddities) {
                ("not" | "if", true) => {}
                ("oneOf", true) => _ = converted.entry("anyOf").or_insert(value),
                _ => _ = converted.insert(keyword.to_owned(), value),
            }
        }
        // A server picks the branch by this property, even where the branches call it optional.
        if let Some(tag) = node["discriminator"]["propertyName"].as_str().filter(|tag| !hidden.contains(tag))
            && let Value::Array(required) = converted.entry("required").or_insert_with(|| json!([]))
            && !required.contains(&tag.into())
        {
            required.push(tag.into());
        }
        if node["type"] == "file" {
            converted.insert("format".into(), "binary".into());
        }
        let is_nullable = node["nullable"] == true || node["x-nullable"] == true;
        if is_nullable { keywords::allow_null(converted) } else { converted }.into()
    }

    fn plain(&mut self, node: &Value, keyword: &str, value: &Value, owner: &str) -> Option<(String, Value)> {
        let kept = keywords::plain(node, keyword, value);
        match (&kept, keyword, value) {
            (Some(_), "pattern", Value::String(pattern)) => self.oddities.pattern(owner, pattern),
            (None, ..) if keywords::is_odd(node, keyword, value) => self.oddities.keyword(owner, keyword, value),
            _ => {}
        }
        kept
    }

    fn each(&mut self, nodes: &'a [Value], context: Context<'_>) -> Value {
        nodes.iter().map(|node| self.schema(node, context)).collect()
    }

    /// `Cat` may be all of `Pet` while `Pet` is one of `Cat` and `Dog`. Taken literally, that never ends.
    fn conjunct(&mut self, child: &Value, part: &'a Value, context: Context<'_>) -> Value {
        let parent = self.target(part).unwrap_or(&Value::Null);
        let members = || list(&parent["oneOf"]).iter().chain(list(&parent["anyOf"]));
        self.grow(members().count());
        let is_member = self.check_growth().is_ok()
            && members().any(|member| self.target(member).is_some_and(|member| std::ptr::eq(member, child)));
        let base = part["$ref"].as_str().filter(|_| is_member).and_then(|to| self.reference(to, context.side, true));
        base.map_or_else(|| self.schema(part, context), |base| json!({"$ref": base}))
    }

    /// The `$ref` to write for one that was read. One that cannot be followed leaves the value unchecked.
    fn reference(&mut self, reference: &str, side: Side, is_base: bool) -> Option<Value> {
        match self.description.target(reference) {
            Ok(target) if self.description.is_circular(target) => {
                let fault = format!("The `$ref` to `{reference}` goes round in a circle.");
                self.oddities.add(format!("{fault} A value that uses it is not checked."));
                None
            }
            Ok(target) => {
                let prefixes = ["#/components/schemas/", "#/definitions/", "#/components/", "#/"];
                let name = prefixes.iter().find_map(|prefix| reference.strip_prefix(prefix)).unwrap_or_default();
                Some(self.share(target, side, is_base, &name.replace('/', "."))["$ref"].take())
            }
            Err(fault) => {
                self.oddities.add(format!("{fault} A value that uses it is not checked."));
                None
            }
        }
    }
}

fn reference_to(name: &str) -> Value {
    json!({"$ref": format!("planwire:definitions/{name}")})
}
