//! How runs reach the screen: in batches, each of which touches only the nodes that have changed.

use std::{collections::HashMap, sync::Arc, time::Duration};

use leptos::prelude::*;
use planwire_run::{
    StepState,
    debug::{Notes, Trace},
};
use serde_json::Value;

use super::Runs;
use super::bench::{Bench, Seen};
use crate::state::{Panel, trace::Record};
use crate::vocabulary::Tone;

/// The number of repaints follows the time, and not the number of steps.
const REPAINT_INTERVAL: Duration = Duration::from_millis(100);

impl Runs {
    /// Reads what is held of the open workflow's runs, if it has had one. Tracked.
    pub fn with_bench<T>(self, read: impl FnOnce(&Bench) -> T) -> Option<T> {
        self.benches.read().get(&*self.editor.workflow_id.read()).map(read)
    }

    /// What a step of the open workflow gave when it last ran. Tracked.
    pub fn last_output(self, id: &str) -> Option<Arc<Value>> {
        self.with_bench(|bench| match bench.results.state(id)? {
            StepState::Done(output) => Some(output.value.clone()),
            _ => None,
        })?
    }

    /// Reads the run that the Run panel shows: one from the history, or the open workflow's latest. Tracked.
    pub fn with_record<T>(self, read: impl FnOnce(&Record) -> T) -> Option<T> {
        let (past, benches) = (self.past.read(), self.benches.read());
        past.as_ref().or(benches.get(&*self.editor.workflow_id.read()).map(|bench| &bench.latest)).map(read)
    }

    /// Tracked.
    pub fn seen(self, id: &str) -> Option<Seen> {
        let (document, stale) = (self.editor.content.read(), self.stale.read());
        self.with_bench(|bench| bench.seen(id, &document, &stale))?
    }

    /// The step's output in the past run that is shown, or else its last. For a step in a loop, that of the latest item that
    /// went well. Tracked.
    pub fn output_to_pin(self, id: &str) -> Option<Arc<Value>> {
        let is_unfinished =
            |past: &Record| self.offer().is_some_and(|offer| offer.starts.last() == Some(&past.started_ms));
        let past = self.past.read();
        // The journal has that run's outputs whole.
        let past = past.as_ref().filter(|past| !is_unfinished(past));
        let Seen { step, is_summed, .. } = past.map_or_else(|| self.seen(id), |past| Seen::in_run(past, id))?;
        let document = self.editor.content.read();
        let tool = document.tool(document.step(id)?.name())?;
        let items = step.calls.values().rev().filter(|_| is_summed);
        items.chain([&step]).find_map(|call| call.whole_output(tool)).cloned()
    }

    pub fn open_history(self) {
        match untrack(|| self.is_running()) {
            true => self.editor.notices.show(Tone::Info, "The history opens once this run has ended."),
            false => self.shows_history.set(true),
        }
    }

    /// The id of the chat message that the open workflow is running for. Tracked.
    pub fn running_message(self) -> Option<String> {
        self.is_running().then(|| self.with_bench(|bench| bench.message_id.clone()))??
    }

    /// Opens the panel in which the run that is under way asks its questions.
    pub(super) fn show_running(self) {
        self.show_panel(untrack(|| self.running_message()).is_some());
    }

    /// A chat's run is shown in the chat, unless the user is following its trace.
    pub(super) fn show_panel(self, is_chat: bool) {
        let is_chat = is_chat && self.editor.panel.get_untracked() != Some(Panel::Run);
        self.editor.panel.set(Some(if is_chat { Panel::Chat } else { Panel::Run }));
    }

    pub fn shows_past(self) -> bool {
        self.past.read().is_some()
    }

    /// `None` goes back to the latest run.
    pub fn show_past(self, trace: Option<(Trace, Notes)>) {
        if trace.is_some() {
            self.editor.panel.set(Some(Panel::Run));
        }
        self.past.set(trace.map(|trace| Record::past(trace, &self.editor.content.read_untracked())));
    }

    /// Changes a workflow's latest run, for the next repaint to show. `change` gives the index of the step concerned.
    pub(super) fn change(self, workflow_id: &str, change: impl FnOnce(&mut Record) -> Option<usize>) {
        if let Some(bench) = self.benches.write_untracked().get_mut(workflow_id) {
            bench.unshown.extend(change(&mut bench.latest));
        }
        if !std::mem::replace(&mut *self.is_repaint_due.write_value(), true) {
            let repaint = move || {
                self.is_repaint_due.set_value(false);
                self.drop_withdrawn_questions();
                self.repaint();
            };
            set_timeout(repaint, REPAINT_INTERVAL);
        }
    }

    /// A body that has failed or timed out takes its questions back, though the run may go on.
    fn drop_withdrawn_questions(self) {
        if self.questions.read_untracked().iter().any(|open| open.answer.is_canceled()) {
            let withdrawn: Vec<_> = self.questions.write().extract_if(.., |open| open.answer.is_canceled()).collect();
            for open in withdrawn {
                self.change(&open.workflow_id, |record| record.trace.set_asking(&open.question.call, false));
            }
        }
    }

    pub(super) fn repaint(self) {
        let id = self.editor.workflow_id.get_untracked();
        let unshown = self.benches.write().get_mut(&id).map(|bench| std::mem::take(&mut bench.unshown));
        let marks = untrack(|| {
            let (document, stale) = (self.editor.content.read(), self.stale.read());
            self.with_bench(|bench| {
                let ids = unshown.into_iter().flatten().filter_map(|index| bench.latest.steps.0.get_index(index));
                let legend = &bench.latest.legend;
                let ids = ids.flat_map(|(id, _)| legend.with_members(legend.shown_as(id)));
                ids.filter_map(|id| Some((id.to_owned(), bench.seen(id, &document, &stale)?.on_node()))).collect()
            })
        });
        if let Some(marks) = marks.filter(|marks: &Vec<_>| !marks.is_empty()) {
            self.editor.badges.write().extend(marks);
        }
    }

    /// Tracks edits, and the start and end of a run.
    pub(super) fn mark_all_nodes(self) {
        self.milestone.track();
        let (document, stale) = (self.editor.content.read(), self.stale.read());
        let benches = self.benches.read_untracked();
        let marks: HashMap<_, _> = benches.get(&*self.editor.workflow_id.read()).map_or_else(HashMap::new, |bench| {
            let mark = |key: &str| Some((key.to_owned(), bench.seen(key, &document, &stale)?.on_node()));
            document.keyed_steps().filter_map(|(key, _)| mark(key)).collect()
        });
        if *self.editor.badges.read_untracked() != marks {
            self.editor.badges.set(marks);
        }
    }
}
