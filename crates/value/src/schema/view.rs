//! A schema seen as a shape: its kinds, fields and elements, with `$ref`, `allOf` and unions looked through.

use std::collections::HashSet;

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::{Path, Segment};

const SHARED_PREFIX: &str = "planwire:definitions/";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    String,
    Integer,
    Number,
    Boolean,
    Array,
    Object,
    Null,
}

impl Kind {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "string" => Self::String,
            "integer" => Self::Integer,
            "number" => Self::Number,
            "boolean" => Self::Boolean,
            "array" => Self::Array,
            "object" => Self::Object,
            "null" => Self::Null,
            _ => return None,
        })
    }

    /// Whether every value of this kind is also one of `other`.
    pub fn is_within(self, other: Self) -> bool {
        self == other || (self, other) == (Self::Integer, Self::Number)
    }

    pub fn of(value: &Value) -> Self {
        match value {
            Value::String(_) => Self::String,
            Value::Number(number) if number.as_f64().is_some_and(|number| number.fract() != 0.0) => Self::Number,
            Value::Number(_) => Self::Integer,
            Value::Bool(_) => Self::Boolean,
            Value::Array(_) => Self::Array,
            Value::Object(_) => Self::Object,
            Value::Null => Self::Null,
        }
    }
}

/// A place in a schema, with all that is needed to follow its `$ref`s.
#[derive(Debug, Clone, Copy)]
pub struct Schema<'a> {
    pub node: &'a Value,
    /// What `#` means here.
    pub root: &'a Value,
    pub definitions: Option<&'a Value>,
}

#[derive(Debug, Clone, Copy)]
pub struct Field<'a> {
    pub name: &'a str,
    pub schema: Schema<'a>,
    pub required: bool,
}

impl Field<'_> {
    /// Whether `null` here counts as leaving the field out.
    pub fn null_means_absent(&self) -> bool {
        !self.required && self.schema.keyword("default").is_some_and(Value::is_null)
    }
}

/// The `NAME` in `planwire:definitions/NAME`.
pub fn shared_definition_name(reference: &str) -> Option<String> {
    let name = reference.strip_prefix(SHARED_PREFIX)?.split('#').next()?;
    Some(percent_decode_str(name).decode_utf8_lossy().into_owned())
}

impl<'a> Schema<'a> {
    pub const ANY: Self = Self { node: &Value::Bool(true), root: &Value::Bool(true), definitions: None };

    pub fn new(root: &'a Value, definitions: Option<&'a Value>) -> Self {
        Self { node: root, root, definitions }
    }

    /// Another node of the same schema.
    #[must_use]
    pub fn at(self, node: &'a Value) -> Self {
        Self { node, ..self }
    }

    /// What this node's `$ref` points to, if it has one that resolves.
    pub fn target(self) -> Option<Self> {
        let reference = self.node.get("$ref")?.as_str()?;
        let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let root =
            if address.is_empty() { self.root } else { self.definitions?.get(shared_definition_name(address)?)? };
        Some(Self { node: root.pointer(&percent_decode_str(fragment).decode_utf8_lossy())?, root, ..self })
    }

    /// This node and all that it reaches through `$ref` and `keywords`, each once, so that cycles end.
    fn reach(self, keywords: &[&str]) -> Vec<Self> {
        let mut found = vec![self];
        let mut seen: HashSet<*const Value> = HashSet::new();
        let mut next = 0;
        while let Some(&schema) = found.get(next) {
            let branches = keywords.iter().filter_map(|keyword| schema.node.get(keyword)?.as_array()).flatten();
            let reached = schema.target().into_iter().chain(branches.map(|branch| schema.at(branch)));
            found.extend(reached.filter(|part| !std::ptr::eq(part.node, self.node) && seen.insert(part.node)));
            next += 1;
        }
        found
    }

    /// The nodes that all hold for a value.
    pub fn conjuncts(self) -> Vec<Self> {
        self.reach(&["allOf"])
    }

    /// The nodes that may hold for a value, the branches of unions included.
    fn parts(self) -> Vec<Self> {
        self.reach(&["allOf", "anyOf", "oneOf"])
    }

    /// The nearest value of a keyword, such as `default` or `format`.
    pub fn keyword(self, keyword: &str) -> Option<&'a Value> {
        self.node.get(keyword).or_else(|| self.parts().into_iter().find_map(|part| part.node.get(keyword)))
    }

    pub fn description(self) -> Option<&'a str> {
        self.keyword("description")?.as_str()
    }

    /// The kinds of value that the schema speaks of, `null` aside. Empty means that it does not say.
    pub fn kinds(self) -> Vec<Kind> {
        let mut kinds = Vec::new();
        for Self { node, .. } in self.parts() {
            let stated: Vec<Kind> = match &node["type"] {
                Value::String(name) => Kind::named(name).into_iter().collect(),
                Value::Array(names) => names.iter().filter_map(|name| Kind::named(name.as_str()?)).collect(),
                _ if node.get("properties").is_some() => vec![Kind::Object],
                _ if node.get("items").is_some() => vec![Kind::Array],
                _ => listed_values(node).map(Kind::of).collect(),
            };
            for kind in stated {
                if kind != Kind::Null && !kinds.contains(&kind) {
                    kinds.push(kind);
                }
            }
        }
        kinds
    }

    /// The one kind of value that the schema speaks of, `null` aside.
    pub fn kind(self) -> Option<Kind> {
        match self.kinds().as_slice() {
            [only] => Some(*only),
            _ => None,
        }
    }

    /// The values that `enum` and `const` name, `null` aside.
    pub fn choices(self) -> Vec<&'a Value> {
        self.parts().into_iter().flat_map(|part| listed_values(part.node)).filter(|value| !value.is_null()).collect()
    }

    /// The declared properties, in their written order. Of a union, those of every branch.
    pub fn fields(self) -> Vec<Field<'a>> {
        let parts = self.parts();
        let mut fields: IndexMap<&str, Field<'a>> = IndexMap::new();
        for part in &parts {
            for (name, node) in part.node["properties"].as_object().into_iter().flatten() {
                fields.entry(name).or_insert(Field { name, schema: part.at(node), required: false });
            }
        }
        // A nullable object is a union with one shape, whose `required` holds whenever there is an object.
        let has_one_shape = parts.iter().filter(|part| part.node.get("properties").is_some()).count() == 1;
        for part in if has_one_shape { parts } else { self.conjuncts() } {
            for name in part.node["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
                if let Some(field) = fields.get_mut(name) {
                    field.required = true;
                }
            }
        }
        fields.into_values().collect()
    }

    /// The schema of a list's elements.
    pub fn items(self) -> Option<Self> {
        self.parts()
            .into_iter()
            .find_map(|part| Some(part.at(part.node.get("items").filter(|items| !items.is_array())?)))
    }

    /// The schema of one field or element: [`Self::ANY`] where nothing is declared.
    #[must_use]
    pub fn child(self, segment: &Segment) -> Self {
        let parts = self.parts();
        let declared = parts.iter().find_map(|part| {
            let node = match segment {
                Segment::Key(key) => part.node["properties"].get(key),
                Segment::Index(index) => part.node["prefixItems"].get(index),
            };
            node.map(|node| part.at(node))
        });
        let others = || match segment {
            Segment::Key(_) => parts.iter().find_map(|part| {
                Some(part.at(part.node.get("additionalProperties").filter(|others| others.is_object())?))
            }),
            Segment::Index(_) => self.items(),
        };
        declared.or_else(others).unwrap_or(Self::ANY)
    }

    #[must_use]
    pub fn descend(self, path: &Path) -> Self {
        path.0.iter().fold(self, Self::child)
    }
}

fn listed_values(node: &Value) -> impl Iterator<Item = &Value> {
    node["enum"].as_array().into_iter().flatten().chain(node.get("const"))
}
