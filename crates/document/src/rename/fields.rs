//! Makes a field's or an option's rename in every part of a document that it reaches.

use planwire_value::{Path, Segment};
use serde_json::{Value, json};

use super::change::Change;
use super::holder::{Holder, Side};
use super::reach::Reach;
use super::spots::Spots;
use super::{flow, triggers};
use crate::trigger::TRIGGERS_KEY;
use crate::{Document, Edit, Tool, cases, step_path};

/// The edits that make `change` at `spot` in `holder`.
pub(super) fn edits(document: &Document, change: &Change, holder: &Holder, spot: &Path) -> Vec<Edit> {
    let mut reach = Reach::new(document, change, holder, spot);
    // Each round can reach another holder, and the last, which reaches none, has seen them all.
    loop {
        reach.has_grown = false;
        triggers::give_items(&mut reach);
        let steps = flow::follow(document, None, &mut reach);
        let tools = Vec::from_iter(document.tools().iter().filter_map(|tool| in_tool(tool, &mut reach)));
        if reach.has_grown {
            continue;
        }
        let mut edits = in_top_level(&reach);
        edits.push(Edit::PutTools { tools });
        let keys = Vec::from_iter(document.keyed_steps());
        for (index, json) in steps {
            let (key, step) = keys[index];
            let changed = json.as_object().into_iter().flatten().filter(|(name, value)| step.json()[name] != **value);
            edits.extend(changed.map(|(name, value)| Edit::SetValue {
                step: key.to_string(),
                at: Path::key(name),
                value: Some(value.clone()),
            }));
        }
        return edits;
    }
}

fn in_top_level(reach: &Reach<'_>) -> Vec<Edit> {
    let (document, change) = (reach.document, reach.change);
    let [input, output] = [Side::Input, Side::Output].map(|side| reach.of(&Holder::Workflow(side)));
    let in_cases = |all: &mut Value| {
        for case in all.as_array_mut().into_iter().flatten() {
            case.get_mut("input").into_iter().for_each(|given| change.in_value(given, &input));
            case.get_mut("expect").into_iter().for_each(|result| change.in_value(result, &output));
            for (path, answer) in case.get_mut("answers").and_then(Value::as_object_mut).into_iter().flatten() {
                if let Some(last) = step_path::hops(document, path).pop() {
                    let asker = Holder::Step { body: last.body.map(str::to_owned), id: last.id.to_owned() };
                    change.in_value(answer, &reach.of(&asker));
                }
            }
        }
    };
    let in_triggers =
        |all: &mut Value| all.as_array_mut().into_iter().flatten().for_each(|entry| triggers::follow(entry, reach));
    let edits = [
        changing(document, TRIGGERS_KEY, &in_triggers),
        changing(document, Side::Input.key(), &|schema| change.in_schema(schema, &input)),
        changing(document, Side::Output.key(), &|schema| change.in_schema(schema, &output)),
        changing(document, cases::KEY, &in_cases),
    ];
    edits.into_iter().flatten().collect()
}

/// The edit that makes `change` to a top-level field, unless that changes nothing.
pub(super) fn changing(document: &Document, key: &str, change: &dyn Fn(&mut Value)) -> Option<Edit> {
    let old = document.field(key)?;
    let mut new = old.clone();
    change(&mut new);
    (new != *old).then(|| Edit::SetField { key: key.to_owned(), value: Some(new) })
}

/// The tool's declaration, if it has to change.
fn in_tool(tool: &Tool, reach: &mut Reach<'_>) -> Option<Value> {
    let (document, change, name) = (reach.document, reach.change, tool.name());
    let sides = |reach: &Reach<'_>| [Side::Input, Side::Output].map(|side| reach.of(&Holder::Tool(name.into(), side)));
    // A look at the JSON spares the tools of a large catalog their parsing.
    let has_steps = ["workflow", "agent"].iter().any(|key| tool.json().get(key).is_some());
    let is_first = document.declared_tool(name).is_some_and(|first| std::ptr::eq(&**first, tool));
    if !is_first || (!has_steps && sides(reach).iter().all(Spots::is_empty)) {
        return None;
    }
    let mut json = tool.json().clone();
    if let Some(body) = document.body_of(tool) {
        for (index, step) in flow::follow(&body, Some(name), reach) {
            Path::key("workflow").join("steps").join(index).set(&mut json, step);
        }
    }
    if tool.is_agent() {
        in_agent(tool, &mut json, reach);
    }
    let [input, output] = sides(reach);
    json.get_mut(Side::Input.key()).into_iter().for_each(|schema| change.in_schema(schema, &input));
    json.get_mut(Side::Output.key()).into_iter().for_each(|schema| change.in_schema(schema, &output));
    json.get_mut("http").into_iter().for_each(|http| in_http(http, &input, change));
    json.get_mut("paging").into_iter().for_each(|paging| in_paging(paging, &input, &output, change));
    (json != *tool.json()).then_some(json)
}

fn in_agent(tool: &Tool, json: &mut Value, reach: &mut Reach<'_>) {
    // Those that it hands off to get the same arguments.
    let input = |name: &str| Holder::Tool(name.to_owned(), Side::Input);
    for target in tool.handoff_targets() {
        reach.give(input(target), &reach.of(&input(tool.name())));
        reach.give(input(tool.name()), &reach.of(&input(target)));
    }
    // Its fixed arguments read its input as steps read a workflow's.
    let Some(allowed) = json["agent"].get_mut("tools").and_then(Value::as_array_mut) else { return };
    let as_step = |(index, entry): (usize, &Value)| json!({"id": format!("call_{index}"), "name": entry["name"], "args": entry["fixed"]});
    let mut steps = Vec::from_iter(allowed.iter().enumerate().map(as_step));
    // A mapping keeps the calls' outputs from counting as the agent's.
    steps.push(json!({"name": crate::OUTPUT_ID}));
    let Some(calls) = reach.document.beside(&[("steps", Some(&steps.into()))]) else { return };
    for (index, mut step) in flow::follow(&calls, Some(tool.name()), reach) {
        if let Some(fixed) = allowed.get_mut(index).and_then(|entry| entry.get_mut("fixed")) {
            *fixed = step["args"].take();
        }
    }
}

fn in_http(http: &mut Value, input: &Spots, change: &Change) {
    for (key, held) in http.as_object_mut().into_iter().flatten() {
        match (key.as_str(), held, change) {
            ("url", Value::String(url), Change::Field { old, new }) if input.is_here() => {
                *url = url.replace(&format!("{{{old}}}"), &format!("{{{new}}}"));
            }
            ("parameters", Value::Object(parameters), _) => change.in_keys(parameters, input),
            ("body_argument", name, _) => change.in_name(name, input),
            ("fixed" | "defaults", arguments, _) => change.in_value(arguments, input),
            _ => {}
        }
    }
}

fn in_paging(paging: &mut Value, input: &Spots, output: &Spots, change: &Change) {
    let path_of = |written: &Value| {
        let names = written.as_array().map_or(std::slice::from_ref(written), Vec::as_slice);
        Path(names.iter().filter_map(Value::as_str).map(Segment::from).collect())
    };
    let item = output.descend(&path_of(&paging["items"]).0).elements();
    for (key, written) in paging.as_object_mut().into_iter().flatten() {
        let spots = match key.as_str() {
            "arg" | "size" | "descending_arg" => input,
            "items" | "next" => output,
            "key" => &item,
            _ => continue,
        };
        let (old, new) = (path_of(written), change.in_path(&path_of(written), spots));
        if new != old {
            *written = if written.is_array() { json!(new) } else { json!(new.0[0]) };
        }
    }
}
