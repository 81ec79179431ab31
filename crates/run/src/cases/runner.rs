//! Runs one case and judges it.

use std::{cell::RefCell, collections::HashMap, future::ready};

use futures::future::LocalBoxFuture;
use indexmap::IndexMap;
use planwire_check::{Checked, review::Review};
use planwire_connect::{host::Host, http::Secrets};
use planwire_document::{Document, cases::Case};
use serde::Serialize;
use serde_json::Value;
use url::Url;

use super::{Difference, Need, answer_for, attended_steps, compare::Comparison, origin::Origins};
use crate::{Decision, Entry, Outcome, Question, QuestionKind, Refusal, Run, RunEvent, RunOptions, Supervisor};

/// What all the cases of a workflow run with.
#[derive(Debug, Clone, Default)]
pub struct Setting {
    pub base: Option<Url>,
    pub secrets: Secrets,
    /// The stdio MCP servers that the host can reach.
    pub programs: Vec<String>,
    /// A person has agreed that writes are sent and approvals given. Without that, such a workflow is not run.
    pub has_consent: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    /// The run succeeded with another result. `omitted` counts the differences beyond those listed.
    Differs {
        differences: Vec<Difference>,
        omitted: usize,
    },
    Failed {
        step: String,
        message: String,
    },
    /// Nothing was sent.
    NotRun {
        message: String,
    },
    Cancelled,
}

/// Whether running the cases would send a write or give an approval.
pub fn needs_consent(document: &Document, review: &Review) -> bool {
    review.writes.iter().any(|write| write.is_sent())
        || attended_steps(document).iter().any(|step| step.need == Need::Approval)
}

/// The case need not be one of the document's own. It runs against real tools, but saves no file and no state.
pub async fn run(
    document: &Document,
    case: Case<'_>,
    setting: &Setting,
    host: &dyn Host,
    cancel: impl Future<Output = ()>,
) -> Verdict {
    run_checked(&Checked::new(document), case, setting, host, cancel).await
}

/// As [`run`], so that one check serves all the cases.
pub async fn run_checked(
    checked: &Checked<'_>,
    case: Case<'_>,
    setting: &Setting,
    host: &dyn Host,
    cancel: impl Future<Output = ()>,
) -> Verdict {
    let document = checked.document();
    let (None, Some(expect)) = (case.fault(), case.expect()) else {
        return Verdict::NotRun { message: case.fault().unwrap_or_default() };
    };
    let run = match prepare(checked, case, setting) {
        Ok(run) => run,
        Err(cause) => return Verdict::NotRun { message: cause.to_string() },
    };
    let (input, mut ended) = (run.state().input.clone(), IndexMap::new());
    let stand_in = StandIn { case, state: RefCell::default(), unanswered: RefCell::default() };
    let note_end = |event| {
        if let RunEvent::Ended { step, state, .. } = event {
            ended.insert(step, state);
        }
    };
    let outcome = run.execute_with(host, &stand_in, cancel, note_end).await;
    let result = match outcome {
        Outcome::Succeeded { result } => result,
        Outcome::Cancelled => return Verdict::Cancelled,
        Outcome::Failed { step, failure } => {
            return Verdict::Failed { step, message: failure.message + &stand_in.unanswered.borrow() };
        }
    };
    let Comparison { mut differences, omitted, .. } = Comparison::of(expect, &result, case.is_partial());
    let origins = Origins { document, input: &input, ended: &ended };
    for difference in &mut differences {
        difference.steps = origins.of(&difference.path);
    }
    if differences.is_empty() { Verdict::Passed } else { Verdict::Differs { differences, omitted } }
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
enum Unprepared {
    #[error("The workflow writes or asks for approval, and nobody has agreed to that.")]
    NoConsent,
    #[error(transparent)]
    Refused(#[from] Refusal),
}

fn prepare(checked: &Checked<'_>, case: Case<'_>, setting: &Setting) -> Result<Run, Unprepared> {
    let Setting { base, secrets, programs, has_consent } = setting.clone();
    let options = RunOptions { input: case.input(), base, secrets, ..RunOptions::default() };
    let programs: Vec<&str> = programs.iter().map(String::as_str).collect();
    let run = Run::prepare_checked(checked, options, &programs)?;
    if !has_consent && needs_consent(checked.document(), &run.review()) {
        return Err(Unprepared::NoConsent);
    }
    Ok(run)
}

/// Takes the place of the person, the output folder and the stored state, so that no case depends on another.
struct StandIn<'a> {
    case: Case<'a>,
    state: RefCell<HashMap<String, Value>>,
    /// What to add to the run's failure about a question that the case does not answer.
    unanswered: RefCell<String>,
}

impl StandIn<'_> {
    fn decision(&self, Question { call, kind, args, problem, .. }: Question) -> Decision {
        let advice = match (answer_for(&call, |name| self.case.answers()?.get(name)), problem) {
            (_, Some(problem)) => format!(" The case's answer for `{call}` does not fit: {problem}"),
            _ if kind == QuestionKind::Approval => return Decision::Approve,
            (Some(answer), _) => return Decision::Edit(answer.clone()),
            _ if !args["default"].is_null() => return Decision::Approve,
            _ => format!(" Give `{call}` an answer in the case's `answers`."),
        };
        self.unanswered.replace(advice);
        Decision::Reject
    }
}

impl Supervisor for StandIn<'_> {
    fn decide(&self, question: Question) -> LocalBoxFuture<'_, Decision> {
        Box::pin(ready(self.decision(question)))
    }

    fn settle(&self, question: Question) -> LocalBoxFuture<'_, Option<Decision>> {
        Box::pin(ready(question.by_default().map(|_| self.decision(question))))
    }

    fn save<'a>(&'a self, _: &'a [Entry]) -> LocalBoxFuture<'a, Result<(), String>> {
        Box::pin(ready(Ok(())))
    }

    fn save_file(&self, name: String, _: String) -> LocalBoxFuture<'_, Result<String, String>> {
        Box::pin(ready(Ok(name)))
    }

    fn save_bytes(&self, name: String, _: Vec<u8>) -> LocalBoxFuture<'_, Result<String, String>> {
        Box::pin(ready(Ok(name)))
    }

    fn stored(&self, key: String) -> LocalBoxFuture<'_, Result<Option<Value>, String>> {
        Box::pin(ready(Ok(self.state.borrow().get(&key).cloned())))
    }

    fn store(&self, key: String, value: Value) -> LocalBoxFuture<'_, Result<(), String>> {
        self.state.borrow_mut().insert(key, value);
        Box::pin(ready(Ok(())))
    }
}
