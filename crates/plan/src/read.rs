//! Finds the steps in a model's reply, among fences, reasoning and other wrapping.

use crate::python::Code;
use planwire_program::Reading;
use planwire_python_syntax::vocabulary::GLOBALS;
use std::fmt;

use planwire_connect::model::{next_json, without_reasoning};
use planwire_connect::provider::{Finish, Reply};
use planwire_document::Document;
use planwire_document::calls::{self, announces, replaced, reply_notes};
use planwire_language::Template;
use planwire_language::json::received;
use planwire_value::Path;
use planwire_value::path::visit_strings;
use planwire_value::text::{as_text, start_of};
use serde_json::{Map, Value};

// The calls that are words to the planner. A declared tool of the same name wins.
const IMPOSSIBLE: &str = "impossible";
const SHOW: &str = "show";
pub(super) const SEARCH: &str = "search_tools";
pub(super) const DESCRIBE: &str = "describe";
const LONGEST_ECHO: usize = 1500;
const MOST_NAMES: usize = 20;
const LONGEST_MISSING: usize = 300;
/// A plan may make one call a few times. More than this in a row is a model going round in circles.
const MOST_REPEATS: usize = 5;

const NAME_KEYS: [&str; 3] = ["name", "tool", "tool_name"];
const ARGS_KEYS: [&str; 4] = ["args", "arguments", "parameters", "params"];

/// Why a reply holds no plan. The words are for both the user and the model.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("The reply was cut off at the length limit.")]
    TooLong,
    #[error("The reply was cut off before its end.")]
    Abrupt,
    #[error("The reply was empty.")]
    Empty,
    #[error("The reply holds no list of steps.")]
    NoSteps,
    #[error("The reply is not valid JSON: {0}.")]
    BadJson(String),
    #[error("The reply is not a list of steps. {0}")]
    NotSteps(String),
    #[error("The reply has a call that cannot be read. {0}")]
    BadCall(String),
}

pub(super) enum Answer {
    /// A list of steps in JSON, or in the call syntax of the first release.
    Plan(Vec<Value>),
    Program(Reading),
    /// Holds what is missing.
    Impossible(String),
    /// The model wants to see the results of these.
    LookUp(Vec<Value>),
    Inquiries(Vec<Inquiry>),
}

/// What the model wants to know of the catalog.
pub(super) enum Inquiry {
    Search(String),
    /// Of tools and types.
    Describe(Vec<String>),
}

impl Inquiry {
    /// A search for each thing that a refusal names.
    pub fn for_missing(missing: &str) -> Vec<Self> {
        let things = missing.split(';').flat_map(|part| part.split(", and ")).flat_map(|part| part.split(" and a "));
        things.map(|thing| Self::Search(thing.trim().to_owned())).collect()
    }

    /// Whatever the arguments are called, their texts are what is asked for.
    fn of(step: &Value, is_search: bool) -> Vec<Self> {
        let mut texts = Vec::new();
        visit_strings(&step["args"], &mut Path::default(), &mut |_, text| {
            // A name without quotes has been read as a reference.
            let bare = Template::parse(text).and_then(|it| Some(it.references().next()?.step.clone()));
            texts.push(start_of(&bare.unwrap_or_else(|| text.to_owned()), LONGEST_MISSING));
        });
        texts.truncate(MOST_NAMES);
        if is_search { texts.into_iter().map(Self::Search).collect() } else { vec![Self::Describe(texts)] }
    }
}

impl fmt::Display for Inquiry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Search(words) => write!(out, "{SEARCH}(query={})", Value::from(words.as_str())),
            Self::Describe(names) => write!(out, "{DESCRIBE}(names={})", Value::from(names.as_slice())),
        }
    }
}

/// The words to the planner that a reply may have.
pub(super) fn verdicts(looks_up: bool, inquires: bool) -> Vec<&'static str> {
    let all = [(IMPOSSIBLE, true), (SHOW, looks_up), (SEARCH, inquires), (DESCRIBE, inquires)];
    all.into_iter().filter_map(|(word, is_allowed)| is_allowed.then_some(word)).collect()
}

/// A reply as it stays in the conversation.
pub(super) fn echo(reply: &Reply) -> String {
    start_of(without_reasoning(&reply.text), LONGEST_ECHO)
}

/// What a reply that holds a plan says besides.
pub(super) fn notes(text: &str, catalog: &Document) -> Vec<String> {
    let reply = Reply { text: text.to_owned(), finish: Finish::Complete, usage: None };
    let text = without_reasoning(text);
    let lines = match answer(&reply, catalog) {
        Ok(Answer::Program(_)) => Code::of(text, catalog).map(|code| code.notes(text)).unwrap_or_default(),
        Ok(Answer::Plan(_)) if has_calls(text, catalog) => reply_notes(text, catalog),
        Ok(Answer::Plan(steps)) => beside_json(text, &steps),
        _ => Vec::new(),
    };
    let says_something = |line: &&str| line.contains(char::is_alphabetic) && !line.starts_with("```");
    lines.iter().map(|line| line.trim()).filter(says_something).map(str::to_owned).collect()
}

/// The prose around a reply's JSON, and any step in it that is not among the `steps` that were read.
fn beside_json(text: &str, steps: &[Value]) -> Vec<String> {
    let (mut rest, mut lines) = (text, Vec::new());
    while let Some((span, after)) = next_json(rest) {
        let prose = rest[..rest.len() - after.len() - span.len()].lines();
        let is_first = rest.len() == text.len();
        lines.extend(prose.filter(|line| !(is_first && announces(line))).map(str::to_owned));
        let value: Value = received(span).unwrap_or_default();
        let held = if is_call(&value) { vec![value] } else { step_list(&value).cloned().unwrap_or_default() };
        if held.len() != steps.len() || held.iter().zip(steps).any(|(own, read)| with_usual_keys(own.clone()) != *read)
        {
            let unread = held.into_iter().map(with_usual_keys).filter(|step| !steps.contains(step));
            lines.extend(unread.take(MOST_NAMES).map(|step| replaced(&step.to_string())));
        }
        rest = after;
    }
    lines.extend(rest.lines().map(str::to_owned));
    lines
}

pub(super) fn answer(reply: &Reply, catalog: &Document) -> Result<Answer, Unreadable> {
    if let Some(cause) = cut_off(reply) {
        return Err(cause);
    }
    let text = without_reasoning(&reply.text);
    let says = |step: &Value, word: &str| step["name"] == word && catalog.declared_tool(word).is_none();
    let python = Code::of(text, catalog).map(|code| code.read(text, catalog));
    let (mut steps, reading) = match (python, steps(text, catalog)) {
        // Calls alone mean the same in both syntaxes, and the older reader forgives a small model more.
        (Some(Ok(reading)), older) if !reading.is_plain || older.is_err() => (reading.steps.clone(), Some(reading)),
        (Some(Err(faults)), Err(Unreadable::BadCall(_) | Unreadable::NoSteps)) => {
            return Err(Unreadable::BadCall(faults));
        }
        // A name such as `rows.append` shows that the older reader has taken Python for calls.
        (Some(Err(faults)), Ok(steps)) if steps.iter().any(|step| is_pythons(step, catalog)) => {
            return Err(Unreadable::BadCall(faults));
        }
        (_, Err(Unreadable::NoSteps)) => return refusal_in(text).map(Answer::Impossible).ok_or(Unreadable::NoSteps),
        (_, steps) => (steps?, None),
    };
    let asks = steps.iter().filter(|step| says(step, SEARCH) || says(step, DESCRIBE));
    let inquiries: Vec<Inquiry> = asks.flat_map(|step| Inquiry::of(step, says(step, SEARCH))).collect();
    if !inquiries.is_empty() {
        return Ok(Answer::Inquiries(inquiries));
    }
    if let Some(refusal) = steps.iter().find(|step| says(step, IMPOSSIBLE)) {
        return Ok(Answer::Impossible(missing(refusal["args"].as_object().and_then(|args| args.values().next()))));
    }
    match steps.iter().position(|step| says(step, SHOW)) {
        Some(end) => {
            steps.truncate(end);
            Ok(Answer::LookUp(steps))
        }
        None => Ok(reading.map_or(Answer::Plan(steps), Answer::Program)),
    }
}

fn is_pythons(step: &Value, catalog: &Document) -> bool {
    step["name"]
        .as_str()
        .is_some_and(|name| catalog.tool(name).is_none() && (name.contains('.') || GLOBALS.contains(&name)))
}

/// The values that were asked for, or `None` if the reply is a plan. One that is neither gives no values.
pub(super) fn values(reply: &Reply, catalog: &Document) -> Option<Map<String, Value>> {
    let found = next_json(without_reasoning(&reply.text)).and_then(|(span, _)| received(span).ok());
    let is_known = |step: &Value| step["name"].as_str().is_some_and(|name| catalog.tool(name).is_some());
    match (answer(reply, catalog), found) {
        (Ok(Answer::Plan(steps)), _) if steps.iter().any(is_known) => None,
        (Ok(Answer::Program(reading)), _) if reading.steps.iter().any(is_known) => None,
        (_, Some(Value::Object(found))) => Some(found),
        _ => Some(Map::new()),
    }
}

/// A refusal in other words than the call that was asked for.
fn refusal_in(text: &str) -> Option<String> {
    if let Ok(json) = received(text) {
        return json.get("missing").or(json.get(IMPOSSIBLE)).map(|said| missing(Some(said)));
    }
    let opening = text.to_lowercase();
    (opening.starts_with(IMPOSSIBLE) || opening.starts_with("not possible")).then(|| {
        let said = text.split_once(':').map_or(text, |(_, rest)| rest.trim());
        start_of(said, LONGEST_MISSING)
    })
}

fn missing(said: Option<&Value>) -> String {
    said.map_or_else(|| "the model did not say what".to_owned(), |said| start_of(&as_text(said), LONGEST_MISSING))
}

/// Whether a reply so far ends in one call over and over.
pub(super) fn is_stuck(text: &str) -> bool {
    let call = |line: &str| {
        line.split_once('(').map(|(name, args)| (name.rsplit([' ', '=']).next().map(str::to_owned), args.to_owned()))
    };
    let Some((whole_lines, _)) = text.rsplit_once('\n') else { return false };
    let latest: Vec<_> = whole_lines.lines().rev().take(MOST_REPEATS + 1).map(call).collect();
    latest.len() > MOST_REPEATS && latest.iter().all(|line| line.is_some() && *line == latest[0])
}

/// A model under a schema may close its list or object, and then pad it with spaces up to the limit. Any other reply
/// without a clean finish is unfinished, however whole it looks.
pub(super) fn cut_off(reply: &Reply) -> Option<Unreadable> {
    let is_closed = || {
        let json = without_reasoning(&reply.text).trim_start_matches("```json").trim_matches('`');
        received(json).is_ok_and(|value| !is_call(&value))
    };
    match reply.finish {
        Finish::Complete => None,
        Finish::Length if reply.text.len() - reply.text.trim_end().len() > 2 && is_closed() => None,
        Finish::Length => Some(Unreadable::TooLong),
        Finish::Abrupt => Some(Unreadable::Abrupt),
    }
}

fn steps(answer: &str, catalog: &Document) -> Result<Vec<Value>, Unreadable> {
    match answer {
        "" => Err(Unreadable::Empty),
        // This comes first, since a call's arguments may hold what looks like a list of steps.
        _ if has_calls(answer, catalog) => {
            calls::read_reply(answer, catalog).map_err(|fault| Unreadable::BadCall(fault.to_string()))
        }
        _ => Ok(last_plan(answer)?.into_iter().map(with_usual_keys).collect()),
    }
}

/// Whether some line begins as a call does: `name = tool(`, a known tool's name and a bracket, or all of `tool(…)`.
fn has_calls(answer: &str, catalog: &Document) -> bool {
    answer.lines().filter_map(|line| line.split_once('(')).any(|(head, rest)| {
        let (target, name) = head.rsplit_once('=').unwrap_or(("", head));
        let name = name
            .trim_start_matches(|next: char| next.is_ascii_digit() || " \t.)-*".contains(next))
            .trim_matches(['`', ' ']);
        let is_name = |text: &str| !text.is_empty() && !text.contains(['"', ':', '{', '[']);
        let is_whole_line = name == head && rest.trim_end().ends_with(')');
        ((is_name(target) || is_whole_line) && is_name(name) && !name.contains(' '))
            || (target.is_empty()
                && (catalog.tool(name).is_some() || [IMPOSSIBLE, SHOW, SEARCH, DESCRIBE].contains(&name)))
    })
}

/// The last list of steps counts, since a model that thinks aloud ends with its answer. Failing one, loose steps do.
fn last_plan(answer: &str) -> Result<Vec<Value>, Unreadable> {
    let (mut plan, mut loose, mut rest) = (None, Vec::new(), answer);
    while let Some((span, after)) = next_json(rest) {
        rest = after;
        match received(span) {
            Ok(value) if is_call(&value) => loose.push(value),
            Ok(value) => plan = step_list(&value).cloned().map(Ok).or(plan),
            Err(error) if NAME_KEYS.iter().any(|key| span.contains(key)) => {
                let cause =
                    error.to_string().replace("recursion limit exceeded", "it nests past the limit of 128 levels");
                plan = Some(Err(Unreadable::BadJson(cause)));
            }
            Err(_) => {}
        }
    }
    plan.unwrap_or(if loose.is_empty() { Err(Unreadable::NoSteps) } else { Ok(loose) })
}

fn has_any(value: &Value, keys: &[&str]) -> bool {
    keys.iter().any(|key| value.get(key).is_some())
}

fn is_call(value: &Value) -> bool {
    has_any(value, &NAME_KEYS) && has_any(value, &ARGS_KEYS) && value.get("steps").is_none()
}

/// The list itself, or one wrapped in objects under `steps` or any other key.
fn step_list(value: &Value) -> Option<&Vec<Value>> {
    match value {
        Value::Array(steps) => steps.iter().any(|step| has_any(step, &NAME_KEYS)).then_some(steps),
        Value::Object(fields) => fields.get("steps").map_or_else(|| fields.values().find_map(step_list), step_list),
        _ => None,
    }
}

/// The step with `name` and `args` under those keys, where the model used a synonym or quoted its arguments.
fn with_usual_keys(step: Value) -> Value {
    let Value::Object(fields) = step else { return step };
    let renames = [NAME_KEYS.as_slice(), ARGS_KEYS.as_slice()]
        .map(|keys| (keys.iter().copied().find(|key| fields.contains_key(*key)), keys[0]));
    let usual = |(key, value): (String, Value)| {
        let key = renames.iter().find(|(used, _)| *used == Some(&key)).map_or(key, |(_, usual)| (*usual).to_owned());
        let quoted = value.as_str().filter(|_| key == "args").and_then(|text| received(text).ok());
        (key, quoted.filter(Value::is_object).unwrap_or(value))
    };
    fields.into_iter().filter(|(_, value)| !value.is_null()).map(usual).collect::<Map<_, _>>().into()
}
