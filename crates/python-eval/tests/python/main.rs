//! The evaluator, against CPython and against its own contract.

mod differential;
mod exact;
mod jobs;
mod limits;
mod programs;
mod vocabulary;

use std::borrow::Cow;

use planwire_python_eval::{Datum, Job, MOST_STEPS, Outcome, evaluate};
use planwire_python_syntax::tree::Form;
use serde_json::Value;

fn job(form: Form, code: &str) -> Job<'_> {
    let (variables, wanted, optional) = (Vec::new(), vec!["result".into()], Vec::new());
    Job { code: code.into(), form, variables, kept: Vec::new(), wanted, optional, now_ms: None, most_steps: MOST_STEPS }
}

fn plain<'a>(name: &str, value: &'a Value) -> (String, Datum<'a>) {
    (name.into(), Datum { plain: Cow::Borrowed(value), exact: None })
}

/// The variables of a record.
fn variables(record: &Value) -> Vec<(String, Datum<'_>)> {
    let names = record.as_object().unwrap().keys().filter(|name| !name.starts_with('$'));
    names.map(|name| (name.clone(), Datum::of(record, name).unwrap())).collect()
}

fn run(job: &Job<'_>) -> Outcome {
    evaluate(job).unwrap()
}
