//! A tool as its form holds it. Whatever the form has no field for is kept as it was.

use planwire_document::rename::{self, Holder, Refusal, Side};
use planwire_document::{Document, Edit, Tool, edit::EditError, http::EndpointError, tool::BINDING_KEYS};
use planwire_value::{Path, schema::Schema, text::as_text};
use serde_json::{Map, Value, json};

use crate::form::types;

/// A header, an argument or a result field.
#[derive(Clone, Default, PartialEq)]
pub struct Row {
    pub name: String,
    /// A header's value, or the label of a field's type.
    pub value: String,
    pub required: bool,
    /// Whether the URL brought the row, and the user has not changed it since.
    pub is_from_url: bool,
    /// The field's schema and its label when the form opened. It is kept unless the type is changed.
    original: Option<(String, Value)>,
    /// The field's name when the form opened.
    was: Option<String>,
}

impl Row {
    pub fn new(value: &str) -> Self {
        Self { value: value.to_owned(), required: true, ..Self::default() }
    }

    fn schema(&self) -> Value {
        let kept = self.original.clone().filter(|(label, _)| *label == self.value).map(|(_, schema)| schema);
        let chosen = || types().into_iter().find(|(label, _)| *label == self.value).map(|(_, schema)| schema);
        kept.or_else(chosen).unwrap_or_else(|| json!({}))
    }
}

#[derive(Clone, PartialEq)]
pub struct Draft {
    json: Value,
    pub name: String,
    pub description: String,
    pub method: String,
    pub url: String,
    pub headers: Vec<Row>,
    pub inputs: Vec<Row>,
    pub outputs: Vec<Row>,
}

/// Why a tool cannot be saved.
#[derive(Debug, thiserror::Error)]
pub enum DraftError {
    #[error("Give the tool a name, such as `get_forecast`.")]
    NoName,
    #[error("There is a tool `{0}` already. Choose another name.")]
    NameTaken(String),
    #[error("Give the URL that the tool calls.")]
    NoUrl,
    #[error("`{0}` is listed twice.")]
    Repeated(String),
    #[error(transparent)]
    Binding(EndpointError),
    #[error(transparent)]
    Rename(#[from] Refusal),
    #[error(transparent)]
    Edit(#[from] EditError),
}

fn field_rows(schema: Schema<'_>) -> Vec<Row> {
    let required = schema.node["required"].as_array();
    let row = |(name, node): (&String, &Value)| {
        let label = schema.at(node).label();
        let required = required.is_some_and(|names| names.iter().any(|listed| listed == name));
        Row {
            name: name.clone(),
            value: label.clone(),
            required,
            is_from_url: false,
            original: Some((label, node.clone())),
            was: Some(name.clone()),
        }
    };
    schema.node["properties"].as_object().into_iter().flatten().map(row).collect()
}

fn named(rows: &[Row]) -> impl Iterator<Item = (&str, &Row)> {
    rows.iter().map(|row| (row.name.trim(), row)).filter(|(name, _)| !name.is_empty())
}

/// The old and the new name of each field that is renamed. One whose old name a new field has taken is not.
fn renames(rows: &[Row]) -> impl Iterator<Item = (&str, &str)> {
    let changed = named(rows).filter_map(|(name, row)| Some((row.was.as_deref().filter(|was| *was != name)?, name)));
    changed.filter(|(was, _)| named(rows).all(|(name, row)| name != *was || row.was.is_some()))
}

/// Each row under the name that it has until the renames are made.
fn unrenamed(rows: &[Row]) -> impl Iterator<Item = (&str, &Row)> {
    named(rows).map(|(name, row)| (renames(rows).find(|(_, new)| *new == name).map_or(name, |(was, _)| was), row))
}

impl Draft {
    pub fn new(document: &Document, json: Value) -> Self {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let header = |(name, value): (&String, &Value)| Row { name: name.clone(), ..Row::new(&as_text(value)) };
        Self {
            name: text(&json["name"]),
            description: text(&json["description"]),
            method: json["http"]["method"].as_str().unwrap_or("GET").to_ascii_uppercase(),
            url: text(&json["http"]["url"]),
            headers: json["http"]["headers"].as_object().into_iter().flatten().map(header).collect(),
            inputs: field_rows(document.schema(json.get("input_schema"))),
            outputs: field_rows(document.schema(json.get("output_schema"))),
            json,
        }
    }

    /// Takes on JSON that has been made from its own. A field that has taken another's place is that field, renamed.
    pub fn reread(&mut self, document: &Document, json: Value) {
        let mut new = Self::new(document, json);
        for (old, rows) in [(&self.inputs, &mut new.inputs), (&self.outputs, &mut new.outputs)] {
            let names = Vec::from_iter(rows.iter().map(|row| row.name.clone()));
            for (index, row) in rows.iter_mut().enumerate() {
                let replaced = old.get(index).filter(|it| old.len() == names.len() && !names.contains(&it.name));
                row.was = old.iter().find(|it| it.name.trim() == row.name).or(replaced).and_then(|it| it.was.clone());
            }
        }
        *self = new;
    }

    /// Whether the tool is bound by something other than `http`, so that it has no method or URL to edit.
    pub fn has_other_binding(&self) -> bool {
        let tool = Tool::new(self.json.as_object().cloned().unwrap_or_default());
        tool.binding().is_some_and(|(key, _)| key != "http")
    }

    /// Gives each name between braces in the URL an argument, and drops those that an earlier URL gave.
    pub fn declare_url_arguments(&mut self) {
        let names = self.url.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        let names: Vec<&str> = names.filter(|name| !name.is_empty() && !name.starts_with("secret:")).collect();
        // A placeholder follows its argument's rename, so it stands for that under either name.
        let own = self.inputs.iter().filter(|row| !row.is_from_url);
        let own =
            Vec::from_iter(own.flat_map(|row| row.was.iter().chain([&row.name])).map(|name| name.trim().to_owned()));
        let names = Vec::from_iter(names.into_iter().filter(|name| own.iter().all(|declared| declared != name)));
        self.inputs.retain(|row| !row.is_from_url || names.contains(&row.name.as_str()));
        for name in names {
            if named(&self.inputs).all(|(declared, _)| declared != name) {
                self.inputs.push(Row { name: name.to_owned(), is_from_url: true, ..Row::new("text") });
            }
        }
    }

    /// The old and the new name of each argument and result field that saving renames.
    pub fn renames(&self) -> impl Iterator<Item = (&str, &str)> {
        renames(&self.inputs).chain(renames(&self.outputs))
    }

    /// The tool as it would be saved.
    pub fn to_json(&self) -> Value {
        let mut alone = Document::default();
        let saved = self.putting(&mut alone).ok().and_then(|_| Some(alone.tools().first()?.json().clone()));
        saved.unwrap_or_else(|| self.before_renames())
    }

    /// Puts the tool in `document`, and then renames its fields, so that all that names them follows. Gives those edits.
    fn putting(&self, document: &mut Document) -> Result<Vec<Edit>, DraftError> {
        let mut edits = vec![Edit::PutTools { tools: vec![self.before_renames()] }];
        document.apply(&edits[0])?;
        for (side, rows) in [(Side::Input, &self.inputs), (Side::Output, &self.outputs)] {
            for (old, new) in renames(rows) {
                let holder = Holder::Tool(self.name.trim().to_owned(), side);
                let edit = rename::field(document, &holder, &Path::default(), old, new)?;
                document.apply(&edit)?;
                edits.push(edit);
            }
        }
        Ok(edits)
    }

    fn before_renames(&self) -> Value {
        let mut json = self.json.clone();
        let mut put = |path: Path, value: Option<Value>| match value {
            Some(value) => path.set(&mut json, value),
            None => drop(path.remove(&mut json)),
        };
        put(Path::key("name"), Some(self.name.trim().into()));
        put(Path::key("description"), Some(self.description.trim().into()));
        for (key, rows) in [("input_schema", &self.inputs), ("output_schema", &self.outputs)] {
            let properties: Map<String, Value> =
                unrenamed(rows).map(|(name, row)| (name.to_owned(), row.schema())).collect();
            let required: Vec<&str> = unrenamed(rows).filter(|(_, row)| row.required).map(|(name, _)| name).collect();
            if !properties.is_empty() || self.json[key].get("properties").is_some() {
                put(Path::key(key).join("type"), Some(self.json[key].get("type").cloned().unwrap_or("object".into())));
                put(Path::key(key).join("properties"), Some(properties.into()));
                put(Path::key(key).join("required"), (!required.is_empty()).then(|| required.into()));
            }
        }
        if !self.url.trim().is_empty() || self.json.get("http").is_some() {
            let headers: Map<String, Value> =
                named(&self.headers).map(|(name, row)| (name.to_owned(), row.value.trim().into())).collect();
            put(Path::key("http").join("method"), Some(self.method.as_str().into()));
            put(Path::key("http").join("url"), Some(self.url.trim().into()));
            put(Path::key("http").join("headers"), (!headers.is_empty()).then(|| headers.into()));
        }
        // An argument that is taken out is no longer sent.
        let was_declared = self.json["input_schema"]["properties"].as_object().into_iter().flatten();
        for (gone, _) in was_declared
            .filter(|(name, _)| named(&self.inputs).chain(unrenamed(&self.inputs)).all(|(kept, _)| kept != *name))
        {
            put(Path::key("http").join("defaults").join(gone.as_str()), None);
        }
        json
    }

    /// The edit that saves the tool in place of the one called `old_name`, or what is wrong with it.
    pub fn saving(&self, document: &Document, old_name: Option<&str>) -> Result<Edit, DraftError> {
        let name = self.name.trim();
        if name.is_empty() {
            return Err(DraftError::NoName);
        }
        if old_name != Some(name) && document.declared_tool(name).is_some() {
            return Err(DraftError::NameTaken(name.to_owned()));
        }
        if old_name.is_none() && self.url.trim().is_empty() && !self.has_other_binding() {
            return Err(DraftError::NoUrl);
        }
        for rows in [&self.headers, &self.inputs, &self.outputs] {
            let mut seen = std::collections::HashSet::new();
            if let Some((repeated, _)) = named(rows).find(|(name, _)| !seen.insert(*name)) {
                return Err(DraftError::Repeated(repeated.to_owned()));
            }
        }
        let mut edits =
            Vec::from_iter(old_name.map(|old| Edit::RenameTool { name: old.to_owned(), to: name.to_owned() }));
        let (mut after, mut draft) = (document.clone(), self.clone());
        edits.iter().try_for_each(|edit| after.apply(edit))?;
        // The new name may have changed the tool's own binding, which the form holds as it was.
        for key in BINDING_KEYS {
            let [old, new] = [old_name.and_then(|old| document.declared_tool(old)), after.declared_tool(name)]
                .map(|tool| tool.and_then(|tool| tool.json().get(key)));
            if let Some((held, new)) = draft.json.get_mut(key).filter(|held| old == Some(held)).zip(new) {
                held.clone_from(new);
            }
        }
        edits.extend(draft.putting(&mut after)?);
        Ok(Edit::Batch { edits })
    }
}
