//! Media types, by how Planwire writes and reads them.

/// In order of preference.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Media {
    PlainJson,
    /// Such as `application/merge-patch+json`.
    OtherJson,
    /// `*/*` and the like, which generators write for JSON.
    Any,
    Form,
    Multipart,
    Text,
    Binary,
}

impl Media {
    pub fn of(written: &str) -> Self {
        match written.split(';').next().unwrap_or_default().trim().to_ascii_lowercase().as_str() {
            "application/json" => Self::PlainJson,
            "*/*" | "application/*" | "application/*+json" => Self::Any,
            "application/x-www-form-urlencoded" => Self::Form,
            "multipart/form-data" => Self::Multipart,
            other if other.ends_with("+json") || other.ends_with("/json") => Self::OtherJson,
            other if other.starts_with("text/") || other.ends_with("xml") || other.ends_with("yaml") => Self::Text,
            _ => Self::Binary,
        }
    }

    pub fn is_json(self) -> bool {
        self <= Self::Any
    }
}

/// The `consumes` or `produces` of a 2.0 operation.
pub(super) fn listed<'a>(key: &str, operation: &'a serde_json::Value, root: &'a serde_json::Value) -> Vec<&'a str> {
    let types = super::description::list(operation.get(key).unwrap_or(&root[key]));
    types.iter().filter_map(serde_json::Value::as_str).collect()
}
