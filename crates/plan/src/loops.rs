//! Loops as models write them, which one step cannot hold, made into two steps that mean the same.

use std::collections::HashSet;

use planwire_document::{Document, ITEM_ID, fresh_id};
use planwire_language::{Alternative, Channel, Reference, Template, default_id};
use planwire_value::{Path, Segment, path::visit_strings};
use serde_json::{Value, json};

/// A list that is written out gets a `set` step before the loop, and a comparison on the element gets a `filter` step.
pub(super) fn spelt_out(steps: Vec<Value>, catalog: &Document) -> Vec<Value> {
    let id_of = |step: &Value| default_id(step["id"].as_str().or(step["name"].as_str()).unwrap_or_default());
    let mut taken: HashSet<String> = steps.iter().map(id_of).collect();
    let mut all = Vec::new();
    for mut step in steps {
        let own_id = id_of(&step);
        let mut put_before = |suffix: &str, tool: &str, args: Value, read: Path| {
            let id = fresh_id(&format!("{own_id}_{suffix}"), |id| taken.contains(id));
            taken.insert(id.clone());
            all.push(json!({"id": id, "name": tool, "args": args}));
            Value::from(Reference::output(&id, read).source())
        };
        if step["for_each"].is_array() && catalog.declared_tool("set").is_none() {
            step["for_each"] = put_before("list", "set", json!({"items": step["for_each"]}), Path::key("items"));
        }
        if let Some(args) = filter_for(&step).filter(|_| catalog.declared_tool("filter").is_none()) {
            step["for_each"] = put_before("kept", "filter", args, Path::default());
            step.as_object_mut().map(|fields| fields.shift_remove("when"));
        }
        all.push(step);
    }
    all
}

/// The arguments of the `filter` that does what a loop's condition on its element asks.
fn filter_for(step: &Value) -> Option<Value> {
    let (list, when) = (step.get("for_each").filter(|list| list.is_string())?, step.get("when")?);
    let template = Template::parse(when["left"].as_str()?)?;
    let [Alternative::Reference { reference, .. }] = template.whole()?.alternatives.as_slice() else { return None };
    let key = |segment: &Segment| match segment {
        Segment::Key(key) if !key.contains('.') => Some(key.clone()),
        _ => None,
    };
    let field = reference.path.0.iter().map(key).collect::<Option<Vec<_>>>()?.join(".");
    if reference.step != ITEM_ID || reference.channel != Channel::Output || reads_element(&when["right"]) {
        return None;
    }
    let mut args = json!({"list": list, "field": field, "op": when.get("op")?, "value": when.get("right")?});
    if field.is_empty() {
        args.as_object_mut()?.shift_remove("field");
    }
    Some(args)
}

fn reads_element(value: &Value) -> bool {
    let mut reads = false;
    visit_strings(value, &mut Path::default(), &mut |_, text| {
        reads |= Template::parse(text).is_some_and(|it| it.references().any(|read| read.step == ITEM_ID));
    });
    reads
}
