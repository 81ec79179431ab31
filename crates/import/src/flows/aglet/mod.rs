//! An Aglet workflow, alone or inside an agent, as steps that run one after another.

mod endpoints;
mod error;
mod order;
mod steps;
mod variables;

use std::collections::HashSet;

use planwire_document::{OUTPUT_ID, tool::builtin_named};
use planwire_formats::yaml;
use planwire_value::limits::{MAX_BYTES, MAX_DEPTH};
use serde_json::{Map, Value, json};

use self::endpoints::Endpoints;
pub(crate) use self::error::AgletError;
use self::error::WorkflowError;
use self::order::{Node, list};
use self::steps::{CUT_TEXT, INPUT, Steps, TO_TEXT};
use super::{document, listed, texts};

const USUAL_MAX_STEPS: u64 = 20;

/// `supplied` holds the output schemas of the tools that can be looked up, by name.
pub(crate) fn import(text: &str, supplied: &Value) -> Result<Value, AgletError> {
    let parse = |takes_defaults| yaml::parse(&variables::expand(text, takes_defaults), MAX_DEPTH, MAX_BYTES);
    let file = parse(true).map_err(AgletError::Yaml)?;
    let agent = Agent::of(&file)?;
    // Read again with every variable marked, the file shows which defaults its workflow depends on.
    let marked = parse(false).unwrap_or_default();
    let unset: HashSet<String> = agent.variables().into_iter().collect();
    let mut defaulted = Agent::of(&marked).map(|agent| agent.variables()).unwrap_or_default();
    defaulted.retain(|name| !unset.contains(name));
    agent.convert(supplied, &defaulted).map_err(AgletError::Workflow)
}

/// The parts of a file that a run depends on.
struct Agent<'a> {
    file: &'a Value,
    workflow: &'a Value,
    /// The `config` of each `http_openapi` technique.
    apis: Vec<&'a Value>,
}

impl<'a> Agent<'a> {
    fn of(file: &'a Value) -> Result<Self, AgletError> {
        let elements = file.get("elements").unwrap_or(file);
        let is = |technique: &Value, name: &str| technique["name"] == name || technique["type"] == name;
        let planners = list(&elements["planner"], "techniques").map_err(AgletError::Outside)?;
        let Some(planner) = planners.iter().chain([file]).find(|technique| is(technique, "workflow")) else {
            let others = listed(
                planners.iter().map(|planner| &planner["name"]).chain([&file["type"]]).filter_map(Value::as_str),
            );
            let instead =
                if others.is_empty() { "it has no planner".to_owned() } else { format!("it plans with {others}") };
            return Err(AgletError::NoWorkflow(instead));
        };
        let apis = list(&elements["tool"], "techniques")
            .map_err(AgletError::Outside)?
            .iter()
            .filter(|technique| is(technique, "http_openapi"));
        Ok(Self { file, workflow: &planner["config"], apis: apis.map(|api| &api["config"]).collect() })
    }

    fn variables(&self) -> Vec<String> {
        self.apis
            .iter()
            .chain([&self.workflow, &&self.file["budget"]])
            .flat_map(|part| variables::names(part))
            .collect()
    }

    fn convert(&self, supplied: &Value, defaulted: &[String]) -> Result<Value, WorkflowError> {
        let mut notes = Vec::new();
        let mut calls = order::nodes(self.workflow, &mut notes)?;
        let mut unreached = calls.split_off(calls.iter().position(Node::is_final).unwrap_or(calls.len())).into_iter();
        let last = unreached.next();
        calls.retain(|node| node.tool().is_some());
        let endpoints = Endpoints::read(&self.apis, &calls, &mut notes)?;
        let (mut steps, mut lacking, mut built_in) = (Steps::new(&calls), Vec::new(), Vec::new());
        for (node, tool) in calls.iter().filter_map(|node| Some((node, node.tool()?))) {
            let own = endpoints.tools.get(tool).map(|tool| &tool["output_schema"]).or(supplied.get(tool));
            match (own, builtin_named(tool)) {
                (None, None) => lacking.push(tool),
                (None, Some(_)) => built_in.push(tool),
                (Some(_), _) if [TO_TEXT, CUT_TEXT].contains(&tool) => {
                    return Err(WorkflowError::HidesBuiltin(tool.to_string()));
                }
                (Some(_), _) => {}
            }
            steps.call(
                node,
                own.unwrap_or(builtin_named(tool).and_then(|it| it.output_schema()).unwrap_or(&Value::Null)),
                endpoints.timeouts_ms.get(tool),
            )?;
        }
        let answer = match &last {
            Some(node) => steps.filled(&node.json["final"]),
            None => steps.summary(&calls).into(),
        };
        steps.steps.push(json!({"name": OUTPUT_ID, "args": {"answer": answer}}));
        let limits = self.limits(calls.len() as u64 + 1, &mut notes)?;

        let mut note = |names: String, say: fn(String) -> String| notes.extend((!names.is_empty()).then(|| say(names)));
        note(listed(lacking), |tools| {
            format!(
                "Planwire runs no Python, and found no tool named {tools}. Add it to the catalog and open the file \
                 again, or supply it with `--tools`."
            )
        });
        note(listed(built_in), |tools| format!("No tool named {tools} was supplied, so the built-in step is used."));
        note(listed(steps.unready.iter().map(String::as_str)), |nodes| {
            format!(
                "A template reads {nodes}, which has not run by then. That is an error, where Aglet gives empty text."
            )
        });
        note(listed(unreached.as_slice().iter().map(|node| node.id.as_str())), |nodes| {
            format!("What comes after the first `final` never runs, and is left out: {nodes}.")
        });
        note(listed(steps.inputs.iter().map(String::as_str).filter(|name| *name != INPUT)), |names| {
            format!(
                "The environment is not read, so the run asks for {names} as input. An input is kept in the run's \
                 history: move a key into the tool, as a secret."
            )
        });
        note(listed(defaulted.iter().map(String::as_str)), |names| {
            format!("The environment is not read, so the file's default is used for {names}.")
        });
        let elements = self.file["elements"].as_object().into_iter().flatten().map(|(name, _)| name.as_str());
        note(listed(elements.filter(|name| !["planner", "tool", "executor"].contains(name))), |elements| {
            format!("Only the workflow and its tools are imported, and not the agent's {elements}.")
        });
        if steps.reads_fields {
            notes.push(
                "A field that a reply lacks is an error, where Aglet gives empty text. `??` gives a fallback.".into(),
            );
        }
        if !calls.is_empty() {
            notes.push(
                "A tool that fails ends the run, where Aglet goes on with `None`. `on_error` changes that.".into(),
            );
        }

        let mut input_schema = texts([INPUT].into_iter().chain(steps.inputs.iter().map(String::as_str)));
        input_schema["required"] = texts(steps.inputs.iter().map(String::as_str))["required"].take();
        let document = document(json!({
            "planwire": 1,
            "name": self.file["name"].as_str().filter(|name| *name != "workflow").unwrap_or("Aglet workflow"),
            "task": self.file["description"].as_str(),
            "import_notes": notes,
            "input_schema": input_schema,
            "output_schema": texts(["answer"]),
            "limits": limits,
            "tools": Vec::from_iter(endpoints.tools.values()),
            "steps": steps.steps,
        }));
        variables::names(&document).first().map_or(Ok(document), |name| Err(WorkflowError::NoDefault(name.to_string())))
    }

    /// `needed` counts as Aglet does: each tool, and the answer.
    fn limits(&self, needed: u64, notes: &mut Vec<String>) -> Result<Map<String, Value>, WorkflowError> {
        let (budget, mut limits) = (&self.file["budget"], Map::new());
        let most = match &budget["max_steps"] {
            Value::Null => USUAL_MAX_STEPS,
            written => written.as_u64().ok_or_else(|| match variables::names(written).first() {
                Some(name) => WorkflowError::NoDefault(name.to_string()),
                None => WorkflowError::MaxSteps,
            })?,
        };
        if most != 0 && needed > most {
            let calls = (most - 1).max(1);
            limits.insert("calls".to_owned(), calls.into());
            notes.push(format!(
                "The workflow takes {needed} steps with its answer, but `budget.max_steps` allows {most}, so Aglet would \
                 not finish it. Here `limits.calls` is {calls}: raise or remove it."
            ));
        }
        if let Some(seconds) = budget["max_seconds"].as_f64().filter(|seconds| *seconds > 0.0) {
            limits.insert("timeout_ms".to_owned(), ((seconds * 1000.0).ceil() as u64).into());
        }
        Ok(limits)
    }
}
