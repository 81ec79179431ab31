//! The checker's findings as the model is told them: in the syntax that it writes, and with no advice that loses a part of the task.

use planwire_check::{Diagnostic, Fix};
use planwire_document::{Document, Edit, INPUT_ID, ITEM_ID, OUTPUT_ID};
use planwire_language::{Channel, Reference};
use planwire_value::Segment;

use crate::{Plan, is_in_steps};

/// The keys that the call syntax has a word of its own for.
const CLAUSES: [(&str, &str); 3] = [("when", "if"), ("unless", "unless"), ("for_each", "for")];

/// To be rid of the first warning a model makes up a fallback, and a run that should have failed goes on with it.
/// The second is a question of its own.
const UNTOLD: [&str; 2] = ["optional_into_required", "size_is_no_limit"];

const LOOP_ADVICE: &str = "After `for x in` comes one list: a call's name, or a field of its result.";
const ELEMENT_ADVICE: &str = "The element of a loop can be read only in the arguments of that call. To act on some \
    elements, keep those with `filter(list=…, field=\"…\", op=\"==\", value=…)` on an earlier line, and loop over its result.";

/// What the model has written its plan in.
#[derive(PartialEq)]
pub(super) enum Dialect {
    Json,
    /// The call syntax of the first release.
    Calls,
    /// With the line on which each step starts.
    Python(Vec<usize>),
}

/// A line for each problem in the steps, or `None` if none of those is an error.
pub(super) fn lines(plan: &Plan, dialect: &Dialect) -> Option<Vec<String>> {
    let problems: Vec<&Diagnostic> = plan.diagnostics.iter().filter(|found| is_in_steps(found)).collect();
    problems.iter().find(|problem| problem.is_error())?;
    let told = problems.into_iter().filter(|problem| problem.is_error() || !UNTOLD.contains(&problem.code));
    Some(told.map(|problem| line(problem, &plan.document, dialect)).collect())
}

/// The question to put where a size may have been meant as a limit: the task has that number, or the plan writes.
pub(super) fn doubt_of_sizes(plan: &Plan, task: &str, in_calls: bool) -> Option<String> {
    let document = &plan.document;
    let writes = document.steps().iter().any(|step| document.tool(step.name()).is_some_and(|it| document.writes(it)));
    let one_page = if in_calls { r#"`_step={"pages": "one"}`"# } else { r#"`"pages": "one"`"# };
    let question = |found: &Diagnostic| {
        let size = found.at.as_ref()?.get(document.step(found.step.as_deref()?)?.json())?.to_string();
        let is_in_task = task.split(|mark: char| !mark.is_ascii_digit()).any(|number| number == size);
        (writes || is_in_task).then(|| {
            format!(
                "{} If the task is about only that many, add {one_page}. Otherwise leave the size out.",
                found.message
            )
        })
    };
    let sized = plan.diagnostics.iter().filter(|found| found.code == "size_is_no_limit");
    Some(sized.filter_map(question).collect::<Vec<_>>().join("\n")).filter(|questions| !questions.is_empty())
}

/// Steps are numbered, because the model has not seen the ids that repeated calls were given.
fn line(problem: &Diagnostic, document: &Document, dialect: &Dialect) -> String {
    let in_calls = *dialect == Dialect::Calls;
    let index = problem.step.as_deref().and_then(|key| document.step_index(key));
    let place = match dialect {
        Dialect::Python(lines) => problem.line(document, lines).map(|line| format!("Line {line}: ")),
        _ => index.map(|index| format!("Step {}: ", index + 1)),
    };
    let place = place.unwrap_or_default();
    let severity = if problem.is_error() { "" } else { "(warning) " };
    let is_in_loop = problem.at.as_ref().is_some_and(|at| at.is_under("for_each"));
    let text = match problem.code {
        "item_outside_loop" if in_calls => ELEMENT_ADVICE.to_owned(),
        "malformed_step" if in_calls && is_in_loop => LOOP_ADVICE.to_owned(),
        _ => format!("{}{}", problem.message, problem.fixes.first().map(advice).unwrap_or_default()),
    };
    format!("- {place}{severity}{}", if *dialect != Dialect::Json { respelt(&text, problem, document) } else { text })
}

fn advice(fix: &Fix) -> String {
    match &fix.edit {
        // Taking something out clears the error for a person, who knows what it was for.
        Edit::Disconnect { .. } | Edit::RemoveSteps { .. } | Edit::SetValue { value: None, .. } => String::new(),
        Edit::Retarget { from, to, .. } if positions(to) > positions(from) => {
            " Loop over the list to act on each element, or compute what you need from it. Read one position only if \
             the task is about that one."
                .to_owned()
        }
        _ => format!(" Likely fix: {}", fix.label),
    }
}

fn positions(wire: &Reference) -> usize {
    wire.path.0.iter().filter(|segment| matches!(segment, Segment::Index(_))).count()
}

/// A message has its names between backticks, spelt as the document holds them.
fn respelt(message: &str, problem: &Diagnostic, document: &Document) -> String {
    let place = problem.at.as_ref().and_then(|at| {
        let (_, word) = CLAUSES.iter().find(|(key, _)| at.is_under(key))?;
        Some((at.label(), *word))
    });
    let name = |name: &str| match (name, &place) {
        (_, Some((label, word))) if name == label => (*word).to_owned(),
        (OUTPUT_ID, _) => "return".to_owned(),
        (INPUT_ID, _) => "input".to_owned(),
        _ => match CLAUSES.iter().find(|(key, _)| *key == name) {
            Some((_, word)) => (*word).to_owned(),
            None => expression(name, problem, document),
        },
    };
    let message = message.replace("`args` of", "the arguments of");
    let parts = message.split('`').enumerate().map(|(at, part)| if at % 2 == 1 { name(part) } else { part.to_owned() });
    parts.collect::<Vec<_>>().join("`")
}

/// `{source: a.output.x ?? …}` is `a.x ?? …`.
fn expression(text: &str, problem: &Diagnostic, document: &Document) -> String {
    let text = text.strip_prefix("{source: ").and_then(|inner| inner.strip_suffix('}')).unwrap_or(text);
    let text = text.replace("source: ", "");
    let is_step = |id: &str| {
        [INPUT_ID, ITEM_ID].contains(&id)
            || document.step(id).is_some()
            || problem.wire.as_ref().is_some_and(|wire| wire.step == id)
    };
    let Some((id, rest)) = text.split_once('.').filter(|(id, _)| is_step(id)) else { return text };
    let id = if id == INPUT_ID { "input" } else { id };
    match Channel::ALL.into_iter().find_map(|channel| Some((channel, rest.strip_prefix(channel.word())?))) {
        Some((Channel::Output, path)) => format!("{id}{path}"),
        Some((channel, path)) => format!("{id}@{}{path}", channel.word()),
        None => text,
    }
}
