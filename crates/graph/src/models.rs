//! What the nodes of model steps and agents show, so that they stay small and still say what they do.

use planwire_builtin::LLM;
use planwire_document::{Document, Step};
use planwire_value::{Path, text::start_of};

use crate::node::{Member, MemberKind, Tag, TagKind};

const MOST_TOOLS: usize = 6;
const MOST_TARGETS: usize = 4;
const LONGEST_NAME: usize = 24;

/// Whether an argument of `llm` has a port while it is not wired. The others are settings, which the inspector shows.
pub(crate) fn has_port(step: &Step, at: &Path) -> bool {
    let is_set = |name: &str| !step.args()[name].is_null();
    let is = |name: &str| *at == Path::arg(name);
    ["prompt", "system", "tool_result"].iter().any(|name| is(name) && is_set(name))
        || (is("prompt") && !is_set("tool_result"))
}

pub(crate) fn tags(document: &Document, step: &Step) -> Vec<Tag> {
    if !document.calls_builtin(step, LLM) {
        return Vec::new();
    }
    let args = step.args();
    let written = |key: &str| {
        let text = args[key].as_str().filter(|_| step.references().all(|(at, _)| *at != Path::arg(key)))?;
        Some(start_of(text, LONGEST_NAME))
    };
    let texts = [
        written("model"),
        written("arguments_for").map(|tool| format!("for {tool}")),
        (args["remember"] == true).then(|| "remembers".to_owned()),
    ];
    texts.into_iter().flatten().map(|text| Tag { kind: TagKind::Model, text }).collect()
}

/// The tools and handoff targets of the agent that the step calls, if it calls one.
pub(crate) fn members(document: &Document, step: &Step) -> Vec<Member> {
    let Some(agent) = document.declared_tool(step.name()).and_then(|tool| tool.agent()) else { return Vec::new() };
    let tools = agent.allowed().map(|allowed| {
        let asks = allowed.approve.unwrap_or_else(|| document.asks_by_default(&allowed.name));
        let kind = if asks { MemberKind::Approved } else { MemberKind::Tool };
        Member { kind, text: allowed.name.clone() }
    });
    let targets = agent.handoff().iter().cloned().map(|text| Member { kind: MemberKind::Handoff, text });
    [at_most(MOST_TOOLS, tools.collect(), "tools"), at_most(MOST_TARGETS, targets.collect(), "agents")].concat()
}

fn at_most(rows: usize, mut members: Vec<Member>, noun: &str) -> Vec<Member> {
    if members.len() > rows {
        let text = format!("{} more {noun}", members.len() - rows + 1);
        members.truncate(rows - 1);
        members.push(Member { kind: MemberKind::Others, text });
    }
    members
}
