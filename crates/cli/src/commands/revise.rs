//! `planwire revise`: a workflow changed by an instruction, or until its test cases pass.

use planwire_check::Checked;
use planwire_document::{Document, INPUT_ID};
use planwire_graph::revision::place;
use planwire_plan::{Examiner, Learnt, Reviser, Revision};
use planwire_run::RunOptions;
use planwire_run::cases::{Setting, Verdict};

use super::check::report_and_refuse_errors;
use super::plan::{only_model, report};
use super::test::{clear_the_way, describe};
use crate::host::interrupted;
use crate::input::Workflow;
use crate::model::{ModelArgs, PlannerArgs};
use crate::terminal::{Failure, note, print};
use crate::tools::ToolArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    workflow: Workflow,
    /// What to change, in plain words
    #[arg(required_unless_present = "until_tests_pass")]
    instruction: Option<String>,
    /// Run the test cases and repair the workflow until they pass. One with no steps is planned from its task first
    #[arg(long)]
    until_tests_pass: bool,
    /// Send the writes and give the approvals of every version that the model writes, for every case
    #[arg(long, requires = "until_tests_pass")]
    yes: bool,
    #[command(flatten)]
    tools: ToolArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    planner: PlannerArgs,
}

pub async fn revise(args: &Args) -> Result<(), Failure> {
    let (mut settings, document) = (args.model.settings()?, args.workflow.open()?);
    let (options, host) = (args.planner.options(), args.tools.host(&args.model)?);
    let mut examiner = Terminal { args, options: args.tools.options()?, refusal: None };
    let revising = async {
        if settings.model.is_empty() {
            settings.model = only_model(&host, &settings).await?;
        }
        let reviser = Reviser { host: &host, settings: &settings, options: &options };
        let (instruction, on_event) = (args.instruction.as_deref(), &mut |event| report(&event, &settings.model));
        if args.until_tests_pass {
            let Learnt { revision, failure, .. } =
                reviser.until_tests_pass(instruction, &document, &mut examiner, on_event).await;
            return Ok((revision, failure));
        }
        let instruction = instruction.unwrap_or_default();
        let mut revision = reviser.change(instruction, &document, on_event).await?;
        revision.add_to_task(instruction);
        Ok((revision, None))
    };
    let outcome = tokio::select! {
        outcome = revising => outcome,
        () = interrupted() => Err(Failure::Cancelled("Revising")),
    };
    host.stop().await;
    let (revision, failure) = outcome?;
    show(document, &revision)?;
    examiner.refusal.or(failure.map(Failure::Revise)).map_or(Ok(()), Err)
}

/// Tools that no step calls stay in the document, for the next revision to choose from.
fn show(mut document: Document, revision: &Revision) -> Result<(), Failure> {
    revision.in_words(&document).iter().for_each(|change| note(&change.to_string()));
    revision.notes.iter().for_each(|text| note(text));
    if revision.changes.is_empty() {
        note("Nothing changed.");
        return print(&document.to_pretty());
    }
    let keys = document.keyed_steps().map(|(key, _)| key.as_ref());
    let has_layout = keys.chain([INPUT_ID]).any(|key| document.position(key).is_some());
    let edit = if has_layout {
        place(&document, revision).map_err(Failure::failed)?.edit
    } else {
        revision.edit_for(&document)
    };
    document.apply(&edit).map_err(Failure::failed)?;
    print(&document.to_pretty())?;
    report_and_refuse_errors(&document, &[]).map(drop)
}

struct Terminal<'a> {
    args: &'a Args,
    options: RunOptions,
    refusal: Option<Failure>,
}

impl Examiner for Terminal<'_> {
    async fn permit(&mut self, version: &Document) -> Result<Setting, String> {
        let Args { tools, model, yes, .. } = self.args;
        clear_the_way(tools, model, *yes, version, &Checked::new(version), &self.options)
            .map_err(|refusal| self.refusal.insert(refusal).to_string())
    }

    fn judged(&mut self, case: &str, verdict: &Verdict) {
        note(&describe(case, verdict));
    }
}
