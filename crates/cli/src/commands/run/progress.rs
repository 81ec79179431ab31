//! A run's events as lines for people.

use std::collections::{HashMap, HashSet};

use planwire_run::{CallId, Outcome, RunEvent, StepState};
use serde_json::{Value, json};

use crate::terminal::{count, note};

#[derive(Default)]
pub struct Progress {
    started_at: HashMap<String, u64>,
    /// The messages that have been shown.
    failures: HashSet<String>,
    pub has_met_failure: bool,
    /// The writes that a dry run did not send.
    pub withheld: Vec<Value>,
}

impl Progress {
    pub fn report(&mut self, event: RunEvent) {
        self.report_within("", event);
    }

    /// `callers` is the way into the body of a workflow tool, such as `each #2/`.
    pub fn report_within(&mut self, callers: &str, event: RunEvent) {
        let note = |text: &str| note(&format!("{callers}{text}"));
        match event {
            RunEvent::Inside { step, item, event } => {
                self.report_within(&format!("{callers}{}/", CallId { step, item }), *event);
            }
            RunEvent::Withheld { step, item, tool, args, request, .. } => {
                let path = format!("{callers}{step}");
                self.withheld.push(json!({"step": path, "item": item, "tool": tool, "args": args, "request": request}));
                let target = request.map_or(tool, |request| format!("{} {}", request.method, request.url));
                note(&format!("{}: not sent: {target}", CallId { step, item }));
            }
            RunEvent::Started { step, at_ms, items } => {
                if let Some(items) = items {
                    note(&format!("{step}: {}", count(items, "item")));
                }
                self.started_at.insert(format!("{callers}{step}"), at_ms);
            }
            RunEvent::Sent { step, item, request, .. } => {
                note(&format!("{}: {} {}", CallId { step, item }, request.method, request.url));
            }
            RunEvent::Retrying { step, item, attempt, delay_ms, failure, .. } => {
                note(&format!(
                    "{}: {} Attempt {attempt} follows in {delay_ms} ms.",
                    CallId { step, item },
                    failure.message
                ));
            }
            RunEvent::ItemEnded { step, item, state: StepState::Failed(failure), .. } => {
                self.has_met_failure = true;
                note(&format!("{}: failed: {}", CallId { step, item: Some(item) }, failure.message));
            }
            RunEvent::Warning { step, message } => note(&format!("{step}: warning: {message}")),
            RunEvent::Ended { step, at_ms, state } => {
                let took = self
                    .started_at
                    .remove(&format!("{callers}{step}"))
                    .map(|start| format!(" in {} ms", at_ms.saturating_sub(start)));
                match state {
                    StepState::Done(_) => note(&format!("{step}: done{}", took.unwrap_or_default())),
                    StepState::Failed(failure) => {
                        note(&format!("{step}: failed: {}", failure.message));
                        self.has_met_failure = true;
                        self.failures.insert(failure.message);
                    }
                    StepState::Skipped { reason } => note(&format!("{step}: skipped: {reason}")),
                    StepState::Cancelled => note(&format!("{step}: cancelled")),
                    StepState::Waiting | StepState::Running => {}
                }
            }
            // A limit ends the run without any step failing.
            RunEvent::Finished { outcome: Outcome::Failed { failure, .. }, .. }
                if callers.is_empty() && !self.failures.contains(&failure.message) =>
            {
                note(&failure.message);
            }
            RunEvent::Asked { .. }
            | RunEvent::Received { .. }
            | RunEvent::ItemEnded { .. }
            | RunEvent::Finished { .. } => {}
        }
    }
}
