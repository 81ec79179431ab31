//! The scheduler: a synchronous state machine with events in and commands out.
//!
//! [`RunState`] is the whole truth. The queues and counters here are derived from it, so a scheduler made from a
//! saved state carries on where the last one was. `steps` turns a step into calls, and `calls` sees each one through.

mod calls;
mod items;
mod loops;
mod pages;
mod protocol;
mod python;
mod questions;
mod recalling;
mod sharing;
mod steps;

use planwire_builtin::Construct;
use planwire_connect::call::Output;
use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use planwire_connect::paging::Walk;
use planwire_document::{Document, OUTPUT_ID, Step, Tool, step::StepKeys};
use planwire_language::Reference;
use planwire_value::Shared;
use serde_json::Value;

pub use self::loops::INTERNAL_KEYS;
pub use self::protocol::{Call, Command, Event};
use crate::{CallId, Failure, Note, Outcome, Phase, RunState, StepState, holdings::Holdings, repeat::Pager};
use crate::{
    holdings::Loan,
    past::{Listed, Recall},
    resolve::Input,
};

/// A step's index, and the place of a call among that step's.
type At = (usize, usize);

enum Task {
    Begin(usize),
    Call(At),
}

/// The calls to one host.
#[derive(Default)]
struct Lane {
    taken: usize,
    queued: VecDeque<At>,
}

/// A step's place in the graph, and how far it has got.
#[derive(Default)]
struct Node {
    lane: usize,
    /// How many of the steps that it waits for have not ended.
    awaited: usize,
    dependents: Vec<usize>,
    /// The steps whose outputs it has yet to read, and how many have yet to read its own.
    sources: Vec<usize>,
    readers: usize,
    /// By item, what a body that is about to be entered is lent.
    loans: HashMap<usize, Vec<Loan>>,
    /// The list of `for_each`.
    items: Shared,
    /// The first item that has not been taken up, or the present round of `repeat`.
    next: usize,
    /// How many items have been taken up and have not ended.
    open: usize,
    pager: Pager,
    /// By item, the calls that are part-way through their pages.
    walks: HashMap<usize, Walk>,
    has_warned: bool,
    has_warned_of_pages: bool,
    has_withheld: bool,
    /// A person has skipped one of its items.
    has_skipped: bool,
    /// The step that ended an earlier run or item early, and does not wait for this one.
    cut_off_by: Option<usize>,
    /// No more of its items start.
    is_cut_short: bool,
    /// What its code raised, as an output.
    thrown: Option<Output>,
    /// The order of the latest write that it waits for, directly or not.
    floor: usize,
    /// Its items, where there is an earlier pass to compare them with.
    listed: Listed,
    /// By item, the earlier writes that its calls repeat without anybody having agreed to that.
    repeats: HashMap<usize, String>,
}

impl Node {
    fn items(&self) -> &[Value] {
        self.items.as_array().map_or(&[], Vec::as_slice)
    }
}

/// What a level's scheduler begins with. The input is not in the state, so that levels can share it.
pub(crate) struct Start {
    pub state: RunState,
    pub input: Input,
    /// The loop of which the level is one item.
    pub scope: Option<usize>,
    /// In a rehearsal, an earlier item has left the variables that the loop carries unknown.
    pub has_lost_variables: bool,
    pub is_agents_call: bool,
}

impl Start {
    pub fn new(mut state: RunState, loans: Vec<Loan>) -> Self {
        let input = Input::new(state.input.take(), loans);
        Self::with(state, input)
    }

    fn with(state: RunState, input: Input) -> Self {
        Self { state, input, scope: None, has_lost_variables: false, is_agents_call: false }
    }
}

pub struct Scheduler {
    document: Document,
    state: RunState,
    nodes: Vec<Node>,
    lanes: Vec<Lane>,
    ready: VecDeque<Task>,
    in_flight: usize,
    /// Calls that wait for a decision or for time to pass.
    paused: usize,
    outbox: VecDeque<Command>,
    /// For the level to take. A scheduler that has none makes none.
    notes: Vec<(CallId, Note)>,

    input: Input,
    holdings: Holdings,
    /// Whether outputs that no step needs any longer are dropped from the state.
    lets_go: bool,
    /// The loop of which this runs one item. The steps of other loops, and those outside it, are not its concern.
    scope: Option<usize>,
    /// The `end` step that has given the result, or the `continue` or `break` that has ended the item.
    ended_at: Option<usize>,
    is_gated: bool,
    is_dry: bool,
    /// Only a level of a run has one.
    recall: Option<Recall>,
    has_lost_variables: bool,
    is_agents_call: bool,
}

impl Scheduler {
    /// `state` must belong to `document`. Steps for which `host_of` gives one name share a limit on calls at once.
    pub fn new(document: Document, state: RunState, host_of: impl Fn(&Step) -> String) -> Self {
        let input = Input::new(state.input.clone(), Vec::new());
        Self::starting(document, Start::with(state, input), host_of)
    }

    pub(super) fn starting(
        document: Document,
        Start { mut state, input, scope, has_lost_variables, is_agents_call }: Start,
        host_of: impl Fn(&Step) -> String,
    ) -> Self {
        let is_own = |index: &usize| document.loop_of(*index) == scope;
        let count = document.steps().len();
        state.steps.resize(count, StepState::Waiting);
        state.calls.resize(count, Default::default());
        let mut nodes: Vec<Node> = document.steps().iter().map(|_| Node::default()).collect();
        let mut hosts = HashMap::new();
        for (index, step) in document.steps().iter().enumerate().filter(|(index, _)| is_own(index)) {
            let next_lane = hosts.len();
            nodes[index].lane = *hosts.entry(host_of(step)).or_insert(next_lane);
            for awaited in document.awaited_by(index).into_iter().filter(is_own) {
                // A step that was given waits for nothing, or its source's end would start it.
                if !state.steps[awaited].has_ended() && !state.steps[index].has_ended() {
                    nodes[index].awaited += 1;
                    nodes[awaited].dependents.push(index);
                }
            }
        }
        let own = Vec::from_iter((0..count).filter(is_own));
        let has_ended_run = |index: &usize| {
            document.is_end(&document.steps()[*index]) && matches!(state.steps[*index], StepState::Done(_))
        };
        let ended_at = own.iter().copied().find(has_ended_run);
        let mut scheduler = Self {
            document,
            state,
            nodes,
            lanes: hosts.values().map(|_| Lane::default()).collect(),
            ready: VecDeque::new(),
            in_flight: 0,
            paused: 0,
            outbox: VecDeque::new(),
            notes: Vec::new(),

            input,
            holdings: Holdings::default(),
            lets_go: false,
            scope,
            ended_at,
            is_gated: false,
            is_dry: false,
            recall: None,
            has_lost_variables,
            is_agents_call,
        };
        scheduler.recall_early_end(&own);
        own.into_iter().for_each(|index| scheduler.pick_up(index));
        scheduler
    }

    /// What an early end has skipped must not start now, just because it comes up before that end is reached again.
    fn recall_early_end(&mut self, own: &[usize]) {
        let has_ended = |index: &&usize| {
            self.ends_early(**index)
                && self.state.calls[**index].values().any(|call| matches!(call.phase, Phase::Ended(Ok(_))))
        };
        let Some(&end) = own.iter().find(has_ended) else { return };
        own.iter().for_each(|index| self.nodes[*index].cut_off_by = Some(end));
        let mut needed = vec![end];
        while let Some(index) = needed.pop() {
            if self.nodes[index].cut_off_by.take().is_some() {
                needed.extend(self.document.awaited_by(index));
            }
        }
    }

    fn ends_early(&self, index: usize) -> bool {
        let step = &self.document.steps()[index];
        self.document.is_end(step) || step.construct().is_some_and(Construct::is_exit)
    }

    fn pick_up(&mut self, index: usize) {
        for call in self.state.calls[index].values() {
            self.lanes[self.nodes[index].lane].taken += usize::from(call.phase.is_in_lane());
            self.in_flight += usize::from(call.phase == Phase::InFlight);
            self.paused += usize::from(call.phase.is_paused());
        }
        match self.state.steps[index] {
            StepState::Running => self.begin(index),
            StepState::Waiting if self.nodes[index].awaited == 0 => self.ready.push_back(Task::Begin(index)),
            _ => {}
        }
    }

    /// As one level of a run, whose calls queue with those of the other levels.
    pub(super) fn in_level(self, holdings: Holdings, recall: Recall, is_dry: bool) -> Self {
        let mut scheduler = Self { holdings, recall: Some(recall), is_dry, is_gated: true, ..self };
        scheduler.count_readers();
        scheduler
    }

    pub(super) fn is_in_loop(&self) -> bool {
        self.scope.is_some()
    }

    pub(super) fn has_withheld(&self) -> bool {
        self.nodes.iter().any(|node| node.has_withheld)
    }

    pub(super) fn take_notes(&mut self) -> Vec<(CallId, Note)> {
        std::mem::take(&mut self.notes)
    }

    fn note(&mut self, call: CallId, note: Note) {
        self.notes.extend(self.is_gated.then_some((call, note)));
    }

    /// Where the call goes instead of its tool's URL, if it is a later page of a step that follows links.
    pub fn link_of(&self, call: &CallId) -> Option<&str> {
        let node = &self.nodes[self.document.step_index(&call.step)?];
        node.walks.get(&call.slot()).map_or(node.pager.link.as_deref(), Walk::link)
    }

    pub fn state(&self) -> &RunState {
        &self.state
    }

    /// An event that its call is not waiting for is ignored.
    pub fn handle(&mut self, event: Event) {
        let is_going = self.state.halt.is_none();
        match event {
            Event::CallEnded { call, result } => {
                if let Some((at, Phase::Queued | Phase::InFlight)) = self.find(&call) {
                    self.attempt_ended(at, result);
                }
            }
            Event::Admitted(call) => {
                if is_going && let Some((at, Phase::Queued)) = self.find(&call.id) {
                    self.take_off(at, call);
                }
            }
            Event::Withheld { call } => {
                if let Some((at, Phase::InFlight)) = self.find(&call) {
                    self.withhold(at);
                }
            }
            Event::Doomed { call, failure } => {
                if let Some((at, Phase::InFlight)) = self.find(&call) {
                    self.halt_unless_tolerated(at.0, &self.placed(at, &failure));
                }
            }
            Event::Abandoned { call, is_in_doubt } => {
                if let Some((at, Phase::InFlight)) = self.find(&call) {
                    self.state.halt.get_or_insert(Outcome::Cancelled);
                    self.call(at).may_have_landed |= is_in_doubt;
                    self.enter(at, Phase::Due);
                }
            }
            Event::Halt(outcome) => _ = self.state.halt.get_or_insert(outcome),
            Event::Decided { call, decision } => {
                if is_going && let Some((at, Phase::Asking(args))) = self.find(&call) {
                    self.decided(at, args.clone(), decision);
                }
            }
            Event::Woke { call } => match self.find(&call).filter(|_| is_going) {
                Some((at, Phase::Resting)) => self.make_due(at),
                Some((at, Phase::Sleeping)) => self.conclude(at, Ok(Value::Null.into())),
                _ => {}
            },
            Event::Cancel => {
                self.state.halt.get_or_insert(Outcome::Cancelled);
                self.wind_down();
            }
        }
    }

    /// The next thing to do, or `None` while there is only waiting for an event.
    pub fn next_command(&mut self) -> Option<Command> {
        while self.outbox.is_empty() && self.state.halt.is_none() {
            match self.ready.pop_front() {
                Some(Task::Begin(index)) => self.begin(index),
                Some(Task::Call(at)) => self.start(at),
                None => break,
            }
        }
        if self.outbox.is_empty() && self.state.halt.is_some() && self.in_flight == 0 {
            self.wind_down();
        }
        let is_over = self.in_flight + self.paused == 0;
        self.outbox.pop_front().or_else(|| is_over.then(|| Command::Finish(self.outcome())))
    }

    fn find(&self, id: &CallId) -> Option<(At, &Phase)> {
        let index = self.document.step_index(&id.step)?;
        Some(((index, id.slot()), &self.state.calls[index].get(&id.slot())?.phase))
    }

    fn keys(&self, index: usize) -> &StepKeys {
        self.document.steps()[index].keys()
    }

    fn has_items(&self, index: usize) -> bool {
        self.keys(index).for_each.is_some() || self.document.steps()[index].is(Construct::For)
    }

    /// Its own steps, with their states.
    pub(super) fn steps(&self) -> impl Iterator<Item = (&Step, &StepState)> {
        let all = self.document.steps().iter().zip(&self.state.steps).enumerate();
        all.filter(|(index, _)| self.document.loop_of(*index) == self.scope).map(|(_, (step, state))| (&**step, state))
    }

    fn tool(&self, index: usize) -> Option<&Arc<Tool>> {
        self.document.tool(self.document.steps()[index].name())
    }

    fn step(&self, index: usize) -> Arc<Step> {
        self.document.steps()[index].clone()
    }

    fn id(&self, (index, slot): At) -> CallId {
        let item = (self.has_items(index) || self.keys(index).repeat.is_some()).then_some(slot);
        CallId { step: self.document.steps()[index].id().into(), item }
    }

    fn outcome(&self) -> Outcome {
        if let Some(halt) = &self.state.halt {
            return halt.clone();
        }
        if let Some((step, _)) = self.steps().find(|(_, state)| !state.has_ended()) {
            let failure = Failure::new("It can never start, because the steps before it wait for each other.");
            return Outcome::Failed { step: step.id().into(), failure };
        }
        if let Some(frame) = self.scope {
            return Outcome::Succeeded { result: Arc::new(self.result_of_item(frame)) };
        }
        let outputs = || {
            self.document.steps().iter().zip(&self.state.steps).filter_map(|(step, state)| match state {
                StepState::Done(output) => Some((step, &output.value)),
                _ => None,
            })
        };
        let result_id = self.ended_at.map_or(OUTPUT_ID, |index| self.document.steps()[index].id());
        let mapped = outputs().find(|(step, _)| step.id() == result_id).map(|(_, result)| result.clone());
        let every_output = || Arc::new(outputs().flat_map(|(step, value)| named_outputs(step, value)).collect());
        Outcome::Succeeded { result: mapped.unwrap_or_else(every_output) }
    }
}

/// What is in a loop reads for that loop.
fn wires_of(document: &Document, reader: usize) -> impl Iterator<Item = &Reference> {
    let steps = document.steps();
    let inner = document.blocks().members(reader).iter().copied().filter(move |_| steps[reader].is(Construct::For));
    [reader].into_iter().chain(inner).flat_map(|step| steps[step].references()).map(|(_, wire)| wire)
}

/// The steps that this one reads, some perhaps more than once.
fn sources_of(document: &Document, reader: usize) -> impl Iterator<Item = usize> {
    wires_of(document, reader).filter_map(|wire| document.step_index(&wire.step))
}

/// What a step adds to the result of a workflow that maps none: a call its output, and code its variables.
fn named_outputs<'a>(step: &'a Step, output: &'a Value) -> Vec<(&'a str, Value)> {
    match step.construct() {
        None => vec![(step.id(), output.clone())],
        Some(Construct::Lines | Construct::EndFor) => {
            let variables =
                output.as_object().into_iter().flatten().filter(|(name, _)| *name != planwire_python_eval::EXACT);
            variables.map(|(name, value)| (name.as_str(), value.clone())).collect()
        }
        Some(_) => Vec::new(),
    }
}
