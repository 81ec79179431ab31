//! Sessions follow what is renamed in their workflow.

use leptos::{prelude::*, task::spawn_local};
use planwire_document::rename::Renamed;
use planwire_run::memory;
use serde_json::{Map, Value};

use super::{Chats, Session};

/// A turn's run keeps the names that the workflow had when it began.
pub(super) struct Underway {
    /// The session's memory then.
    pub memory: Map<String, Value>,
    pub renames: Vec<Renamed>,
}

impl Underway {
    /// What the run remembers for a step, under the names of now.
    pub fn brought_up_to_date(&self, mut step: String, mut remembered: Value) -> (String, Value) {
        for renamed in &self.renames {
            step = renamed.step_path(&step);
            memory::follow(&mut remembered, renamed);
        }
        (step, remembered)
    }
}

impl Chats {
    pub(super) fn follow(self, workflow_id: &str, renamed: &Renamed) {
        if let Some(turn) = self.underway.write_value().get_mut(workflow_id) {
            turn.renames.push(renamed.clone());
        }
        let (workflow_id, renamed) = (workflow_id.to_owned(), renamed.clone());
        spawn_local(async move {
            self.load(&workflow_id).await;
            for session in self.sessions.read_untracked().iter().filter(|each| each.workflow_id == workflow_id) {
                let (workflow_id, id, renamed) = (workflow_id.clone(), session.id.clone(), renamed.clone());
                // Each in a task of its own, so that none meets a later rename first.
                spawn_local(
                    async move { self.change(&workflow_id, &id, &|session| follow_in(session, &renamed)).await },
                );
            }
        });
    }
}

fn follow_in(session: &mut Session, renamed: &Renamed) {
    for by_step in [&mut session.memory, &mut session.pending] {
        by_step.values_mut().for_each(|remembered| memory::follow(remembered, renamed));
        let moves = Vec::from_iter(by_step.keys().map(|step| (step.clone(), renamed.step_path(step))));
        // A step that is long gone may have left its memory under the new name.
        for (old, new) in moves.into_iter().filter(|(old, new)| old != new) {
            let remembered = by_step.shift_remove(&old);
            by_step.extend(remembered.map(|remembered| (new, remembered)));
        }
    }
    if let Some(given) = &mut session.given {
        let mut input = Value::from(std::mem::take(given));
        renamed.follow_in_input(&mut input);
        *given = input.as_object().cloned().unwrap_or_default();
    }
}
