//! The planner: asks a model for steps, checks them, and sends the errors back until they are gone.

mod attempt;
mod conversation;
mod dialogue;
mod difference;
mod draft;
mod error;
mod landing;
mod learn;
mod listing;
mod lookup;
mod loops;
mod mend;
mod merge;
mod offer;
mod options;
mod pairing;
mod problems;
mod prompt;
mod python;
mod read;
mod remarks;
mod reply_schema;
mod saved;
mod search;
mod signature;
mod starting;
mod timing;
mod values;
mod wording;

pub mod evaluate;
pub mod matcher;
pub mod relevance;
use planwire_check::{Code, Diagnostic};
use planwire_connect::{host::Host, provider::ModelSettings};
use planwire_document::Document;

pub use self::attempt::{Attempt, Event, Sought};
pub use self::difference::{ChangeKind, Revision, StepChange};
pub use self::draft::{draft, draft_in, names_schedule};
pub use self::error::PlanError;
pub use self::landing::{DRAFT_KEY, draft_label};
pub use self::learn::{Examiner, Learnt, MAX_TEST_REPAIRS, ReviseError, Reviser, fix_instruction};
pub use self::options::{Lookups, Options, Syntax};
pub use self::read::Unreadable;
pub use self::saved::reuse;
use self::{dialogue::Dialogue, prompt::Prompter};

/// How often a faulty plan goes back to the model.
pub const MAX_REPAIRS: usize = 5;

#[derive(Debug, Clone)]
pub struct Outcome {
    /// The plan that passed or, beside a `failure`, the draft with the fewest errors. `None` if no reply held a plan.
    pub plan: Option<Plan>,
    /// `None` when the model's plan passed the checker.
    pub failure: Option<PlanError>,
    pub attempts: Vec<Attempt>,
}

#[derive(Debug, Clone)]
pub struct Plan {
    /// The catalog with this plan in it.
    pub document: Document,
    pub diagnostics: Vec<Diagnostic>,
}

/// Whether there is anything to ask a model.
pub fn can_plan(task: &str, catalog: &Document) -> Result<(), PlanError> {
    if task.trim().is_empty() {
        return Err(PlanError::NoTask);
    }
    if catalog.tools().is_empty() { Err(PlanError::NoTools) } else { Ok(()) }
}

/// As [`plan_with`], asking for a JSON list and leaving every repair to the model.
pub async fn plan(
    host: &dyn Host,
    settings: &ModelSettings,
    task: &str,
    catalog: &Document,
    on_event: impl FnMut(Event),
) -> Outcome {
    let options = Options { syntax: Syntax::Json, mends: false, ..Options::default() };
    plan_with(host, settings, &options, task, catalog, on_event).await
}

/// Plans `task` with the tools, and the input and output schemas if any, of `catalog`, whose own steps are ignored.
/// A good first reply costs one model call. Dropping the future stops it.
pub async fn plan_with(
    host: &dyn Host,
    settings: &ModelSettings,
    options: &Options,
    task: &str,
    catalog: &Document,
    mut on_event: impl FnMut(Event),
) -> Outcome {
    let catalog = &starting::for_task(catalog, task.trim());
    converse(host, settings, Prompter { options, catalog, task: task.trim(), is_revision: false }, &mut on_event).await
}

/// The whole of `document`'s plan, written anew by the model to follow `instruction`, and merged as
/// [`Reviser::change`] merges it.
pub async fn revise(
    host: &dyn Host,
    settings: &ModelSettings,
    options: &Options,
    instruction: &str,
    document: &Document,
    mut on_event: impl FnMut(Event),
) -> Outcome {
    Reviser { host, settings, options }.merged_outcome(instruction, document, &mut on_event).await
}

async fn converse(
    host: &dyn Host,
    settings: &ModelSettings,
    prompter: Prompter<'_>,
    on_event: &mut dyn FnMut(Event),
) -> Outcome {
    match can_plan(prompter.task, prompter.catalog) {
        // A workflow of built-in steps has no tools, and can still be changed.
        Err(error) if error == PlanError::NoTask || !prompter.is_revision => Outcome::failed(error),
        _ if !prompter.is_revision && prompter.options.syntax.asks_only_for_values(&settings.model) => {
            let Prompter { task, catalog, .. } = prompter;
            draft::fill_draft(Dialogue::new(host, settings, prompter, on_event), task, catalog, host.time_zone()).await
        }
        _ => Dialogue::new(host, settings, prompter, on_event).hold().await,
    }
}

/// Whether other steps or triggers could be rid of it, as opposed to a fault in the tools or schemas.
fn is_in_steps(found: &Diagnostic) -> bool {
    (found.step.is_some() && !found.is(Code::InvalidSchema)) || found.trigger().is_some()
}

impl Outcome {
    fn failed(error: PlanError) -> Self {
        Self { plan: None, failure: Some(error), attempts: Vec::new() }
    }
}
