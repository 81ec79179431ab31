//! A run's events as lines for people.

use std::collections::HashMap;

use planwire_engine::run::{CallId, RunEvent, StepState};

use crate::terminal::{count, note};

#[derive(Default)]
pub struct Progress {
    started_at: HashMap<String, u64>,
}

impl Progress {
    pub fn report(&mut self, event: RunEvent) {
        match event {
            RunEvent::Started { step, at_ms, items } => {
                if let Some(items) = items {
                    note(&format!("{step}: {}", count(items, "item")));
                }
                self.started_at.insert(step, at_ms);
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
                note(&format!("{}: failed: {}", CallId { step, item: Some(item) }, failure.message));
            }
            RunEvent::Warning { step, message } => note(&format!("{step}: warning: {message}")),
            RunEvent::Ended { step, at_ms, state } => {
                let took = self.started_at.remove(&step).map(|start| format!(" in {} ms", at_ms.saturating_sub(start)));
                match state {
                    StepState::Done(_) => note(&format!("{step}: done{}", took.unwrap_or_default())),
                    StepState::Failed(failure) => note(&format!("{step}: failed: {}", failure.message)),
                    StepState::Skipped { reason } => note(&format!("{step}: skipped: {reason}")),
                    StepState::Cancelled => note(&format!("{step}: cancelled")),
                    StepState::Waiting | StepState::Running => {}
                }
            }
            RunEvent::Asked { .. }
            | RunEvent::Withheld { .. }
            | RunEvent::Inside { .. }
            | RunEvent::Received { .. }
            | RunEvent::ItemEnded { .. }
            | RunEvent::Finished { .. } => {}
        }
    }
}
