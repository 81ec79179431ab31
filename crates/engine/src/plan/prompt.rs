//! What is said to the model.

use serde_json::{Value, json};

use super::{Options, Plan, Syntax, Unreadable, is_in_steps, offer::Offer, signature};
use crate::{
    calls,
    catalog::guidance::Guidance,
    diagnostic::Diagnostic,
    document::{Document, Tool},
    edit::Edit,
    model::{Message, Role, excerpt},
};

/// A reply with a syntax error goes back for the model to mend. Of any other unreadable one, the start is enough.
const LONGEST_BROKEN_ECHO: usize = 8000;
const LONGEST_ECHO: usize = 400;
const MOST_CATALOG_EXAMPLES: usize = 3;

const JSON_EXTRAS: &str = r#"- A step may have "when": {"left": "source: a.output.count", "op": ">", "right": 0}, or "for_each": "source: a.output.list" with the element as "source: item.output"."#;
const REFUSING: &str = "- If the tools cannot do the task, answer with one call of impossible(missing: string), saying which tool is missing.";
const LOOKING: &str = "- If you need to see data before you can plan, answer with calls that only read, and then a call of show(). You get their results, and answer again.";

pub(super) struct Prompter<'a> {
    pub options: &'a Options,
    pub catalog: &'a Document,
    /// The task, or what is to change.
    pub task: &'a str,
    pub is_revision: bool,
}

impl Prompter<'_> {
    /// What does not depend on the task comes first, so that a server can reuse its work on that.
    pub fn opening(&self, offer: &Offer<'_>, tools: &[&Tool]) -> Vec<Message> {
        let mut parts = vec!["Tools:".to_owned()];
        parts.extend(tools.iter().map(|tool| signature::tool(tool, self.catalog, offer.is_compact)));
        for (label, key) in [("Input", "input_schema"), ("Output", "output_schema")] {
            let shape = self.catalog.field(key).map(|schema| signature::shape(self.catalog.schema(Some(schema))));
            let shape = shape.or((self.options.syntax == Syntax::Json).then(|| "none".to_owned()));
            parts.extend(shape.map(|shape| format!("{label}: {shape}")));
        }
        parts.extend(self.guidance());
        parts.push(if self.is_revision { self.change() } else { format!("Task: {}", self.task) });
        vec![Message::new(Role::System, self.instructions()), Message::new(Role::User, parts.join("\n"))]
    }

    fn examples_in_calls(&self) -> String {
        let examples: Vec<Value> = serde_json::from_str(include_str!("examples.json")).unwrap_or_default();
        let written = examples.iter().map(|example| {
            let [tools, task, answer] =
                ["tools", "task", "answer"].map(|key| example[key].as_str().unwrap_or_default());
            format!("\nExample\nTools:\n{tools}\nTask: {task}\nAnswer:\n{answer}\n")
        });
        written.collect()
    }

    fn instructions(&self) -> String {
        let (rules, examples) = match self.options.syntax {
            Syntax::Auto | Syntax::Calls | Syntax::Values => {
                (include_str!("calls_instructions.txt"), self.examples_in_calls())
            }
            Syntax::Json => {
                let all = include_str!("json_instructions.txt");
                let (rules, examples) = all.split_at(all.find("\nExample 1").unwrap_or(all.len()));
                (rules, examples.to_owned())
            }
        };
        let glue: Vec<String> = self.catalog.builtins().map(|tool| signature::brief(tool, self.catalog)).collect();
        let glue = format!("- These built-in tools are there too, should the task need one: {}.", glue.join(", "));
        let extras = [
            (self.options.syntax == Syntax::Json, JSON_EXTRAS),
            (true, glue.as_str()),
            (true, REFUSING),
            (self.options.lookups.is_some(), LOOKING),
        ];
        let extras: Vec<&str> = extras.into_iter().filter(|(applies, _)| *applies).map(|(_, line)| line).collect();
        format!("{rules}{}\n{examples}", extras.join("\n")).trim_end().to_owned()
    }

    /// The catalog's own rules and example plans.
    fn guidance(&self) -> Vec<String> {
        let Guidance { rules, examples } = Guidance::of(self.catalog);
        let rules = rules.iter().map(|rule| format!("Rule: {rule}"));
        let examples = examples.iter().take(MOST_CATALOG_EXAMPLES).filter_map(|example| {
            let (task, steps) = (example["task"].as_str()?, example["steps"].as_array()?);
            Some(format!("Example task: {task}\nIts plan:\n{}", self.written(steps)))
        });
        rules.chain(examples).collect()
    }

    fn change(&self) -> String {
        let steps: Vec<Value> = self.catalog.steps().iter().map(|step| step.json().clone()).collect();
        let task = self.catalog.task().map(|task| format!("Task: {task}\n")).unwrap_or_default();
        format!(
            "{task}Current plan:\n{}\nChange: {}\nAnswer with the whole new plan. Keep the other calls and their names exactly as they are.{}",
            self.written(&steps),
            self.task,
            if self.options.syntax != Syntax::Json {
                " To take away a condition or option, set it to null, as in `with when=null`."
            } else {
                ""
            }
        )
    }

    /// Steps in the form that the model answers in. Their order says what `after` would, and pins are no part of a plan.
    pub fn written(&self, steps: &[Value]) -> String {
        let mut steps = steps.to_vec();
        for step in steps.iter_mut().filter_map(Value::as_object_mut) {
            step.retain(|key, _| key != "after" && key != "pin");
        }
        match self.options.syntax {
            Syntax::Auto | Syntax::Calls | Syntax::Values => calls::write_steps(&steps).trim_end().to_owned(),
            Syntax::Json => json!({"steps": steps}).to_string(),
        }
    }

    fn ask_again(&self) -> &'static str {
        match self.options.syntax {
            Syntax::Auto | Syntax::Calls | Syntax::Values => "Answer with the whole corrected plan, one call per line.",
            Syntax::Json => r#"Answer with the whole corrected plan, as JSON only: {"steps": [...]}"#,
        }
    }

    /// The exchange that asks for a plan's problems to be fixed, or `None` if it has no error that a model could fix.
    pub fn repair(&self, written: &[Value], plan: &Plan) -> Option<[Message; 2]> {
        let problems: Vec<&Diagnostic> = plan.diagnostics.iter().filter(|found| is_in_steps(found)).collect();
        problems.iter().find(|problem| problem.is_error())?;
        let lines: Vec<String> = problems.iter().map(|problem| problem_line(problem, &plan.document)).collect();
        let request = format!("The plan has these problems:\n{}\n{}", lines.join("\n"), self.ask_again());
        Some(exchange(self.written(written), request))
    }

    /// The exchange that follows a reply with no plan in it.
    pub fn retry(&self, reply: &str, unreadable: &Unreadable) -> [Message; 2] {
        let (limit, advice) = match unreadable {
            Unreadable::BadJson(_) | Unreadable::NotSteps(_) | Unreadable::BadCall(_) => (LONGEST_BROKEN_ECHO, ""),
            Unreadable::TooLong | Unreadable::Abrupt => (LONGEST_ECHO, " Keep it short, and do not repeat yourself."),
            Unreadable::Empty | Unreadable::NoSteps => (LONGEST_ECHO, ""),
        };
        // Some servers refuse an empty message.
        let echo = Some(reply.trim()).filter(|reply| !reply.is_empty()).unwrap_or("(nothing)");
        exchange(excerpt(echo, limit), format!("{unreadable}{advice}\n{}", self.ask_again()))
    }
}

pub(super) fn exchange(reply: String, request: String) -> [Message; 2] {
    [Message::new(Role::Assistant, reply), Message::new(Role::User, request)]
}

/// Steps are numbered, because the model has not seen the ids that repeated calls were given.
fn problem_line(problem: &Diagnostic, document: &Document) -> String {
    let index = problem.step.as_deref().and_then(|key| document.step_index(key));
    let place = index.map(|index| format!("Step {}: ", index + 1)).unwrap_or_default();
    let severity = if problem.is_error() { "" } else { "(warning) " };
    // Taking a wire out is a way to clear the error for a person, and no advice for a model.
    let fix = problem.fixes.first().filter(|fix| !matches!(fix.edit, Edit::Disconnect { .. }));
    let fix = fix.map(|fix| format!(" Likely fix: {}", fix.label)).unwrap_or_default();
    format!("- {place}{severity}{}{fix}", problem.message)
}
