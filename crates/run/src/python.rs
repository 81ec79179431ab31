//! Computing a step's Python: at once where that is quick, and otherwise apart from the run, so that it can be stopped.

use planwire_on_demand::Unavailable;
use planwire_python_eval::{Datum, Job, MOST_STEPS, Outcome, Stop};
use serde_json::Value;
use std::borrow::Cow;

use crate::Failure;

/// What takes about as long as one frame on a screen.
pub(crate) const QUICK_STEPS: u64 = 2_000_000;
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

/// An exception is told with the line that raised it.
pub(crate) fn settled(code: &str, outcome: Result<Outcome, Unavailable>) -> Result<Value, Failure> {
    outcome.map_err(Failure::of)?.map_err(|stop| {
        let Stop::Raised { line, .. } = &stop else { return Failure::of(stop) };
        let written = code.lines().nth(line.saturating_sub(1)).unwrap_or_default().trim();
        Failure::new(format!("In `{}`: {stop}", planwire_value::text::start_of(written, 120)))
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
