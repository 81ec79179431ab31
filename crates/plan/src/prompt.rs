//! What is said to the model, the tools aside.

use crate::problems::Dialect;
use planwire_builtin::LLM;
use planwire_builtin::{Effect, Work};
use planwire_connect::provider::{Message, Role};
use planwire_document::{Document, calls, catalog::guidance::Guidance};
use planwire_document::{Edit, Tool, trigger::TRIGGERS_KEY};
use planwire_program::{Detail, Preface, Written};
use planwire_value::text::start_of;
use serde_json::{Value, json};

use crate::offer::{Found, Offer};
use crate::{Options, Plan, Syntax, Unreadable, problems, signature, starting};

/// A reply with a syntax error goes back for the model to mend. Of any other unreadable one, the start is enough.
const LONGEST_BROKEN_ECHO: usize = 8000;
const LONGEST_ECHO: usize = 400;
const MOST_CATALOG_EXAMPLES: usize = 3;

const JSON_EXTRAS: &str = r#"- A step may have "when": {"left": "source: a.output.count", "op": ">", "right": 0}, or "for_each": "source: a.output.list" with the element as "source: item.output"."#;
const PAGING: &str = "- A tool marked [paged] gives all its items, however many, if you leave out its page, offset or cursor. Its limit is then only the size of a page.";
const ONE_PAGE: &str = "- For just the first n items, write `f()[:n]`.";
const STARTING: &str = r#"- Only if the task says that it starts by itself, first call on_schedule(cron, zone?), on_webhook(path), on_form(path), on_poll(tool, args, key) for each new item of a tool's list, or on_failure() for another workflow's failure, with its workflow, step and message. The plan then handles one event, which is the Input. Give a webhook's or form's fields as input_fields({"name": str, "age?": int})."#;
const KEEPING_TRIGGERS: &str = " Copy its triggers too. To remove them all, call no_triggers().";
const REFUSING: &str = "- If the tools cannot do some part of the task, never plan just the rest: answer with one call of impossible(missing: string), saying which tool is missing.";
const LOOKING: &str = "- If you need to see data before you can plan, answer with calls that only read, and then a call of show(). You get their results, and answer again.";
const CHANGING: &str = "Answer with the whole new plan. Its calls run in the order of its lines. Copy every call that is not to change exactly, with its name, its condition, its loop and its options. A condition or loop that you leave out is removed.";
const UNSETTING: &str = r#" To take away an option, set it to None, as in `_step={"approve": None}`."#;

/// A reply that was no finished plan, and the answer to it.
pub(super) struct Exchange<'a> {
    pub reply: String,
    /// Written before `answer`, in as much detail as there is room for.
    pub found: Vec<Found<'a>>,
    pub answer: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Examples {
    None,
    /// A small model copies the form of its own earlier replies, and otherwise that of the signatures.
    AsTurns,
    InInstructions,
}

pub(super) struct Prompter<'a> {
    pub options: &'a Options,
    pub catalog: &'a Document,
    /// The task, or what is to change.
    pub task: &'a str,
    pub is_revision: bool,
}

impl Prompter<'_> {
    fn speaks_calls(&self) -> bool {
        self.options.syntax != Syntax::Json
    }

    /// They do not depend on the task, so that a server can reuse its work on them.
    pub fn preamble(&self, examples: Examples) -> Vec<Message> {
        if examples != Examples::AsTurns || !self.speaks_calls() {
            return vec![Message::new(Role::System, self.instructions(examples != Examples::None))];
        }
        let turns = examples_in_calls()
            .into_iter()
            .flat_map(|(question, answer)| [Message::new(Role::User, question), Message::new(Role::Assistant, answer)]);
        std::iter::once(Message::new(Role::System, self.instructions(false))).chain(turns).collect()
    }

    fn instructions(&self, has_examples: bool) -> String {
        let (rules, examples) = if self.speaks_calls() {
            let written = |(question, answer)| format!("\nExample\n{question}\nAnswer:\n{answer}\n");
            (include_str!("calls_instructions.txt"), examples_in_calls().into_iter().map(written).collect())
        } else {
            let all = include_str!("json_instructions.txt");
            let (rules, examples) = all.split_at(all.find("\nExample 1").unwrap_or(all.len()));
            (rules, examples.to_owned())
        };
        let built_ins = self.built_ins();
        let has_paged = self.catalog.tools().iter().any(|tool| tool.paging().is_some());
        let extras = [
            (!self.speaks_calls(), JSON_EXTRAS),
            (has_paged, PAGING),
            (has_paged && self.speaks_calls(), ONE_PAGE),
            (true, STARTING),
            (true, REFUSING),
            (self.options.lookups.is_some(), LOOKING),
            (true, built_ins.as_str()),
        ];
        let extras: Vec<&str> = extras.into_iter().filter(|(applies, _)| *applies).map(|(_, line)| line).collect();
        format!("{rules}{}\n{}", extras.join("\n"), if has_examples { &examples } else { "" }).trim_end().to_owned()
    }

    /// Those whose names do not say enough have a line each.
    fn built_ins(&self) -> String {
        let (mut explained, mut others) = (String::new(), Vec::new());
        // Python computes, tells the time and returns early by itself.
        let is_pythons =
            |tool: &Tool| matches!(tool.work(), Some(Work::Compute(_) | Work::Errand(Effect::ReadClock, _)));
        for tool in self.catalog.builtins().filter(|tool| !(self.speaks_calls() && is_pythons(tool))) {
            // Its settings would only tempt a planner.
            let signature = match tool.name() {
                LLM => "llm(prompt, output_schema?)".to_owned(),
                _ => signature::built_in(tool, self.catalog),
            };
            match tool.builtin().and_then(|entry| entry.hint) {
                Some(help) => explained += &format!("{signature} // {help}\n"),
                None => others.push(signature),
            }
        }
        let fields = if self.speaks_calls() {
            ""
        } else {
            " `field` is a field's name in quotes, and may be nested, as \"owner.name\"."
        };
        format!("\nBuilt-in tools. Each returns the value itself.{fields}\n{explained}{}", others.join(", "))
    }

    /// What follows the tools in the first message.
    pub fn request(&self, offer: &Offer<'_>) -> String {
        let mut parts = Vec::new();
        for (label, schema) in [("Input", self.catalog.input_schema()), ("Output", self.catalog.field("output_schema"))]
        {
            let shape = schema.map(|schema| signature::shape(self.catalog.schema(Some(schema))));
            let shape = shape.or((!self.speaks_calls()).then(|| "none".to_owned()));
            parts.extend(shape.map(|shape| format!("{label}: {shape}")));
        }
        parts.extend(starting::on_offer(self.catalog, self.task));
        parts.extend(self.guidance(offer));
        parts.push(if self.is_revision { self.change() } else { format!("Task: {}", self.task) });
        parts.join("\n")
    }

    /// The catalog's own rules, and those of its example plans that have to do with the task.
    fn guidance(&self, offer: &Offer<'_>) -> Vec<String> {
        let Guidance { rules, examples } = Guidance::of(self.catalog);
        let rules = rules.iter().map(|rule| format!("Rule: {rule}"));
        let is_apt = |name: &str| self.catalog.declared_tool(name).is_none() || offer.is_likely(name);
        let examples = examples.iter().filter_map(|example| {
            let (task, steps) = (example["task"].as_str()?, example["steps"].as_array()?);
            let is_apt = steps.iter().all(|step| step["name"].as_str().is_some_and(is_apt));
            is_apt.then(|| format!("Example task: {task}\nIts plan:\n{}", self.shown(steps)))
        });
        rules.chain(examples.take(MOST_CATALOG_EXAMPLES)).collect()
    }

    fn change(&self) -> String {
        let steps: Vec<Value> = self.catalog.steps().iter().map(|step| step.json().clone()).collect();
        let plan = if self.speaks_calls() {
            in_python(self.catalog).text
        } else {
            self.written(&with_triggers(&steps, self.catalog))
        };
        let task = self.catalog.task().map(|task| format!("Task: {task}\n")).unwrap_or_default();
        let unsetting = if self.speaks_calls() { UNSETTING } else { "" };
        let triggers = if self.catalog.trigger_entries().is_empty() { "" } else { KEEPING_TRIGGERS };
        format!("{task}Current plan:\n{}\nChange: {}\n{CHANGING}{unsetting}{triggers}", plan.trim_end(), self.task)
    }

    /// Steps in the form that the model is asked for.
    fn shown(&self, steps: &[Value]) -> String {
        let mut example = self.catalog.clone();
        example.remove_field(TRIGGERS_KEY);
        let is_read = example.apply(&Edit::ReplaceSteps { steps: steps.to_vec() }).is_ok();
        if is_read && self.speaks_calls() {
            in_python(&example).text.trim_end().to_owned()
        } else {
            self.written(steps)
        }
    }

    /// A list of steps as the model wrote it. Their order says what `after` would, and pins are no part of a plan.
    pub fn written(&self, steps: &[Value]) -> String {
        let mut steps = steps.to_vec();
        for step in steps.iter_mut().filter_map(Value::as_object_mut) {
            step.retain(|key, _| key != "after" && key != "pin");
        }
        match self.speaks_calls() {
            true => calls::write_steps(&steps).trim_end().to_owned(),
            false => json!({"steps": steps}).to_string(),
        }
    }

    fn ask_again(&self) -> &'static str {
        match self.speaks_calls() {
            true => "Answer with the whole corrected plan.",
            false => r#"Answer with the whole corrected plan, as JSON only: {"steps": [...]}"#,
        }
    }

    /// The exchange that asks for a plan's problems to be fixed, or `None` if it has no error that a model could fix.
    pub fn repair<'t>(&self, written: Option<&[Value]>, plan: &Plan) -> Option<Exchange<'t>> {
        let (reply, dialect) = self.echo(written, plan);
        let lines = problems::lines(plan, &dialect)?;
        let answer = format!("The plan has these problems:\n{}\n{}", lines.join("\n"), self.ask_again());
        Some(Exchange { reply, found: Vec::new(), answer })
    }

    /// The plan as the model's own earlier reply, and how to speak of that.
    fn echo(&self, written: Option<&[Value]>, plan: &Plan) -> (String, Dialect) {
        match written {
            Some(steps) => (
                self.written(&with_triggers(steps, &plan.document)),
                if self.speaks_calls() { Dialect::Calls } else { Dialect::Json },
            ),
            None => {
                let Written { text, lines } = in_python(&plan.document);
                (text.trim_end().to_owned(), Dialect::Python(lines))
            }
        }
    }

    /// The exchange that asks whether a sound plan's sizes were meant as limits, if that is in doubt.
    pub fn question<'t>(&self, written: Option<&[Value]>, plan: &Plan) -> Option<Exchange<'t>> {
        let doubt = problems::doubt_of_sizes(plan, self.task, self.speaks_calls())?;
        Some(Exchange {
            reply: self.echo(written, plan).0,
            found: Vec::new(),
            answer: format!("{doubt}\n{}", self.ask_again()),
        })
    }

    /// The exchange that follows a reply with no plan in it.
    pub fn retry<'t>(&self, reply: &str, unreadable: &Unreadable) -> Exchange<'t> {
        let (limit, advice) = match unreadable {
            Unreadable::BadJson(_) | Unreadable::NotSteps(_) | Unreadable::BadCall(_) => (LONGEST_BROKEN_ECHO, ""),
            Unreadable::TooLong | Unreadable::Abrupt => (LONGEST_ECHO, " Keep it short, and do not repeat yourself."),
            Unreadable::Empty | Unreadable::NoSteps => (LONGEST_ECHO, ""),
        };
        // Some servers refuse an empty message.
        let echo = Some(reply.trim()).filter(|reply| !reply.is_empty()).unwrap_or("(nothing)");
        let answer = format!("{unreadable}{advice}\n{}", self.ask_again());
        Exchange { reply: start_of(echo, limit), found: Vec::new(), answer }
    }
}

/// Each one's question and answer.
fn examples_in_calls() -> Vec<(String, String)> {
    let examples: Vec<Value> = serde_json::from_str(include_str!("examples.json")).unwrap_or_default();
    let written = examples.iter().map(|example| {
        let [tools, task, answer] = ["tools", "task", "answer"].map(|key| example[key].as_str().unwrap_or_default());
        (format!("Tools:\n{tools}\nTask: {task}"), answer.to_owned())
    });
    written.collect()
}

/// They come last, so that the steps keep the numbers by which their problems are told.
fn with_triggers(steps: &[Value], document: &Document) -> Vec<Value> {
    [steps, &Preface::as_steps(document)].concat()
}

fn in_python(document: &Document) -> Written {
    planwire_program::write(document, Detail::Plan)
}
