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
    let lines = args.workflow.lines();
    if args.json {
        let placed = |found: &Diagnostic| {
            let mut json = json!(found);
            found.line(&document, lines).into_iter().for_each(|line| json["line"] = line.into());
            json
        };
        print_json(&json!({"diagnostics": Vec::from_iter(diagnostics.iter().map(placed))}))?;
    } else {
        print(
            &diagnostics
                .iter()
                .map(|diagnostic| plain(&describe_in(&document, lines, diagnostic)) + "\n")
                .collect::<String>(),
        )?;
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

fn describe_in(document: &Document, lines: &[usize], found: &Diagnostic) -> String {
    found.line(document, lines).map(|line| format!("line {line}: ")).unwrap_or_default() + &describe(found)
}

/// For the commands that go on to run the workflow. `lines` are those of its steps, if it was opened as text.
pub fn report_and_refuse_errors<'a>(document: &'a Document, lines: &[usize]) -> Result<check::Checked<'a>, Failure> {
    let checked = check::Checked::new(document);
    checked.diagnostics().iter().for_each(|diagnostic| note(&describe_in(document, lines, diagnostic)));
    refuse_errors(checked.diagnostics()).map(|()| checked)
}
