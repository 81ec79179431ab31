//! Which steps a run calls, and which it takes as given.

use planwire_builtin::Construct;
use planwire_check::Checked;
use planwire_connect::{call::Output, host::Host};
use planwire_document::{Document, pin::can_pin};
use serde_json::Value;

use super::{Aim, NoSuchStep, Rehearsal, Results, Scope, pin, pins, scope::walk, up_to};
use crate::{Pass, Refusal, Run, RunOptions, SavedRun, StepState};

/// What to run, and with which outputs given.
#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    pub document: Document,
    pub given: Vec<(String, Output)>,
    pub scope: Scope,
}

impl Plan {
    #[deprecated = "use `of`"]
    pub fn new(document: &Document, aim: Aim, input: Value, results: &Results) -> Result<Self, String> {
        Self::of(document, aim, input, results).map_err(|error| error.to_string())
    }

    pub fn of(document: &Document, aim: Aim, input: Value, results: &Results) -> Result<Self, NoSuchStep> {
        let mut scope = Scope { aim: aim.clone(), input, ..Scope::default() };
        let Some(target) = aim.target() else {
            let given = pins(document);
            scope.pinned.extend(given.iter().map(|(id, _)| id.clone()));
            return Ok(Self { document: document.clone(), given, scope });
        };
        let (part, stale) = (up_to(document, target)?, results.stale_with(document, &scope.input));
        let mut given = Vec::new();
        let is_reached = walk(&part, target, |index| {
            let step = &part.steps()[index];
            let (id, is_stale) = (step.id().to_owned(), stale.contains_key(step.id()));
            // A loop that has run stands for itself, but not for a step inside it.
            let is_inside = |frame| part.step_index(target).is_some_and(|target| part.blocks().encloses(frame, target));
            let is_past_loop = step.is(Construct::For) && !is_inside(index);
            if id == target
                || !(can_pin(&part, step) || is_past_loop)
                || part.loop_of(index).is_some_and(is_inside) && pin::output(&part, step).is_none()
            {
                return true;
            }
            let output = match (pin::output(&part, step), results.state(&id)) {
                (Some(pin), _) => {
                    scope.pinned.insert(id.clone());
                    pin
                }
                (_, Some(StepState::Done(output))) if !is_stale || matches!(aim, Aim::Only(_)) => {
                    scope.reused.insert(id.clone());
                    scope.stale.extend(is_stale.then(|| id.clone()));
                    output.clone()
                }
                _ => return true,
            };
            given.push((id, output));
            false
        });
        for (step, _) in part.steps().iter().zip(is_reached).filter(|(_, is_reached)| !is_reached) {
            scope.unneeded.insert(step.id().to_owned());
            given.push((step.id().to_owned(), Value::Null.into()));
        }
        Ok(Self { document: part, given, scope })
    }

    /// The plan's input takes the place of the one in `options`.
    pub fn prepare(&self, options: RunOptions) -> Result<Run, Refusal> {
        let options = RunOptions { input: self.scope.input.clone(), ..options };
        let run = Run::prepare(&self.document, options)?.given(self.given.clone());
        Ok(if self.scope.aim == Aim::Dry { run.dry() } else { run })
    }

    /// As [`Self::prepare`], for a new pass of `saved`.
    pub fn prepare_pass(&self, options: RunOptions, saved: SavedRun, pass: Pass) -> Result<Run, Refusal> {
        let options = RunOptions { input: self.scope.input.clone(), ..options };
        Ok(Run::prepare_saved(&Checked::new(&self.document), options, &[], saved, Some(pass))?
            .given(self.given.clone()))
    }

    /// What going on from `saved` would do. That can be told before the secrets are given.
    pub async fn rehearse(
        &self,
        host: &dyn Host,
        options: RunOptions,
        saved: SavedRun,
        pass: Option<Pass>,
    ) -> Result<Rehearsal, Refusal> {
        let options = RunOptions { input: self.scope.input.clone(), ..options };
        let run = Run::prepare_but_for_secrets(&Checked::new(&self.document), options, &[], saved, pass)?;
        Ok(run.given(self.given.clone()).rehearse(host, &|_| None).await)
    }

    pub fn writes(&self, id: &str) -> bool {
        let tool = self.document.step(id).and_then(|step| self.document.tool(step.name()));
        tool.is_some_and(|tool| self.document.writes(tool))
    }

    /// A dry run has nothing to go on with, and a part that only reads can simply be run again.
    pub fn is_resumable(&self) -> bool {
        match self.scope.aim {
            Aim::Whole => true,
            Aim::Dry => false,
            Aim::UpTo(_) | Aim::Only(_) => self.calls().any(|id| self.writes(id)),
        }
    }

    /// The ids of the steps that are not given, in the document's order.
    pub fn calls(&self) -> impl Iterator<Item = &str> {
        self.document.steps().iter().map(|step| step.id()).filter(|id| !self.scope.is_given(id))
    }
}
