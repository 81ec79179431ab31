//! Computing a step's Python: at once where that is quick, and otherwise apart from the run, so that it can be stopped.

use planwire_connect::call::Output;
use planwire_on_demand::Unavailable;
use planwire_python_eval::{Datum, Job, MOST_STEPS, Outcome, Stop, evaluate, has_kept, keep};
use planwire_value::text::start_of;
use serde_json::{Map, Value};
use std::borrow::Cow;

use crate::Failure;

/// What takes about as long as one frame on a screen.
pub(crate) const QUICK_STEPS: u64 = 2_000_000;
/// A run with a delegate may have to be replayed, with all that it has computed at once.
pub(crate) const QUICK_STEPS_WITH_A_DELEGATE: u64 = 100_000;
/// A loop's list is always made at once, since a resumed run makes it again.
pub(crate) const LIST_STEPS: u64 = 50_000_000;

planwire_on_demand::on_demand! {
    #[doc(hidden)]
    pub async fn evaluate_in_worker(job: &Job<'static>) -> Outcome = to_the_end;
}

fn to_the_end(job: &Job<'_>) -> Outcome {
    planwire_python_eval::run_stoppable(job, &false.into())
}

/// Dropping the future ends the computation.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) async fn evaluate_apart(job: Job<'static>) -> Result<Outcome, Unavailable> {
    use std::sync::{Arc, atomic::AtomicBool, atomic::Ordering};

    struct StopOnDrop(Arc<AtomicBool>);
    impl Drop for StopOnDrop {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }

    let (stop, (done, outcome)) = (StopOnDrop(Arc::default()), futures::channel::oneshot::channel());
    let crashed = |cause: String| Unavailable::Crashed { function: "evaluate", cause };
    let flag = stop.0.clone();
    let work = move || _ = done.send(planwire_python_eval::run_stoppable(&job, &flag));
    std::thread::Builder::new().stack_size(8 << 20).spawn(work).map_err(|error| crashed(error.to_string()))?;
    outcome.await.map_err(|lost| crashed(lost.to_string()))
}

/// Dropping the future ends the computation.
#[cfg(target_arch = "wasm32")]
pub(crate) async fn evaluate_apart(job: Job<'static>) -> Result<Outcome, Unavailable> {
    evaluate_in_worker(&job).await
}

/// The variables that have tickets are converted only if the evaluator does not have them yet. `job` is left as it was.
pub(crate) fn evaluate_keeping(job: &mut Job<'_>, mut tickets: Vec<(String, u64)>) -> Result<Outcome, Unavailable> {
    tickets.retain(|(name, ticket)| {
        let datum = job.variables.iter().rfind(|(given, _)| given == name);
        has_kept(&[*ticket]) == Ok(true) || datum.is_some_and(|(_, datum)| keep(ticket, datum) == Ok(true))
    });
    // One may have taken the room of another.
    if tickets.is_empty() || !has_kept(&Vec::from_iter(tickets.iter().map(|(_, ticket)| *ticket)))? {
        return evaluate(job);
    }
    let set_aside =
        Vec::from_iter(job.variables.extract_if(.., |(name, _)| tickets.iter().any(|(kept, _)| kept == name)));
    job.kept = tickets;
    let outcome = evaluate(job);
    job.kept.clear();
    job.variables.extend(set_aside);
    outcome
}

/// Why a step's code gave no value.
pub(crate) struct Thrown {
    pub failure: Failure,
    /// What an `except` binds. `None` for a limit, which nothing catches.
    pub exception: Option<Box<Datum<'static>>>,
}

/// The header that marks an output as an exception, and holds its message. Code has no headers otherwise.
const THROWN: &str = "thrown";

impl Thrown {
    /// A `Failure` has no room for the exception, so one that a `try` will catch goes through the journal as an output.
    pub fn to_output(&self) -> Option<Output> {
        let mut record = Map::new();
        self.exception.clone()?.put(&mut record, THROWN);
        Some(Output { headers: vec![(THROWN.to_owned(), self.failure.message.clone())], ..Value::from(record).into() })
    }

    pub fn is_in(output: &Output) -> bool {
        output.status.is_none() && output.headers.iter().any(|(name, _)| name == THROWN)
    }

    pub fn in_output(output: &Output) -> Option<Self> {
        let (_, message) = output.headers.iter().find(|(name, _)| name == THROWN)?;
        Some(Self {
            failure: Failure::new(message),
            exception: Datum::of(&output.value, THROWN).map(owned).map(Box::new),
        })
    }
}

/// An exception is told with the line that raised it.
pub(crate) fn settled(code: &str, outcome: Result<Outcome, Unavailable>) -> Result<Value, Thrown> {
    let limit = |cause: String| Thrown { failure: Failure::new(cause), exception: None };
    outcome.map_err(|absent| limit(absent.to_string()))?.map_err(|stop| {
        let told = stop.to_string();
        let Stop::Raised { line, exception, .. } = stop else { return limit(told) };
        let written = start_of(code.lines().nth(line.saturating_sub(1)).unwrap_or_default().trim(), 120);
        Thrown { failure: Failure::new(format!("In `{written}`: {told}")), exception }
    })
}

pub(crate) fn owned(Datum { plain, exact }: Datum<'_>) -> Datum<'static> {
    let own = |value: Cow<'_, Value>| Cow::Owned(value.into_owned());
    Datum { plain: own(plain), exact: exact.map(own) }
}

/// The same job with all the steps that one may take, and with data of its own.
pub(crate) fn in_full(job: Job<'_>) -> Job<'static> {
    let variables = job.variables.into_iter().map(|(name, value)| (name, owned(value))).collect();
    Job { code: job.code.into_owned().into(), variables, most_steps: MOST_STEPS, ..job }
}
