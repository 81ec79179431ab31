//! `planwire run`: a workflow carried out with real tools.

pub(super) mod answers;
pub(super) mod disk;
pub(super) mod operator;
mod picked_file;
pub(super) mod progress;
mod prompt;
mod resuming;
mod run_input;
mod spare_state;
mod state_file;
mod store;

use std::path::PathBuf;

use planwire_connect::call::Output;
use planwire_document::Document;
use planwire_run::{Outcome, RunEvent, RunOptions, debug};
use serde_json::json;

use self::answers::{AnswerArgs, Answers};
use self::disk::{Disk, DiskArgs};
use self::operator::Operator;
use self::progress::Progress;
use self::resuming::ResumeArgs;
use self::run_input::InputArgs;
use self::spare_state::SpareState;
use self::state_file::StateFile;
use super::check::report_and_refuse_errors;
use crate::host::interrupted;
use crate::input::Workflow;
use crate::model::ModelArgs;
use crate::terminal::{Failure, count, note, print, print_json, quoted};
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
    #[command(flatten)]
    resuming: ResumeArgs,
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

    let opened = args.state.as_ref().map(|path| StateFile::open(path, args.resuming.resume)).transpose()?;
    let (state_file, saved) = opened.unzip();
    let saved = saved.unwrap_or_default();
    let (pass, input) = args.resuming.pass(&saved, &document, input, &answers)?;
    let (begins_pass, entries) = (pass.is_some(), saved.entries());
    let run = args.tools.prepare_saved(&checked, RunOptions { input, ..options }, saved, pass);
    let mut run = run.map_err(|refusal| args.tools.failure(refusal, &document))?;
    // A resumed run has the pins that it began with in its journal.
    if begins_pass || !args.resuming.resume {
        run = run.given(pins(&document, args.pins));
    }
    let disk = Disk::new(args.disk, args.workflow.path());
    if begins_pass {
        let rehearsal = run.rehearse(&host, &|question| answers.decision(question)).await;
        run = args.resuming.decide(run, &rehearsal, &answers).await?;
        answers.cover(&document, &rehearsal.state, &rehearsal.writes_in_doubt, false)?;
        disk.folder.remember(&rehearsal.entries);
    } else {
        answers.cover(&document, run.state(), &run.writes_in_doubt(), args.dry_run)?;
        disk.folder.remember(&entries);
    }
    if !args.dry_run
        && let Some(missing) = run.missing_mail_account(&host).await
    {
        return Err(Failure::usage(missing));
    }
    let run = if args.dry_run { run.dry() } else { run };
    name_hosts(&run.review(), &args.model);
    args.tools.knowledge.prepare(&host, &document).await?;

    let vault = args.tools.vault().filter(|_| state_file.is_none() && !args.dry_run);
    let (spare, spare_file) = vault.and_then(|vault| SpareState::open(&vault, &run.review().secrets)).unzip();
    let operator = Operator::new(answers, state_file.or(spare_file), disk).in_session(args.session);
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
    if let (Outcome::Failed { step, .. }, Some(secret)) = (&outcome, operator.signed_out()) {
        let options = match spare.and_then(SpareState::keep) {
            Some(path) => Some(format!("--state {} --resume", quoted(&path.to_string_lossy()))),
            None => is_saved.then(|| "--resume".to_owned()),
        };
        let command = args.tools.sign_in_command(secret).unwrap_or_else(|| "planwire connect".to_owned());
        return Err(Failure::SignedOut { step: step.clone(), command, options });
    }
    if progress.has_met_failure
        && is_saved
        && let Some(failed @ 1..) = operator.into_saved().map(|saved| saved.failed_items(&document))
    {
        note(&format!("{} failed. To try only those again, add --resume --retry-failed.", count(failed, "item")));
    }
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
