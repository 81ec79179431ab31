//! How a node shows when and how its step runs: ports for the keys that take wires, and tags for the rest.

use planwire_builtin::{ASK, END, READ_FILE};
use planwire_document::step::{Condition, Operand, Pages, Paging};
use planwire_document::{Document, OUTPUT_ID, Step};
use planwire_language::Template;
use planwire_value::Path;

use crate::node::{Place, Port, Tag, TagKind};
use crate::ports::preview;

/// The keys that the step has, or with `shows_all` every one that could be wired.
pub(crate) fn ports(step: &Step, shows_all: bool) -> Vec<Port> {
    let port = |at: Path, name: &str, type_label: &str, value: Option<String>| Port {
        wired: step.references().any(|(held, _)| held.starts_with(&at)),
        required: at.get(step.json()).is_some(),
        type_label: type_label.to_owned(),
        value,
        ..Port::new(Place::Argument(at), name)
    };
    let control = step.keys();
    let list = control.for_each.as_ref().map(|each| &each.0);
    let is_shown = |key: &str| shows_all || step.has(key);
    let mut ports = Vec::new();
    for (key, condition) in [("when", &control.when), ("unless", &control.unless)] {
        match condition {
            Some(Condition::Flag(flag)) => ports.push(port(flag.at.clone(), key, "boolean", Some(short(flag)))),
            Some(Condition::Compare { left, op, right }) => {
                let test = format!("{} {} {}", short(left), op.word(), short(right));
                ports.push(port(left.at.clone(), key, "any", Some(test)));
                let other = port(right.at.clone(), op.word(), "any", Some(short(right)));
                ports.extend(other.wired.then_some(Port { depth: 1, ..other }));
            }
            None => ports.extend(is_shown(key).then(|| port(Path::key(key), key, "boolean", None))),
        }
    }
    ports.extend(is_shown("for_each").then(|| port(Path::key("for_each"), "for each", "list", list.map(short))));
    ports
}

/// A literal, or the field that a reference ends in.
fn short(operand: &Operand) -> String {
    let field = || {
        let wire = Template::parse(operand.value.as_str()?)?.references().next()?.clone();
        Some(wire.path.0.last().map_or(wire.step.clone(), |last| Path(vec![last.clone()]).to_string()))
    };
    preview(&operand.value).or_else(field).unwrap_or_default()
}

pub(crate) fn tags(step: &Step, is_pinned: bool) -> Vec<Tag> {
    let control = step.keys();
    let tag = |kind, text: String| Tag { kind, text };
    let repeat = control.repeat.as_ref().map(|repeat| {
        let unit = match repeat.paging() {
            Some(Paging::Link) => "pages by Link",
            Some(_) => "pages",
            None => "calls",
        };
        tag(TagKind::Repeat, format!("≤ {} {unit}", repeat.max))
    });
    let pages = control.pages.map(|pages| match pages {
        Pages::All { .. } => tag(TagKind::Repeat, "all pages".to_owned()),
        Pages::One => tag(TagKind::Repeat, "one page".to_owned()),
    });
    let pause = control.repeat.as_ref().and_then(|repeat| repeat.delay_ms).filter(|delay_ms| *delay_ms > 0);
    let tags = [
        is_pinned.then(|| tag(TagKind::Pinned, "pinned".to_owned())),
        control.for_each.as_ref().map(|_| {
            let paired = if step.is_paired() { ", paired" } else { "" };
            tag(TagKind::Loop, format!("{} at once{paired}", control.concurrency()))
        }),
        repeat.or(pages),
        pause.map(|delay_ms| tag(TagKind::Pause, format!("{} apart", duration(delay_ms)))),
        control
            .retry
            .as_ref()
            .filter(|retry| retry.attempts.get() > 1)
            .map(|retry| tag(TagKind::Retry, format!("{} tries", retry.attempts))),
        (control.approve == Some(true)).then(|| tag(TagKind::Approval, "approval".to_owned())),
        step.continues_on_error().then(|| tag(TagKind::Continues, "may fail".to_owned())),
    ];
    tags.into_iter().flatten().collect()
}

/// What is special about the step's tool. `writes` looks through bodies.
pub(crate) fn tool_tags(document: &Document, step: &Step, writes: bool) -> Vec<Tag> {
    let tag = |kind, text: &str| Tag { kind, text: text.to_owned() };
    if let Some(tool) = document.declared_tool(step.name()).filter(|tool| tool.has_body()) {
        let count = tool.callees().filter(|name| *name != OUTPUT_ID).count();
        let size = tag(TagKind::Body, &format!("{count} {}", if count == 1 { "step" } else { "steps" }));
        return [Some(size), writes.then(|| tag(TagKind::Writes, "writes"))].into_iter().flatten().collect();
    }
    let special = [
        (END, TagKind::Ends, "ends here"),
        (ASK, TagKind::Asks, "asks you"),
        (READ_FILE, TagKind::Asks, "asks for a file"),
    ];
    let own = special.into_iter().filter(|(name, ..)| document.calls_builtin(step, name));
    own.map(|(_, kind, text)| tag(kind, text)).collect()
}

pub(crate) fn limit_tags(document: &Document) -> Vec<Tag> {
    let Some(limits) = document.field("limits") else { return Vec::new() };
    let rates = limits["calls_per_second"].as_object().filter(|rates| !rates.is_empty());
    let texts = [
        limits["timeout_ms"].as_u64().map(|time| format!("≤ {}", duration(time))),
        limits["calls"].as_u64().map(|calls| format!("≤ {calls} calls")),
        limits["tokens"].as_u64().map(|tokens| format!("≤ {tokens} tokens")),
        rates.map(|_| "paced".to_owned()),
    ];
    texts.into_iter().flatten().map(|text| Tag { kind: TagKind::Limit, text }).collect()
}

fn duration(ms: u64) -> String {
    if ms.is_multiple_of(1000) { format!("{} s", ms / 1000) } else { format!("{ms} ms") }
}
