//! Rule: tools are declared properly.

use std::collections::HashSet;

use indexmap::IndexSet;
use serde_json::{Value, json};
use url::Url;

use super::report::{Report, error, names, warning};
use crate::{
    agent,
    document::{BINDING_KEYS, BODY_KEYS, Document, FORMAT_VERSION, INPUT_ID, OUTPUT_ID, Tool},
    http::Layout,
    mcp,
    paging::{self, Pagination},
    schema::{
        excerpt,
        shape::{enter, shapes_of},
    },
};

pub const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

pub const HTTP_KEYS: [&str; 9] =
    ["method", "url", "headers", "parameters", "body", "body_argument", "basic_auth", "fixed", "any_status"];
/// How other formats spell a tool's keys.
const FOREIGN_KEYS: [(&str, &str); 4] = [
    ("inputSchema", "input_schema"),
    ("parameters", "input_schema"),
    ("outputSchema", "output_schema"),
    ("readOnly", "read_only"),
];
const IGNORED_KEY: &str = "ignored_key";

pub(super) struct Fault {
    tool: String,
    code: &'static str,
    message: String,
}

/// A fault stops the run only when a step calls the tool.
pub(super) fn report(report: &mut Report<'_>, faults: &[Fault], called: &IndexSet<&str>) {
    for Fault { tool, code, message } in faults {
        match (called.contains(tool.as_str()), *code) {
            (false, IGNORED_KEY) => {}
            (false, _) | (true, IGNORED_KEY) => report.add(warning(code, message.clone())),
            (true, _) => report.add(error(code, message.clone())),
        }
    }
}

pub(super) fn faults(document: &Document) -> Vec<Fault> {
    let (mut faults, mut seen, mut repeated) = (Vec::new(), HashSet::new(), HashSet::new());
    for (index, tool) in document.tools().iter().enumerate() {
        let name = tool.name();
        let mut add = |code, message| faults.push(Fault { tool: name.to_owned(), code, message });
        if name.is_empty() {
            add("invalid_tool", format!("Tool number {} has no `name`, so no step can call it.", index + 1));
        } else if seen.insert(name) {
            for problem in problems(document, tool) {
                add("invalid_tool", format!("The tool `{name}` {problem}."));
            }
            if tool.is_agent() {
                for problem in super::thoughts::agent_problems(document, tool) {
                    add("bad_agent", format!("The agent `{name}` {problem}."));
                }
            }
            for problem in ignored_keys(tool.json()) {
                add(IGNORED_KEY, format!("The tool `{name}` {problem}."));
            }
        } else if repeated.insert(name) {
            add("duplicate_tool", format!("More than one tool is named `{name}`. Rename or remove all but one."));
        }
    }
    faults
}

/// Unknown keys are kept, but these were evidently meant to do something.
fn ignored_keys(tool: &Value) -> impl Iterator<Item = String> {
    let foreign = FOREIGN_KEYS.into_iter().filter(|(key, ours)| !tool[key].is_null() && tool[ours].is_null());
    let bindings = [
        ("http", &HTTP_KEYS[..]),
        ("mcp", &mcp::KEYS[..]),
        ("workflow", &BODY_KEYS[..]),
        ("agent", &agent::KEYS[..]),
        ("paging", &paging::KEYS[..]),
    ];
    let unknown = bindings.into_iter().flat_map(move |(binding, known)| {
        let keys = tool[binding].as_object().into_iter().flat_map(|settings| settings.keys());
        keys.filter(move |key| !known.contains(&key.as_str()) && !key.starts_with("x-")).map(move |key| {
            let takes = names(known.iter().copied());
            format!("has `{key}` in `{binding}`, which has no effect. `{binding}` takes {takes}")
        })
    });
    foreign.map(|(key, ours)| format!("has `{key}`, which has no effect. Rename it to `{ours}`")).chain(unknown)
}

fn problems(document: &Document, tool: &Tool) -> Vec<String> {
    let (json, mut problems) = (tool.json(), Vec::new());
    if [INPUT_ID, OUTPUT_ID].contains(&tool.name()) {
        problems.push("has a name that is reserved. Give it another".to_owned());
    }
    if !json["read_only"].is_null() && !json["read_only"].is_boolean() {
        problems
            .push(format!("should have `true` or `false` for `read_only`, but has {}", excerpt(&json["read_only"])));
    }
    if !json["paging"].is_null() && json["paging"] != false {
        problems.extend(Pagination::read(&json["paging"]).err());
    }
    let bindings: Vec<&str> = BINDING_KEYS.into_iter().filter(|key| !json[key].is_null()).collect();
    if bindings.len() > 1 {
        problems.push(format!("has more than one binding ({}). Keep one", names(bindings.into_iter())));
    } else if let Some(("http", http)) = tool.binding() {
        problems.extend(http_problem(document, tool, http));
    } else if let Some(("workflow", body)) = tool.binding() {
        problems.extend(body_problem(body));
    } else if let Some(("mcp", settings)) = tool.binding()
        && let Err(problem) = mcp::Binding::new(settings, tool.name(), Url::parse("http://base.invalid/").ok().as_ref())
    {
        problems.push(format!("cannot be called. {}", problem.trim_end_matches('.')));
    }
    problems
}

fn body_problem(body: &Value) -> Option<String> {
    if !body.is_object() {
        return Some(format!("should have an object with `steps` in `workflow`, but has {}", excerpt(body)));
    }
    let read =
        Document::from_json(json!({"planwire": FORMAT_VERSION, "steps": body["steps"], "layout": body["layout"]}));
    Some(format!("has a faulty `workflow`. {}", read.err()?.to_string().trim_end_matches('.')))
}

fn http_problem(document: &Document, tool: &Tool, http: &Value) -> Option<String> {
    let Some(url) = http["url"].as_str().filter(|url| !url.trim().is_empty()) else {
        return Some("needs an address in `http.url`".to_owned());
    };
    if !tool.http_method().is_some_and(|method| METHODS.contains(&method.as_str())) {
        return Some(format!("needs one of {} in `http.method`", METHODS.join(", ")));
    }
    let headers = &http["headers"];
    if !headers.is_null() && !headers.as_object().is_some_and(|headers| headers.values().all(Value::is_string)) {
        return Some("should have an object with text values in `http.headers`".to_owned());
    }
    if !http["basic_auth"].is_null() && !http["basic_auth"].is_string() {
        return Some("should have text such as `user:{secret:PASSWORD}` in `http.basic_auth`".to_owned());
    }
    if !http["fixed"].is_null() && !http["fixed"].is_object() {
        return Some("should have an object of argument names and values in `http.fixed`".to_owned());
    }
    if !http["any_status"].is_null() && !http["any_status"].is_boolean() {
        return Some("should have `true` or `false` in `http.any_status`".to_owned());
    }
    if let Err(problem) = Layout::new(http, &tool.http_method().unwrap_or_default()) {
        return Some(problem);
    }

    let mut pieces = url.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    let arguments = shapes_of(&[document.schema(tool.input_schema())]);
    for piece in pieces {
        let Some((name, rest)) = piece.split_once('}') else {
            return Some("has a `{` in its URL that is never closed".to_owned());
        };
        if !name.starts_with("secret:") && enter(&arguments, &name.into()).is_none() {
            return Some(format!("has `{{{name}}}` in its URL, but no argument of that name in its input schema"));
        }
        // Digits can stand in a host, a port and a path alike; a letter is needed only to end a host's name.
        filled.extend([if filled.ends_with(':') { "1" } else { "a" }, rest]);
    }
    match Url::parse("http://base.invalid/").and_then(|base| base.join(&filled)) {
        Ok(parsed) if matches!(parsed.scheme(), "http" | "https") => None,
        Ok(_) => Some(format!("has the URL `{url}`, which should start with `https://` or `http://`")),
        Err(fault) => Some(format!("has the URL `{url}`, which is not valid: {fault}")),
    }
}
