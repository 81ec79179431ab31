//! Rule: the bodies of the `workflow` tools in use are sound, and neither call themselves nor nest too deeply.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use planwire_document::pin::{PIN, pin_of};
use planwire_document::{Document, Edit, INPUT_ID, MAX_NESTING, OUTPUT_ID};
use planwire_value::{Path, Segment};

use super::report::{Report, error, fix, remove_value, warning};
use crate::{Code, Diagnostic};

/// The first segment of the place of a fault that lies in a body. The tool and the inner step follow.
const INSIDE: &str = "workflow";

impl Diagnostic {
    /// For a fault in the body of a `workflow` tool: the tool's name, and the key of the step there.
    pub fn inner_step(&self) -> Option<(&str, &str)> {
        match self.at.as_ref()?.0.as_slice() {
            [Segment::Key(first), Segment::Key(tool), Segment::Key(key)] if first == INSIDE => Some((tool, key)),
            _ => None,
        }
    }
}

/// What was found in a tool's body, as the workflow around it shows it. The calling step is still to be filled in.
pub(super) fn seen_from_outside(tool: &str, body: &Document, found: Vec<Diagnostic>) -> Vec<Diagnostic> {
    // The body's schemas are the tool's, whose callers report them.
    let is_told = |found: &Diagnostic| {
        found.is(Code::InvalidSchema) && matches!(found.step.as_deref(), Some(INPUT_ID | OUTPUT_ID))
    };
    let outside = |found: Diagnostic| {
        let key = found.step.unwrap_or_default();
        let inside = |edit| Edit::Inside { tool: tool.to_owned(), edit: Box::new(edit) };
        Diagnostic {
            step: None,
            message: format!("Inside `{tool}`, at `{key}`: {}", found.message),
            at: Some(Path::key(INSIDE).join(tool).join(key.as_str())),
            wire: None,
            fixes: found.fixes.into_iter().map(|inner| fix(inner.label, inside(inner.edit))).collect(),
            ..found
        }
    };
    let empty = body.steps().is_empty().then(|| {
        warning(Code::EmptyWorkflow, format!("The workflow tool `{tool}` has no steps yet. Open it, and add some."))
    });
    let pins = body.keyed_steps().filter(|(_, step)| pin_of(body, step).is_some()).map(|(key, _)| {
        let message = "A pin counts only in the main workflow, so this step is called all the same.".to_owned();
        warning(Code::IgnoredKey, message).on(key).fixes([remove_value(key, &Path::key(PIN))])
    });
    found.into_iter().filter(|found| !is_told(found)).chain(pins).map(outside).chain(empty).collect()
}

/// `called` has each tool after those that it calls. A body's `faults` go to the first step that leads to it.
pub(super) fn check(report: &mut Report<'_>, called: &IndexSet<&str>, faults: &HashMap<String, Vec<Diagnostic>>) {
    let document = report.document;
    let workflow = |name: &str| document.declared_tool(name).filter(|tool| tool.calls_others());
    // How many bodies deep a call of each tool goes, and for a tool that closes a circle, the one that it calls back.
    let (mut depths, mut circles) = (HashMap::new(), HashMap::new());
    for tool in called.iter().filter_map(|name| workflow(name)) {
        let mut deepest = 0;
        // A handoff goes no deeper, and may well lead back.
        let count = tool.callees().count() - tool.handoff_targets().count();
        for callee in tool.callees().take(count).filter(|callee| workflow(callee).is_some()) {
            match depths.get(callee) {
                Some(depth) => deepest = deepest.max(*depth),
                None => _ = circles.insert(tool.name(), callee),
            }
        }
        depths.insert(tool.name(), deepest + 1);
    }
    let (mut told, mut measured) = (HashSet::new(), HashSet::new());
    for (key, step) in document.keyed_steps() {
        let Some(depth) = depths.get(step.name()).filter(|_| measured.insert(step.name())) else { continue };
        if *depth > MAX_NESTING {
            let message = format!(
                "`{key}` calls workflow tools {depth} deep, and the limit is {MAX_NESTING}. Move some steps out of their tools."
            );
            report.add(error(Code::NestedTooDeeply, message).on(key));
        }
        let mut open = vec![step.name()];
        while let Some(name) = open.pop() {
            let Some(tool) = workflow(name).filter(|_| told.insert(name)) else { continue };
            if let Some(callee) = circles.get(name) {
                let through = if *callee == name { String::new() } else { format!(" through `{name}`") };
                let kind = if workflow(callee).is_some_and(|tool| tool.is_agent()) { "agent" } else { "workflow tool" };
                let message = format!(
                    "The {kind} `{callee}` calls itself{through}, so it would never end. Remove that call; `for_each` and `repeat` make loops."
                );
                report.add(error(Code::RecursiveWorkflow, message).on(key));
            }
            report.diagnostics.extend(faults.get(name).into_iter().flatten().map(|found| found.clone().on(key)));
            open.extend(tool.callees());
        }
    }
}
