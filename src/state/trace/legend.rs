//! What a trace does not say: the run's notes, and of a plan's Python what its steps are called, which loops they are
//! in, and what is caught.

use std::{collections::HashMap, sync::Arc};

use planwire_builtin::Construct;
use planwire_document::Document;
use planwire_graph::code::{expressions, is_program, title};
use planwire_run::StepState;
use planwire_run::debug::{ItemCounts, Notes, StepRecord, Steps};

struct Entry {
    title: String,
    construct: Option<Construct>,
    /// How many frames it is in.
    depth: usize,
    /// The ids of the loops that it has a record in each item of, outermost first.
    loops: Vec<String>,
    is_caught: bool,
    expressions: Vec<String>,
    /// The step that has this one as an expression.
    reader: Option<String>,
}

#[derive(Default)]
pub struct Legend {
    pub notes: Notes,
    entries: HashMap<String, Entry>,
    /// By outermost loop, the steps inside it, in order.
    members: HashMap<String, Vec<String>>,
}

impl Legend {
    pub fn of(document: &Document) -> Self {
        let mut legend = Self::default();
        if !is_program(document) {
            return legend;
        }
        let (steps, blocks) = (document.steps(), document.blocks());
        for (index, step) in steps.iter().enumerate() {
            let around = |kind| blocks.around(index).filter(move |frame| steps[*frame].is(kind));
            let mut loops = Vec::from_iter(around(Construct::For).map(|frame| steps[frame].id().to_owned()));
            loops.reverse();
            // A loop's end has a record beside that of its loop.
            _ = loops.pop_if(|_| step.is(Construct::EndFor));
            if let Some(outermost) = loops.first() {
                legend.members.entry(outermost.clone()).or_default().push(step.id().to_owned());
            }
            let entry = Entry {
                title: title(step),
                construct: step.construct(),
                depth: blocks.around(index).count(),
                loops,
                is_caught: around(Construct::Try).next().is_some(),
                expressions: Vec::new(),
                reader: None,
            };
            legend.entries.entry(step.id().to_owned()).or_insert(entry);
        }
        for (reader, all) in expressions(document) {
            let ids = Vec::from_iter(all.iter().map(|expression| expression.step.id().to_owned()));
            for id in &ids {
                legend.entries.entry(id.clone()).and_modify(|entry| entry.reader = Some(reader.to_string()));
            }
            legend.entries.entry(reader.to_string()).and_modify(|entry| entry.expressions = ids);
        }
        legend
    }

    /// Whether the workflow is without Python.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The step on whose node this one shows: itself, unless it is an expression.
    pub fn shown_as<'a>(&'a self, id: &'a str) -> &'a str {
        self.entries.get(id).and_then(|entry| entry.reader.as_deref()).unwrap_or(id)
    }

    pub fn title<'a>(&'a self, id: &'a str) -> &'a str {
        let id = self.shown_as(id);
        self.entries.get(id).map_or(id, |entry| &entry.title)
    }

    pub fn construct(&self, id: &str) -> Option<Construct> {
        self.entries.get(id)?.construct
    }

    pub fn depth(&self, id: &str) -> usize {
        self.entries.get(id).map_or(0, |entry| entry.depth)
    }

    /// Whether it only serves other steps, and so is left out of lists.
    pub fn is_minor(&self, id: &str) -> bool {
        self.shown_as(id) != id || self.construct(id) == Some(Construct::EndFor)
    }

    /// Whether a failure of it goes to an `except`.
    pub fn is_caught(&self, id: &str) -> bool {
        self.entries.get(id).is_some_and(|entry| entry.is_caught)
    }

    pub fn expressions(&self, id: &str) -> impl Iterator<Item = &str> {
        self.entries.get(id).into_iter().flat_map(|entry| &entry.expressions).map(String::as_str)
    }

    pub fn outermost_loop(&self, id: &str) -> Option<&str> {
        self.entries.get(id)?.loops.first().map(String::as_str)
    }

    /// This step of the run's top level, and those whose records lie in its items.
    pub fn with_members<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a str> {
        [id].into_iter().chain(self.members.get(id).into_iter().flatten().map(String::as_str))
    }

    /// A step's record among those of one level. If one of its expressions has failed, that is its own failure.
    pub fn record_in<'a>(&self, level: &'a Steps, id: &str) -> Option<&'a Arc<StepRecord>> {
        self.expressions(id).filter_map(|value| level.0.get(value)).find(|value| value.has_failed()).or(level.0.get(id))
    }

    /// A step in a loop as one record, with a call for each item, and the output of the latest that went well.
    pub fn summed(&self, top: &Steps, id: &str) -> Option<StepRecord> {
        let (outermost, inner) = self.entries.get(id)?.loops.split_first()?;
        let whole = top.0.get(outermost)?;
        let mut loops = vec![whole];
        for frame in inner {
            loops = loops.iter().flat_map(|it| it.calls.values()).filter_map(|it| it.inside.0.get(frame)).collect();
        }
        let (mut sum, mut total) = (StepRecord::default(), 0);
        for frame in loops {
            let call = |(item, level): (&usize, &Arc<StepRecord>)| {
                Some((total + item, self.record_in(&level.inside, id)?.clone()))
            };
            sum.calls.extend(frame.calls.iter().filter_map(call));
            total += frame.items.total.unwrap_or(frame.calls.len());
        }
        let count = |test: fn(&StepRecord) -> bool| sum.calls.values().filter(|call| test(call)).count();
        let items = ItemCounts {
            total: Some(total),
            ended: count(|call| matches!(call.state, StepState::Done(_) | StepState::Failed(_))),
            failed: count(StepRecord::has_failed),
        };
        let latest =
            |test: fn(&StepState) -> bool| sum.calls.values().map(|it| &it.state).rfind(|it| test(it)).cloned();
        let (done, failed) =
            (latest(|it| matches!(it, StepState::Done(_))), latest(|it| matches!(it, StepState::Failed(_))));
        sum.state = match &whole.state {
            StepState::Waiting => StepState::Waiting,
            StepState::Running if sum.calls.is_empty() => StepState::Waiting,
            StepState::Running => StepState::Running,
            StepState::Skipped { .. } | StepState::Cancelled if items.ended == 0 => whole.state.clone(),
            StepState::Failed(_) if let Some(failed) = failed.clone() => failed,
            _ => done.or(failed).unwrap_or_else(|| StepState::Skipped { reason: "No item came to this step.".into() }),
        };
        sum.questions = sum.calls.values().map(|call| call.questions).sum();
        sum.has_failure_within = sum.calls.values().any(|call| call.has_failed() || call.has_failure_within);
        Some(StepRecord { items, ..sum })
    }

    /// Where in the run the call `number` of a step that is [`Self::summed`] lies.
    pub fn path_of_summed(&self, top: &Steps, id: &str, mut number: usize) -> Option<String> {
        let (outermost, inner) = self.entries.get(id)?.loops.split_first()?;
        let mut loops = vec![(outermost.clone(), top.0.get(outermost)?)];
        for frame in inner {
            let items =
                loops.iter().flat_map(|(path, it)| it.calls.iter().map(move |(item, call)| (path, item + 1, call)));
            loops = items
                .filter_map(|(path, item, it)| Some((format!("{path} #{item}/{frame}"), it.inside.0.get(frame)?)))
                .collect();
        }
        for (path, frame) in loops {
            match number.checked_sub(frame.items.total.unwrap_or(frame.calls.len())) {
                Some(rest) => number = rest,
                None => return Some(format!("{path} #{}/{id}", number + 1)),
            }
        }
        None
    }

    /// How many failures, of this step or within it, went to an `except`. A write in doubt is not settled by that.
    pub fn handled(&self, id: &str, step: &StepRecord) -> usize {
        if self.is_caught(id) {
            return step.count_calls(StepRecord::has_failed).saturating_sub(step.count_calls(StepRecord::is_unknown));
        }
        if self.construct(id) != Some(Construct::For) {
            return 0;
        }
        let within = |record: &StepRecord| record.inside.0.iter().map(|(id, it)| self.handled(id, it)).sum::<usize>();
        within(step) + step.calls.values().map(|item| self.handled(id, item)).sum::<usize>()
    }
}
