//! Each step's latest result, with what it was made from, so that it is known when it has gone stale.

use planwire_builtin::{Construct, pair};
use std::{
    collections::{HashMap, HashSet},
    fmt,
    sync::Arc,
};

use planwire_document::paged_steps::Reads;
use planwire_document::pin::{PIN, pin_of};
use planwire_document::step::Pages;
use planwire_document::{Document, INPUT_ID, Step};
use planwire_language::Channel;
use serde_json::Value;

use super::{Aim, Scope, pin};
use crate::StepState;

/// What has changed since a result was made.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Stale {
    Step,
    Tool,
    Input,
    /// This step, which it reads or waits for, gives something else now or is stale itself.
    Source(String),
}

impl fmt::Display for Stale {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Step => out.write_str("The step has been edited since."),
            Self::Tool => out.write_str("Its tool has changed since."),
            Self::Input => out.write_str("The input has changed since."),
            Self::Source(id) => write!(out, "`{id}`, which comes before it, has changed since."),
        }
    }
}

struct Kept {
    /// The workflow as it ran, and how.
    run: Arc<(Document, Scope)>,
    state: StepState,
    /// How each of the step's dependencies had ended, in their order. `None` stands for one that is no step.
    sources: Vec<Option<StepState>>,
}

#[derive(Default)]
pub struct Results {
    by_step: HashMap<String, Kept>,
    input: Option<Value>,
}

impl Results {
    /// Takes in the steps that a run has ended. A whole run replaces all that came before, and a dry run nothing.
    pub fn keep(&mut self, document: &Document, scope: &Scope, state_of: &dyn Fn(&str) -> Option<StepState>) {
        match scope.aim {
            Aim::Dry => return,
            Aim::Whole => self.by_step.clear(),
            Aim::UpTo(_) | Aim::Only(_) => {}
        }
        if document.steps().iter().any(|step| reads_input(step)) {
            self.input = Some(scope.input.clone());
        }
        let run = Arc::new((document.clone(), scope.clone()));
        for step in document.steps().iter().filter(|step| !scope.is_given(step.id())) {
            if let Some(state) = state_of(step.id()).filter(StepState::has_ended) {
                let sources = sources(document, step).map(state_of).collect();
                self.by_step.insert(step.id().to_owned(), Kept { run: run.clone(), state, sources });
            }
        }
    }

    pub fn state(&self, id: &str) -> Option<&StepState> {
        self.by_step.get(id).map(|kept| &kept.state)
    }

    /// Whether the step has been carried out, or may have been.
    pub fn was_called(&self, id: &str) -> bool {
        self.state(id).is_some_and(|state| match state {
            StepState::Failed(failure) => failure.outcome_unknown,
            _ => matches!(state, StepState::Done(_)),
        })
    }

    /// Whether the step's result comes from a run of a part of the workflow.
    pub fn is_from_part(&self, id: &str) -> bool {
        self.by_step.get(id).is_some_and(|kept| kept.run.1.aim.target().is_some())
    }

    /// That of the latest run which read it.
    pub fn input(&self) -> Option<&Value> {
        self.input.as_ref()
    }

    /// The steps of `document` whose results are stale, each with a cause.
    pub fn stale(&self, document: &Document) -> HashMap<String, Stale> {
        self.stale_with(document, self.input().unwrap_or(&Value::Null))
    }

    pub(super) fn stale_with(&self, now: &Document, input: &Value) -> HashMap<String, Stale> {
        let (mut stale, mut due) = (HashMap::new(), Vec::new());
        let mut readers: HashMap<&str, Vec<&str>> = HashMap::new();
        let mut same_tools = HashMap::new();
        let pins: HashMap<&str, StepState> =
            now.steps().iter().filter_map(|step| Some((step.id(), StepState::Done(pin::output(now, step)?)))).collect();
        for step in now.steps() {
            let Some(kept) = self.by_step.get(step.id()) else { continue };
            let (then, scope) = &*kept.run;
            let has_changed = |(id, seen): &(&str, &Option<StepState>)| {
                let current = pins.get(id).or_else(|| now.step(id).and_then(|_| self.state(id)));
                !gives_the_same(step, id, seen.as_ref(), current)
            };
            let tool = same_tools.entry((Arc::as_ptr(&kept.run), step.name()));
            let cause = if !then.step(step.id()).is_some_and(|old| is_same_step(old, step))
                || !is_same_loop(then, now, step)
                || may_lack_pages(kept, now, step)
            {
                Some(Stale::Step)
            } else if !*tool.or_insert_with(|| is_same_tool(then, now, step.name())) {
                Some(Stale::Tool)
            } else if sources(now, step).any(|id| id == INPUT_ID)
                && (scope.input != *input || then.input_schema() != now.input_schema())
            {
                Some(Stale::Input)
            } else {
                sources(now, step).zip(&kept.sources).find(has_changed).map(|(id, _)| Stale::Source(id.to_owned()))
            };
            match cause {
                Some(cause) => {
                    stale.insert(step.id().to_owned(), cause);
                    due.push(step.id());
                }
                None => sources(now, step).for_each(|id| readers.entry(id).or_default().push(step.id())),
            }
        }
        while let Some(id) = due.pop() {
            // A pinned step's readers get its pin, whatever has become of its own result.
            if now.step(id).is_some_and(|step| pin_of(now, step).is_some()) {
                continue;
            }
            for reader in readers.remove(id).unwrap_or_default() {
                stale.entry(reader.to_owned()).or_insert_with(|| {
                    due.push(reader);
                    Stale::Source(id.to_owned())
                });
            }
        }
        stale
    }
}

/// Whether the step may have stopped at the pages that its readers needed then, and is now read further.
fn may_lack_pages(kept: &Kept, now: &Document, step: &Step) -> bool {
    let (Some(Pages::All { .. }), StepState::Done(output)) = (step.keys().pages, &kept.state) else { return false };
    let reply = if step.is_loop() { &output.value[0] } else { &output.value };
    let reply = if step.is_paired() { &reply[pair::OUTPUT] } else { reply };
    !Reads::of(&kept.run.0, step).cover(&Reads::of(now, step), reply)
}

/// A loop is made of the steps inside it.
fn is_same_loop(then: &Document, now: &Document, step: &Step) -> bool {
    fn members<'a>(document: &'a Document, id: &str) -> impl Iterator<Item = &'a Arc<Step>> {
        let inside = document.step_index(id).map(|frame| document.blocks().members(frame));
        inside.into_iter().flatten().map(|member| &document.steps()[*member])
    }
    !step.is(Construct::For) || members(then, step.id()).eq(members(now, step.id()))
}

/// The ids that a step reads or waits for, with those of the steps inside it if it is a loop.
fn sources<'a>(document: &'a Document, step: &'a Step) -> impl Iterator<Item = &'a str> {
    let frame = document.step_index(step.id()).filter(|_| step.is(Construct::For));
    let inner = frame.into_iter().flat_map(move |frame| {
        let read = document.blocks().members(frame).iter().flat_map(|member| document.steps()[*member].dependencies());
        read.filter(move |id| {
            document.step_index(id).is_none_or(|it| it != frame && !document.blocks().encloses(frame, it))
        })
    });
    step.dependencies().chain(inner)
}

fn reads_input(step: &Step) -> bool {
    step.dependencies().any(|id| id == INPUT_ID)
}

fn is_same_step(old: &Arc<Step>, new: &Arc<Step>) -> bool {
    fn keys(step: &Step) -> impl Iterator<Item = (&String, &Value)> {
        step.json().as_object().into_iter().flatten().filter(|(key, _)| *key != PIN)
    }
    // The order of keys counts, since `Kept::sources` follows it.
    Arc::ptr_eq(old, new) || (keys(old).eq(keys(new)) && old.dependencies().eq(new.dependencies()))
}

/// A `workflow` tool changes with the tools that its body calls, and not with where its nodes stand.
fn is_same_tool(then: &Document, now: &Document, name: &str) -> bool {
    let (mut due, mut seen) = (vec![name], HashSet::from([name]));
    while let Some(name) = due.pop() {
        let (old, new) = match (then.tool(name), now.tool(name)) {
            (None, None) => continue,
            (Some(old), Some(new)) => (old, new),
            _ => return false,
        };
        let is_same = match new.body().filter(|body| body.faults.is_empty()) {
            Some(_) => {
                old.body_steps().eq(new.body_steps())
                    && (old.input_schema(), old.output_schema()) == (new.input_schema(), new.output_schema())
            }
            None => Arc::ptr_eq(old, new) || old == new,
        };
        if !is_same {
            return false;
        }
        due.extend(new.body_steps().map(Step::name).filter(|name| seen.insert(name)));
    }
    true
}

/// Whether `reader` gets the same from the step `id` in both states. Headers differ from reply to reply, so they and
/// the status count only where they are read.
fn gives_the_same(reader: &Step, id: &str, then: Option<&StepState>, now: Option<&StepState>) -> bool {
    match (then, now) {
        (Some(StepState::Done(then)), Some(StepState::Done(now))) => {
            let reads = |channel| reader.references().any(|(_, wire)| wire.step == id && wire.channel == channel);
            (Arc::ptr_eq(&then.value, &now.value) || then.value == now.value)
                && (then.status == now.status || !reads(Channel::Status))
                && (then.headers == now.headers || !reads(Channel::Headers))
        }
        _ => then == now,
    }
}
