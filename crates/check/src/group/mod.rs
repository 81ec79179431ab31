//! Making some steps into a `workflow` tool, and one step that calls it.

mod boundary;
mod refusals;

use std::collections::HashSet;

use indexmap::IndexSet;
use planwire_document::{Document, Edit, INPUT_ID, OUTPUT_ID, Position, Step, edit::stop_waiting, fresh_id};
use serde_json::{Value, json};

use self::boundary::Boundary;
pub use self::refusals::GroupError;

/// The edit that makes a new `workflow` tool and a call of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Grouped {
    pub edit: Edit,
    /// The tool's name, and the id of the step that calls it.
    pub name: String,
}

fn fresh_name(document: &Document, wanted: &str) -> String {
    // A name that some body calls and no tool has would be caught by the new one.
    let called: HashSet<&str> = document.tools().iter().flat_map(|tool| tool.callees()).collect();
    fresh_id(wanted, |name| document.step(name).is_some() || document.tool(name).is_some() || called.contains(name))
}

/// A `workflow` tool with no steps yet, called by a new step at `at`.
pub fn new_workflow_tool(document: &Document, at: Position) -> Grouped {
    let name = fresh_name(document, "workflow");
    let edits = vec![
        Edit::PutTools { tools: vec![json!({"name": name, "workflow": {"steps": []}})] },
        Edit::AddSteps { steps: vec![Step::call(&name, &name).json().clone()] },
        Edit::Move { positions: vec![(name.clone(), at)] },
    ];
    Grouped { edit: Edit::Batch { edits }, name }
}

/// Moves the steps with these keys into a new tool. The wires that cross its edge become its typed inputs and outputs.
/// Keys of anything but a call are passed over. Where grouping would change what a run does, gives the reason.
pub fn group<'a>(document: &Document, keys: impl IntoIterator<Item = &'a str>) -> Result<Grouped, GroupError> {
    let members: HashSet<&str> =
        keys.into_iter().filter(|key| document.step(key).is_some_and(|step| !step.is_output())).collect();
    refusals::check(document, &members)?;
    let name = fresh_name(document, "grouped");
    let (mut inputs, mut outputs) = (Boundary::new(INPUT_ID), Boundary::new(&name));
    let (mut inner, mut outer) = (Vec::new(), Vec::new());
    let (mut awaited, mut place) = (IndexSet::new(), 0);
    for step in document.steps() {
        if members.contains(step.id()) {
            let mut json = inputs.carry(step, |id| !members.contains(id));
            awaited.extend(step.after().filter(|id| !members.contains(id)));
            stop_waiting(&mut json, |id| !members.contains(id));
            inner.push(json);
            place = outer.len();
        } else {
            let mut json = outputs.carry(step, |id| members.contains(id));
            if step.after().any(|id| members.contains(id)) {
                let after = step.after().map(|id| if members.contains(id) { name.as_str() } else { id });
                json["after"] = Value::from_iter(IndexSet::<&str>::from_iter(after));
            }
            outer.push(json);
        }
    }

    let (mut tool, mut call) = (json!({"name": name}), json!({"name": name, "args": {}}));
    if let Some((args, schema)) = inputs.fields(document) {
        (call["args"], tool["input_schema"]) = (args, schema);
    }
    if let Some((args, schema)) = outputs.fields(document) {
        inner.push(json!({"name": OUTPUT_ID, "args": args}));
        tool["output_schema"] = schema;
    }
    if !awaited.is_empty() {
        call["after"] = Value::from_iter(awaited);
    }
    tool["workflow"] = json!({"steps": inner});
    outer.insert(place, call);

    let places = document.positions().map(|(key, position)| (key.to_owned(), position));
    let (inner_places, mut outer_places): (Vec<_>, Vec<_>) =
        places.partition(|(key, _)| members.contains(key.as_str()));
    let leftmost = inner_places.iter().map(|(_, at)| *at).min_by(|one, other| one[0].total_cmp(&other[0]));
    outer_places.extend(leftmost.map(|at| (name.clone(), at)));
    let edits = vec![
        Edit::PutTools { tools: vec![tool] },
        Edit::Inside { tool: name.clone(), edit: Box::new(Edit::Move { positions: inner_places }) },
        Edit::ReplaceSteps { steps: outer },
        Edit::Move { positions: outer_places },
    ];
    Ok(Grouped { edit: Edit::Batch { edits }, name })
}
