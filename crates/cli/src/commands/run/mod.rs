//! `planwire run`: a workflow carried out with real tools.

pub(super) mod answers;
pub(super) mod disk;
pub(super) mod operator;
mod picked_file;
pub(super) mod progress;
mod prompt;
mod replace;
mod run_input;
mod state_file;
mod store;

use std::path::PathBuf;

use planwire_connect::call::Output;
use planwire_document::Document;
use planwire_run::{Outcome, RunEvent, RunOptions, debug};
use serde_json::{Value, json};

use self::answers::{AnswerArgs, Answers};
use self::disk::{Disk, DiskArgs};
use self::operator::Operator;
use self::progress::Progress;
use self::run_input::InputArgs;
use self::state_file::StateFile;
use super::check::report_and_refuse_errors;
use crate::host::interrupted;
use crate::input::Workflow;
use crate::model::ModelArgs;
use crate::terminal::{Failure, count, note, print, print_json};
use crate::tools::{ToolArgs, name_hosts};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    workflow: Workflow,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    tools: ToolArgs,
    #[command(flatten)]
    answers: AnswerArgs,
    #[command(flatten)]
    disk: DiskArgs,
    /// Make the run a turn of the chat of this name, whose memory is kept with the stored state
    #[arg(long, value_name = "NAME")]
    session: Option<String>,
    /// Save the run in this file as it goes
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Continue the run that --state holds, repeating nothing that has finished
    #[arg(long, requires = "state")]
    resume: bool,
    /// Send the reads, and print the writes instead of sending them
    #[arg(long, conflicts_with = "state")]
    dry_run: bool,
    /// Run only this step and those that it reads or waits for
    #[arg(long, value_name = "STEP")]
    up_to: Option<String>,
    /// Take each pinned step's pin as its output instead of calling it
    #[arg(long)]
    pins: bool,
    /// Print the run's events as JSON Lines, the last of which holds the result
    #[arg(long)]
    events: bool,
    #[command(flatten)]
    model: ModelArgs,
}

pub async fn run(args: Args) -> Result<(), Failure> {
    let input = args.input.read(&args.workflow)?;
    let host = args.tools.host(&args.model)?;
    let (options, whole) = (args.tools.options()?, args.workflow.open()?);
    let document = match &args.up_to {
        Some(step) => debug::up_to(&whole, step).map_err(|cause| Failure::usage(format!("--up-to: {cause}")))?,
        None => whole.clone(),
    };
    let checked = report_and_refuse_errors(&document, args.workflow.lines())?;
    let answers = Answers::read(args.answers, &whole)?;

    let opened = args.state.as_ref().map(|path| StateFile::open(path, args.resume)).transpose()?;
    let (state_file, journal) = opened.unzip();
    let options = RunOptions { input: input.clone(), journal: journal.unwrap_or_default(), ..options };
    let disk = Disk::new(args.disk, args.workflow.path());
    disk.remember(&options.journal);
    let run = args.tools.prepare(&checked, options).map_err(|refusal| args.tools.failure(refusal, &document))?;
    if args.resume && !agrees(&input, &run.state().input) {
        return Err(Failure::usage("The saved run had another input. Leave out --input to resume it."));
    }
    // A resumed run has the pins that it began with in its journal.
    let run = if args.resume { run } else { run.given(pins(&document, args.pins)) };
    let run = if args.dry_run { run.dry() } else { run };
    answers.cover(&document, &run, args.dry_run)?;
    name_hosts(&run.review(), &args.model);
    args.tools.knowledge.prepare(&host, &document).await?;

    let operator = Operator::new(answers, state_file, disk).in_session(args.session);
    let (mut progress, mut printed) = (Progress::default(), Ok(()));
    let report = |event: RunEvent| {
        if args.events && printed.is_ok() {
            printed = print(&format!("{}\n", json!(event)));
        }
        progress.report(event);
    };
    let outcome = run.execute_with(&host, &operator, interrupted(), report).await;
    host.stop().await;
    if let skipped @ 1.. = operator.skipped_items() {
        note(&format!("{} skipped.", count(skipped, "item")));
    }
    if args.dry_run {
        note(&format!("Dry run: {} not sent.", count(progress.withheld.len(), "write")));
        if !args.events {
            printed = print_json(&json!({"writes": progress.withheld}));
        }
    }
    let is_saved = args.state.is_some();
    match outcome {
        Outcome::Succeeded { .. } if args.events || args.dry_run => printed,
        Outcome::Succeeded { result } => print_json(&result),
        Outcome::Failed { step, .. } => Err(Failure::RunFailed { step, is_saved }),
        Outcome::Cancelled => Err(Failure::RunCancelled { is_saved }),
    }
}

/// The pins to use. A pin that was left in a file must not pass for a real reply, so either way they are named.
fn pins(document: &Document, are_wanted: bool) -> Vec<(String, Output)> {
    let pins = debug::pins(document);
    let ids = pins.iter().map(|(id, _)| id.as_str()).collect::<Vec<_>>().join(", ");
    match (pins.is_empty(), are_wanted) {
        (true, _) => {}
        (false, true) => note(&format!("Pinned, and so not called: {ids}")),
        (false, false) => {
            note(&format!("Pins are ignored, so these steps are called: {ids}. Pass --pins to use them."))
        }
    }
    if are_wanted { pins } else { Vec::new() }
}

/// Whether every field given now is as it was saved. The saved input may have more, from defaults.
fn agrees(given: &Value, saved: &Value) -> bool {
    given.as_object().map_or(given == saved, |fields| fields.iter().all(|(key, value)| saved.get(key) == Some(value)))
}
