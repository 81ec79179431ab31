//! One tool call of an agent, made as a workflow of one step and so under all the rules of a step.

use futures::channel::mpsc::unbounded;
use planwire_connect::call::Output;
use planwire_document::Document;
use serde_json::Value;

use super::{Conversation, Stop};
use crate::journal::catch_up;
use crate::level::{Level, body::failure_in};
use crate::scheduler::Start;
use crate::{CallId, Entry, Event, Failure, RunState, StepState};

/// A failure here is one for the model to hear of. `None` is a write that a dry run withheld.
type Called = Result<Option<Output>, Failure>;

impl Conversation<'_, '_> {
    pub(super) async fn call(&self, agent: &str, id: &str, lone: Document, input: Value) -> Result<Called, Stop> {
        self.go_on()?;
        let entries: Vec<Entry> = self.entries_of(id).cloned().collect();
        // What the agent did next rests on this failure. One that ended the agent is tried again instead.
        if let Some(last @ Entry::Failed { failure, .. }) = entries.last()
            && self.earlier.last() != Some(last)
        {
            self.end(id, StepState::Failed(failure.clone()));
            return Ok(Err(failure.clone()));
        }
        let mut state = RunState::new(&lone, input);
        catch_up(&mut state, &lone, &entries).map_err(|fault| Stop::Failed(Failure::of(fault)))?;
        let mut place = self.place.clone();
        place.waiting.push(agent.to_owned());
        let mut level = Level::new(self.commons, lone, Start::new(state, Vec::new()), place, unbounded());
        self.to_call.replace(Some(level.orders.0.clone()));
        let outcome = level.run().await;
        let called =
            match level.into_event(CallId { step: id.to_owned(), item: None }, outcome, |_, failure| failure.clone()) {
                Event::CallEnded { result, .. } => result.map(|outputs| Some(outputs.value[id].clone().into())),
                Event::Abandoned { is_in_doubt, .. } => return Err(Stop::Halted { is_in_doubt }),
                _ => {
                    self.has_withheld.set(true);
                    Ok(None)
                }
            };
        // Whoever resumes past a finished call has been told of its doubts.
        if self.journalled(id).is_some() { Ok(called) } else { self.unless_half_done(id, called) }
    }

    /// A model that hears of a failure calls again, which would repeat whatever the call had written.
    fn unless_half_done(&self, id: &str, called: Called) -> Result<Called, Stop> {
        let writes = self.commons.ledger.writes_of(&format!("{}{id}", self.place.path));
        let in_doubt = writes.iter().find(|(_, is_in_doubt)| *is_in_doubt);
        let failure = match (called, in_doubt, writes.first()) {
            (Ok(_), Some((path, _)), _) => Failure::unknown_outcome(&format!("The write `{path}` got no reply.")),
            (Err(failure), Some(_), _) => Failure { is_transient: false, ..failure_in(id, &failure).in_doubt_if(true) },
            (Err(failure), None, Some((path, _))) => {
                let message = format!(
                    "{} The write `{path}` was made before that, so the agent was stopped. Resuming goes on after it.",
                    failure_in(id, &failure).message
                );
                Failure { message, ..failure }
            }
            (called, ..) => return Ok(called),
        };
        Err(Stop::Failed(failure))
    }
}
