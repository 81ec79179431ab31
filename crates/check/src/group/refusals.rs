//! The selections that one step cannot stand in for.

use std::collections::{HashMap, HashSet};

use planwire_document::{Document, Step, pin::pin_of};
use planwire_language::Reference;

use super::boundary::is_wire;
use crate::skips::{Needs, Skips};

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum GroupError {
    #[error("Select the steps to group first.")]
    NoSteps,
    #[error("The id `{0}` is shared or reserved, so its wires are unclear. Rename it first.")]
    UnclearId(String),
    #[error("Inside a workflow tool, `{0}` would end only that tool. Leave it out.")]
    End(String),
    #[error("`{0}` is a part of a loop, a branch or an expression, which a workflow tool cannot split. Leave it out.")]
    InPython(String),
    #[error("`{0}` is pinned, and inside a workflow tool it would really be called. Unpin it first.")]
    Pinned(String),
    #[error(
        "`{0}` comes after one of these steps and before another, so the group would wait for itself. Select it too."
    )]
    Between(String),
    #[error(
        "When `{wire}` is not there the whole group would be skipped, and now `{step}` still runs. Leave that step out, or give the wire a fallback with `??`."
    )]
    SkipsWhole { wire: Reference, step: String },
    #[error("`{step}` reads `{wire}`, which may not be there, and a skip inside a group does not pass out of it. Give that wire a fallback with `??`, or leave `{}` out.", .wire.step)]
    SkipStaysInside { wire: Reference, step: String },
}

pub(super) fn check(document: &Document, members: &HashSet<&str>) -> Result<(), GroupError> {
    if members.is_empty() {
        return Err(GroupError::NoSteps);
    }
    for (key, step) in document.keyed_steps() {
        if key.as_ref() != step.id() {
            return Err(GroupError::UnclearId(step.id().into()));
        }
        let reads_code = || step.dependencies().any(|id| document.is_value(id));
        if members.contains(step.id()) && (step.uses_python() || step.has("inside") || reads_code()) {
            return Err(GroupError::InPython(key.to_string()));
        }
        if members.contains(step.id()) && document.is_end(step) {
            return Err(GroupError::End(key.to_string()));
        }
        if members.contains(step.id()) && pin_of(document, step).is_some() {
            return Err(GroupError::Pinned(key.to_string()));
        }
    }
    if let Some(between) = step_between(document, members) {
        return Err(GroupError::Between(between.into()));
    }
    check_skips(document, members)
}

/// A step outside the group that a member waits for, and that itself waits for a member.
fn step_between<'a>(document: &'a Document, members: &HashSet<&str>) -> Option<&'a str> {
    let inside = document.steps().iter().filter(|step| members.contains(step.id()));
    let mut open: Vec<&str> = inside.flat_map(|step| step.dependencies()).collect();
    let mut seen = HashSet::new();
    while let Some(id) = open.pop() {
        let Some(step) = document.step(id).filter(|_| !members.contains(id) && seen.insert(id)) else { continue };
        if step.dependencies().any(|waited| members.contains(waited)) {
            return Some(id);
        }
        open.extend(step.dependencies());
    }
    None
}

/// A step that reads a skipped one is skipped. That passes into a group only as a whole, and out of it likewise.
fn check_skips(document: &Document, members: &HashSet<&str>) -> Result<(), GroupError> {
    let mut skips = Skips::of(document);
    let (inside, outside): (Vec<&Step>, Vec<&Step>) =
        document.steps().iter().map(AsRef::as_ref).partition(|step| members.contains(step.id()));
    // What the calling step will need in order to run, and for each need, a source that brings it.
    let (mut shared, mut sources) = (Needs::new(), HashMap::new());
    for step in &inside {
        for (at, template) in step.templates() {
            for slot in template.slots() {
                let mut wires = slot.references();
                if wires.all(|wire| is_wire(step, at, wire) && !members.contains(wire.step.as_str())) {
                    let needs = skips.of_slot(slot);
                    sources.extend(needs.iter().map(|need| (*need, slot.references().next())));
                    shared.extend(needs);
                }
            }
        }
    }
    for step in &inside {
        let own = skips.of_id(step.id());
        if let Some(source) = shared.difference(&own).next().and_then(|need| sources[need]) {
            return Err(GroupError::SkipsWhole { wire: source.clone(), step: step.id().into() });
        }
    }
    for step in outside {
        for slot in step.templates().iter().flat_map(|(_, template)| template.slots()) {
            let Some(wire) = slot.references().find(|wire| members.contains(wire.step.as_str())) else { continue };
            if !skips.of_slot(slot).is_subset(&shared) {
                return Err(GroupError::SkipStaysInside { wire: wire.clone(), step: step.id().into() });
            }
        }
    }
    Ok(())
}
