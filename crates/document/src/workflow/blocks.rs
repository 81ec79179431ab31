//! Which steps are inside which frames, and the order that follows from that. Steps are addressed by index.

use planwire_builtin::{ASK, Construct};
use planwire_value::Segment;
use std::collections::{BTreeSet, HashMap};

use super::Document;

/// How many frames may lie one inside another.
pub const MAX_FRAMES: usize = 16;

/// A step whose `inside` names no earlier frame, or one that lies too deep, counts as in none.
#[derive(Debug, Default)]
pub struct Blocks {
    parents: Vec<Option<usize>>,
    members: Vec<Vec<usize>>,
    /// The step before each in the same block.
    previous: Vec<Option<usize>>,
}

impl Blocks {
    fn of(document: &Document) -> Self {
        let (steps, mut blocks) = (document.steps(), Self::default());
        if steps.iter().all(|step| step.construct().is_none()) {
            return blocks;
        }
        let mut latest = HashMap::new();
        for (index, step) in steps.iter().enumerate() {
            let named = step.keys().inside.as_deref().and_then(|id| document.step_index(id));
            let is_frame = |frame: &usize| *frame < index && steps[*frame].construct().is_some_and(Construct::is_frame);
            let parent = named.filter(is_frame).filter(|frame| blocks.around(*frame).count() + 1 < MAX_FRAMES);
            blocks.parents.push(parent);
            blocks.members.push(Vec::new());
            blocks.previous.push(latest.insert(parent, index));
            Vec::from_iter(blocks.around(index)).into_iter().for_each(|frame| blocks.members[frame].push(index));
        }
        blocks
    }

    pub fn parent(&self, step: usize) -> Option<usize> {
        *self.parents.get(step)?
    }

    /// The frames that a step is in, innermost first.
    pub fn around(&self, step: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parent(step), |frame| self.parent(*frame))
    }

    /// All that is inside a frame, at any depth, in order.
    pub fn members(&self, frame: usize) -> &[usize] {
        self.members.get(frame).map_or(&[], Vec::as_slice)
    }

    pub fn encloses(&self, frame: usize, step: usize) -> bool {
        self.around(step).any(|around| around == frame)
    }

    /// The earlier steps of the same block, nearest first.
    pub fn before(&self, step: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(step), |step| *self.previous.get(*step)?).skip(1)
    }
}

impl Document {
    pub fn blocks(&self) -> &Blocks {
        self.types.0.blocks.get_or_init(|| Blocks::of(self))
    }

    fn frames_of(&self, step: usize, kind: Construct) -> impl Iterator<Item = usize> {
        self.blocks().around(step).filter(move |frame| self.steps[*frame].is(kind))
    }

    /// The innermost loop that the step is in.
    pub fn loop_of(&self, step: usize) -> Option<usize> {
        self.frames_of(step, Construct::For).next()
    }

    /// The `try` that a failure of the step goes to.
    pub fn try_of(&self, step: usize) -> Option<usize> {
        self.frames_of(step, Construct::Try).next()
    }

    /// Whether the run goes on if the step fails.
    pub fn outlives(&self, step: usize) -> bool {
        let written = &self.steps[step];
        !written.is_output() && (written.continues_on_error() || self.try_of(step).is_some())
    }

    /// The `if` or `try` of an `else` or `except`.
    pub fn partner(&self, step: usize) -> Option<usize> {
        let (own, blocks) = (&self.steps[step], self.blocks());
        let partner = self.step_index(own.keys().of.as_deref()?)?;
        let suits = self.steps[partner].is(Construct::Try)
            || (own.is(Construct::Else) && self.steps[partner].is(Construct::If));
        (suits && partner < step && blocks.parent(partner) == blocks.parent(step)).then_some(partner)
    }

    /// The `python:end_for` of a loop.
    pub fn end_of(&self, frame: usize) -> Option<usize> {
        let is_own =
            |step: &usize| self.steps[*step].is(Construct::EndFor) && self.blocks().parent(*step) == Some(frame);
        self.blocks().members(frame).iter().copied().rfind(is_own)
    }

    /// The variables of a step's output that other steps read.
    pub fn variables_read_of(&self, id: &str) -> impl Iterator<Item = &String> {
        let by_step = self.types.0.variables_read.get_or_init(|| {
            let mut read = HashMap::<String, BTreeSet<String>>::new();
            for (_, wire) in self.steps.iter().flat_map(|step| step.references()) {
                if let Some(Segment::Key(name)) = wire.path.0.first() {
                    read.entry(wire.step.clone()).or_default().insert(name.clone());
                }
            }
            read
        });
        by_step.get(id).into_iter().flatten()
    }

    /// The variables that a loop hands on from each item to the next.
    pub fn carried_by(&self, frame: usize) -> impl Iterator<Item = &str> {
        let gathered = self.steps[frame].keys().gathers.as_deref().unwrap_or_default();
        let left = self.end_of(frame).into_iter().flat_map(|end| self.steps[end].variables());
        left.map(|(name, _)| name).filter(|name| !gathered.iter().any(|list| list == name))
    }

    /// Whether the step must keep its place among others of its kind: it writes, waits, asks or leaves, or one inside it does.
    pub fn keeps_its_place(&self, step: usize) -> bool {
        let acts = |step: usize| {
            let step = &self.steps[step];
            let only_reads = self.tool(step.name()).is_some_and(|tool| {
                (tool.is_read_only() || (tool.is_agent() && !self.writes(tool))) && !tool.is_wait()
            });
            !only_reads
                || self.is_end(step)
                || self.calls_builtin(step, ASK)
                || step.construct().is_some_and(Construct::is_exit)
        };
        // A `continue` concerns its own item alone.
        let acts_outside = |member: &usize| !self.steps[*member].is(Construct::Continue) && acts(*member);
        acts(step) || (self.steps[step].is(Construct::For) && self.blocks().members(step).iter().any(acts_outside))
    }

    /// How many of a loop's items are under way at once.
    pub fn concurrency_of(&self, step: usize) -> usize {
        let is_frame = self.steps[step].is(Construct::For);
        let is_in_order = is_frame
            && (self.keeps_its_place(step) || self.try_of(step).is_some() || self.carried_by(step).next().is_some());
        if is_in_order { 1 } else { self.steps[step].keys().concurrency() }
    }

    /// `source` as `reader` meets it: a step in a loop that the reader is outside of counts as that loop.
    pub fn seen_from(&self, reader: usize, source: usize) -> usize {
        self.frames_of(source, Construct::For)
            .filter(|frame| !self.blocks().encloses(*frame, reader))
            .last()
            .unwrap_or(source)
    }

    /// The steps that must have ended before this one starts. One may come more than once.
    pub fn awaited_by(&self, step: usize) -> Vec<usize> {
        let blocks = self.blocks();
        let named = |step: usize| self.steps[step].dependencies().filter_map(|id| self.step_index(id));
        let mut awaited: Vec<usize> = named(step).collect();
        match self.steps[step].construct() {
            Some(Construct::For) => {
                let inner = blocks.members(step).iter().flat_map(|member| named(*member));
                awaited.extend(inner.filter(|source| *source != step && !blocks.encloses(step, *source)));
            }
            Some(Construct::EndFor) => {
                awaited.extend(
                    blocks.parent(step).iter().flat_map(|frame| blocks.members(*frame)).filter(|it| **it != step),
                );
            }
            Some(Construct::Else | Construct::Except) => {
                let tried = self.partner(step).filter(|partner| self.steps[*partner].is(Construct::Try));
                awaited.extend(tried.iter().flat_map(|frame| blocks.members(*frame)));
            }
            _ => {}
        }
        awaited.into_iter().map(|source| self.seen_from(step, source)).collect()
    }
}
