//! What has been renamed between two versions of a document. It is read from the two, so it holds alike for an edit, its
//! undo and a text that is typed.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use planwire_value::Path;
use serde_json::Value;

use super::change::Change;
use super::moves::{Level, Move, nestings};
use super::spots::Spots;
use crate::{Document, Step, Tool, chat, step_path};

/// The new steps among which one that has gone is looked for, which keeps a whole new plan linear.
const MOST_COMPARED: usize = 64;

#[derive(Debug, Clone)]
pub struct Renamed {
    before: Document,
    /// The new ids, by the old name of the tool whose body the step is in, and its old id.
    pub(super) steps: BTreeMap<(Option<String>, String), String>,
    /// The steps that have gone into a body, and those that have come out of one.
    nested: Vec<Move>,
    lifted: Vec<Move>,
    tools: Vec<(String, String)>,
    inputs: Vec<(Change, Path)>,
}

impl Renamed {
    /// A thing is renamed if one of a new name and the same kind has taken its place, or for a step, makes the same
    /// call. A step that has moved into a body or out of one has a new path. `None` if nothing has a new name or path.
    pub fn between(before: &Document, after: &Document) -> Option<Self> {
        let has_same_tools = std::ptr::eq(before.tools(), after.tools());
        let schemas = [before, after].map(|document| document.shared_field("input_schema"));
        let has_same_input = schemas[0].map(Arc::as_ptr) == schemas[1].map(Arc::as_ptr);
        if has_same_tools && has_same_input && before.has_same_keys(after) {
            return None;
        }
        let (steps, nested, lifted, tools, inputs) = Default::default();
        let mut renamed = Self { before: before.clone(), steps, nested, lifted, tools, inputs };
        if !has_same_tools {
            renamed.compare_tools(before, after);
            renamed.find_moves(None, (before, before.steps()), (after, after.steps()));
        }
        renamed.compare_steps(None, before.steps(), after.steps());
        if let [Some(old), Some(new)] = schemas {
            compare_schemas(old, new, &Path::default(), &mut renamed.inputs);
        }
        let moves = renamed.nested.len() + renamed.lifted.len();
        (renamed.steps.len() + moves + renamed.tools.len() + renamed.inputs.len() > 0).then_some(renamed)
    }

    fn compare_tools(&mut self, before: &Document, after: &Document) {
        let kind = |tool: &Tool| tool.binding().map(|(key, _)| key);
        // A rename may bring tools along, which come last.
        for (old, new) in before.tools().iter().zip(after.tools()) {
            let is_swapped = after.declared_tool(old.name()).is_none() && before.declared_tool(new.name()).is_none();
            if is_swapped && kind(old) == kind(new) && before.tools().len() <= after.tools().len() {
                self.tools.push((old.name().to_owned(), new.name().to_owned()));
            }
        }
        for old in before.tools().iter().filter(|tool| tool.json().get("workflow").is_some()) {
            let new = after.declared_tool(self.tool(old.name())).filter(|new| !Arc::ptr_eq(old, new));
            if let Some((body, new)) = old.body().zip(new.and_then(|new| new.body())) {
                self.compare_steps(Some(old.name()), &body.steps.0, &new.steps.0);
                self.find_moves(Some(old.name()), (before, &body.steps.0), (after, &new.steps.0));
            }
        }
    }

    /// A body that has only come with its tool's new name holds no step that has moved.
    fn find_moves(&mut self, body: Option<&str>, before: Level<'_>, after: Level<'_>) {
        let is_move = |it: &Move| self.tools.iter().all(|(old, new)| *old != it.tool && *new != it.tool);
        self.nested.extend(nestings(body, before, after).into_iter().filter(is_move));
        self.lifted.extend(nestings(body, after, before).into_iter().filter(is_move));
    }

    fn nesting(&self, body: Option<&str>, id: &str) -> Option<&Move> {
        self.nested.iter().find(|it| it.outer.as_deref() == body && it.members.contains(id))
    }

    fn lifting(&self, body: Option<&str>, id: &str) -> Option<&Move> {
        self.lifted.iter().find(|it| body == Some(&it.tool) && it.members.contains(id))
    }

    /// The tool in whose body the step with this id is now. `body` is the old name of the one that it was in.
    pub fn body<'a>(&'a self, body: Option<&'a str>, id: &str) -> Option<&'a str> {
        match (self.nesting(body, id), self.lifting(body, id)) {
            (Some(nesting), _) => Some(&nesting.tool),
            (_, Some(lifting)) => lifting.outer.as_deref().map(|tool| self.tool(tool)),
            _ => body.map(|tool| self.tool(tool)),
        }
    }

    fn compare_steps(&mut self, body: Option<&str>, before: &[Arc<Step>], after: &[Arc<Step>]) {
        let [old_ids, new_ids] = [before, after].map(|all| HashSet::<&str>::from_iter(all.iter().map(|it| it.id())));
        let mut fresh = Vec::from_iter(after.iter().enumerate().filter(|(_, step)| !old_ids.contains(step.id())));
        for (place, old) in before.iter().enumerate().filter(|(_, step)| !new_ids.contains(step.id())) {
            let has_its_tool = |step: &Step| self.tool(old.name()) == step.name();
            let in_place = fresh.binary_search_by_key(&place, |(index, _)| *index).ok();
            let in_place = in_place.filter(|found| before.len() == after.len() && has_its_tool(fresh[*found].1));
            let is_alike = |step: &Step| has_its_tool(step) && step.args() == old.args() && step.code() == old.code();
            let alike = || fresh.iter().take(MOST_COMPARED).position(|(_, step)| is_alike(step));
            if let Some(found) = in_place.or_else(alike) {
                let (_, new) = fresh.remove(found);
                self.steps.insert((body.map(str::to_owned), old.id().to_owned()), new.id().to_owned());
            }
        }
    }

    /// What the step with this id is called now. `body` is the old name of the tool that it is in.
    pub fn step<'a>(&'a self, body: Option<&str>, id: &'a str) -> &'a str {
        self.steps.get(&(body.map(str::to_owned), id.to_owned())).map_or(id, String::as_str)
    }

    /// Each renamed tool's old name and its new one.
    pub fn tools(&self) -> impl Iterator<Item = &(String, String)> {
        self.tools.iter()
    }

    /// What the tool or agent of this name is called now.
    pub fn tool<'a>(&'a self, name: &'a str) -> &'a str {
        self.tools.iter().find(|(old, _)| old == name).map_or(name, |(_, new)| new)
    }

    /// What the step with this [path](step_path) is called now.
    pub fn step_path(&self, path: &str) -> String {
        let hops = step_path::hops(&self.before, path);
        let mut parts = Vec::new();
        for (index, part) in path.split('/').enumerate() {
            let Some(hop) = hops.get(index) else {
                parts.push(part.to_owned());
                continue;
            };
            let outer = hops[..index].last();
            if let Some(nesting) = self.nesting(hop.body, hop.id) {
                // A frame that has moved with it is behind the call already.
                if outer.is_none_or(|outer| self.nesting(outer.body, outer.id).is_none()) {
                    parts.push(nesting.caller.clone());
                }
            } else if let Some((lifting, outer)) = self.lifting(hop.body, hop.id).zip(outer)
                && (outer.body, outer.id) == (lifting.outer.as_deref(), &lifting.caller)
            {
                parts.pop();
            }
            parts.push(part.replacen(hop.id, self.step(hop.body, hop.id), 1));
        }
        parts.join("/")
    }

    /// Makes an input of the earlier version one of the later.
    pub fn follow_in_input(&self, input: &mut Value) {
        self.inputs.iter().for_each(|(change, spot)| change.in_value(input, &Spots::at(spot.clone())));
    }
}

/// The one pair that differs, if that is all that does.
fn sole_difference<T: PartialEq>(old: Vec<T>, new: Vec<T>) -> Option<(T, T)> {
    let is_as_long = old.len() == new.len();
    let mut differing = old.into_iter().zip(new).filter(|(old, new)| old != new);
    differing.next().filter(|_| is_as_long && differing.next().is_none())
}

fn compare_schemas(old: &Value, new: &Value, at: &Path, found: &mut Vec<(Change, Path)>) {
    if old == new {
        return;
    }
    let options = |schema: &Value| schema["enum"].as_array().cloned().unwrap_or_default();
    if let Some((old, new)) = sole_difference(options(old), options(new)) {
        found.push((Change::Option { old, new }, at.clone()));
    }
    compare_schemas(&old["items"], &new["items"], &at.join(0), found);
    let (Some(old), Some(new)) = (old["properties"].as_object(), new["properties"].as_object()) else { return };
    for (name, field) in old {
        new.get(name).into_iter().for_each(|now| compare_schemas(field, now, &at.join(name.as_str()), found));
    }
    if let Some((one, other)) = sole_difference(old.keys().collect(), new.keys().collect())
        && chat::unmarked(&old[one]) == chat::unmarked(&new[other])
    {
        found.push((Change::Field { old: one.clone(), new: other.clone() }, at.clone()));
    }
}
