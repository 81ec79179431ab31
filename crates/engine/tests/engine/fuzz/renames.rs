//! Whatever is renamed, the workflow is as sound as it was, and renaming it back gives the same document.

use fastrand::Rng;
use planwire_document::rename::{self, Holder, Side, schema_argument};
use planwire_engine::{Document, Edit, Path, Tool, check::check, history::History};
use serde_json::{Value, json};

use super::{campaign, pick, workflows};
use crate::fake_host::{Reply, json_body};
use crate::programs::{generator, plan};
use crate::running::run;

#[derive(Debug, Clone)]
enum Named {
    Step(Option<String>),
    Tool,
    Field(Holder, Path),
    Option(Holder, Path),
}

fn in_schema(schema: &Value, holder: &Holder, at: &Path, found: &mut Vec<(Named, String)>) {
    for option in schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        found.push((Named::Option(holder.clone(), at.clone()), option.into()));
    }
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        found.push((Named::Field(holder.clone(), at.clone()), name.clone()));
        in_schema(field, holder, &at.join(name.as_str()), found);
    }
    schema.get("items").into_iter().for_each(|items| in_schema(items, holder, &at.join(0), found));
}

fn all_named(document: &Document) -> Vec<(Named, String)> {
    let (mut found, root, json) = (Vec::new(), Path::default(), document.to_json());
    for tool in [None].into_iter().chain(document.tools().iter().map(Some)) {
        let body = tool.map(|tool| tool.name().to_owned());
        found.extend(body.clone().map(|name| (Named::Tool, name)));
        // The generated plans keep the replies of two tools in one variable, so those are renamed together, below.
        let sides = [Side::Input, Side::Output].into_iter().filter(|_| document.tool("put").is_none());
        for side in sides {
            let schema = &tool.map_or(&json, |tool| tool.json())[side.key()];
            in_schema(schema, &Holder::around(body.as_deref(), side), &root, &mut found);
        }
        let part = tool.map_or(Some(document.clone()), |tool| document.body_of(tool));
        for step in part.iter().flat_map(Document::steps).filter(|step| !step.is_output()) {
            found.push((Named::Step(body.clone()), step.id().into()));
            if let Some(argument) = schema_argument(document, step) {
                let holder = Holder::Step { body: body.clone(), id: step.id().into() };
                in_schema(&step.args()[argument], &holder, &root, &mut found);
            }
        }
    }
    found
}

fn renamed(document: &Document, named: &Named, old: &str, new: &str) -> Document {
    let step = Edit::RenameStep { step: old.into(), id: new.into() };
    let edit = match named {
        Named::Step(None) => step,
        Named::Step(Some(tool)) => Edit::Inside { tool: tool.clone(), edit: Box::new(step) },
        Named::Tool => Edit::RenameTool { name: old.into(), to: new.into() },
        Named::Field(holder, owner) => rename::field(document, holder, owner, old, new).unwrap(),
        Named::Option(holder, at) => rename::option(document, holder, at, &old.into(), &new.into()).unwrap(),
    };
    let mut history = History::new(document.clone());
    assert_eq!(history.apply(&edit, None), Ok(true), "{named:?} `{old}`");
    history.document().clone()
}

/// Less what a step's rename spells anew: an id that is its default, and a variable's own name.
fn essence(document: &Document) -> Value {
    let mut json = document.to_json();
    json["steps"] = document.steps().iter().map(|step| step.with_id(step.id()).json().clone()).collect();
    Path::key("wording").remove(&mut json);
    json
}

fn codes(document: &Document) -> Vec<&'static str> {
    check(document).iter().map(|found| found.code).collect()
}

#[test]
fn any_rename_leaves_the_workflow_sound_and_can_be_taken_back() {
    campaign(300, |random: &mut Rng| {
        let before = workflows::any(random);
        let (named, old) = random.choice(all_named(&before)).unwrap();
        let is_free_text = matches!(named, Named::Field(..) | Named::Option(..));
        let new = if is_free_text { pick(random, &["zebra", "zebra", "it's a zebra"]) } else { "zebra" };
        let after = renamed(&before, &named, &old, new);
        let about = format!("{named:?} `{old}` in {}", essence(&after)["steps"]);
        // A server goes on taking and giving its own options, which the checker has to point out.
        let keeps_it = |tool: &Tool| !tool.calls_others() && tool.json().to_string().contains(&format!("\"{old}\""));
        if !(matches!(named, Named::Option(..)) && after.tools().iter().any(|tool| keeps_it(tool))) {
            assert_eq!(codes(&after), codes(&before), "{about}: {:?}", check(&after));
        }
        // `x.field` comes back from `x["no identifier"]` in brackets, and a variable from a step's id under that id.
        let is_respelt = before.uses_python() && (new != "zebra" || matches!(named, Named::Step(_)));
        let back = renamed(&after, &named, new, &old);
        match is_respelt {
            true => assert_eq!(codes(&back), codes(&before), "{about}"),
            false => assert_eq!(essence(&back), essence(&before), "{about}"),
        }
        true
    });
}

#[test]
fn a_plan_does_the_same_once_its_tools_fields_are_renamed() {
    campaign(12, |random| {
        let text = generator::plan(random.u64(..));
        let mut document = plan(&text);
        let outcome = |document: &Document, [sent, given]: [&'static str; 2]| {
            let ran = run(document, move |request| {
                Reply::json(json!({given: json_body(request)[sent].as_i64().unwrap() + 1}))
            });
            let numbers = Vec::from_iter(ran.host.requests().iter().map(|request| json_body(request)[sent].clone()));
            (
                numbers,
                matches!(ran.outcome, planwire_engine::run::Outcome::Succeeded { .. }).then(|| ran.result().clone()),
            )
        };
        let before = outcome(&document, ["n", "n"]);
        for (tool, (side, new)) in
            ["get", "put"].into_iter().flat_map(|tool| [(tool, (Side::Input, "sent")), (tool, (Side::Output, "given"))])
        {
            document = renamed(&document, &Named::Field(Holder::Tool(tool.into(), side), Path::default()), "n", new);
        }
        assert_eq!(outcome(&document, ["sent", "given"]), before, "{text}");
        true
    });
}
