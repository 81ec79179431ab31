//! The steps that need a person, for runs that must do without one.

use std::{collections::HashSet, sync::Arc};

use planwire_builtin as builtin;
use planwire_document::{Document, Step};

use crate::CallId;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Approval,
    Answer,
    File,
}

#[derive(Debug, Clone)]
pub struct Attended {
    /// The step's id. In the body of a workflow tool it follows its caller's, as in `each/send`.
    pub path: String,
    pub step: Arc<Step>,
    pub need: Need,
}

/// Those of the document and of the bodies that it calls. A body is listed once, under its first caller.
/// Within an agent only approvals count: it can do without an answer, and is told so.
pub fn attended_steps(document: &Document) -> Vec<Attended> {
    let (mut found, mut seen_tools) = (Vec::new(), HashSet::new());
    let mut unread = vec![(String::new(), document.clone(), false)];
    while let Some((prefix, document, is_optional)) = unread.pop() {
        for step in document.steps() {
            let path = || format!("{prefix}{}", step.id());
            let mut add = |need| found.push(Attended { path: path(), step: step.clone(), need });
            if step.keys().approve == Some(true) {
                add(Need::Approval);
            }
            match (document.declared_tool(step.name()), step.name()) {
                (None, builtin::ASK) if !is_optional => add(Need::Answer),
                (None, builtin::READ_FILE) if !is_optional => add(Need::File),
                (Some(tool), name) if seen_tools.insert(name.to_owned()) => {
                    unread.extend(
                        document
                            .body_of(tool)
                            .or_else(|| document.outline_of(tool))
                            .map(|body| (path() + "/", body, is_optional || tool.is_agent())),
                    );
                }
                _ => {}
            }
        }
    }
    found
}

/// The answer given for this very call, such as `each #2/ask`, or else for all calls of its step, `each/ask`.
pub fn answer_for<T>(call: &CallId, given: impl Fn(&str) -> Option<T>) -> Option<T> {
    let ids: Vec<&str> = call.step.split('/').filter_map(|part| part.split(' ').next()).collect();
    given(&call.to_string()).or_else(|| given(&ids.join("/")))
}
