//! Changing a workflow with a model: by an instruction, after a failed step, or until its test cases pass.

use std::future::pending;

use planwire_check::check;
use planwire_connect::{exchange::ShownRequest, host::Host, provider::ModelSettings};
use planwire_document::{Document, cases, edit::EditError};
use planwire_run::cases::{Setting, Verdict};
use planwire_value::text::start_of;

use crate::merge::{as_shown, merge};
use crate::prompt::Prompter;
use crate::{Event, Options, Outcome, Plan, PlanError, Revision, Unreadable, converse, plan_with};

/// How often the model may change a workflow for the sake of its test cases.
pub const MAX_TEST_REPAIRS: usize = 4;
const LONGEST_EVIDENCE: usize = 600;
/// How many failed cases, and how many differences of each, the model is shown.
const MOST_SHOWN: usize = 5;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ReviseError {
    #[error(transparent)]
    Plan(#[from] PlanError),
    #[error(transparent)]
    Edit(#[from] EditError),
    #[error("The model's change still has errors, so it is not offered. Reword it, or use a larger model.")]
    Broken,
    #[error("The workflow has no test cases. Add one first.")]
    NoCases,
    /// Nothing that a model could mend.
    #[error("{0}")]
    NotRun(String),
    #[error("The model changed nothing, and the tests still fail. Check what they expect, or use a larger model.")]
    Stuck,
    #[error("The tests still fail after {MAX_TEST_REPAIRS} repairs. Check what they expect, or use a larger model.")]
    StillFailing,
}

/// The model that changes workflows. Each method takes a document with all the tools that it may use.
#[derive(Clone, Copy)]
pub struct Reviser<'a> {
    pub host: &'a dyn Host,
    pub settings: &'a ModelSettings,
    pub options: &'a Options,
}

/// Whoever has asked for the tests to be made to pass.
pub trait Examiner {
    /// What to run the cases of this version with, or why not to. It is asked before each, since each has its own writes.
    fn permit(&mut self, version: &Document) -> impl Future<Output = Result<Setting, String>>;
    fn judged(&mut self, _case: &str, _verdict: &Verdict) {}
}

#[derive(Debug, Clone)]
pub struct Learnt {
    /// The version that passed the most cases, the earliest of equals.
    pub revision: Revision,
    pub passed: usize,
    /// `None` when all cases pass.
    pub failure: Option<ReviseError>,
}

/// One try at passing the tests, with what there is to tell beside it.
#[derive(Clone)]
struct Version {
    document: Document,
    notes: Vec<String>,
}

impl Version {
    fn of(document: &Document) -> Self {
        Self { document: document.clone(), notes: Vec::new() }
    }
}

impl From<Revision> for Version {
    fn from(Revision { document, notes, .. }: Revision) -> Self {
        Self { document, notes }
    }
}

/// The instruction that mends a step. `error` and `request` are as a run shows them, with secrets masked.
pub fn fix_instruction(step: &str, error: &str, request: Option<&ShownRequest>) -> String {
    let sent = request.map(|ShownRequest { method, url, body, .. }| {
        let body = body.as_ref().map(ToString::to_string).unwrap_or_default();
        format!("\nIt had sent: {}", start_of(format!("{method} {url} {body}").trim_end(), LONGEST_EVIDENCE))
    });
    format!(
        "The step `{step}` failed with this error: {}{}\nCorrect its arguments, or use another tool that can do its job.",
        start_of(error, LONGEST_EVIDENCE),
        sent.unwrap_or_default()
    )
}

impl Reviser<'_> {
    /// Follows an instruction, be it the user's or a [`fix_instruction`].
    pub async fn change(
        self,
        instruction: &str,
        document: &Document,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<Revision, ReviseError> {
        let outcome = self.rewrite(instruction, document, on_event).await;
        let remarks = outcome.remarks();
        match (outcome.plan, outcome.failure) {
            (Some(plan), None | Some(PlanError::BrokenCatalog)) => {
                let mut revision = merge(document, &plan.document)?;
                revision.notes.extend(remarks);
                Ok(revision)
            }
            (_, None | Some(PlanError::StillBroken)) => Err(ReviseError::Broken),
            (_, Some(error)) => Err(error.into()),
        }
    }

    /// The model's lines as it wrote them, which have no order yet.
    async fn rewrite(self, instruction: &str, document: &Document, on_event: &mut dyn FnMut(Event)) -> Outcome {
        let shown = match as_shown(document) {
            Ok(shown) => shown,
            Err(error) => return Outcome::failed(PlanError::NoPlan(Unreadable::NotSteps(error.to_string()))),
        };
        let prompter = Prompter { options: self.options, catalog: &shown, task: instruction.trim(), is_revision: true };
        converse(self.host, self.settings, prompter, on_event).await
    }

    /// A plan that still has errors is left as the model wrote it, since its diagnostics are about that.
    pub(super) async fn merged_outcome(
        self,
        instruction: &str,
        document: &Document,
        on_event: &mut dyn FnMut(Event),
    ) -> Outcome {
        let mut outcome = self.rewrite(instruction, document, on_event).await;
        if matches!(outcome.failure, None | Some(PlanError::BrokenCatalog))
            && let Some(plan) = &mut outcome.plan
            && let Ok(Revision { document, .. }) = merge(document, &plan.document)
        {
            *plan = Plan { diagnostics: check(&document.for_sharing()), document };
        }
        outcome
    }

    /// Runs the cases, and has the model repair what differs. A workflow with no steps is planned from its task
    /// first, and any other follows `instruction` first. Only steps ever change, so the cases cannot.
    pub async fn until_tests_pass(
        self,
        instruction: Option<&str>,
        document: &Document,
        examiner: &mut impl Examiner,
        on_event: &mut dyn FnMut(Event),
    ) -> Learnt {
        let mut best = None;
        let failure = self.repair(instruction, document, examiner, on_event, &mut best).await.err();
        let (passed, version) = best.unwrap_or_else(|| (0, Version::of(document)));
        Learnt { revision: Revision::between(document, version.document, version.notes), passed, failure }
    }

    async fn repair(
        self,
        instruction: Option<&str>,
        document: &Document,
        examiner: &mut impl Examiner,
        on_event: &mut dyn FnMut(Event),
        best: &mut Option<(usize, Version)>,
    ) -> Result<(), ReviseError> {
        let all = cases::all(document);
        all.first().ok_or(ReviseError::NoCases)?;
        all.iter().find_map(|case| case.fault()).map_or(Ok(()), |fault| Err(ReviseError::NotRun(fault)))?;
        let mut version = Version::of(document);
        if document.steps().is_empty() {
            let task = document.task().into_iter().chain(instruction).collect::<Vec<_>>().join("\n");
            let outcome = plan_with(self.host, self.settings, self.options, &task, document, &mut *on_event).await;
            version.notes = outcome.remarks();
            outcome.failure.map_or(Ok(()), Err)?;
            version.document = outcome.plan.ok_or(ReviseError::Broken)?.document;
        } else if let Some(instruction) = instruction {
            let mut revision = self.change(instruction, document, on_event).await?;
            revision.add_to_task(instruction);
            version = revision.into();
        }
        for repairs in 0..=MAX_TEST_REPAIRS {
            // The tools on offer may be thousands, and a run has no use for those that nothing calls.
            let examined = self.examine(&version.document.for_sharing(), examiner).await;
            let passed = examined.as_ref().map_or(0, |(passed, _)| *passed);
            if best.as_ref().is_none_or(|(most, _)| passed > *most) {
                *best = Some((passed, version.clone()));
            }
            let (_, complaints) = examined?;
            if complaints.is_empty() {
                return Ok(());
            }
            if repairs < MAX_TEST_REPAIRS {
                let instruction = format!(
                    "The plan fails its tests:\n{}\nCorrect it, so that it works for any input. Do not copy expected values into it.",
                    complaints[..complaints.len().min(MOST_SHOWN)].join("\n")
                );
                let revision = self.change(&instruction, &version.document, on_event).await?;
                revision.changes.first().ok_or(ReviseError::Stuck)?;
                version = revision.into();
            }
        }
        Err(ReviseError::StillFailing)
    }

    /// How many cases pass, and what is wrong with the others.
    async fn examine(
        self,
        version: &Document,
        examiner: &mut impl Examiner,
    ) -> Result<(usize, Vec<String>), ReviseError> {
        let checked = planwire_check::Checked::new(version);
        let errors = checked.diagnostics().iter().filter(|found| found.is_error());
        let mut complaints: Vec<String> = errors.map(|error| format!("- {}", error.message)).collect();
        if !complaints.is_empty() {
            return Ok((0, complaints));
        }
        let (setting, all) = (examiner.permit(version).await.map_err(ReviseError::NotRun)?, cases::all(version));
        for case in &all {
            let verdict = planwire_run::cases::run_checked(&checked, *case, &setting, self.host, pending()).await;
            examiner.judged(&case.name(), &verdict);
            let fault = match verdict {
                Verdict::Passed => continue,
                Verdict::Differs { differences, .. } => {
                    differences.iter().take(MOST_SHOWN).map(ToString::to_string).collect::<Vec<_>>().join("; ")
                }
                Verdict::Failed { step, message } => {
                    format!("the step `{step}` failed: {}", start_of(&message, LONGEST_EVIDENCE))
                }
                Verdict::NotRun { message } => return Err(ReviseError::NotRun(message)),
                Verdict::Cancelled => return Err(ReviseError::NotRun("The tests were stopped.".to_owned())),
            };
            complaints
                .push(format!("- With the input {}, {fault}", start_of(&case.input().to_string(), LONGEST_EVIDENCE)));
        }
        Ok((all.len() - complaints.len(), complaints))
    }
}
