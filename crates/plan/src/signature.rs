//! Schemas written as short type signatures, which models follow better than JSON Schema.

use std::collections::HashSet;

use indexmap::IndexSet;
use planwire_document::{Document, Tool};
use planwire_value::path::is_word_char;
use planwire_value::schema::{Field, Kind, Schema, shared_definition_name};
use planwire_value::text::words;
use serde_json::Value;

use crate::wording::{plain, summary};

const LONGEST_TOOL_NOTE: usize = 400;
const LONGEST_SUMMARY: usize = 100;
const LONGEST_FIELD_NOTE: usize = 120;
const MOST_BRANCHES: usize = 4;
/// Unions that hold one another would otherwise be followed without end.
const DEEPEST_UNION: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Detail {
    /// Every argument with its type, and no notes on them.
    Brief,
    Full,
}

impl Detail {
    /// How deep a type is followed, how many lists and objects it may show in all, and how many of a field's choices.
    fn limits(self) -> (usize, usize, usize) {
        match self {
            Self::Brief => (2, 10, 8),
            Self::Full => (4, 40, 30),
        }
    }
}

/// A type that is written out once, and elsewhere only named.
#[derive(Debug, Clone)]
pub(super) struct Named<'a> {
    pub name: String,
    pub schema: Schema<'a>,
}

#[derive(Debug, Default)]
pub(super) struct Written<'a> {
    pub text: String,
    pub mentions: Vec<Named<'a>>,
    /// Each note that the text has, after its field's name.
    pub notes: Vec<String>,
}

/// How a tool is to be written.
pub(super) struct Style<'s, 'a> {
    pub detail: Detail,
    /// A name for its result, if that has none of its own.
    pub result: Option<Named<'a>>,
    /// The notes that the model has read already, as [`Written::notes`] gives them.
    pub said: &'s HashSet<String>,
}

/// Such as `get_order(id: integer) -> Order`, with the description on a line above.
pub(super) fn tool<'a>(tool: &'a Tool, catalog: &'a Document, style: Style<'_, 'a>) -> Written<'a> {
    let paging = tool.paging();
    let unexplained: Vec<&str> =
        paging.iter().flat_map(|it| it.arguments().into_iter().chain(it.size_argument())).collect();
    let mut writer = Writer { said: Some(style.said), unexplained: &unexplained, ..Writer::naming(style.detail) };
    let args = catalog.schema(tool.input_schema());
    let is_open = args.fields().is_empty() && args.keyword("additionalProperties").is_some_and(|more| *more != false);
    let args = if is_open { "...".to_owned() } else { writer.fields(&arguments(args), 0) };
    writer.nested = 0;
    let result = match style.result {
        Some(named) => writer.mention(named),
        None => writer.shape(catalog.schema(tool.output_schema()), 0),
    };
    let description = match style.detail {
        Detail::Brief => summary(tool.description(), LONGEST_SUMMARY),
        Detail::Full => plain(tool.description(), LONGEST_TOOL_NOTE),
    };
    let mark = if paging.is_some() { " [paged]" } else { "" };
    let comment = format!("{description}{mark}");
    let comment = if comment.is_empty() { comment } else { format!("// {}\n", comment.trim_start()) };
    Written { text: format!("{comment}{}({args}) -> {result}", tool.name()), ..writer.written }
}

/// One that an optional body needs counts as required, since a plan that calls the tool mostly means to send that body.
fn arguments(schema: Schema<'_>) -> Vec<Field<'_>> {
    let companions =
        schema.keyword("dependentRequired").and_then(Value::as_object).into_iter().flat_map(|it| it.values());
    let needed: HashSet<&str> = companions.filter_map(Value::as_array).flatten().filter_map(Value::as_str).collect();
    schema
        .fields()
        .into_iter()
        .map(|field| Field { required: field.required || needed.contains(field.name), ..field })
        .collect()
}

/// Such as `Order = {id: integer, status}`.
pub(super) fn definition<'a>(named: &Named<'a>, detail: Detail) -> Written<'a> {
    let mut writer = Writer { is_definition: true, ..Writer::naming(detail) };
    let text = format!("{} = {}", named.name, writer.unnamed(named.schema, 0));
    Written { text, ..writer.written }
}

/// Such as `sort(list, field?, descending?)`.
pub(super) fn built_in(tool: &Tool, catalog: &Document) -> String {
    let name = |field: &Field<'_>| format!("{}{}", field.name, if field.required { "" } else { "?" });
    let fields: Vec<String> = catalog.schema(tool.input_schema()).fields().iter().map(name).collect();
    format!("{}({})", tool.name(), if tool.input_schema().is_none() { "...".to_owned() } else { fields.join(", ") })
}

/// Such as `city (string): The town to look up`.
pub(super) fn wanted(name: &str, schema: Schema<'_>) -> String {
    let shape = Writer { most_choices: Detail::Full.limits().2, ..Writer::new(Detail::Brief) }.shape(schema, 0);
    let note = plain(schema.description().unwrap_or_default(), LONGEST_FIELD_NOTE);
    format!("{name} ({}): {note}", shape.replace("[any]", "list")).trim_end_matches([':', ' ', '.']).to_owned()
}

/// A type with nothing left to a name.
pub(super) fn shape(schema: Schema<'_>) -> String {
    Writer::new(Detail::Full).shape(schema, 0)
}

/// As [`shape`], without notes, and only so deep that many fields still make one line.
pub(super) fn outline(schema: Schema<'_>) -> String {
    Writer { is_definition: true, ..Writer::new(Detail::Brief) }.shape(schema, 1)
}

/// The shared definition that a schema stands for, if that has fields. Simpler ones are shorter than their names.
pub(super) fn named(schema: Schema<'_>) -> Option<Named<'_>> {
    let reference = schema.node.get("$ref")?.as_str().filter(|reference| !reference.contains('#'))?;
    let (name, schema) = (shared_definition_name(reference)?, schema.target()?);
    (!schema.items().unwrap_or(schema).fields().is_empty()).then_some(Named { name, schema })
}

struct Writer<'s, 'a> {
    detail: Detail,
    most_choices: usize,
    names_types: bool,
    is_definition: bool,
    said: Option<&'s HashSet<String>>,
    /// Arguments that the instructions explain once for all tools.
    unexplained: &'s [&'s str],
    nested: usize,
    unions: usize,
    written: Written<'a>,
}

impl<'a> Writer<'_, 'a> {
    fn new(detail: Detail) -> Self {
        Self {
            detail,
            most_choices: detail.limits().2,
            names_types: false,
            is_definition: false,
            said: None,
            unexplained: &[],
            nested: 0,
            unions: 0,
            written: Written::default(),
        }
    }

    fn naming(detail: Detail) -> Self {
        Self { names_types: true, ..Self::new(detail) }
    }

    fn mention(&mut self, named: Named<'a>) -> String {
        let name = named.name.clone();
        self.written.mentions.push(named);
        name
    }

    fn shape(&mut self, schema: Schema<'a>, depth: usize) -> String {
        match named(schema).filter(|_| self.names_types) {
            Some(named) => self.mention(named),
            None => self.unnamed(schema, depth),
        }
    }

    fn unnamed(&mut self, schema: Schema<'a>, depth: usize) -> String {
        if let Some(branches) = named_branches(schema).filter(|_| self.names_types && self.unions < DEEPEST_UNION) {
            self.unions += 1;
            let shapes: IndexSet<String> = branches.into_iter().map(|branch| self.shape(branch, depth)).collect();
            self.unions -= 1;
            return alternatives(shapes.into_iter(), MOST_BRANCHES);
        }
        let choices = schema.choices();
        if !choices.is_empty() {
            return alternatives(choices.iter().map(|choice| choice.to_string()), self.most_choices);
        }
        let kinds: Vec<String> = schema.kinds().into_iter().map(|kind| self.kind(schema, kind, depth)).collect();
        if kinds.is_empty() { "any".to_owned() } else { kinds.join(" | ") }
    }

    fn kind(&mut self, schema: Schema<'a>, kind: Kind, depth: usize) -> String {
        let (deepest, most_nested, _) = self.detail.limits();
        // A definition is asked for by name, so it starts with more room.
        let deepest = deepest + 2 * usize::from(self.is_definition);
        self.nested += usize::from(kind == Kind::Object);
        match kind {
            Kind::String => match schema.keyword("format").and_then(Value::as_str) {
                Some(format) => format!("string ({format})"),
                None => "string".to_owned(),
            },
            Kind::Array => match schema.items().filter(|_| depth <= deepest) {
                Some(items) => format!("[{}]", self.shape(items, depth + 1)),
                None => "[any]".to_owned(),
            },
            Kind::Object if depth < deepest && self.nested <= most_nested && !schema.fields().is_empty() => {
                format!("{{{}}}", self.fields(&schema.fields(), depth + 1))
            }
            _ => kind.word().to_owned(),
        }
    }

    fn fields(&mut self, fields: &[Field<'a>], depth: usize) -> String {
        // Many descriptions mark nothing as required, and a mark on every field would say nothing either.
        let marks_optional = !self.is_definition || fields.iter().any(|field| field.required);
        let write = |field: &Field<'a>| {
            let Field { name, schema, required } = *field;
            let mut text = if name.chars().all(is_word_char) { name.to_owned() } else { Value::from(name).to_string() };
            text.extend((!required && marks_optional).then_some('?'));
            match self.shape(schema, depth) {
                shape if self.is_definition && ["string", "string (uri)"].contains(&shape.as_str()) => {}
                shape => text.extend([": ", &shape]),
            }
            text.extend(self.note(field).map(|note| format!(" /* {note} */")));
            text
        };
        fields.iter().map(write).collect::<Vec<_>>().join(", ")
    }

    fn note(&mut self, Field { name, schema, .. }: &Field<'a>) -> Option<String> {
        let is_wanted = match self.detail {
            Detail::Full => !self.unexplained.contains(name),
            // A number means little without its unit.
            Detail::Brief => self.is_definition && matches!(schema.kind(), Some(Kind::Integer | Kind::Number)),
        };
        // A named type's own description is not about this field.
        let description =
            if named(*schema).is_some() { schema.node["description"].as_str() } else { schema.description() };
        let note = plain(description.filter(|_| is_wanted)?, LONGEST_FIELD_NOTE).trim_end_matches('.').to_owned();
        let said = format!("{name} {note}");
        let is_idle = words(&note).iter().all(|word| words(name).contains(word))
            || self.said.is_some_and(|all| all.contains(&said))
            || (self.detail == Detail::Brief && !gives_unit(&note));
        (!is_idle).then(|| self.written.notes.push(said)).map(|()| note)
    }
}

/// As "Length in seconds" does.
fn gives_unit(note: &str) -> bool {
    words(note)
        .windows(2)
        .any(|pair| pair[0] == "in" && pair[1].len() > 3 && pair[1].ends_with('s') && pair[1] != "this")
}

/// The branches of a schema that is only a union, or only a wrapper, if one of them has a name. `null` is left out.
fn named_branches(schema: Schema<'_>) -> Option<Vec<Schema<'_>>> {
    let wrapped = schema.node["allOf"].as_array().filter(|parts| parts.len() == 1);
    let branches = ["anyOf", "oneOf"].iter().find_map(|keyword| schema.node[keyword].as_array()).or(wrapped)?;
    let branches = branches.iter().filter(|branch| branch["type"] != "null").map(|branch| schema.at(branch));
    let branches: Vec<Schema<'_>> = branches.take(MOST_BRANCHES + 1).collect();
    let has_name = branches.iter().any(|branch| named(*branch).is_some());
    (has_name && schema.node.get("properties").is_none()).then_some(branches)
}

fn alternatives(all: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let more = (all.len() > most).then(|| "...".to_owned());
    all.take(most).chain(more).collect::<Vec<_>>().join(" | ")
}
