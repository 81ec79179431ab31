//! A run from the outside: found fit to start, then carried out over a [`Host`].

use std::{
    cell::{Cell, RefCell},
    future::pending,
    pin::{Pin, pin},
};

use futures::{
    channel::mpsc::unbounded,
    future::{Either, select},
};
use planwire_check::review::{Review, Targets};
use planwire_check::{Checked, Diagnostic};
use planwire_connect::{call::Output, exchange::HostError, host::Host, http::Secrets, model::Talker};
use planwire_document::{Document, INPUT_ID, Limits};
use serde_json::{Map, Value};
use url::Url;

use crate::activity::Activity;
use crate::call::Caller;
use crate::doubts::open_doubts;
use crate::fit::fit_input;
use crate::gate::Gates;
use crate::holdings::Holdings;
use crate::journal::{JournalError, replay};
use crate::ledger::Ledger;
use crate::level::{Commons, Level, Place};
use crate::mail_accounts::missing_account;
use crate::meter::Meter;
use crate::past::{Past, Recall};
use crate::saying::NO_MODEL;
use crate::scheduler::Start;
use crate::standing::StandingFailures;
use crate::{
    CallId, Entry, Failure, Line, Outcome, Pass, Refusal, RunEvent, RunState, SavedRun, StepState, Supervisor,
    Unattended, step_count,
};

#[derive(Debug, Clone)]
pub struct RunOptions {
    /// What `input_model.output` gives. `{}` by default.
    pub input: Value,
    /// What a tool's relative URL resolves against.
    pub base: Option<Url>,
    pub secrets: Secrets,
    /// The entries of a run to go on with, whose input then replaces `input`. Empty for a new run.
    pub journal: Vec<Entry>,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self { input: Value::Object(Map::new()), base: None, secrets: Secrets::default(), journal: Vec::new() }
    }
}

/// How a run is ended from outside.
pub(crate) enum Stopping<'s> {
    /// The calls in flight are aborted.
    Cancel(Pin<&'s mut dyn Future<Output = ()>>),
    /// They are waited for.
    WindDown(Pin<&'s mut dyn Future<Output = ()>>),
}

/// A snapshot of a workflow that is fit to run.
pub struct Run {
    pub(crate) document: Document,
    targets: Targets,
    state: RunState,
    saved: SavedRun,
    /// What it begins in `saved`, unless it is new or goes on with the latest pass.
    pub(crate) pass: Option<Pass>,
    /// The entries of the pass that it goes on with.
    pub(crate) earlier: Vec<Entry>,
    base: Option<Url>,
    secrets: Secrets,
    standing: StandingFailures,
    is_dry: bool,
    input_warnings: Vec<String>,
}

impl Run {
    /// Finds all that can be known to be wrong before anything is sent.
    pub fn prepare(document: &Document, options: RunOptions) -> Result<Self, Refusal> {
        Self::prepare_with_programs(document, options, &[])
    }

    /// For a host that can reach the stdio MCP servers of these names.
    pub fn prepare_with_programs(document: &Document, options: RunOptions, programs: &[&str]) -> Result<Self, Refusal> {
        Self::prepare_checked(&Checked::new(document), options, programs)
    }

    /// As [`Self::prepare_with_programs`]. Checking costs more than running steps that call nothing.
    pub fn prepare_checked(checked: &Checked<'_>, mut options: RunOptions, programs: &[&str]) -> Result<Self, Refusal> {
        let saved = std::mem::take(&mut options.journal).into_iter().map(Line::from).collect();
        Self::prepare_saved(checked, options, programs, saved, None)
    }

    /// Goes on with `saved`, in place of the journal in `options`. Without a `pass` the workflow and the input have to be as
    /// they were. With one, [`Self::rehearse`] tells what that would keep and what it would send again.
    pub fn prepare_saved(
        checked: &Checked<'_>,
        options: RunOptions,
        programs: &[&str],
        saved: SavedRun,
        pass: Option<Pass>,
    ) -> Result<Self, Refusal> {
        let run = Self::prepare_but_for_secrets(checked, options, programs, saved, pass)?;
        find_secrets(&run.review(), &run.secrets).map(|()| run)
    }

    pub(crate) fn prepare_but_for_secrets(
        checked: &Checked<'_>,
        options: RunOptions,
        programs: &[&str],
        saved: SavedRun,
        pass: Option<Pass>,
    ) -> Result<Self, Refusal> {
        let document = checked.document();
        let errors: Vec<Diagnostic> = checked.diagnostics().iter().filter(|found| found.is_error()).cloned().collect();
        if !errors.is_empty() {
            return Err(Refusal::Errors(errors));
        }
        step_count::check(document)?;
        let RunOptions { input, base, secrets, .. } = options;
        let unusable = |fault: JournalError| Refusal::Journal(fault.to_string());
        let journal = match &pass {
            None => saved.entries(),
            Some(_) if saved.input().is_none() => return Err(unusable(JournalError::NoBeginning)),
            Some(_) if !saved.is_stamped() => return Err(unusable(JournalError::Unstamped)),
            Some(_) => Vec::new(),
        };
        let targets = Targets::of(document, base.as_ref(), programs)?;
        let (state, input_warnings) = match journal.is_empty() {
            false => (replay(document, &journal).map_err(unusable)?, Vec::new()),
            true => {
                let (input, warnings) =
                    fit_input(document, input).map_err(|misfit| Refusal::Input(misfit.to_string()))?;
                (RunState::new(document, input), warnings)
            }
        };
        document.compile_schemas();
        Ok(Self {
            document: document.clone(),
            targets,
            state,
            saved,
            pass,
            earlier: journal,
            base,
            secrets,
            standing: StandingFailures::default(),
            is_dry: false,
            input_warnings,
        })
    }

    /// The review of a workflow that has no errors, or what would refuse it whatever its input.
    pub fn preview(document: &Document, options: &RunOptions, programs: &[&str]) -> Result<Review, Refusal> {
        let base = options.base.as_ref();
        let review = Review::of(document, &Targets::of(document, base, programs)?, base);
        find_secrets(&review, &options.secrets).map(|()| review)
    }

    /// These steps count as done, and are not called. A resumed run keeps those that it began with instead.
    #[must_use]
    pub fn given(mut self, outputs: impl IntoIterator<Item = (String, Output)>) -> Self {
        for (step, output) in outputs.into_iter().filter(|_| self.earlier.is_empty()) {
            if let Some(index) = self.document.step_index(&step) {
                self.state.steps[index] = StepState::Done(output);
            }
        }
        self
    }

    /// For a run that goes on unasked: a call that failed after the journal's first `retried` lines is not made again.
    #[must_use]
    pub fn upholding_failures(self, retried: usize) -> Self {
        let lines = self.saved.lines.get(retried.max(self.saved.latest_start())..).filter(|_| self.pass.is_none());
        Self { standing: StandingFailures::among(lines.unwrap_or_default()), ..self }
    }

    /// Each write gives a [`RunEvent::Withheld`] and is not sent, and no approval is asked for.
    #[must_use]
    pub fn dry(self) -> Self {
        Self { is_dry: true, ..self }
    }

    pub fn review(&self) -> Review {
        Review::of(&self.document, &self.targets, self.base.as_ref())
    }

    /// Why a step that is still to run could send no mail over this host. The run would fail with it before its first step.
    pub async fn missing_mail_account(&self, host: &dyn Host) -> Option<HostError> {
        Some(missing_account(&self.document, &self.targets, &self.state, host).await?.1)
    }

    /// What is known before it starts: for a resumed run, the calls that have ended and the writes in doubt.
    pub fn state(&self) -> &RunState {
        &self.state
    }

    /// One for each key of the input that its schema does not know. The run reports them too, under `input_model`.
    pub fn input_warnings(&self) -> &[String] {
        &self.input_warnings
    }

    /// The writes that an earlier run sent without learning their outcome, and that this one will ask about.
    pub fn writes_in_doubt(&self) -> Vec<CallId> {
        open_doubts(&self.document, &self.earlier)
    }

    /// As [`Self::execute_with`], [`Unattended`].
    pub async fn execute(
        self,
        host: &dyn Host,
        cancel: impl Future<Output = ()>,
        report: impl FnMut(RunEvent),
    ) -> Outcome {
        self.execute_with(host, &Unattended, cancel, report).await
    }

    /// Runs to the end, or until `cancel` completes. Pass [`std::future::pending`] for a run that cannot be stopped.
    pub async fn execute_with(
        mut self,
        host: &dyn Host,
        supervisor: &dyn Supervisor,
        cancel: impl Future<Output = ()>,
        mut report: impl FnMut(RunEvent),
    ) -> Outcome {
        let (state, cancel) = (self.take_state(), pin!(cancel));
        self.walk(state, self.recall(false), (host, supervisor), Stopping::Cancel(cancel), None, &mut report).await
    }

    /// As [`Self::execute_with`], for one who keeps runs. After `wind_down` nothing new starts, and the calls in flight end
    /// first, so that no write is left in doubt.
    ///
    /// Once the run only waits for its supervisor's answers and alarms, `put_aside` is called while those are still open,
    /// and the run ends as cancelled, with no further event. It can then be resumed from its journal.
    pub async fn execute_until_idle(
        mut self,
        host: &dyn Host,
        supervisor: &dyn Supervisor,
        wind_down: impl Future<Output = ()>,
        mut put_aside: impl FnMut(),
        mut report: impl FnMut(RunEvent),
    ) -> Outcome {
        let (state, wind_down) = (self.take_state(), pin!(wind_down));
        let stopping = Stopping::WindDown(wind_down);
        self.walk(state, self.recall(false), (host, supervisor), stopping, Some(&mut put_aside), &mut report).await
    }

    /// So that the run can let go of outputs.
    fn take_state(&mut self) -> RunState {
        std::mem::replace(&mut self.state, RunState::new(&self.document, Value::Null))
    }

    /// The pass that it begins, with what has been decided about it.
    pub fn pass(&self) -> Option<&Pass> {
        self.pass.as_ref()
    }

    pub(crate) fn recall(&self, is_rehearsal: bool) -> Recall {
        Recall::new(Past::new(&self.document, &self.saved, self.pass.as_ref(), is_rehearsal))
    }

    pub(crate) async fn walk(
        &self,
        mut state: RunState,
        recall: Recall,
        (host, supervisor): (&dyn Host, &dyn Supervisor),
        mut stopping: Stopping<'_>,
        put_aside: Option<&mut dyn FnMut()>,
        report: &mut dyn FnMut(RunEvent),
    ) -> Outcome {
        let Self { document, targets, saved, pass, earlier, base, secrets, input_warnings, .. } = self;
        let is_rehearsal = recall.is_rehearsal();
        input_warnings.iter().cloned().for_each(|message| report(RunEvent::Warning { step: INPUT_ID.into(), message }));
        let readiness = async {
            if !is_rehearsal {
                find_model(document, &state, host)?;
            }
            if !is_rehearsal && !self.is_dry {
                let missing = missing_account(document, targets, &state, host).await;
                missing.map_or(Ok(()), |(step, cause)| Err(Outcome::Failed { step, failure: Failure::of(cause) }))?;
            }
            let (Stopping::Cancel(stop) | Stopping::WindDown(stop)) = &mut stopping;
            fetch_module(document, stop.as_mut()).await
        };
        if let Err(outcome) = readiness.await {
            if let Outcome::Failed { step, failure } = outcome.clone() {
                report(RunEvent::Ended { step, at_ms: host.now_ms(), state: StepState::Failed(failure) });
            }
            report(RunEvent::Finished { at_ms: host.now_ms(), outcome: outcome.clone() });
            return outcome;
        }
        let is_resumed = !earlier.is_empty();
        let (report, orders, activity) = (RefCell::new(report), unbounded(), Activity::default());
        let caller = Caller::new(document, secrets, base.as_ref(), host);
        for Line { entry, .. } in &saved.lines {
            match entry {
                Entry::Done { output, .. } => _ = caller.guard.meet_output(output),
                Entry::Failed { failure, .. } => caller.guard.meet_text(&failure.message),
                _ => {}
            }
        }
        // A body that has finished is not entered again, so it cannot tell of these itself.
        let skipped = earlier.iter().filter(|entry| entry.is_skipped_item()).filter_map(Entry::call);
        for call in skipped.filter(|call| call.step.contains('/')) {
            supervisor.noted(call, crate::Note::Ruled(crate::Ruling::Skipped));
        }
        let spent = supervisor.spent().map(Cell::get).unwrap_or_default();
        let commons = Commons {
            host,
            supervisor,
            targets,
            caller,
            ledger: Ledger::new(supervisor, recall.clone(), earlier.clone()),
            meter: Meter::new(host, Limits::read(document).0, spent),
            gates: Gates::default(),
            holdings: Holdings::default(),
            talker: Talker::default(),
            activity: &activity,
            standing: self.standing.clone(),
            is_dry: self.is_dry || is_rehearsal,
            report: &|event| report.borrow_mut()(event),
            to_outermost: orders.0.clone(),
            stretch_began_ms: Cell::new(None),
            has_nested_too_deeply: Cell::new(false),
        };
        if !is_resumed {
            commons.ledger.begin(Entry::beginning(document, state.input.clone()), pass.clone());
        }
        for (step, state) in document.steps().iter().zip(&state.steps) {
            let StepState::Done(output) = state else { continue };
            commons.caller.guard.meet_output(output);
            if !is_resumed {
                commons.ledger.push("", Entry::Given { step: step.id().into(), output: output.clone() });
            }
            (commons.report)(RunEvent::Ended { step: step.id().into(), at_ms: host.now_ms(), state: state.clone() });
        }
        commons.standing.uphold("", document, &mut state);
        let mut level =
            Level::new(&commons, document.clone(), Start::new(state, Vec::new()), Place::outermost(recall), orders);
        match stopping {
            Stopping::Cancel(stop) => level.cancel_on(stop),
            Stopping::WindDown(stop) => level.wind_down_on(stop),
        }
        if let Some(ms) = commons.meter.limits.timeout_ms {
            let message = format!("The run has used its {ms} ms. To go on, raise `limits.timeout_ms`.");
            level.time_out_after(ms.saturating_sub(spent.ms), message);
        }
        let idle = async {
            let Some(put_aside) = put_aside else { return pending().await };
            activity.standstill(host, supervisor.delegate()).await;
            // What could not be saved would be done again.
            if commons.ledger.unsaved_step().is_some() { pending().await } else { put_aside() }
        };
        let ended = match select(pin!(level.run()), pin!(idle)).await {
            Either::Left((outcome, _)) => Some(outcome),
            Either::Right(_) => None,
        };
        supervisor.spent().into_iter().for_each(|spent| spent.set(commons.meter.spent()));
        let Some(outcome) = ended else {
            commons.caller.close(host).await;
            return Outcome::Cancelled;
        };
        let at_ms = host.now_ms();
        level.save_or_warn().await;
        commons.caller.close(host).await;
        level.report(RunEvent::Finished { at_ms, outcome: outcome.clone() });
        outcome
    }
}

fn find_secrets(review: &Review, secrets: &Secrets) -> Result<(), Refusal> {
    review.secrets.iter().try_for_each(|secret| {
        secrets.require(secret).map_err(|fault| Refusal::Secret { secret: secret.clone(), message: fault.to_string() })
    })
}

/// A run that will need a model does not begin without one.
fn find_model(document: &Document, state: &RunState, host: &dyn Host) -> Result<(), Outcome> {
    if host.model().is_some() || !document.called_tools().iter().any(|tool| tool.needs_model()) {
        return Ok(());
    }
    let mut steps = document.steps().iter().zip(&state.steps);
    let needy = steps.find(|(step, state)| !state.has_ended() && document.uses_model(step));
    needy.map_or(Ok(()), |(step, _)| Err(Outcome::Failed { step: step.id().into(), failure: Failure::new(NO_MODEL) }))
}

/// Comes before the first step, so that a failed download leaves nothing half done.
async fn fetch_module(document: &Document, cancel: impl Future<Output = ()> + Unpin) -> Result<(), Outcome> {
    let first_in_need =
        document.steps().iter().find(|step| !planwire_on_demand::is_ready() && document.needs_module(step));
    let Some(step) = first_in_need else { return Ok(()) };
    match select(pin!(planwire_on_demand::fetch()), cancel).await {
        Either::Left((fetched, _)) => {
            fetched.map_err(|cause| Outcome::Failed { step: step.id().into(), failure: Failure::of(cause) })
        }
        Either::Right(_) => Err(Outcome::Cancelled),
    }
}
