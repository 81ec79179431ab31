//! Rule: agents are set up so that their model can be asked.

use std::collections::HashSet;

use planwire_builtin as builtin;
use planwire_document::{Document, INPUT_ID, Step, Tool, tool::Agent};
use planwire_value::schema::{Kind, Schema};

use super::report::{Report, error};
use crate::{Code, Diagnostic};

/// The agents that a handoff reaches get the arguments of the first.
pub(super) fn check_team_input(report: &mut Report<'_>, key: &str, step: &Step) {
    let document = report.document;
    let Some(first) = document.declared_tool(step.name()).filter(|tool| tool.is_agent() && step.args().is_object())
    else {
        return;
    };
    if report.is_outline {
        return;
    }
    let needs = report.team_needs.entry(first.name()).or_insert_with(|| team_needs(document, first).into()).clone();
    for (field, agent) in needs.iter().filter(|(field, _)| step.args().get(field).is_none()) {
        let message = format!(
            "`{key}` may hand off to `{agent}`, which needs `{field}`. Add that to the input of `{}`, and give it here.",
            first.name()
        );
        report.add(error(Code::BadAgent, message).on(key));
    }
}

fn team_needs<'a>(document: &'a Document, first: &'a Tool) -> Vec<(&'a str, &'a str)> {
    let fields = |agent: &'a Tool| document.schema(agent.input_schema()).fields();
    let has_default = |schema: Schema<'_>| schema.keyword("default").is_some();
    let given = fields(first).into_iter().filter(|own| own.required || has_default(own.schema));
    let (mut known, mut needs): (HashSet<&str>, _) = (given.map(|own| own.name).collect(), Vec::new());
    for agent in document.team_of(first).into_iter().skip(1) {
        for field in fields(agent) {
            if field.required && !has_default(field.schema) && known.insert(field.name) {
                needs.push((field.name, agent.name()));
            }
        }
    }
    needs
}

pub(super) fn not_an_object(schema: Schema<'_>) -> Option<String> {
    (schema.kind() != Some(Kind::Object)).then(|| "should describe an object. Put a list or a value in a field".into())
}

pub(super) fn faults(document: &Document, tool: &Tool) -> impl Iterator<Item = String> {
    agent_problems(document, tool).into_iter().map(|problem| format!("The agent `{}` {problem}.", tool.name()))
}

/// What is wrong with an agent's declaration, each as the end of a sentence about it.
fn agent_problems(document: &Document, tool: &Tool) -> Vec<String> {
    let Some(agent) = tool.agent() else { return Vec::new() };
    let mut problems: Vec<String> =
        agent.faults.iter().map(|fault| format!("is faulty. {}", Agent::tell(fault).1)).collect();
    let output = tool.output_schema().and_then(|schema| not_an_object(document.schema(Some(schema))));
    problems.extend(output.map(|problem| format!("has an `output_schema` that {problem}")));
    let mut seen = HashSet::new();
    for allowed in agent.allowed() {
        let name = &allowed.name;
        if !seen.insert(name) {
            problems.push(format!("lists the tool `{name}` twice. Keep one, so that it is clear what is fixed"));
        } else if document.tool(name).is_some_and(|tool| tool.is_builtin() && name == builtin::END) {
            problems.push("cannot call `end`. It ends by answering".to_owned());
        }
    }
    for name in agent.handoff() {
        if name == tool.name() || document.tool(name).is_some_and(|target| !target.is_agent()) {
            problems.push(format!("hands off to `{name}`, which is not another agent"));
        }
    }
    problems
}

/// What was found in an agent's outline, as the workflow around it shows it. The model gives what is missing.
pub(super) fn seen_from_outside(tool: &str, found: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let is_told = |found: &Diagnostic| {
        found.is(Code::MissingArgument) || found.is(Code::BadAgent) || found.step.as_deref() == Some(INPUT_ID)
    };
    let outside = |found: Diagnostic| {
        let message = format!("In the agent `{tool}`: {}", found.message);
        Diagnostic { step: None, message, at: None, wire: None, fixes: Vec::new(), ..found }
    };
    found.into_iter().filter(|found| found.is_error() && !is_told(found)).map(outside).collect()
}
