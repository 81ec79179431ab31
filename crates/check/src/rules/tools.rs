//! Rule: tools are declared properly.

use std::collections::HashSet;

use indexmap::IndexSet;
use planwire_document::http::{Http, Layout, METHODS};
use planwire_document::keys::{KeyFault, Parsed, Problem};
use planwire_document::mcp::{Mcp, McpTool};
use planwire_document::pagination::{self, Paged};
use planwire_document::tool::{Agent, BINDING_KEYS, Binding, Body};
use planwire_document::{Document, FORMAT_VERSION, INPUT_ID, OUTPUT_ID, Tool};
use planwire_value::schema::excerpt;
use planwire_value::schema::shape::{enter, shapes_of};
use serde_json::{Value, json};
use url::Url;

use super::agents;
use super::report::{Report, error, names, warning};
use crate::Code;

/// How other formats spell a tool's keys.
const FOREIGN_KEYS: [(&str, &str); 4] = [
    ("inputSchema", "input_schema"),
    ("parameters", "input_schema"),
    ("outputSchema", "output_schema"),
    ("readOnly", "read_only"),
];

pub(super) struct Fault {
    tool: String,
    code: Code,
    message: String,
}

/// A fault stops the run only when a step calls the tool.
pub(super) fn report(report: &mut Report<'_>, faults: &[Fault], called: &IndexSet<&str>) {
    for Fault { tool, code, message } in faults {
        match (called.contains(tool.as_str()), *code) {
            (false, Code::IgnoredKey) => {}
            (false, _) | (true, Code::IgnoredKey) => report.add(warning(*code, message.clone())),
            (true, _) => report.add(error(*code, message.clone())),
        }
    }
}

pub(super) fn faults(document: &Document) -> Vec<Fault> {
    let (mut faults, mut seen, mut repeated) = (Vec::new(), HashSet::new(), HashSet::new());
    for (index, tool) in document.tools().iter().enumerate() {
        let name = tool.name();
        let mut add = |code, message| faults.push(Fault { tool: name.to_owned(), code, message });
        if name.is_empty() {
            add(Code::InvalidTool, format!("Tool number {} has no `name`, so no step can call it.", index + 1));
        } else if seen.insert(name) {
            for problem in problems(document, tool) {
                add(Code::InvalidTool, format!("The tool `{name}` {problem}."));
            }
            agents::faults(document, tool).for_each(|message| add(Code::BadAgent, message));
            for problem in ignored_keys(tool.json()) {
                add(Code::IgnoredKey, format!("The tool `{name}` {problem}."));
            }
        } else if repeated.insert(name) {
            add(Code::DuplicateTool, format!("More than one tool is named `{name}`. Rename or remove all but one."));
        }
    }
    faults
}

/// Unknown keys are kept, but these were evidently meant to do something.
fn ignored_keys(tool: &Value) -> impl Iterator<Item = String> {
    let foreign = FOREIGN_KEYS.into_iter().filter(|(key, ours)| !tool[key].is_null() && tool[ours].is_null());
    let bindings = [
        ("http", Http::KEYS),
        ("mcp", Mcp::KEYS),
        ("workflow", Body::KEYS),
        ("agent", Agent::KEYS),
        ("paging", &pagination::KEYS[..]),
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
    if let Some(KeyFault { problem: Problem::ShouldBe { given, .. }, .. }) = tool.keys().fault_in("read_only") {
        problems.push(format!("should have `true` or `false` for `read_only`, but has {given}"));
    }
    if let Some(Paged::Faulty(fault)) = &tool.keys().paging {
        problems.push(fault.to_string());
    }
    for fault in ["sign_in", "starts"].into_iter().filter_map(|key| tool.keys().fault_in(key)) {
        problems.push(format!("has a faulty key: `{}` {}", fault.at, fault.predicate()));
    }
    let bindings: Vec<&str> = BINDING_KEYS.into_iter().filter(|key| !json[key].is_null()).collect();
    if bindings.len() > 1 {
        problems.push(format!("has more than one binding ({}). Keep one", names(bindings.into_iter())));
        return problems;
    }
    problems.extend(tool.keys().binding().and_then(|binding| match binding {
        Binding::Http(http) => http_problem(document, tool, http),
        Binding::Mcp(mcp) => {
            let fault = McpTool::new(mcp, tool.name(), Url::parse("http://base.invalid/").ok().as_ref()).err()?;
            Some(format!("cannot be called. {}", fault.to_string().trim_end_matches('.')))
        }
        Binding::Workflow(_) => document.body_of(tool).map_or_else(|| body_problem(&json["workflow"]), |_| None),
        Binding::Agent(_) => None,
    }));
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

fn http_problem(document: &Document, tool: &Tool, http: &Parsed<Http>) -> Option<String> {
    let Some(url) = http.url.as_deref().filter(|url| !url.trim().is_empty()) else {
        return Some("needs an address in `http.url`".to_owned());
    };
    if !tool.http_method().is_some_and(|method| METHODS.contains(&method.as_str())) {
        return Some(format!("needs one of {} in `http.method`", METHODS.join(", ")));
    }
    if http.fault_in("headers").is_some() || !http.headers.iter().flatten().all(|(_, value)| value.is_string()) {
        return Some("should have an object with text values in `http.headers`".to_owned());
    }
    let forms = [
        ("basic_auth", "text such as `user:{secret:PASSWORD}`"),
        ("fixed", "an object of argument names and values"),
        ("defaults", "an object of argument names and values"),
        ("any_status", "`true` or `false`"),
        ("optional_body", "`true` or `false`"),
        ("download", "`true` or `false`"),
    ];
    if let Some((key, wanted)) = forms.into_iter().find(|(key, _)| http.fault_in(key).is_some()) {
        return Some(format!("should have {wanted} in `http.{key}`"));
    }
    if let Some(fault) = http.fault_in("failure") {
        return Some(format!("has a faulty rule for failure: `http.{}` {}", fault.at, fault.predicate()));
    }
    if http.failure.is_some() && http.any_status == Some(true) {
        return Some("has `http.failure`, but `http.any_status` makes every reply a success. Keep one".to_owned());
    }
    if let Err(problem) = Layout::new(http, &tool.http_method().unwrap_or_default()) {
        return Some(problem.to_string());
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
