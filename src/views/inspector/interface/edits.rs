//! Changes to the fields of an input or an output, as edits that keep their wires.

use planwire_document::rename::Side;
use planwire_document::{Document, Edit, INPUT_ID, OUTPUT_ID, fresh_id};
use planwire_language::Reference;
use planwire_value::{Path, Segment};
use serde_json::{Map, Value, json};

use super::holder::Holder;
use super::rows::{Inside, Row, is_composed, rows};
use super::values::objects_at;

/// A schema, taken out of a document to be changed.
pub struct Fields {
    holder: Holder,
    document: Document,
    schema: Value,
}

impl Holder {
    /// Without a schema, the fields that are wired stand in for one, so that declaring another does not disown them.
    pub fn fields(&self, document: &Document) -> Fields {
        let implied = || {
            let names: Vec<&String> = match self {
                Self::Workflow(Side::Output) => document
                    .step(OUTPUT_ID)
                    .and_then(|step| step.args().as_object())
                    .into_iter()
                    .flat_map(Map::keys)
                    .collect(),
                Self::Workflow(Side::Input) => document
                    .steps()
                    .iter()
                    .flat_map(|step| step.references())
                    .filter_map(|(_, wire)| input_field(wire))
                    .collect(),
                Self::Reply(_) | Self::Agent(..) => Vec::new(),
            };
            json!({"type": "object", "properties": Value::from_iter(names.into_iter().map(|name| (name, json!({}))))})
        };
        let schema = self.schema(document).cloned().unwrap_or_else(implied);
        Fields { holder: self.clone(), document: document.clone(), schema }
    }
}

fn input_field(wire: &Reference) -> Option<&String> {
    match wire.path.0.first()? {
        Segment::Key(name) if wire.step == INPUT_ID => Some(name),
        _ => None,
    }
}

/// Where a schema describes this place in a value.
fn node_of(at: &[Segment]) -> Path {
    let steps = |segment: &Segment| match segment {
        Segment::Key(_) => vec!["properties".into(), segment.clone()],
        Segment::Index(_) => vec!["items".into()],
    };
    Path(at.iter().flat_map(steps).collect())
}

/// Places are those in a value, as in [`Row`]. An `owner` is the place of an object that has fields.
impl Fields {
    pub fn rows(&self) -> Vec<Row> {
        rows(self.document.schema(Some(&self.schema)), &Path::default())
    }

    /// Whether the schema is an object that lists its fields itself, as rows can show it.
    pub fn are_plain(&self) -> bool {
        self.schema.is_object()
            && !is_composed(&self.schema)
            && self.schema.get("type").is_none_or(|kind| kind == "object")
    }

    pub fn has(&self, at: &Path) -> bool {
        node_of(&at.0).get(&self.schema).is_some()
    }

    fn keyword(&mut self, at: &Path, keyword: &str) -> Option<&mut Value> {
        node_of(&at.0).join(keyword).get_mut(&mut self.schema)
    }

    fn set_keyword(&mut self, at: &Path, keyword: &str, value: Option<Value>) {
        let place = node_of(&at.0).join(keyword);
        match value {
            Some(value) => place.set(&mut self.schema, value),
            None => drop(place.remove(&mut self.schema)),
        }
    }

    fn required(&mut self, owner: &Path) -> impl Iterator<Item = &mut Value> {
        self.keyword(owner, "required").and_then(Value::as_array_mut).into_iter().flatten()
    }

    fn saved(self) -> Edit {
        self.holder.saving(&self.document, Some(self.schema))
    }

    fn mark_required(&mut self, owner: &Path, name: &str, is_required: bool) {
        let mut names: Vec<Value> = self.required(owner).filter(|other| *other != name).map(Value::take).collect();
        names.extend(is_required.then(|| name.into()));
        self.set_keyword(owner, "required", (!names.is_empty()).then(|| names.into()));
    }

    /// Makes `change` to the object at `owner` in its own default, and in the defaults of all that holds it.
    fn change_defaults(&mut self, owner: &Path, change: impl Fn(&mut Map<String, Value>)) {
        for depth in 0..=owner.0.len() {
            let (holder, rest) = owner.0.split_at(depth);
            let default = node_of(holder).join("default").get_mut(&mut self.schema);
            default.into_iter().flat_map(|default| objects_at(default, rest)).for_each(&change);
        }
    }

    pub fn add(mut self, owner: &Path) -> Edit {
        let name = fresh_id("field", |name| self.has(&owner.join(name)));
        self.set_keyword(&owner.join(name.as_str()), "type", Some("string".into()));
        self.mark_required(owner, &name, true);
        self.saved()
    }

    pub fn require(mut self, row: &Row, is_required: bool) -> Edit {
        self.mark_required(&row.at.parent().unwrap_or_default(), &row.name, is_required);
        self.saved()
    }

    pub fn describe(mut self, at: &Path, text: &str) -> Edit {
        self.set_keyword(at, "description", (!text.is_empty()).then(|| text.into()));
        self.saved()
    }

    /// All that the schema says of a field.
    pub fn node(&self, row: &Row) -> Value {
        node_of(&row.at.0).get(&self.schema).cloned().unwrap_or_default()
    }

    /// Keeps the title and description, and between one and a list of them, the fields or options. The other keywords
    /// spoke of the old type. `earlier` is the field's [`Self::node`] when it last had the new type.
    pub fn retype(mut self, row: &Row, new: Value, earlier: Option<Value>) -> Edit {
        let mut new = earlier.filter(Value::is_object).unwrap_or(new);
        let content = if new["items"].is_object() { &mut new["items"] } else { &mut new };
        let kept: &[&str] = match row.inside {
            Inside::Fields if content["type"] == "object" => &["properties", "required", "additionalProperties"],
            Inside::Options if content.get("enum").is_some() => {
                *content = json!({});
                &["type", "enum"]
            }
            _ => &[],
        };
        let mut carry = |from: &Path, keywords: &[&str], to: &mut Value| {
            for keyword in keywords {
                if let Some(value) = self.keyword(from, keyword) {
                    to[keyword] = value.take();
                }
            }
        };
        carry(&row.content, kept, content);
        carry(&row.at, &["title", "description"], &mut new);
        node_of(&row.at.0).set(&mut self.schema, new);
        self.saved()
    }

    /// The wires from a removed input stay, for the checker to point at. A removed output takes its mapping along.
    pub fn remove(mut self, row: &Row) -> Edit {
        let owner = row.at.parent().unwrap_or_default();
        let remove = |fields: &mut Map<String, Value>| drop(fields.shift_remove(&row.name));
        node_of(&row.at.0).remove(&mut self.schema);
        self.mark_required(&owner, &row.name, false);
        self.change_defaults(&owner, remove);
        let is_last = self.keyword(&owner, "properties").is_none_or(|all| *all == json!({}));
        if is_last && !owner.is_empty() {
            // An object that lists no fields may hold any, as it did before it was given one.
            self.set_keyword(&owner, "properties", None);
        }
        let (holder, document) = (&self.holder, &self.document);
        let mapped = document.step(OUTPUT_ID).and_then(|step| step.args().as_object());
        let unmap = if *holder == Holder::Workflow(Side::Output)
            && owner.is_empty()
            && mapped.is_some_and(|all| all.keys().all(|other| *other == row.name))
        {
            vec![Edit::RemoveSteps { steps: vec![OUTPUT_ID.to_owned()] }]
        } else {
            holder.remapping(document, &owner, &remove)
        };
        let value = (holder.is_input() || !is_last || !owner.is_empty()).then_some(self.schema);
        let save = holder.saving(document, value);
        Edit::Batch { edits: [save].into_iter().chain(unmap).collect() }
    }

    pub fn add_option(self, row: &Row) -> Edit {
        let is_taken = |option: Value| row.options.contains(&option);
        let new = if are_numbers(&row.options) {
            (1..).find(|number| !is_taken(json!(number))).into()
        } else {
            fresh_id("option", |name| is_taken(name.into())).into()
        };
        self.set_option(row, row.options.len(), Some(new))
    }

    /// Adds an option past the last or, with `None`, removes one, from a default too.
    pub fn set_option(mut self, row: &Row, index: usize, new: Option<Value>) -> Edit {
        let old = row.options.get(index);
        let follow = |value: Value| if Some(&value) == old { new.clone() } else { Some(value) };
        if let Some(default) = self.keyword(&row.at, "default").map(Value::take) {
            let default = match default {
                Value::Array(several) if row.content != row.at => {
                    Some(several.into_iter().filter_map(follow).collect())
                }
                one => follow(one),
            };
            self.set_keyword(&row.at, "default", default);
        }
        let mut options = row.options.clone();
        options.splice(index.min(options.len())..(index + 1).min(options.len()), new);
        self.set_keyword(&row.content, "enum", Some(options.into()));
        self.saved()
    }
}

pub fn are_numbers(options: &[Value]) -> bool {
    options.iter().any(Value::is_number) && !options.iter().any(Value::is_string)
}
