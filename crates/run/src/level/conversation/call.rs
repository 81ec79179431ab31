//! One tool call of an agent, made as a workflow of one step and so under all the rules of a step.

use futures::channel::mpsc::unbounded;
use planwire_connect::call::Output;
use planwire_document::Document;
use serde_json::Value;

use super::{Conversation, Stop};
use crate::journal::catch_up;
use crate::level::{Level, body::failure_in};
use crate::past::NOW;
use crate::scheduler::Start;
use crate::{CallId, Entry, Event, Failure, Phase, Ruling, RunState};

/// A failure here is one for the model to hear of. `None` is a write that a dry run withheld.
type Called = Result<Option<Output>, Failure>;

impl<'c, 'a> Conversation<'c, 'a> {
    /// Also gives what a person made of the call.
    pub(super) async fn call(
        &self,
        agent: &str,
        id: &str,
        lone: Document,
        input: Value,
    ) -> Result<(Called, Option<Ruling>), Stop> {
        self.go_on()?;
        let (mut level, has_failed_before) = self.level_for(agent, id, lone, input)?;
        self.to_call.replace(Some(level.orders.0.clone()));
        let (outcome, ruling) = (level.run().await, level.ruling.take());
        let called = match level
            .event_of_end(CallId { step: id.to_owned(), item: None }, outcome, |_, failure| failure.clone())
        {
            Event::CallEnded { result, .. } => result.map(|outputs| Some(outputs.value[id].clone().into())),
            Event::Abandoned { is_in_doubt, .. } => return Err(Stop::Halted { is_in_doubt }),
            _ if self.place.recall.is_rehearsal() => return Err(Stop::Unknown),
            _ => {
                self.has_withheld.set(true);
                Ok(None)
            }
        };
        // Whoever resumes past a finished call has been told of its doubts.
        let is_past = has_failed_before || self.journalled(id).is_some();
        Ok((if is_past { called } else { self.unless_half_done(id, called)? }, ruling))
    }

    /// Also gives whether the call keeps an earlier failure. Agents nest deeply, so the level is kept off the stack.
    fn level_for(
        &self,
        agent: &str,
        id: &str,
        lone: Document,
        input: Value,
    ) -> Result<(Box<Level<'c, 'a>>, bool), Stop> {
        let mut entries: Vec<Entry> = self.entries_of(id).cloned().collect();
        // What the agent did next rests on this failure. One that ended the agent is tried again instead.
        let standing = entries.pop_if(|last| matches!(last, Entry::Failed { .. }) && self.earlier.last() != Some(last));
        let mut state = RunState::new(&lone, input);
        catch_up(&mut state, &lone, &entries).map_err(|fault| Stop::Failed(Failure::of(fault)))?;
        if let Some(Entry::Failed { failure, .. }) = &standing {
            state.call_mut(0, 0).phase = Phase::Ended(Err(failure.clone()));
        }
        let mut place = self.place.clone();
        place.waiting.push(agent.to_owned());
        (place.recall.floor, place.recall.is_strict) = if self.has_asked.get() { (NOW, true) } else { (0, false) };
        let start = Start { is_agents_call: true, ..Start::new(state, Vec::new()) };
        Ok((Box::new(Level::new(self.commons, lone, start, place, unbounded())), standing.is_some()))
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
