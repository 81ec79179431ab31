//! Steps that have gone into the body of a workflow tool, as by grouping, or have come out of one.

use std::{collections::HashSet, sync::Arc};

use crate::{Document, Step};

/// Steps that one version of a document has beside the others, and another has behind a call.
#[derive(Debug, Clone)]
pub(super) struct Move {
    /// The tool in whose body the call is.
    pub outer: Option<String>,
    /// The id of the call, and the name of its tool.
    pub caller: String,
    pub tool: String,
    pub members: HashSet<String>,
}

/// One version of a document, and the steps of its main workflow or of one body.
pub(super) type Level<'a> = (&'a Document, &'a [Arc<Step>]);

/// The steps that `flat` has at this level, and `nested` has newly in a tool that it calls from there.
pub(super) fn nestings(outer: Option<&str>, (flat, loose): Level<'_>, (nested, calls): Level<'_>) -> Vec<Move> {
    let kept = HashSet::<&str>::from_iter(calls.iter().map(|step| step.id()));
    let gone = loose.iter().filter(|step| !kept.contains(step.id()) && !step.is_output());
    let mut gone = HashSet::<(&str, &str)>::from_iter(gone.map(|step| (step.id(), step.name())));
    let mut moves = Vec::new();
    for call in calls {
        if gone.is_empty() {
            break;
        }
        let Some(tool) = nested.declared_tool(call.name()) else { continue };
        let has_come = |step: &&Step| {
            let call = (step.id(), step.name());
            gone.contains(&call) && flat.step_in(Some(tool.name()), step.id()).is_none()
        };
        let members = HashSet::from_iter(tool.body_steps().filter(has_come).map(|step| step.id().to_owned()));
        if !members.is_empty() {
            gone.retain(|(id, _)| !members.contains(*id));
            let (caller, tool) = (call.id().to_owned(), tool.name().to_owned());
            moves.push(Move { outer: outer.map(str::to_owned), caller, tool, members });
        }
    }
    moves
}
