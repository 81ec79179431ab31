//! Calls that the model asks for while it plans, to see their results.

use std::future::pending;

use serde_json::{Value, json};

use super::Lookups;
use crate::{
    bare,
    document::Document,
    edit::Edit,
    host::Host,
    model::excerpt,
    run::{Outcome, Refusal, Run, RunOptions},
};

const LONGEST_RESULT: usize = 2000;
const MOST_CALLS: usize = 10;

/// What the model is told: the results, or why there are none.
pub(super) async fn look_up(host: &dyn Host, lookups: &Lookups, catalog: &Document, steps: Vec<Value>) -> String {
    let said = match prepare(lookups, catalog, steps) {
        Ok(run) => match run.execute(host, pending(), drop).await {
            Outcome::Succeeded { result } => result.to_string(),
            Outcome::Failed { step, failure } => format!("`{step}` failed: {}", failure.message),
            Outcome::Cancelled => String::new(),
        },
        Err(reason) => format!("Nothing was called. {reason}"),
    };
    excerpt(&said, LONGEST_RESULT)
}

fn prepare(lookups: &Lookups, catalog: &Document, steps: Vec<Value>) -> Result<Run, String> {
    for name in steps.iter().map(|step| step["name"].as_str().unwrap_or_default()) {
        // A tool's own word is not enough, and `get_url` would let the model choose the host.
        if !catalog.declared_tool(name).is_some_and(|tool| tool.is_read_only() && tool.has_safe_method()) {
            return Err(format!("`{name}` is not a tool that only reads."));
        }
    }
    let set = |key: &str, value| Edit::SetField { key: key.to_owned(), value };
    let steps = bare::from_steps(steps, catalog).map_err(|error| error.to_string())?;
    let limits = set("limits", Some(json!({"calls": MOST_CALLS})));
    let edits = vec![Edit::ReplaceSteps { steps }, set("input_schema", None), set("output_schema", None), limits];
    let mut document = catalog.clone();
    document.apply(&Edit::Batch { edits }).map_err(|error| error.to_string())?;
    let options = RunOptions { base: lookups.base.clone(), secrets: lookups.secrets.clone(), ..RunOptions::default() };
    Run::prepare(&document, options).map_err(|refusal| match refusal {
        Refusal::Errors(errors) => errors.into_iter().map(|error| error.message + " ").collect(),
        other => other.to_string(),
    })
}
