//! Gives out ids, and keeps what the text does not show of the steps that it replaces.

use planwire_value::Segment;
use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use planwire_builtin::Construct;
use planwire_document::pin::PIN;
use planwire_document::wording::{self, Wordings};
use planwire_document::{Document, RESERVED_IDS, Step, fresh_id};
use planwire_language::{Alternative, Part, Reference, Template, default_id};
use planwire_value::Path;
use serde_json::{Map, Value, json};

use crate::callees::Callees;
use crate::variables::{has_automatic_id, variable_of};

/// What a step is known by in a text.
#[derive(PartialEq, Eq, Hash)]
enum Mark {
    Variable(String),
    Tool(String),
    Code(&'static str, String),
    /// With the name that follows from its reader.
    Value(String, String),
}

pub(super) struct Earlier<'a> {
    document: &'a Document,
    unclaimed: HashMap<Mark, VecDeque<&'a Step>>,
    /// The ids of the `python:` steps that the text seems to have still, which no new step may take.
    awaited: HashSet<&'a str>,
    /// The ids that steps read and no step has. Only a call that is given such a name takes it.
    missing: HashSet<&'a str>,
    taken: HashSet<String>,
    /// For each stem, the id that it gave last, so that thousands of namesakes do not each try all before them.
    latest: HashMap<String, String>,
}

impl<'a> Earlier<'a> {
    pub fn of(document: &'a Document, text: &str) -> Self {
        let wordings: Wordings = wording::read(document.field(wording::KEY));
        let wires = document
            .steps()
            .iter()
            .flat_map(|reader| reader.references().map(move |(at, it)| (&*it.step, (reader, at))));
        let read: HashMap<&str, _> = wires.collect();
        let (mut unclaimed, mut awaited) = (HashMap::<_, VecDeque<_>>::new(), HashSet::new());
        for step in document.steps().iter().filter(|step| !step.is_output()) {
            let is_named = read.contains_key(step.id()) || wordings.get(step.id()).is_some_and(|it| it.name.is_some());
            let mark = match step.construct() {
                Some(Construct::Value) if let Some((reader, at)) = read.get(step.id()) => {
                    Mark::Value(stem_for(reader.json(), at), step.code().to_owned())
                }
                Some(kind) => Mark::Code(kind.name(), step.code().to_owned()),
                None if has_automatic_id(step) && !is_named => Mark::Tool(step.name().to_owned()),
                None => Mark::Variable(variable_of(step, &wordings)),
            };
            let first_line = step.code().lines().next().unwrap_or_default();
            awaited.extend((step.construct().is_some() && text.contains(first_line)).then_some(step.id()));
            unclaimed.entry(mark).or_default().push_back(&**step);
        }
        let missing = read.into_keys().filter(|id| document.step(id).is_none() && !RESERVED_IDS.contains(id)).collect();
        Self { document, unclaimed, awaited, missing, taken: HashSet::new(), latest: HashMap::new() }
    }

    pub fn reserve(&mut self, id: String) -> String {
        self.taken.insert(id.clone());
        id
    }

    fn claim(&mut self, mark: &Mark, callees: &Callees<'_>) -> Option<&'a Step> {
        let is_anothers = |id: &str| {
            let is_variable = |id: &str| {
                callees.variables.get(id) == Some(&true) && !self.unclaimed.contains_key(&Mark::Variable(id.to_owned()))
            };
            self.taken.contains(id) || (!matches!(mark, Mark::Variable(_)) && is_variable(id))
        };
        let passed = self.unclaimed.get(mark)?.iter().position(|step| !is_anothers(step.id()))?;
        let step = self.unclaimed.get_mut(mark)?.drain(..=passed).next_back()?;
        self.taken.insert(step.id().to_owned());
        Some(step)
    }

    fn fresh(&mut self, stem: &str, is_variable: bool, callees: &Callees<'_>) -> String {
        let is_anothers = |id: &str| !(is_variable && id == stem) && callees.variables.contains_key(id);
        let is_kept = |id: &str| {
            (!is_variable && self.awaited.contains(id)) || (!(is_variable && id == stem) && self.missing.contains(id))
        };
        let is_taken = |id: &str| self.taken.contains(id) || is_anothers(id) || is_kept(id);
        let id = fresh_id(self.latest.get(stem).map_or(stem, String::as_str), is_taken);
        self.latest.insert(stem.to_owned(), id.clone());
        self.reserve(id)
    }

    pub fn call(&mut self, tool: &str, variable: Option<&str>, callees: &Callees<'_>) -> String {
        let mark = variable.map_or_else(|| Mark::Tool(tool.to_owned()), |name| Mark::Variable(name.to_owned()));
        let claimed = self.claim(&mark, callees).map(|step| step.id().to_owned());
        claimed.unwrap_or_else(|| self.fresh(variable.unwrap_or(&default_id(tool)), variable.is_some(), callees))
    }

    /// The id and the JSON of a `python:` step with these further keys.
    pub fn construct(&mut self, kind: Construct, stem: &str, keys: Value, callees: &Callees<'_>) -> (String, Value) {
        let code = keys["code"].as_str().unwrap_or_default().to_owned();
        let old = self.claim(
            &if kind == Construct::Value { Mark::Value(stem.to_owned(), code) } else { Mark::Code(kind.name(), code) },
            callees,
        );
        let is_free = !self.awaited.contains(stem) && !self.missing.contains(stem);
        let is_variable = kind.gives_variables() && callees.variables.contains_key(stem) && is_free;
        let id = old.map_or_else(|| self.fresh(stem, is_variable, callees), |old| old.id().to_owned());
        let mut json = json!({"id": id, "name": kind.name()});
        keys.as_object().into_iter().flatten().for_each(|(key, value)| json[key] = value.clone());
        for key in [PIN, "concurrency", "timeout_ms", "on_error"] {
            old.iter().filter(|old| old.has(key)).for_each(|old| json[key] = old.json()[key].clone());
        }
        (id, json)
    }

    /// The wires of `source`, if that is how some code reads a missing step as `name`. The line that says so is no step.
    pub fn broken_variable(&self, name: &str, source: &Value) -> Option<Vec<Reference>> {
        let template = Template::parse(source.as_str()?)?;
        let wires =
            template.whole()?.alternatives.iter().map(|it| it.reference().cloned()).collect::<Option<Vec<_>>>()?;
        wires.iter().find(|wire| self.missing.contains(&*wire.step))?;
        let readers = self.document.steps().iter().filter(|step| step.form().is_some() && step.args()[name] == *source);
        let codes = Vec::from_iter(readers.map(|step| step.code()));
        (!codes.is_empty() && !codes.contains(&&*format!("{name} = {name}"))).then_some(wires)
    }

    /// What the step had at this place, if that is written as the same Python.
    pub fn wire_like(&self, step: &Step, at: &Path, new: &Template) -> Option<String> {
        let old = self.document.step(step.id()).filter(|old| old.name() == step.name())?;
        let old = Template::parse(at.get(old.json())?.as_str()?)?;
        let or_null = new.whole().and_then(|_| Template::parse(&format!("{{{} ?? null}}", new.source())));
        (says_the_same(&old, new) || or_null.is_some_and(|it| says_the_same(&old, &it)))
            .then(|| old.source().to_owned())
    }

    /// Each step that says what it did is as it was, and so is their order if all do.
    /// `document` has the steps that were read.
    pub fn restore(&self, read: Vec<(usize, Value)>, document: &Document) -> Vec<(usize, Value)> {
        let mut places = Vec::new();
        let restored = |((line, json), (key, step)): (_, (&Arc<str>, &Arc<Step>))| {
            let place = self.document.step_index(key);
            let old = place.map(|place| &self.document.steps()[place]);
            let same = old.filter(|old| is_same(&essence(old), &essence(&step.edited(|own| own.clone_from(&json)))));
            places.push(place.filter(|_| same.is_some()));
            (line, same.map_or(json, |old| old.json().clone()))
        };
        let read = Vec::from_iter(read.into_iter().zip(document.keyed_steps()).map(restored));
        let Some(places) = places.into_iter().collect::<Option<Vec<_>>>() else { return read };
        let mut placed = Vec::from_iter(places.into_iter().zip(read));
        placed.sort_by_key(|(place, _)| *place);
        placed.into_iter().map(|(_, read)| read).collect()
    }
}

/// A step's keys, less those that say nothing.
fn essence(step: &Step) -> Value {
    let mut keys: Map<String, Value> = step.json().as_object().cloned().unwrap_or_default();
    keys.retain(|key, value| !value.is_null() && key != "after" && (key != "id" || !value.is_string()));
    keys.insert("args".to_owned(), step.args().clone());
    keys.insert("after".to_owned(), step.after().collect::<std::collections::BTreeSet<_>>().into_iter().collect());
    keys.into()
}

fn is_same(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_same(old, new))
        }
        (Value::Object(old), Value::Object(new)) => {
            old.len() == new.len() && old.iter().all(|(key, old)| new.get(key).is_some_and(|new| is_same(old, new)))
        }
        (Value::String(old), Value::String(new)) if old != new => {
            let is_plainly = |old: &Template| {
                matches!(&old.parts[..], [Part::Text(text)] if text == new) && Template::parse(new).is_none()
            };
            Template::parse(old).is_some_and(|old| {
                is_plainly(&old) || Template::parse(new).is_some_and(|new| says_the_same(&old, &new))
            })
        }
        _ => old == new,
    }
}

/// Whatever their braces and spaces.
fn says_the_same(one: &Template, other: &Template) -> bool {
    let meaning = |template: &Template| -> Vec<Value> {
        let alternative = |it: &Alternative| match it {
            Alternative::Reference { reference, .. } => reference.source().into(),
            Alternative::Literal { value, .. } => json!([value]),
        };
        let part = |part: &Part| match part {
            Part::Text(text) => text.as_str().into(),
            Part::Slot(slot) => slot.alternatives.iter().map(alternative).collect(),
        };
        template.parts.iter().map(part).collect()
    };
    meaning(one) == meaning(other)
}

/// What an expression's step is called: after its reader, and the argument that it gives.
pub(super) fn stem_for(reader: &Value, at: &Path) -> String {
    let reader = super::step_of(&json!({"id": reader["id"], "name": reader["name"]}));
    let mut keys =
        at.0.iter().filter_map(|segment| if let Segment::Key(key) = segment { Some(key.as_str()) } else { None });
    format!("{}_{}", if reader.is_output() { "result" } else { reader.id() }, keys.next_back().unwrap_or_default())
}
