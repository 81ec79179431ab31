//! A schema read as the tree of fields that the Input and Output panels show.

use planwire_value::Path;
use planwire_value::schema::{Field, Kind, Schema};
use serde_json::{Value, json};

use crate::form::types;

const CHOICE: &str = "choice";
const CHOICES: &str = "list of choice";

/// The types that a field can be given.
pub fn field_types() -> Vec<(&'static str, Value)> {
    let choice = json!({"type": "string", "enum": ["option"]});
    let mut all = types().to_vec();
    all.insert(all.len() - 1, (CHOICES, json!({"type": "array", "items": choice})));
    all.insert(4, (CHOICE, choice));
    all
}

#[derive(Clone, Default, PartialEq)]
pub struct Row {
    /// The field's place in a value, where `[0]` stands for every element of a list.
    pub at: Path,
    pub name: String,
    pub type_label: String,
    pub description: String,
    pub is_required: bool,
    /// The place of what `inside` describes: the field itself, or its elements.
    pub content: Path,
    pub inside: Inside,
    pub fields: Vec<Row>,
    pub options: Vec<Value>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Inside {
    #[default]
    Nothing,
    Fields,
    Options,
    /// Fields or options that come through a `$ref` or a union, and so may belong to other fields too.
    Composed,
}

pub fn is_composed(node: &Value) -> bool {
    ["$ref", "allOf", "anyOf", "oneOf"].iter().any(|keyword| node.get(keyword).is_some())
}

/// The fields of the object at `owner`. `$ref`s are not followed downwards, so the tree is no deeper than the document.
pub fn rows(schema: Schema<'_>, owner: &Path) -> Vec<Row> {
    let row = |field: Field<'_>| {
        let mut row = Row {
            at: owner.join(field.name),
            name: field.name.to_owned(),
            type_label: field.schema.label(),
            description: field.schema.node["description"].as_str().unwrap_or_default().to_owned(),
            is_required: field.required,
            content: owner.join(field.name),
            ..Row::default()
        };
        let (mut content, mut composed) = (field.schema, is_composed(field.schema.node));
        if let Some(items) = content.items().filter(|_| content.kind() == Some(Kind::Array)) {
            (content, composed) = (items, composed || is_composed(items.node));
            row.content = row.at.join(0);
        }
        match (content.node["enum"].as_array(), content.kind()) {
            _ if composed && (content.kind() == Some(Kind::Object) || !content.choices().is_empty()) => {
                row.inside = Inside::Composed;
            }
            (Some(options), _) if !composed => {
                (row.inside, row.options) = (Inside::Options, options.clone());
                row.type_label = if row.content == row.at { CHOICE } else { CHOICES }.to_owned();
            }
            (_, Some(Kind::Object)) => (row.inside, row.fields) = (Inside::Fields, rows(content, &row.content)),
            _ => {}
        }
        row
    };
    schema.fields().into_iter().map(row).collect()
}

/// The row that these positions lead to, one for each level. Unlike a path, they stay true through a rename.
pub fn row_at<'a>(rows: &'a [Row], trail: &[usize]) -> Option<&'a Row> {
    let (first, rest) = trail.split_first()?;
    rest.iter().try_fold(rows.get(*first)?, |row, index| row.fields.get(*index))
}
