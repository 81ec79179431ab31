//! The append-only record from which a run is resumed. It holds calls alone, as all else follows from their results.

use planwire_builtin::Construct;
use std::{borrow::Cow, hash::Hasher};

use fnv::FnvHasher;
use planwire_connect::call::Output;
use planwire_document::Document;
use planwire_value::Path;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{CallId, CallState, Failure, Phase, RunState, StepState};

/// No entry holds a secret's value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "entry", rename_all = "snake_case")]
pub enum Entry {
    /// Always the first, and the first of each later [`crate::Pass`]. It is stored with the journal's `version`.
    #[serde(serialize_with = "write_beginning", deserialize_with = "read_beginning")]
    Began {
        workflow: String,
        input: Value,
    },
    /// The step counts as done, and is not called.
    Given {
        step: String,
        output: Output,
    },
    Approved {
        call: CallId,
        args: Value,
    },
    /// A write, saved before it is sent.
    Sending {
        call: CallId,
    },
    /// An attempt failed, and another was to follow.
    Retrying {
        call: CallId,
        outcome_unknown: bool,
    },
    Done {
        call: CallId,
        output: Output,
    },
    Failed {
        call: CallId,
        failure: Failure,
    },
}

impl Entry {
    /// The step under which an agent saves the memory that it began with.
    pub(super) const MEMORY_ID: &str = "memory";

    /// What follows the step's id where a result is one page of a call that goes on. No id has a space.
    pub(crate) const PAGE_MARK: &str = " page";

    pub(super) fn page(mut call: CallId, output: Output) -> Self {
        call.step.push_str(Self::PAGE_MARK);
        Self::Done { call, output }
    }

    pub(super) fn without_page_mark(call: &CallId) -> CallId {
        CallId { step: call.step.strip_suffix(Self::PAGE_MARK).unwrap_or(&call.step).to_owned(), item: call.item }
    }

    /// Whether this is the result of a call in a run of `document`, and not an agent's saved memory.
    pub fn is_finished_call(&self, document: &Document) -> bool {
        let Self::Done { call, .. } = self else { return false };
        let has_namesake = |body: Document| body.step(Self::MEMORY_ID).is_some();
        call.step.rsplit_once('/').is_none_or(|(_, id)| id != Self::MEMORY_ID)
            || document.tools().iter().filter_map(|tool| document.body_of(tool)).any(has_namesake)
    }

    /// Whether this ends an item that a person chose to skip. Its output is `null`, and it may have sent nothing.
    pub fn is_skipped_item(&self) -> bool {
        matches!(self, Self::Done { output, .. } if crate::note::is_skipped(output))
    }

    pub(super) fn beginning(document: &Document, input: Value) -> Self {
        Self::Began { workflow: fingerprint(document), input }
    }

    /// Whether a write is in doubt after this entry of it. `None` where that stays as it was.
    pub(super) fn leaves_in_doubt(&self) -> Option<bool> {
        match self {
            Self::Sending { .. } => Some(true),
            Self::Retrying { outcome_unknown: false, .. } | Self::Done { .. } => Some(false),
            Self::Failed { failure, .. } if !failure.may_have_landed() => Some(false),
            _ => None,
        }
    }

    pub fn call(&self) -> Option<&CallId> {
        match self {
            Self::Began { .. } | Self::Given { .. } => None,
            Self::Approved { call, .. }
            | Self::Sending { call }
            | Self::Retrying { call, .. }
            | Self::Done { call, .. }
            | Self::Failed { call, .. } => Some(call),
        }
    }

    pub(super) fn call_mut(&mut self) -> Option<&mut CallId> {
        match self {
            Self::Began { .. } | Self::Given { .. } => None,
            Self::Approved { call, .. }
            | Self::Sending { call }
            | Self::Retrying { call, .. }
            | Self::Done { call, .. }
            | Self::Failed { call, .. } => Some(call),
        }
    }
}

/// Raise it when an earlier Planwire would misread the entries. The first journals have none, which means 1.
/// Those of version 1 have one pass, and no stamps.
const VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
struct Beginning<'a> {
    version: Option<u64>,
    workflow: Cow<'a, str>,
    input: Cow<'a, Value>,
}

fn write_beginning<S: serde::Serializer>(workflow: &str, input: &Value, out: S) -> Result<S::Ok, S::Error> {
    Beginning { version: Some(VERSION), workflow: workflow.into(), input: Cow::Borrowed(input) }.serialize(out)
}

fn read_beginning<'de, D: serde::Deserializer<'de>>(from: D) -> Result<(String, Value), D::Error> {
    match Beginning::deserialize(from)? {
        Beginning { version: Some(newer), .. } if newer > VERSION => {
            Err(serde::de::Error::custom(JournalError::TooNew(newer)))
        }
        Beginning { workflow, input, .. } => Ok((workflow.into_owned(), input.into_owned())),
    }
}

/// Why a run cannot be resumed from a journal.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub(crate) enum JournalError {
    #[error("It does not begin as a saved run does.")]
    NoBeginning,
    #[error("It belongs to another workflow, or to this one before its steps or tools were changed.")]
    OtherWorkflow,
    #[error("An earlier Planwire saved it without noting what its writes sent, so it can only be resumed as it was.")]
    Unstamped,
    #[error("It names a step, `{0}`, that the workflow lacks.")]
    UnknownStep(String),
    #[error("the journal is in version {0}, and this Planwire reads version {VERSION}")]
    TooNew(u64),
}

/// Tells workflows apart by what they do, so moving a node or changing the title keeps it.
pub(super) fn fingerprint(document: &Document) -> String {
    let mut hasher = FnvHasher::default();
    let tools = document.called_tools();
    let steps = document.steps().iter().map(|step| step.json());
    let schemas = ["input_schema", "output_schema"].into_iter().filter_map(|key| document.field(key));
    let declared = tools.iter().filter(|tool| tool.binding().is_some()).map(|tool| without_caps(tool.json()));
    for part in steps.map(Cow::Borrowed).chain(declared).chain(schemas.map(Cow::Borrowed)) {
        hasher.write(part.to_string().as_bytes());
    }
    format!("{:016x}", hasher.finish())
}

/// An agent that ran into a cap can be resumed once it is raised.
fn without_caps(tool: &Value) -> Cow<'_, Value> {
    let mut tool = Cow::Borrowed(tool);
    if tool["agent"].is_object() {
        for cap in ["max_iterations", "max_handoffs", "max_tokens"] {
            Path::key("agent").join(cap).remove(tool.to_mut());
        }
    }
    tool
}

/// The state from which a run goes on. A call whose failure ended the run is due again.
pub(super) fn replay(document: &Document, journal: &[Entry]) -> Result<RunState, JournalError> {
    let Some(Entry::Began { workflow, input }) = journal.first() else {
        return Err(JournalError::NoBeginning);
    };
    if *workflow != fingerprint(document) {
        return Err(JournalError::OtherWorkflow);
    }
    let mut state = RunState::new(document, input.clone());
    catch_up(&mut state, document, journal)?;
    Ok(state)
}

/// Takes in the entries of one level. Those of its bodies are left to them.
pub(super) fn catch_up(state: &mut RunState, document: &Document, entries: &[Entry]) -> Result<(), JournalError> {
    let index_of = |step: &str| document.step_index(step).ok_or_else(|| JournalError::UnknownStep(step.to_string()));
    let raised_again = tries_that_raised(document, entries);
    let is_outlived = |index: usize| {
        let is_raised = document.try_of(index).is_some_and(|guard| raised_again.contains(&guard));
        document.outlives(index) && (!is_raised || document.steps()[index].continues_on_error())
    };
    for entry in entries {
        if let Entry::Given { step, output } = entry {
            state.steps[index_of(step)?] = StepState::Done(output.clone());
        }
        let Some(id) = entry.call().filter(|id| !id.step.contains('/')) else { continue };
        let paged = id.step.strip_suffix(Entry::PAGE_MARK);
        let index = index_of(paged.unwrap_or(&id.step))?;
        let (step, call) = (&document.steps()[index], state.call_mut(index, id.slot()));
        match entry {
            Entry::Began { .. } | Entry::Given { .. } => {}
            Entry::Approved { args, .. } => call.approved = Some(args.clone()),
            Entry::Done { output, .. } if paged.is_some() => call.turn_page(output.clone()),
            Entry::Done { output, .. } => call.phase = Phase::Ended(Ok(output.clone())),
            Entry::Failed { failure, .. } if is_outlived(index) => {
                call.phase = Phase::Ended(Err(failure.clone()));
            }
            // Its body knows which writes are in doubt, and has to go on with the arguments that it began with.
            _ if step.is(Construct::For) => {}
            _ if document.tool(step.name()).is_some_and(|tool| tool.has_body() || tool.talks_to_model()) => {}
            Entry::Sending { .. } => call.is_in_doubt = true,
            Entry::Retrying { outcome_unknown, .. } => call.is_in_doubt = *outcome_unknown,
            Entry::Failed { failure, .. } if failure.outcome_unknown => call.is_in_doubt = true,
            Entry::Failed { failure, .. } if call.is_in_doubt && failure.may_have_landed() => {}
            Entry::Failed { .. } => {
                *call = CallState { pages: std::mem::take(&mut call.pages), ..CallState::default() }
            }
        }
    }
    Ok(())
}

/// Each `try` whose `except` ended the run by raising, and so has not dealt with the failure. One that has called a tool
/// may have made up for it, and then the failure stands.
fn tries_that_raised(document: &Document, entries: &[Entry]) -> Vec<usize> {
    let steps = document.steps();
    let index_of = |entry: &Entry| document.step_index(&entry.call()?.step);
    let has_only_code = |handler: &usize| {
        let calls = |step: usize| steps[step].construct().is_none_or(|construct| construct == Construct::For);
        !entries.iter().filter_map(index_of).any(|step| document.blocks().encloses(*handler, step) && calls(step))
    };
    let failed = entries.iter().filter(|entry| matches!(entry, Entry::Failed { .. })).filter_map(index_of);
    let handler_of = |step: usize| {
        std::iter::successors(Some(step), |inner| document.blocks().parent(*inner))
            .find(|it| steps[*it].is(Construct::Except))
    };
    let handlers = failed.filter(|step| !document.outlives(*step)).filter_map(handler_of);
    handlers.filter(has_only_code).filter_map(|handler| document.partner(handler)).collect()
}
