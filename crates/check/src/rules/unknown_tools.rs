//! Rule: every step calls a tool that exists. One unknown name is one fault, however many steps call it.

use indexmap::IndexMap;
use planwire_document::{Edit, INPUT_ID, OUTPUT_ID, tool::builtins};
use planwire_language::default_id;
use planwire_value::Path;

use super::report::{Report, did_you_mean, error, fix, names, remove_step};
use crate::Code;

pub(super) fn check(report: &mut Report<'_>) {
    let document = report.document;
    let mut callers: IndexMap<&str, Vec<&str>> = IndexMap::new();
    for (key, step) in document.keyed_steps() {
        if step.name().is_empty() {
            let message = format!("The step `{key}` needs a `name`: the tool that it calls.");
            report.add(error(Code::UnknownTool, message).at(key, &Path::key("name")).fixes([remove_step(key)]));
        } else if ![INPUT_ID, OUTPUT_ID].contains(&step.name()) && document.tool(step.name()).is_none() {
            callers.entry(step.name()).or_default().push(key);
        }
    }
    for (name, keys) in callers {
        let known = || document.tools().iter().map(|tool| tool.name());
        let guess = report.suggester.closest(name, known());
        let guess = guess.or_else(|| report.suggester.closest(name, builtins().iter().map(|tool| tool.name())));
        let takes_id_from_tool = document.step(keys[0]).is_some_and(|step| step.json().get("id").is_none());
        report.awaited_ids.extend(guess.filter(|_| takes_id_from_tool).map(default_id));
        let advice = match (guess, document.tools().len()) {
            (Some(_), _) => did_you_mean(guess),
            (None, 0) => " This workflow has no tools yet; add one of that name.".to_owned(),
            (None, 1..=8) => format!(" The tools are {}.", names(known())),
            (None, _) => " Add it, or use one of the workflow's tools.".to_owned(),
        };
        let calls = if keys == [name] { String::new() } else { format!(", called by {}", names(keys.iter().copied())) };
        let switch = guess.map(|tool| {
            let edits = keys.iter().map(|key| Edit::SetTool { step: (*key).to_owned(), tool: tool.to_owned() });
            fix(format!("Call `{tool}`"), Edit::Batch { edits: edits.collect() })
        });
        let message = format!("There is no tool `{name}`{calls}.{advice}");
        report.add(error(Code::UnknownTool, message).at(keys[0], &Path::key("name")).fixes(switch));
    }
}
