//! A run in a few lines: who answered, and the calls and handoffs on the way, each under whoever made it.

use planwire_document::OUTPUT_ID;
use planwire_run::StepState;
use planwire_run::debug::{Notes, StepRecord, Trace};
use serde::{Deserialize, Serialize};

use crate::state::trace::{action, badge, is_conversation, is_turn, output, with_rulings};
use crate::vocabulary::StepState as Mark;

const MOST_ACTS: usize = 24;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    /// Those who acted before `agent`, with their acts. The workflow's own steps have no agent.
    #[serde(default)]
    pub earlier: Vec<(Option<String>, Vec<Act>)>,
    /// The agent that spoke last, or that has just been handed the turn.
    pub agent: Option<String>,
    pub acts: Vec<Act>,
    /// How many more acts the trace has.
    pub omitted: usize,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Act {
    Call(String, Mark),
    /// A call that the user changed at its approval.
    Edited(String, Mark),
    Handoff(String),
}

impl Activity {
    pub fn of(trace: &Trace, notes: &Notes) -> Self {
        let call = |name: &str, path: &str, step: &StepRecord| {
            let mark = with_rulings(badge(step, trace.end.is_some()), step, notes, path).state;
            if notes.edits(path).is_empty() { Act::Call(name.into(), mark) } else { Act::Edited(name.into(), mark) }
        };
        // A resumed run knows only the output of a step that had ended.
        let agent_of = |step: &StepRecord| text_in(step, "agent").filter(|_| step.attempts.is_empty());
        let (talks, own): (Vec<_>, Vec<_>) =
            trace.steps.0.iter().partition(|(_, step)| is_conversation(step) || agent_of(step).is_some());
        let mut activity = Self::default();
        for (id, step) in own {
            if id != OUTPUT_ID && !matches!(step.state, StepState::Waiting | StepState::Skipped { .. }) {
                activity.add(call(id, id, step));
            }
        }
        for (outer, talk) in talks {
            if !is_conversation(talk) {
                activity.pass_to(agent_of(talk));
                continue;
            }
            // The calls that a reply makes after its handoff are still its own.
            let mut next = None;
            for (id, step) in &talk.inside.0 {
                match (action(id), text_in(step, "to")) {
                    _ if is_turn(id, step) => activity.pass_to(text_in(step, "agent").or(next.take())),
                    ("handoff", Some(to)) => {
                        next = Some(to.clone());
                        activity.add(Act::Handoff(to));
                    }
                    (name, _) => activity.add(call(name, &format!("{outer}/{id}"), step)),
                }
            }
        }
        activity
    }

    fn pass_to(&mut self, agent: Option<String>) {
        if agent.is_some() && agent != self.agent {
            let last = (std::mem::replace(&mut self.agent, agent), std::mem::take(&mut self.acts));
            self.earlier.extend(Some(last).filter(|(_, acts)| !acts.is_empty()));
        }
    }

    fn add(&mut self, act: Act) {
        let count = self.acts.len() + self.earlier.iter().map(|(_, acts)| acts.len()).sum::<usize>();
        if count < MOST_ACTS { self.acts.push(act) } else { self.omitted += 1 }
    }
}

fn text_in(step: &StepRecord, field: &str) -> Option<String> {
    output(step)?.get(field)?.as_str().map(str::to_owned)
}
