//! Copying tools from one document into another, without changing what either's tools mean.

use std::collections::{HashMap, HashSet};

use planwire_builtin::LLM;
use planwire_language::default_id;
use serde_json::Value;

use super::definitions::{self, Definitions, numbered};
use crate::{Document, Edit, Step, Tool, edit::redirect_agent};

pub struct Merged {
    pub edit: Edit,
    /// What each tool is called after the edit, by the name that it came with.
    pub names: HashMap<String, String>,
    pub adds_tools: bool,
}

/// Copies `tools` of `from`, with the definitions and, for a body, the tools that they need.
/// Where a name is taken by something else, the newcomer gets a number; what `into` has already is not copied again.
pub fn merge<'a>(into: &Document, from: &Document, tools: impl IntoIterator<Item = &'a Tool>) -> Merged {
    let wanted: Vec<&Tool> = tools.into_iter().collect();
    // Callees go first, so that a body can be given their new names before it is compared with its namesake.
    let called = from.callees_first(wanted.iter().flat_map(|tool| tool.callees()));
    let users =
        called.iter().filter_map(|name| from.declared_tool(name)).map(AsRef::as_ref).chain(wanted.iter().copied());
    let callees = from
        .callees_first(users.flat_map(Tool::body_steps).filter_map(Step::described_tool).chain(called.iter().copied()));
    let mut tools: Vec<&Tool> = callees.iter().filter_map(|name| from.declared_tool(name)).map(AsRef::as_ref).collect();
    tools.extend(&wanted);
    let mut copies: Vec<Value> = tools.iter().map(|tool| tool.json().clone()).collect();
    let held = with_needed(definitions::of(into).cloned().unwrap_or_default(), from, &mut copies);
    let arriving: HashSet<&str> = tools.iter().map(|tool| tool.name()).collect();
    let (mut names, mut added) = (HashMap::new(), Vec::new());
    for (tool, mut copy) in tools.iter().zip(copies) {
        if names.contains_key(tool.name()) {
            continue;
        }
        redirect_steps(copy.pointer_mut("/workflow/steps"), &names);
        redirect_agent(&mut copy, &|name| names.get(name).map(String::as_str));
        for number in 1.. {
            let name = numbered(tool.name(), number);
            copy["name"] = name.as_str().into();
            match into.declared_tool(&name) {
                _ if number > 1 && arriving.contains(name.as_str()) => continue,
                Some(other) if *other.json() != copy => continue,
                Some(_) => {}
                None => added.push((tool, copy)),
            }
            names.insert(tool.name().to_owned(), name);
            break;
        }
    }
    // Agents may hand off in a circle, so only now are all the names known that one of them can list.
    let settled = |(tool, mut copy): (&&Tool, Value)| {
        if tool.is_agent() {
            copy["agent"] = tool.json()["agent"].clone();
            redirect_agent(&mut copy, &|name| names.get(name).map(String::as_str));
        }
        copy
    };
    let added: Vec<Value> = added.into_iter().map(settled).collect();
    let adds_tools = !added.is_empty();
    Merged {
        edit: Edit::Batch { edits: if adds_tools { putting(added, held) } else { Vec::new() } },
        names,
        adds_tools,
    }
}

/// Makes a list of steps call the tools by their new `names`, under the ids that they had.
pub(crate) fn redirect_steps(steps: Option<&mut Value>, names: &HashMap<String, String>) {
    for step in steps.and_then(Value::as_array_mut).into_iter().flatten() {
        let described = step["args"]["arguments_for"].as_str().filter(|_| step["name"] == LLM);
        if let Some(new) = described.and_then(|old| names.get(old)) {
            step["args"]["arguments_for"] = new.as_str().into();
        }
        let Some(old) = step["name"].as_str() else { continue };
        let Some(new) = names.get(old).filter(|new| *new != old) else { continue };
        if step["id"].is_null() {
            step["id"] = default_id(old).into();
        }
        step["name"] = new.as_str().into();
    }
}

/// Copies the named tools that `into` lacks from `wide`, which is `into` with more tools.
pub fn adopt<'a>(into: &Document, wide: &Document, names: impl IntoIterator<Item = &'a str>) -> Edit {
    let lacking: indexmap::IndexSet<&str> =
        names.into_iter().filter(|name| into.declared_tool(name).is_none()).collect();
    merge(into, wide, lacking.iter().filter_map(|name| wide.declared_tool(name)).map(AsRef::as_ref)).edit
}

/// Puts `tools`, which use the definitions of `from`, in place of their namesakes, and takes out the `removed`.
/// Definitions that only the outgoing tools used go with them.
pub(super) fn replace(into: &Document, from: &Document, mut tools: Vec<Value>, removed: &HashSet<&str>) -> Edit {
    if tools.is_empty() && removed.is_empty() {
        return Edit::Batch { edits: Vec::new() };
    }
    let leaving: HashSet<&str> = tools.iter().filter_map(|tool| tool["name"].as_str()).chain(removed.clone()).collect();
    let those = |leaves: bool| {
        let leaving = &leaving;
        into.tools().iter().filter(move |tool| leaving.contains(tool.name()) == leaves).map(|tool| tool.json())
    };
    let schemas = ["input_schema", "output_schema"].into_iter().filter_map(|key| into.field(key));
    let (freed, kept) =
        (definitions::used_by(into, those(true)), definitions::used_by(into, those(false).chain(schemas)));
    let mut held = definitions::of(into).cloned().unwrap_or_default();
    held.retain(|name, _| kept.contains_key(name) || !freed.contains_key(name));
    let held = with_needed(held, from, &mut tools);
    let removals = removed.iter().map(|name| Edit::RemoveTool { name: (*name).to_owned() });
    Edit::Batch { edits: removals.chain(putting(tools, held)).collect() }
}

fn with_needed(mut held: Definitions, from: &Document, tools: &mut [Value]) -> Definitions {
    definitions::bring(&mut held, &definitions::used_by(from, tools.iter()), tools);
    held
}

fn putting(tools: Vec<Value>, definitions: Definitions) -> Vec<Edit> {
    let value = (!definitions.is_empty()).then(|| definitions.into());
    vec![Edit::PutTools { tools }, Edit::SetField { key: "definitions".to_owned(), value }]
}
