//! A tool as the matcher sees it: the terms of its name, of its description, and of each value that it takes or gives.

use std::sync::LazyLock;

use planwire_document::{Document, Tool};
use planwire_value::schema::{Kind, Schema};
use planwire_value::{Path, Segment};
use serde_json::Value;

use super::terms::{Term, has_any, terms};

const DEEPEST: usize = 4;
const MOST_PORTS: usize = 96;

static VAGUE: LazyLock<Vec<Term>> =
    LazyLock::new(|| terms("data information detail list result name id type value description default unit unique"));

#[derive(Default)]
pub struct Profile<'a> {
    pub tool: Option<&'a Tool>,
    pub name: Vec<Term>,
    pub description: Vec<Term>,
    pub inputs: Vec<Port<'a>>,
    pub outputs: Vec<Port<'a>>,
}

/// An argument or a result, or a field inside one.
pub struct Port<'a> {
    pub path: Path,
    pub schema: Schema<'a>,
    pub kind: Option<Kind>,
    /// Along the whole path.
    pub is_required: bool,
    pub name: Vec<Term>,
    pub description: Vec<Term>,
    /// Its name, its description and the names of the fields that it lies in.
    pub all: Vec<Term>,
    /// Those of them that say what the value is about, as "data" and "list" do not.
    pub topic: Vec<Term>,
    pub is_id: bool,
    pub has_choices: bool,
    /// Whether its description gives examples or a format, as that of a value that people type does.
    pub is_typed_in: bool,
}

impl<'a> Profile<'a> {
    /// `document` has the shared definitions, without which a `$ref` to one says nothing.
    pub fn of_tool(tool: &'a Tool, document: Option<&'a Document>) -> Self {
        let definitions = document.and_then(|document| document.field("definitions"));
        let schema = |root: Option<&'a Value>| root.map(|root| Schema::new(root, definitions));
        Self {
            tool: Some(tool),
            description: terms(tool.description()),
            ..Self::new(tool.name(), schema(tool.input_schema()), schema(tool.output_schema()))
        }
    }

    pub fn new(name: &str, takes: Option<Schema<'a>>, gives: Option<Schema<'a>>) -> Self {
        let inputs = takes.map(|schema| ports(schema, false)).unwrap_or_default();
        let outputs = gives.map(|schema| ports(schema, true)).unwrap_or_default();
        Self { name: terms(name), inputs, outputs, ..Self::default() }
    }
}

impl<'a> Port<'a> {
    pub fn new(path: Path, schema: Schema<'a>, is_required: bool) -> Self {
        let mut names = path.0.iter().rev().filter_map(|segment| match segment {
            Segment::Key(key) => Some(key.as_str()),
            Segment::Index(_) => None,
        });
        let (own, parent) = (names.next().unwrap_or_default(), names.next().unwrap_or_default());
        let text = schema.keyword("description").and_then(Value::as_str).unwrap_or_default();
        let (name, description) = (terms(own), terms(text));
        let mut all = name.clone();
        for term in description.iter().copied().chain(terms(parent)) {
            if !all.contains(&term) {
                all.push(term);
            }
        }
        Self {
            topic: all.iter().copied().filter(|term| !VAGUE.contains(term)).collect(),
            has_choices: !schema.choices().is_empty(),
            is_id: has_any(&all, "id"),
            is_typed_in: ["such as", "e.g", "format", "example"].iter().any(|sign| text.contains(&format!(" {sign}"))),
            kind: schema.kind(),
            path,
            schema,
            is_required,
            name,
            description,
            all,
        }
    }

    pub fn is_in_list(&self) -> bool {
        self.path.0.contains(&Segment::Index(0))
    }

    /// Whether one lies inside the other, or they are the same.
    pub fn overlaps(&self, path: &Path) -> bool {
        self.path.starts_with(path) || path.starts_with(&self.path)
    }
}

/// Outer ones first. A result is read through the first element of its lists; an argument is filled only through
/// objects that must be there.
fn ports(schema: Schema<'_>, is_result: bool) -> Vec<Port<'_>> {
    let mut ports = vec![Port::new(Path::default(), schema, true)];
    let mut next = 0;
    while let Some(parent) = ports.get(next).filter(|parent| parent.path.0.len() < DEEPEST) {
        next += 1;
        let element = (is_result && parent.kind == Some(Kind::Array)).then(|| parent.schema.items()).flatten();
        let (path, holder) = element.map_or((parent.path.clone(), parent.schema), |item| (parent.path.join(0), item));
        let is_required = parent.is_required;
        if (is_result || is_required) && matches!(parent.kind, None | Some(Kind::Object | Kind::Array)) {
            for field in holder.fields().into_iter().take(MOST_PORTS.saturating_sub(ports.len())) {
                ports.push(Port::new(path.join(field.name), field.schema, is_required && field.required));
            }
        }
    }
    if !is_result || (ports.len() > 1 && schema.kind() != Some(Kind::Array)) {
        ports.remove(0);
    }
    ports
}
