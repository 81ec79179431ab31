//! When a run needs the user: its questions, and its end while another workflow is open.

use std::sync::Arc;

use futures::channel::oneshot;
use leptos::prelude::*;
use planwire_run::{ItemDecision, Outcome, Question};

use super::Runs;
use crate::state::trace::headline;
use crate::vocabulary::{StepState, Tone};

pub struct OpenQuestion {
    pub workflow_id: String,
    pub question: Arc<Question>,
    /// Whether it belongs to an item of a loop that may be skipped.
    pub offers_skip: bool,
    pub answer: oneshot::Sender<ItemDecision>,
}

impl Runs {
    pub fn ask(self, open: OpenQuestion) {
        let is_first = !self.questions.read_untracked().iter().any(|other| other.workflow_id == open.workflow_id);
        self.change(&open.workflow_id, |record| record.trace.set_asking(&open.question.call, true));
        if is_first {
            // The question is shown beside what the run has done so far.
            self.repaint();
            match self.name_if_out_of_sight(&open.workflow_id) {
                Some(name) => self.editor.notices.show(Tone::Info, format!("The run of {name} waits for your answer.")),
                None => self.show_running(),
            }
        }
        self.questions.write().push(open);
    }

    /// The oldest question of the open workflow's run. Tracked.
    pub fn next_question(self) -> Option<Arc<Question>> {
        let (questions, id) = (self.questions.read(), self.editor.workflow_id.read());
        questions.iter().find(|open| open.workflow_id == *id).map(|open| open.question.clone())
    }

    pub fn open_questions(self) -> usize {
        let (questions, id) = (self.questions.read(), self.editor.workflow_id.read());
        questions.iter().filter(|open| open.workflow_id == *id).count()
    }

    pub fn offers_skip(self, question: &Arc<Question>) -> bool {
        self.questions.read_untracked().iter().any(|open| open.offers_skip && Arc::ptr_eq(&open.question, question))
    }

    pub fn settle(self, question: &Arc<Question>, decision: ItemDecision) {
        let place = self.questions.read_untracked().iter().position(|open| Arc::ptr_eq(&open.question, question));
        let Some(open) = place.map(|place| self.questions.write().remove(place)) else { return };
        self.change(&open.workflow_id, |record| record.trace.set_asking(&question.call, false));
        self.repaint();
        _ = open.answer.send(decision);
    }

    fn name_if_out_of_sight(self, workflow_id: &str) -> Option<String> {
        let benches = self.benches.read_untracked();
        let name = benches.get(workflow_id).and_then(|bench| bench.latest.document.name());
        let name = name.map_or_else(|| "another workflow".to_owned(), |name| format!("“{name}”"));
        (*self.editor.workflow_id.read_untracked() != workflow_id).then_some(name)
    }

    pub(super) fn announce_if_out_of_sight(self, workflow_id: &str, outcome: &Outcome) {
        let Some(name) = self.name_if_out_of_sight(workflow_id) else { return };
        let Some((state, words)) =
            self.benches.read_untracked().get(workflow_id).map(|bench| headline(&bench.latest, &bench.latest.legend))
        else {
            return;
        };
        let (tone, text) = match (outcome, state) {
            (Outcome::Cancelled, _) => return,
            (_, StepState::Asking) => (Tone::Warning, format!("The run of {name} is paused until you sign in again.")),
            (Outcome::Failed { step, failure }, _) => {
                (Tone::Danger, format!("The run of {name} failed at `{step}`: {}", failure.message))
            }
            (_, StepState::Done) => (Tone::Success, format!("The run of {name} succeeded.")),
            (_, StepState::Partial) => (Tone::Warning, format!("The run of {name} has ended. {words}.")),
            _ => (Tone::Info, format!("The run of {name} has ended. {words}.")),
        };
        self.editor.notices.show(tone, text);
    }
}
