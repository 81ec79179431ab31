//! What the search knows of one tool: its words, what it is about, what it does, and the ids that it needs.

use std::collections::HashMap;

use planwire_document::{Document, Tool};
use planwire_value::schema::{Field, Schema};
use planwire_value::text::{start_of, words};

use super::terms::{Action, Term, Vocabulary};
use crate::wording::plain;

// What a term counts for, by where the tool has it.
const IN_PATH: f64 = 1.35;
const IN_NAME: f64 = 1.2;
const IN_REQUIRED_ARGUMENT: f64 = 0.6;
const IN_ARGUMENT: f64 = 0.45;
const IN_TAG: f64 = 0.4;
const IN_SUMMARY: f64 = 0.35;
const IN_RESULT: f64 = 0.23;
const IN_DESCRIPTION: f64 = 0.2;
const IN_ARGUMENT_NOTE: f64 = 0.2;

const LONGEST_DESCRIPTION: usize = 500;
const LONGEST_NOTE: usize = 120;
const MOST_CHOICES: usize = 12;
/// An object with more fields is a thing in itself, and no envelope around a list.
const LARGEST_ENVELOPE: usize = 8;
/// The last word of an argument that holds what only another call can tell.
const ID_WORDS: [&str; 10] = ["id", "ids", "sid", "uri", "uris", "uuid", "index", "number", "key", "slug"];

pub(super) struct Entry<'a> {
    pub tool: &'a Tool,
    pub weights: HashMap<Term, f64>,
    /// The last fixed part of its path or, with no path, its name less the verb.
    pub subject: Vec<Term>,
    /// The same as it is written.
    pub topic: String,
    /// The terms of its name and path.
    pub own: Vec<Term>,
    /// Those of which it can find examples.
    pub supplies: Vec<Term>,
    pub needs: Vec<Need>,
    pub path: &'a str,
    pub action: Action,
    pub is_search: bool,
    pub is_deprecated: bool,
    /// Roughly, the bytes of its signature.
    pub size: usize,
}

/// A required argument that stands for a thing, such as a team.
pub(super) struct Need {
    pub thing: Vec<Term>,
    /// Otherwise it is a name, which the task may well give.
    pub is_id: bool,
}

impl<'a> Entry<'a> {
    pub fn of(tool: &'a Tool, catalog: &'a Document, vocabulary: &mut Vocabulary) -> Self {
        let path = address(tool).1;
        let segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        let fixed: Vec<&str> = segments.iter().copied().filter(|segment| !segment.starts_with('{')).collect();
        let (name, in_path) = (vocabulary.terms(tool.name()), vocabulary.terms(&fixed.join(" ")));
        let topic = topic(fixed.last().copied().unwrap_or(tool.name()), vocabulary);
        let subject = vocabulary.terms(&topic);
        let mut own: Vec<Term> = Vec::new();
        for term in name.iter().chain(&in_path).copied().filter(|term| !vocabulary.is_operation_word(*term)) {
            if !own.contains(&term) {
                own.push(term);
            }
        }

        let description = plain(tool.description(), LONGEST_DESCRIPTION);
        let summary = description.split(". ").next().unwrap_or_default();
        let arguments = catalog.schema(tool.input_schema()).fields();
        let (results, listed) = result_fields(catalog.schema(tool.output_schema()));
        let tags = tool.json()["tags"].as_array().into_iter().flatten().filter_map(|tag| tag.as_str());
        let mut weights = HashMap::new();
        let mut count = |text: &str, weight: f64| {
            for term in vocabulary.terms(text) {
                let held: &mut f64 = weights.entry(term).or_default();
                *held = held.max(weight);
            }
        };
        count(tool.name(), IN_NAME);
        count(summary, IN_SUMMARY);
        count(&description, IN_DESCRIPTION);
        fixed.iter().for_each(|segment| count(segment, IN_PATH));
        tags.for_each(|tag| count(tag, IN_TAG));
        results.iter().for_each(|field| count(field, IN_RESULT));
        let mut choices = Vec::new();
        for Field { name, schema, required } in &arguments {
            count(name, if *required { IN_REQUIRED_ARGUMENT } else { IN_ARGUMENT });
            count(&start_of(schema.description().unwrap_or_default(), LONGEST_NOTE), IN_ARGUMENT_NOTE);
            let element = schema.items().unwrap_or(*schema);
            choices.extend(element.choices().into_iter().take(MOST_CHOICES).filter_map(|choice| choice.as_str()));
            if *required {
                element.fields().iter().take(LARGEST_ENVELOPE).for_each(|part| count(part.name, IN_ARGUMENT));
            }
        }
        choices.iter().for_each(|choice| count(choice, IN_ARGUMENT));

        vocabulary.count_pairs(summary);
        let action = action(tool, &name, summary, vocabulary);
        let is_search = vocabulary.terms("search query find").iter().any(|term| own.contains(term));
        let supplies = match action {
            // A search with no subject of its own finds what its arguments let one choose.
            Action::Read if is_search && own.len() == 1 => vocabulary.terms(&choices.join(" ")),
            Action::Read if is_search => own.clone(),
            Action::Read => [subject.clone(), vocabulary.terms(&listed.join(" "))].concat(),
            _ => Vec::new(),
        };
        let needs = arguments.iter().filter_map(|argument| Need::of(argument, &segments, &topic, vocabulary)).collect();
        let size = tool.name().len()
            + summary.len().min(90)
            + arguments.iter().map(|argument| argument.name.len() + 11).sum::<usize>()
            + 30;
        let is_deprecated = summary == "Deprecated";
        Self { tool, weights, subject, topic, own, supplies, needs, path, action, is_search, is_deprecated, size }
    }

    pub fn parent_path(&self) -> Option<&'a str> {
        self.path.rsplit_once('/').map(|(parent, _)| parent)
    }
}

impl Need {
    /// `movie_id` needs a movie, and so do the `id` of `/movies/{id}` and a `movie` that its note calls an id.
    fn of(field: &Field<'_>, segments: &[&str], topic: &str, vocabulary: &mut Vocabulary) -> Option<Self> {
        let argument = field.required.then_some(field.name)?;
        let (mut said, note) =
            (words(argument), start_of(field.schema.description().unwrap_or_default(), LONGEST_NOTE));
        let is_id = said.pop_if(|last| ID_WORDS.contains(&last.as_str())).is_some()
            || words(&note).iter().any(|word| word == "id" || word == "ids");
        let place = segments.iter().position(|segment| segment.starts_with(&format!("{{{argument}}}")));
        let before = place.and_then(|place| segments.get(place.checked_sub(1)?)).filter(|it| !it.starts_with('{'));
        let thing = match before {
            _ if !is_id && place.is_none() => return None,
            _ if is_id && !said.is_empty() => said.join(" "),
            Some(before) => (*before).to_owned(),
            None if is_id => topic.to_owned(),
            None => argument.to_owned(),
        };
        let thing = vocabulary.terms(&thing);
        (!thing.is_empty()).then_some(Self { thing, is_id })
    }
}

/// The server and the path of a tool's address. Both are empty if it has none.
pub(super) fn address(tool: &Tool) -> (&str, &str) {
    let url = tool.binding().and_then(|(_, settings)| settings["url"].as_str()).unwrap_or_default();
    let url = url.split('?').next().unwrap_or_default();
    let (server, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
        None => ("", url),
    };
    // All the tools of an MCP server have one address.
    (server, if tool.http_method().is_some() { path } else { "" })
}

/// A name or a part of a path in plain words, less its verbs and a format's ending, unless that would leave nothing.
fn topic(name: &str, vocabulary: &mut Vocabulary) -> String {
    let all = words(name.strip_suffix(".json").unwrap_or(name));
    let mut is_telling =
        |word: &&String| vocabulary.terms(word).iter().any(|term| !vocabulary.is_operation_word(*term));
    let telling: Vec<&str> = all.iter().filter(&mut is_telling).map(String::as_str).collect();
    if telling.is_empty() { all.join(" ") } else { telling.join(" ") }
}

fn action(tool: &Tool, name: &[Term], summary: &str, vocabulary: &mut Vocabulary) -> Action {
    let opening = vocabulary.terms(summary.split(' ').next().unwrap_or_default());
    let said = opening.iter().chain(name).find_map(|term| vocabulary.actions_of(*term).next());
    match (tool.http_method().as_deref(), said) {
        _ if tool.is_read_only() => Action::Read,
        (Some("DELETE"), _) => Action::Remove,
        (Some("PUT" | "PATCH"), None | Some(Action::Read)) => Action::Change,
        (_, said) => said.unwrap_or(Action::Add),
    }
}

/// The names of a result's fields with those of the things that it lists, and the names of those lists.
fn result_fields(result: Schema<'_>) -> (Vec<&str>, Vec<&str>) {
    let fields = result.items().unwrap_or(result).fields();
    let enveloped = fields.iter().filter(|_| fields.len() <= LARGEST_ENVELOPE);
    let (lists, items): (Vec<&str>, Vec<Schema<'_>>) =
        enveloped.filter_map(|field| Some((field.name, field.schema.items()?))).unzip();
    let all = fields.iter().copied().chain(items.into_iter().flat_map(Schema::fields));
    (all.map(|field| field.name).collect(), lists)
}
