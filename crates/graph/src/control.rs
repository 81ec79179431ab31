//! How a node shows when and how its step runs: ports for the keys that take wires, and tags for the rest.

use planwire_engine::{
    Path, Step,
    control::{Condition, Control, Operand},
    reference::Template,
};

use crate::{
    node::{Place, Port, Tag, TagKind},
    ports::preview,
};

/// The keys that the step has, or with `shows_all` every one that could be wired.
pub(crate) fn ports(step: &Step, control: &Control, shows_all: bool) -> Vec<Port> {
    let port = |at: Path, name: &str, type_label: &str, value: Option<String>| Port {
        wired: step.references().any(|(held, _)| held.starts_with(&at)),
        required: at.get(step.json()).is_some(),
        type_label: type_label.to_owned(),
        value,
        ..Port::new(Place::Argument(at), name)
    };
    let list = control.for_each.as_ref().map(|each| &each.list);
    let is_shown = |key: &str| shows_all || !step.json()[key].is_null();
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

pub(crate) fn tags(control: &Control, is_pinned: bool) -> Vec<Tag> {
    let tag = |kind, text: String| Tag { kind, text };
    let repeat = control.repeat.as_ref().map(|repeat| {
        tag(TagKind::Repeat, format!("≤ {} {}", repeat.max, if repeat.paging.is_some() { "pages" } else { "calls" }))
    });
    let tags = [
        is_pinned.then(|| tag(TagKind::Pinned, "pinned".to_owned())),
        control.for_each.as_ref().map(|each| tag(TagKind::Loop, format!("{} at once", each.concurrency))),
        repeat,
        control
            .retry
            .filter(|retry| retry.attempts > 1)
            .map(|retry| tag(TagKind::Retry, format!("{} tries", retry.attempts))),
        control.needs_approval.then(|| tag(TagKind::Approval, "approval".to_owned())),
        control.continues_on_error.then(|| tag(TagKind::Continues, "may fail".to_owned())),
    ];
    tags.into_iter().flatten().collect()
}
