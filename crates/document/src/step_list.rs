//! A plain list of steps, which means "in this order", made into steps that say so with ids, references and `after`.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use planwire_builtin::{ASK, END};
use planwire_language::{Reference, Template, default_id};
use planwire_value::{Path, limits::MAX_STEPS, path::visit_strings};
use serde_json::Value;

use crate::{Document, DocumentError, INPUT_ID, ITEM_ID, RESERVED_IDS, Step, step::TEMPLATE_KEYS};

/// The list as a document's `steps`. `catalog` says which tools only read; a tool that it lacks counts as writing.
/// Faults in the steps are kept, for the checker to name.
pub fn from_steps(steps: Vec<Value>, catalog: &Document) -> Result<Vec<Value>, DocumentError> {
    normalised(steps, catalog, true)
}

/// Without `is_new`, the only `after` and `pages` are those which were written.
pub fn normalised(steps: Vec<Value>, catalog: &Document, is_new: bool) -> Result<Vec<Value>, DocumentError> {
    let mut steps = connected(steps, catalog, is_new)?;
    if is_new {
        steps.iter_mut().for_each(|step| catalog.give_all_pages(step));
    }
    Ok(steps)
}

/// As [`from_steps`], for a list that someone has kept. Its calls read as many pages as they always did.
pub fn from_stored(steps: Vec<Value>, catalog: &Document) -> Result<Vec<Value>, DocumentError> {
    connected(steps, catalog, true)
}

fn connected(steps: Vec<Value>, catalog: &Document, keeps_order: bool) -> Result<Vec<Value>, DocumentError> {
    if steps.len() > MAX_STEPS {
        return Err(DocumentError::TooManySteps(steps.len()));
    }
    let read = |(index, step): (usize, Value)| match step {
        Value::Object(fields) => Ok(Step::new(fields)),
        _ => Err(DocumentError::NotAnObject("steps", index + 1)),
    };
    let written: Vec<Step> = steps.into_iter().enumerate().map(read).collect::<Result<_, _>>()?;
    let ids = unique_ids(&written);

    let mut names = Names::new(&written, &ids, catalog);
    let mut order = Order::default();
    // The latest `end`, and the steps after it, which all wait for it.
    let mut since_end = IndexSet::new();
    let mut normalised = Vec::with_capacity(written.len());
    for (step, id) in written.iter().zip(&ids) {
        let resolved = names.resolve(step, id);
        let resolved = if resolved.id() == id { resolved } else { resolved.with_id(id) };
        names.pass(step, id);
        let mut json = resolved.json().clone();
        if keeps_order && !step.is_output() {
            // A pause, a question and an early end keep their place in the list, as a write does.
            let is_end = catalog.calls_builtin(step, END);
            let holds_its_place = is_end || catalog.calls_builtin(step, ASK);
            if is_end {
                since_end.clear();
            }
            if is_end || !since_end.is_empty() {
                since_end.insert(id.as_str());
            }
            let writes = holds_its_place
                || !catalog.tool(step.name()).is_some_and(|tool| {
                    (tool.is_read_only() || (tool.is_agent() && !catalog.writes(tool))) && !tool.is_wait()
                });
            add_after(&mut json, order.place(id, &resolved.dependencies().collect(), writes));
        } else if keeps_order && !resolved.dependencies().any(|read| since_end.contains(read)) {
            // The result may read what is only there if the run does not end early.
            add_after(&mut json, since_end.first().copied().into_iter().collect());
        }
        normalised.push(json);
    }
    Ok(normalised)
}

/// An id that the list writes out goes to the first step that asks for it. Repeats are numbered from 2.
fn unique_ids(steps: &[Step]) -> Vec<String> {
    let mut unclaimed: HashSet<&str> = steps.iter().filter_map(Step::written_id).collect();
    let mut taken: HashSet<String> = unclaimed.iter().chain(&RESERVED_IDS).map(|id| (*id).to_owned()).collect();
    let mut repeats: HashMap<&str, usize> = HashMap::new();
    let mut ids = Vec::with_capacity(steps.len());
    for step in steps {
        let mut id = step.id().to_owned();
        if !step.is_output() && !step.written_id().is_some_and(|id| unclaimed.remove(id)) {
            while !taken.insert(id.clone()) {
                let repeat = repeats.entry(step.id()).or_insert(1);
                *repeat += 1;
                id = format!("{}_{repeat}", step.id());
            }
        }
        ids.push(id);
    }
    ids
}

/// What each name means at one point in the list: its nearest earlier step, or failing that its first later one.
struct Names<'a> {
    tools: HashSet<&'a str>,
    by_written_id: HashMap<&'a str, &'a str>,
    by_tool: HashMap<&'a str, &'a str>,
    by_default_id: HashMap<String, &'a str>,
}

impl<'a> Names<'a> {
    fn new(steps: &'a [Step], ids: &'a [String], catalog: &'a Document) -> Self {
        let tools = steps.iter().map(Step::name).chain(catalog.tools().iter().map(|tool| tool.name()));
        let mut names = Self {
            tools: tools.filter(|name| !name.is_empty()).collect(),
            by_written_id: HashMap::new(),
            by_tool: HashMap::new(),
            by_default_id: HashMap::new(),
        };
        steps.iter().zip(ids).rev().for_each(|(step, id)| names.pass(step, id));
        names
    }

    fn pass(&mut self, step: &'a Step, id: &'a str) {
        self.by_written_id.extend(step.written_id().map(|written| (written, id)));
        self.by_tool.insert(step.name(), id);
        self.by_default_id.insert(default_id(step.name()), id);
    }

    /// The id that `reader` means by `name`, where that is not `name` itself.
    fn id_for(&self, name: &str, reader: &Step) -> Option<String> {
        if name == INPUT_ID || (name == ITEM_ID && reader.json().get("for_each").is_some()) {
            return None;
        }
        let called = self.by_written_id.get(name).or(self.by_tool.get(name)).or(self.by_default_id.get(name));
        // A dotted tool that is never called still has to become a reference, or it would be sent as text.
        let id = called.map(|id| (*id).to_owned()).or_else(|| self.tools.contains(name).then(|| default_id(name)));
        id.filter(|id| id != name)
    }

    fn resolve(&self, step: &Step, id: &str) -> Step {
        let by_id = |key: &str, old: &Reference| {
            // Inside `repeat` the nearest call of the step's own tool is the step itself.
            let is_own = key == "repeat" && [step.id(), step.name()].contains(&old.step.as_str());
            let meant = if is_own { Some(id.to_owned()) } else { self.id_for(&old.step, step) };
            meant.map(|step| Reference { step, ..old.clone() })
        };
        step.edited(|json| {
            for key in TEMPLATE_KEYS {
                visit_strings(&step.json()[key], &mut Path::key(key), &mut |path, text| {
                    if let Some(template) = Template::parse_with_tool_names(text, &self.tools) {
                        path.set(json, template.rewrite(|old| by_id(key, old)).into());
                    }
                });
            }
            for waited in json.get_mut("after").and_then(Value::as_array_mut).into_iter().flatten() {
                if let Some(id) = waited.as_str().and_then(|name| self.id_for(name, step)) {
                    *waited = id.into();
                }
            }
        })
    }
}

/// The writes cut the list into stretches of reads, which may run in any order.
#[derive(Default)]
pub struct Order<'a> {
    last_write: Option<&'a str>,
    /// The reads since then. Each already waits for that write, directly or through another.
    reads: IndexSet<&'a str>,
    /// Those of the reads that a later step waits for.
    awaited: HashSet<&'a str>,
}

impl<'a> Order<'a> {
    /// Adds a step, and gives what it must wait for that its `dependencies` do not imply.
    pub fn place(&mut self, id: &'a str, dependencies: &HashSet<&str>, writes: bool) -> Vec<&'a str> {
        let earlier_reads: Vec<&str> = dependencies.iter().filter_map(|id| self.reads.get(*id).copied()).collect();
        let follows_a_read = !earlier_reads.is_empty() || (writes && !self.reads.is_empty());
        self.awaited.extend(earlier_reads);
        let mut waits =
            Vec::from_iter(self.last_write.filter(|write| !follows_a_read && !dependencies.contains(write)));
        if writes {
            waits.extend(self.reads.iter().filter(|read| !self.awaited.contains(*read)));
            *self = Self { last_write: Some(id), ..Self::default() };
        } else {
            self.reads.insert(id);
        }
        waits
    }
}

fn add_after(step: &mut Value, waits: Vec<&str>) {
    if waits.is_empty() {
        return;
    }
    match &mut step["after"] {
        Value::Array(written) => written.extend(waits.into_iter().map(Value::from)),
        absent @ Value::Null => *absent = waits.into(),
        _ => {}
    }
}
