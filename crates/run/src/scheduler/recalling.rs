//! Keeping a call that an earlier pass has made, and leaving out the others in a rehearsal.

use std::borrow::Cow;

use planwire_builtin::{Construct, Effect, Work};
use planwire_connect::call::Output;
use planwire_document::{paged_steps::Reads, step::Pages};
use planwire_python_eval::{Datum, EXACT, Job};
use serde_json::{Map, Value};

use super::{At, wires_of};
use crate::digest::Digest;
use crate::line::Kind;
use crate::note::skipped_output;
use crate::past::{Caveat, Found, Recall, Sought, written};
use crate::resolve::Unresolved;
use crate::{CallId, Change, Command, Entry, Ruling, Scheduler};

fn warning(caveat: Caveat) -> &'static str {
    match caveat {
        Caveat::OtherWrite => {
            "It was not sent again, as you chose. Its result is that of the earlier write, which had another tool or other \
             arguments."
        }
        Caveat::EarlierRead => {
            "It was not read again, since later writes of the run may rest on it. So it does not show what has been written \
             before it in the meantime."
        }
    }
}

/// What looking a call up has come to.
pub(super) enum Recalled {
    Ended,
    /// It is still due, with these arguments if they have been resolved.
    Due(Option<Value>),
}

impl Scheduler {
    fn recall_of_step(&self, index: usize) -> Option<Recall> {
        let step = &self.document.steps()[index];
        let name = match step.is(Construct::For) {
            true => "",
            // An agent numbers its calls as they come.
            false if self.is_agents_call => step.name(),
            false => step.id(),
        };
        let mut recall = self.recall.as_ref()?.of_step(step.id(), name);
        recall.floor = recall.floor.max(self.nodes[index].floor);
        recall.is_strict |= self.tool(index).is_some_and(|tool| tool.is_wait());
        recall.is_outlived |= self.document.outlives(index);
        recall.is_in_item |= self.has_items(index);
        Some(recall)
    }

    fn recall_of(&self, (index, slot): At) -> Option<Recall> {
        let recall = self.recall_of_step(index)?;
        let list = self.nodes[index].listed.clone();
        Some(match self.nodes[index].items().get(slot) {
            Some(item) => recall.of_item(slot, &self.essence(index, item), list),
            None if self.keys(index).repeat.is_some() => recall.of_item(slot, &slot.into(), list),
            None => recall,
        })
    }

    /// An item of a plan's loop stays the same when its variables are renamed, or the loop becomes a `for_each`.
    fn essence<'v>(&self, index: usize, item: &'v Value) -> Cow<'v, Value> {
        let Some(variables) = item.as_object().filter(|_| self.step(index).is(Construct::For)) else {
            return Cow::Borrowed(item);
        };
        match Vec::from_iter(variables.iter().filter(|(name, _)| *name != EXACT).map(|(_, value)| value))[..] {
            [only] => Cow::Borrowed(only),
            ref all => Cow::Owned(all.iter().copied().cloned().collect()),
        }
    }

    /// For the body, item or conversation of this call.
    pub(crate) fn recall_inside(&self, call: &CallId) -> Recall {
        self.document.step_index(&call.step).and_then(|index| self.recall_of((index, call.slot()))).unwrap_or_default()
    }

    pub(crate) fn is_rehearsal(&self) -> bool {
        self.is_dry && self.recall.as_ref().is_some_and(Recall::is_rehearsal)
    }

    fn has_past(&self) -> bool {
        self.recall.as_ref().is_some_and(Recall::has_calls)
    }

    /// `None` for what is simply computed or entered again.
    fn kind_of(&self, index: usize) -> Option<Kind> {
        let tool = self.tool(index)?;
        Some(match tool.work() {
            Some(Work::Python(_)) => return None,
            _ if self.is_pure(index) || self.is_nested(index) => {
                return (self.keys(index).approve == Some(true)).then_some(Kind::Gate);
            }
            Some(Work::Errand(Effect::SaveFile { .. }, _)) => Kind::Saved,
            Some(Work::Ask | Work::PickFile | Work::Errand(Effect::ReadClock, _)) => Kind::Told,
            _ if self.writes(index) => Kind::Write,
            _ => Kind::Read,
        })
    }

    fn sought(&self, at @ (index, _): At, kind: Kind, args: &Value) -> Sought<'_> {
        let step = &self.document.steps()[index];
        let (name, link) = (Value::from(step.name()), Value::from(self.link_of(&self.id(at))));
        // By its binding, a tool stays the same when it is renamed or described anew.
        let binding = self.tool(index).and_then(|tool| tool.binding()).filter(|_| kind != Kind::Gate);
        // A step that reads all pages stops at those that its readers need.
        let needed = matches!(step.keys().pages, Some(Pages::All { .. })).then(|| {
            let reads = Reads::of(&self.document, step).0;
            Value::Object(reads.iter().map(|path| (path.to_string(), Value::Null)).collect())
        });
        let sent = Digest::of([binding.map_or(&name, |(_, binding)| binding), args, &link, &needed.into()]);
        let bound = binding.filter(|_| kind == Kind::Write).map(|(_, binding)| Digest::of([binding]));
        Sought { kind, tool: step.name(), bound, sent, written: written(&self.document, step) }
    }

    /// Once for each call, before anything is asked or sent.
    pub(super) fn recall(&mut self, at @ (index, slot): At) -> Result<Recalled, Unresolved> {
        if self.has_past() && self.skip_of(at).is_some_and(|(recall, skip)| recall.knows(&skip)) {
            self.skip_for_good(at);
            return Ok(Recalled::Ended);
        }
        let Some(kind) = self.kind_of(index) else { return Ok(Recalled::Due(None)) };
        let Some(recall) = self.recall_of(at).filter(|recall| !recall.is_under_way()) else {
            return Ok(Recalled::Due(None));
        };
        let (args, call) = (self.args(at)?, self.id(at));
        match recall.look_up(&self.sought(at, kind, &args)) {
            Found::New => {}
            Found::Unforeseen(earlier) => _ = self.nodes[index].repeats.insert(slot, earlier),
            Found::Approved(approved) => self.approve(at, &args, approved),
            Found::InDoubt(approved) => {
                approved.into_iter().for_each(|approved| self.approve(at, &args, approved));
                self.outbox.push_back(Command::Record(Entry::Sending { call }));
                self.call(at).is_in_doubt = true;
            }
            Found::Kept { result, approved, was_sent, caveat } => {
                match approved {
                    Some(approved) => self.approve(at, &args, approved),
                    None if result.is_err() && !was_sent && self.keys(index).approve == Some(true) => {
                        self.note_ruling(at, Ruling::Rejected);
                    }
                    None => {}
                }
                if let Some(caveat) = caveat
                    && !std::mem::replace(&mut self.nodes[index].has_warned, true)
                {
                    self.outbox.push_back(Command::Warn { step: call.step.clone(), message: warning(caveat).into() });
                }
                self.outbox.extend(was_sent.then_some(Command::Record(Entry::Sending { call })));
                self.conclude(at, result);
                return Ok(Recalled::Ended);
            }
        }
        Ok(Recalled::Due(Some(args)))
    }

    /// An item with a body is entered anew in each pass, so the choice to skip it is noted as if it were a call.
    fn skip_of(&self, at @ (index, _): At) -> Option<(Recall, Sought<'_>)> {
        let step = &self.document.steps()[index];
        let item = self.nodes[index].items().get(at.1).filter(|_| self.is_nested(index))?;
        let (sent, written) =
            (Digest::of([&"skipped".into(), &*self.essence(index, item)]), written(&self.document, step));
        let recall = self.recall_of(at)?.named(if step.is(Construct::For) { step.id() } else { "" });
        Some((recall, Sought { kind: Kind::Told, tool: step.name(), bound: None, sent, written }))
    }

    pub(super) fn skip_for_good(&mut self, at: At) {
        self.skip_of(at).into_iter().for_each(|(recall, skip)| _ = recall.look_up(&skip));
        self.conclude(at, Ok(skipped_output()));
    }

    fn approve(&mut self, at: At, proposed: &Value, args: Value) {
        let changes = Change::between(proposed, &args);
        if !changes.is_empty() {
            self.note_ruling(at, Ruling::Edited(changes));
        }
        self.outbox.push_back(Command::Record(Entry::Approved { call: self.id(at), args: args.clone() }));
        self.call(at).approved = Some(args);
    }

    /// Whether a round of `repeat` will be kept, and so needs no pause before it.
    pub(super) fn knows(&mut self, at @ (index, _): At) -> bool {
        let Some(kind) = self.kind_of(index).filter(|_| self.has_past()) else { return false };
        let (args, recall) = (self.args(at).ok(), self.recall_of(at));
        args.zip(recall).is_some_and(|(args, recall)| recall.knows(&self.sought(at, kind, &args)))
    }

    /// What the same code gave for the same variables, for code that is not worth computing again or would give otherwise.
    pub(crate) fn recall_computed(&self, call: &CallId, job: &Job<'_>) -> Option<Output> {
        let step = self.document.step(&call.step)?;
        let variables: Map<String, Value> = (job.variables.iter())
            .map(|(name, datum)| {
                (
                    name.clone(),
                    String::from(Digest::of([&*datum.plain].into_iter().chain(datum.exact.as_deref()))).into(),
                )
            })
            .collect();
        let sent = Digest::of([&job.code.as_ref().into(), &variables.into()]);
        match self.recall_inside(call).look_up(&Sought {
            kind: Kind::Told,
            tool: step.name(),
            bound: None,
            sent,
            written: written(&self.document, step),
        }) {
            // Its output has only the variables that were read then.
            Found::Kept { result: Ok(output), .. } => {
                let has_all = || job.wanted.iter().all(|name| Datum::of(&output.value, name).is_some());
                (!step.is(Construct::Lines) || has_all()).then_some(output)
            }
            _ => None,
        }
    }

    pub(super) fn note_items(&mut self, index: usize) {
        if let Some(recall) = self.has_past().then(|| self.recall_of_step(index)).flatten() {
            let listed = recall.listed(self.nodes[index].items().iter().map(|item| self.essence(index, item)));
            self.nodes[index].listed = listed;
        }
    }

    /// For a step whose calls, or whose later calls, a rehearsal cannot know.
    pub(super) fn note_unknown(&self, index: usize) {
        let inside = self.document.blocks().members(index).iter().filter(|_| self.step(index).is(Construct::For));
        let calls =
            Vec::from_iter([&index].into_iter().chain(inside).filter(|step| !self.step(**step).is(Construct::For)));
        let may_write = calls.iter().filter_map(|step| self.tool(**step)).any(|tool| self.document.writes(tool));
        calls.iter().filter_map(|step| self.recall_of_step(**step)).for_each(|recall| recall.note_unknown());
        self.recall_of_step(index).filter(|_| may_write).iter().for_each(Recall::note_unknown_write);
    }

    /// Whether a rehearsal leaves the step's call out. One that is to be answered anew is answered in it too.
    pub(super) fn is_left_out(&self, index: usize) -> bool {
        self.is_rehearsal() && !self.recall.as_ref().is_some_and(|recall| recall.asks_anew(self.step(index).id()))
    }

    /// For a step that has ended.
    pub(super) fn floor_after(&self, index: usize) -> usize {
        self.has_past().then(|| self.recall_of_step(index)).flatten().map_or(0, |recall| recall.floor_after())
    }

    /// Whether the step reads a variable that an earlier item of a rehearsal has left unknown.
    pub(super) fn reads_lost(&self, index: usize) -> bool {
        let Some(frame) = self.scope.filter(|_| self.has_lost_variables) else { return false };
        let mut wires = wires_of(&self.document, index).filter(|wire| wire.step == self.document.steps()[frame].id());
        wires.any(|wire| self.document.carried_by(frame).any(|name| wire.path.is_under(name)))
    }
}
