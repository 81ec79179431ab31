//! A field's or an option's new name, and what that does to a value, a path and a schema.

use planwire_language::escape_all;
use planwire_value::schema::Schema;
use planwire_value::schema::shape::follow;
use planwire_value::{Path, Segment};
use serde_json::{Map, Value};

use super::spots::Spots;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Change {
    Field { old: String, new: String },
    Option { old: Value, new: Value },
}

impl Change {
    /// The new name of the field `name` of a value with these spots, if it gets one.
    pub fn of_field(&self, name: &str, spots: &Spots) -> Option<&str> {
        match self {
            Self::Field { old, new } if old == name && spots.is_here() => Some(new),
            _ => None,
        }
    }

    pub fn of_option(&self, value: &Value, spots: &Spots) -> Option<&Value> {
        match self {
            Self::Option { old, new } if old == value && spots.is_here() => Some(new),
            _ => None,
        }
    }

    /// As a step has to spell it, where text may be taken for a reference.
    pub fn escaped(&self) -> Self {
        match self {
            Self::Field { .. } => self.clone(),
            Self::Option { old, new } => Self::Option { old: escape_all(old), new: escape_all(new) },
        }
    }

    pub fn in_value(&self, value: &mut Value, spots: &Spots) {
        match value {
            _ if spots.is_empty() => {}
            Value::Object(fields) => {
                fields.iter_mut().for_each(|(name, field)| self.in_value(field, &spots.key(name)));
                self.in_keys(fields, spots);
            }
            Value::Array(items) => {
                items.iter_mut().enumerate().for_each(|(index, item)| self.in_value(item, &spots.position(index)));
            }
            _ => {
                if let Some(new) = self.of_option(value, spots) {
                    value.clone_from(new);
                }
            }
        }
    }

    pub fn in_keys(&self, fields: &mut Map<String, Value>, spots: &Spots) {
        if let (Self::Field { old, new }, true) = (self, spots.is_here()) {
            rename_key(fields, old, new);
        }
    }

    /// For text that is the name of a field.
    pub fn in_name(&self, name: &mut Value, spots: &Spots) {
        if let Some(new) = name.as_str().and_then(|name| self.of_field(name, spots)) {
            *name = new.into();
        }
    }

    pub fn in_path(&self, path: &Path, spots: &Spots) -> Path {
        let mut spots = spots.clone();
        let segment = |segment: &Segment| {
            let new = if let Segment::Key(name) = segment { self.of_field(name, &spots) } else { None };
            spots = spots.enter(segment);
            new.map_or_else(|| segment.clone(), Segment::from)
        };
        Path(path.0.iter().map(segment).collect())
    }

    /// What lies behind a `$ref` stays, as other schemas may share it.
    pub fn in_schema(&self, schema: &mut Value, spots: &Spots) {
        for (keyword, held) in schema.as_object_mut().filter(|_| !spots.is_empty()).into_iter().flatten() {
            match (keyword.as_str(), held) {
                ("default" | "const", value) => self.in_value(value, spots),
                ("enum" | "examples", values) => self.in_value(values, &spots.clone().listed()),
                ("required", Value::Array(names)) => names.iter_mut().for_each(|name| self.in_name(name, spots)),
                ("items", items) => self.in_schema(items, &spots.elements()),
                ("allOf" | "anyOf" | "oneOf", Value::Array(parts)) => {
                    parts.iter_mut().for_each(|part| self.in_schema(part, spots));
                }
                ("properties", Value::Object(fields)) => {
                    fields.iter_mut().for_each(|(name, field)| self.in_schema(field, &spots.key(name)));
                    self.in_keys(fields, spots);
                }
                _ => {}
            }
        }
    }

    /// Whether the schema has the old name at this spot, and whether it has the new one.
    pub fn is_declared(&self, schema: Schema<'_>, spot: &Path) -> [bool; 2] {
        let shapes = follow(schema, spot).map(|place| place.shapes).unwrap_or_default();
        match self {
            Self::Field { old, new } => [old, new].map(|name| shapes.iter().any(|shape| shape.declares(name))),
            Self::Option { old, new } => {
                [old, new].map(|value| shapes.iter().flat_map(|shape| &shape.values).any(|all| all.contains(&value)))
            }
        }
    }
}

/// Keeps the key's place among the others. Where `new` is there already, both stay, so that no value is lost.
pub(super) fn rename_key(fields: &mut Map<String, Value>, old: &str, new: &str) {
    if fields.contains_key(old) && !fields.contains_key(new) {
        let renamed = |(name, field): (String, Value)| (if name == old { new.to_owned() } else { name }, field);
        *fields = std::mem::take(fields).into_iter().map(renamed).collect();
    }
}
