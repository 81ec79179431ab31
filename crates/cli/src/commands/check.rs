//! `planwire check`: the checker's findings, for a person or a program.

use planwire_check::{self as check, Diagnostic};
use planwire_document::Document;
use serde_json::json;

use crate::input::Workflow;
use crate::terminal::{Failure, count, describe, note, plain, print, print_json};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    workflow: Workflow,
    /// Print the diagnostics as JSON
    #[arg(long)]
    json: bool,
}

pub fn check(args: &Args) -> Result<(), Failure> {
    let document = args.workflow.open()?;
    let diagnostics = check::check(&document);
    if args.json {
        print_json(&json!({"diagnostics": diagnostics}))?;
    } else {
        print(&diagnostics.iter().map(|diagnostic| plain(&describe(diagnostic)) + "\n").collect::<String>())?;
    }
    refuse_errors(&diagnostics)?;
    note(&format!("{}: no errors, {}.", count(document.steps().len(), "step"), count(diagnostics.len(), "warning")));
    Ok(())
}

pub fn refuse_errors(diagnostics: &[Diagnostic]) -> Result<(), Failure> {
    match diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count() {
        0 => Ok(()),
        errors => Err(Failure::HasErrors(errors)),
    }
}

/// For the commands that go on to run the workflow.
pub fn report_and_refuse_errors(document: &Document) -> Result<check::Checked<'_>, Failure> {
    let checked = check::Checked::new(document);
    checked.diagnostics().iter().for_each(|diagnostic| note(&describe(diagnostic)));
    refuse_errors(checked.diagnostics()).map(|()| checked)
}
