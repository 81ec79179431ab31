//! Rule: the arguments of an `llm` step make sense together.

use planwire_builtin::added_fields;
use planwire_document::{Document, Step};
use planwire_language::literal;
use planwire_value::Path;
use serde_json::Value;

use super::agents::not_an_object;
use super::report::{Report, did_you_mean, error, fix, remove_value, set_value};
use crate::{Code, wire_type::place};

pub(super) fn check(report: &mut Report<'_>, key: &str, step: &Step) {
    let (document, args) = (report.document, step.args());
    let has = |argument: &str| args.get(argument).is_some();
    if !has("prompt") && !has("tool_result") {
        let message = format!("`{key}` needs a `prompt`: what the model is asked.");
        report.add(error(Code::MissingArgument, message).at(key, &Path::arg("prompt")));
    }
    let fault = |argument: &str, problem: &str| {
        let at = Path::arg(argument);
        error(Code::BadLlm, format!("{} {problem}", place(key, &at))).at(key, &at)
    };
    let removal = |argument: &str| [remove_value(key, &Path::arg(argument))];
    for (argument, needed) in [("tool_result", "conversation"), ("may_answer", "arguments_for")] {
        if has(argument) && !has(needed) {
            report.add(fault(argument, &format!("means nothing without `{needed}`.")).fixes(removal(argument)));
        }
    }
    for argument in ["output_schema", "arguments_for", "may_answer"] {
        if step.references().any(|(at, _)| at.starts_with(&Path::arg(argument))) {
            return report.add(fault(argument, "decides the step's ports, so it has to be written out, not wired."));
        }
    }
    let (argument, written) = match (literal(&args["arguments_for"]), args.get("output_schema")) {
        (Some(_), Some(_)) => {
            let problem = "cannot go with `arguments_for`, whose tool has the schema.";
            return report.add(fault("output_schema", problem).fixes(removal("output_schema")));
        }
        (Some(name), None) => {
            let Some(tool) = document.tool(name) else {
                let known = document.tools().iter().chain(document.builtins()).map(|tool| tool.name());
                let guess = report.suggester.closest(name, known);
                let set = |guess: &str| set_value(key, &Path::arg("arguments_for"), Some(guess.into()));
                let mend = guess.map(|guess| fix(format!("Use `{guess}`"), set(guess)));
                let problem = format!("is `{name}`, but there is no such tool.{}", did_you_mean(guess));
                return report.add(fault("arguments_for", &problem).fixes(mend));
            };
            ("arguments_for", document.schema(tool.input_schema()))
        }
        (None, Some(schema)) if schema.is_object() => {
            if let Some(problem) = schema_problem(document, schema) {
                return report.add(fault("output_schema", &format!("{problem}.")));
            }
            ("output_schema", document.schema(Some(schema)))
        }
        _ => return,
    };
    for (name, ..) in added_fields(args) {
        if written.fields().iter().any(|field| field.name == name) {
            report.add(fault(argument, &format!("has a field `{name}`, a name that the step's own output needs.")));
        }
    }
}

fn schema_problem(document: &Document, schema: &Value) -> Option<String> {
    let faulty = document
        .validator()
        .compile(document.definitions(), schema)
        .fault()
        .map(|fault| format!("is not a valid schema: {fault}"));
    faulty.or_else(|| not_an_object(document.schema(Some(schema))))
}
