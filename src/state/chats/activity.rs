//! A run in a line: who answered, and the calls and handoffs on the way.

use planwire_document::OUTPUT_ID;
use planwire_run::StepState;
use planwire_run::debug::{StepRecord, Steps, Trace};
use serde::{Deserialize, Serialize};

use crate::state::trace::{action, badge, is_conversation, is_turn, output};
use crate::vocabulary::StepState as Mark;

const MOST_ACTS: usize = 24;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    /// The agent that spoke last, or that has just been handed the turn.
    pub agent: Option<String>,
    pub acts: Vec<Act>,
    /// How many more acts the trace has.
    pub omitted: usize,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Act {
    Call(String, Mark),
    Handoff(String),
}

impl Activity {
    pub fn of(trace: &Trace) -> Self {
        let (mut activity, has_ended) = (Self::default(), trace.end.is_some());
        for (id, step) in &trace.steps.0 {
            if is_conversation(step) {
                activity.add_turns(&step.inside, has_ended);
            } else if let Some(agent) = text_in(step, "agent").filter(|_| step.attempts.is_empty()) {
                // A resumed run knows only the output of a step that had ended.
                activity.agent = Some(agent);
            } else if id != OUTPUT_ID && !matches!(step.state, StepState::Waiting | StepState::Skipped { .. }) {
                activity.add(Act::Call(id.clone(), badge(step, has_ended).state));
            }
        }
        activity
    }

    fn add_turns(&mut self, inside: &Steps, has_ended: bool) {
        for (id, step) in &inside.0 {
            match (action(id), text_in(step, "to")) {
                _ if is_turn(id, step) => self.agent = text_in(step, "agent").or(self.agent.take()),
                ("handoff", Some(to)) => {
                    self.agent = Some(to.clone());
                    self.add(Act::Handoff(to));
                }
                (name, _) => self.add(Act::Call(name.to_owned(), badge(step, has_ended).state)),
            }
        }
    }

    fn add(&mut self, act: Act) {
        if self.acts.len() < MOST_ACTS { self.acts.push(act) } else { self.omitted += 1 }
    }
}

fn text_in(step: &StepRecord, field: &str) -> Option<String> {
    output(step)?.get(field)?.as_str().map(str::to_owned)
}
