//! Calls that the model asks for while it plans, to see their results.

use planwire_builtin::Construct;
use std::future::pending;

use planwire_connect::host::Host;
use planwire_document::{Document, DocumentError, Edit, edit::EditError, step_list, trigger::TRIGGERS_KEY};
use planwire_run::{Outcome, Refusal, Run, RunOptions};
use planwire_value::binary::without_bytes;
use planwire_value::text::start_of;
use serde_json::{Value, json};

use crate::Lookups;

const LONGEST_RESULT: usize = 2000;
const MOST_CALLS: usize = 10;

/// What the model is told: the results, or why there are none.
pub(super) async fn look_up(host: &dyn Host, lookups: &Lookups, catalog: &Document, steps: Vec<Value>) -> String {
    let said = match prepare(lookups, catalog, steps) {
        Ok(run) => match run.execute(host, pending(), drop).await {
            Outcome::Succeeded { result } => without_bytes(&result.to_string()),
            Outcome::Failed { step, failure } => format!("`{step}` failed: {}", failure.message),
            Outcome::Cancelled => String::new(),
        },
        Err(Uncalled::Refused(Refusal::Errors(errors))) => {
            format!("Nothing was called. {}", String::from_iter(errors.into_iter().map(|error| error.message + " ")))
        }
        Err(reason) => format!("Nothing was called. {reason}"),
    };
    start_of(&said, LONGEST_RESULT)
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
enum Uncalled {
    #[error("`{0}` is not a tool that only reads.")]
    Writes(String),
    #[error(transparent)]
    Steps(#[from] DocumentError),
    #[error(transparent)]
    Edit(#[from] EditError),
    #[error(transparent)]
    Refused(#[from] Refusal),
}

fn prepare(lookups: &Lookups, catalog: &Document, steps: Vec<Value>) -> Result<Run, Uncalled> {
    for name in steps.iter().map(|step| step["name"].as_str().unwrap_or_default()) {
        // A tool's own word is not enough, and `get_url` would let the model choose the host.
        if Construct::named(name).is_none()
            && !catalog.declared_tool(name).is_some_and(|tool| tool.is_read_only() && tool.has_safe_method())
        {
            return Err(Uncalled::Writes(name.to_string()));
        }
    }
    let set = |key: &str, value| Edit::SetField { key: key.to_owned(), value };
    let steps = step_list::from_steps(steps, catalog)?;
    let limits = set("limits", Some(json!({"calls": MOST_CALLS})));
    let edits = vec![
        Edit::ReplaceSteps { steps },
        set("input_schema", None),
        set("output_schema", None),
        set(TRIGGERS_KEY, None),
        limits,
    ];
    let mut document = catalog.clone();
    document.apply(&Edit::Batch { edits })?;
    let options = RunOptions { base: lookups.base.clone(), secrets: lookups.secrets.clone(), ..RunOptions::default() };
    Ok(Run::prepare(&document, options)?)
}
