//! Rule: a step has only the keys of the format, each with a value of the right form.

use planwire_document::keys::{KeyFault, Problem};
use planwire_document::step::StepKeys;
use planwire_document::{Edit, INPUT_ID, Step};
use planwire_value::Path;
use serde_json::{Map, Value, json};

use super::guards::is_guard;
use super::report::{Report, did_you_mean, error, fix, remove_value, set_value};
use crate::{Code, Fix};

/// What other formats, and so models, call `args`.
const ARGS_ALIASES: [&str; 6] = ["arguments", "parameters", "params", "input", "inputs", "kwargs"];

/// Gives the places of the arguments that stand beside `args`, or `None` when `args` cannot be checked at all.
pub(super) fn check(report: &mut Report<'_>, key: &str, step: &Step) -> Option<Vec<Path>> {
    if step.name() == INPUT_ID {
        return None;
    }
    let (mut misplaced, mut has_args) = (Vec::new(), step.args().is_object());
    for (name, value) in step.json().as_object()? {
        let at = Path::key(name);
        let is_for_python = name != "inside" && StepKeys::PYTHON.contains(&name.as_str());
        let may_have = step.construct().is_some() || (name == "whole" && step.is_output());
        let found = if StepKeys::KEYS.contains(&name.as_str()) && (may_have || !is_for_python) {
            // The rule on control reports the others.
            step.keys().fault_in(name).filter(|_| StepKeys::control().all(|control| control != name)).map(|fault| {
                let message = format!("`{name}` of `{key}` {}.", fault.predicate());
                error(Code::MalformedStep, message).fixes(mend(key, name, value, fault)).fixes([remove_value(key, &at)])
            })
        } else {
            let home = home_of(report, step, name, value);
            has_args &= home != Some(Path::args());
            misplaced.extend(home.clone());
            let advice = match &home {
                Some(home) if home.0.len() == 1 => did_you_mean(Some(&home.to_string())),
                _ => " Arguments go inside `args`.".to_owned(),
            };
            let removal = home.as_ref().is_none_or(|home| !is_guard(step, home)).then(|| remove_value(key, &at));
            let rehome = home.map(|to| {
                fix(format!("Move it to `{to}`"), Edit::MoveValue { step: key.to_owned(), at: at.clone(), to })
            });
            let message = format!("`{key}` has the key `{name}` beside `args`, where it means nothing.{advice}");
            Some(error(Code::StrayKey, message).fixes(rehome).fixes(removal))
        };
        report.diagnostics.extend(found.map(|found| found.at(key, &at)));
    }
    has_args.then_some(misplaced)
}

fn is_well_formed(name: &str, value: &Value) -> bool {
    Step::new(Map::from_iter([(name.to_owned(), value.clone())])).keys().faults.is_empty()
}

/// Text was evidently meant as a list of one, or as the JSON that it spells.
fn mend(key: &str, name: &str, value: &Value, fault: &KeyFault) -> Option<Fix> {
    let Problem::ShouldBe { wanted, .. } = &fault.problem else { return None };
    let mut readings = std::iter::once(json!([value])).chain(serde_json::from_str(value.as_str()?).ok());
    let meant = readings.find(|meant| !meant.is_null() && is_well_formed(name, meant))?;
    Some(fix(format!("Make it {wanted}"), set_value(key, &fault.at, Some(meant))))
}

/// The free place where a stray key's value evidently belongs.
fn home_of(report: &mut Report<'_>, step: &Step, name: &str, value: &Value) -> Option<Path> {
    let is_argument = report.document.args_schema(step).fields().iter().any(|field| field.name == name);
    let has_no_args = step.args().as_object().is_some_and(serde_json::Map::is_empty);
    if is_argument {
        return step.args().get(name).is_none().then(|| Path::arg(name));
    }
    if ARGS_ALIASES.contains(&name) && value.is_object() && has_no_args {
        return Some(Path::args());
    }
    let suits = |key: &str| !StepKeys::BASIC.contains(&key) || is_well_formed(key, value);
    let free = StepKeys::KEYS
        .iter()
        .copied()
        .filter(|key| step.json().get(key).is_none() && suits(key) && !StepKeys::PYTHON.contains(key));
    // `timeout` is as often in seconds as in milliseconds, so it is not evidently `timeout_ms`.
    let meant = if name == "depends_on" { "after" } else { name };
    report.suggester.closest(meant, free).filter(|_| name != "timeout").map(Path::key)
}
