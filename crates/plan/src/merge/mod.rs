//! Puts a plan that a model has rewritten back into its workflow. The steps keep their ids and options, and run in the
//! order that the same lines would have in a fresh plan.

mod keys;
mod order;
mod program;

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use planwire_builtin::{ASK, END, WAIT};
use planwire_document::{Document, Edit, Step, edit::EditError, fresh_id};
use planwire_language::default_id;
use serde_json::Value;

use self::keys::Rewrite;
use self::order::{Order, named, runnable};
use crate::{Revision, pairing::counterparts, saved::unpinned, starting};

/// The workflow as the model is to see it. Its lines do not show `after`, so their order has to say it.
pub(super) fn as_shown(document: &Document) -> Result<Document, EditError> {
    if document.uses_python() {
        return Ok(document.clone());
    }
    let mut calls: HashMap<String, usize> = HashMap::new();
    document.steps().iter().for_each(|step| *calls.entry(default_id(step.name())).or_default() += 1);
    let is_ambiguous = |step: &Step| !step.is_output() && calls.get(step.id()).is_some_and(|count| *count > 1);
    let line = |step: Step| unpinned(&if is_ambiguous(&step) { named(&step, step.id()) } else { step });
    let steps = document.steps().iter().map(|step| Step::clone(step)).collect();
    with_steps(document, runnable(steps).into_iter().map(line))
}

/// `document` with the triggers and steps of `rewritten`, whose every `after` counts as meant.
pub(super) fn merge(document: &Document, rewritten: &Document) -> Result<Revision, EditError> {
    let mut started = document.clone();
    started.apply(&starting::copying(rewritten, document))?;
    let merged = merge_steps(&started, rewritten)?;
    Ok(Revision::between(document, merged.document, merged.notes))
}

fn merge_steps(document: &Document, rewritten: &Document) -> Result<Revision, EditError> {
    if document.uses_python() || rewritten.uses_python() {
        return program::merge(document, rewritten);
    }
    let before = runnable(document.keyed_steps().map(|(key, step)| named(step, key)).collect());
    let echoed = Order::afresh(&Vec::from_iter(before.iter().map(|step| waiting_for(step, []))), document)?;
    let ids = ids_for(document, rewritten);
    let merging = Merging { document, echoed, staying: ids.iter().map(String::as_str).collect() };

    let (mut steps, mut notes, mut cleared) = (Vec::new(), Vec::new(), HashSet::new());
    let mut merged = HashMap::new();
    let actual = Order::of(before.iter().cloned());
    let mut is_same = ids.len() == before.len();
    for (step, id) in rewritten.steps().iter().zip(&ids) {
        let written = step.with_dependencies_renamed(|id| Some(ids[rewritten.step_index(id)?].clone()));
        let step = merging.step(id, &written, &mut notes);
        is_same &= document.step(id).is_some_and(|old| **old == step);
        is_same &= written.after().all(|other| actual.waits(id, other));
        if written.json().get("after").is_some() && written.after().next().is_none() {
            cleared.insert(id.as_str());
        }
        let is_unread = |other: &&str| !step.references().any(|(_, read)| read.step == *other);
        steps.push(waiting_for(&step, written.after().filter(is_unread)));
        merged.insert(step.id().to_owned(), step);
    }

    let held = |id: &str| -> Vec<&str> {
        document.step(id).filter(|_| !cleared.contains(id)).into_iter().flat_map(|old| old.after()).collect()
    };
    let mut earlier = HashSet::new();
    let with_hand_made = |step: Step| {
        let kept = merging.hand_made(step.id(), held(step.id())).into_iter().filter(|other| earlier.contains(*other));
        let line = waiting_for(&step, step.after().chain(kept));
        earlier.insert(step.id().to_owned());
        line
    };
    let lines: Vec<Step> = runnable(steps).into_iter().map(with_hand_made).collect();
    let order = Order::afresh(&lines, document)?;
    if is_same && order.is_same_as(&Order::afresh(&before, document)?) {
        notes.extend(loose_order(document, &order, &actual));
        return Ok(Revision::between(document, document.clone(), notes));
    }
    let placed = |step: &Step| {
        // An `after` that still holds stays as it is written, even where others imply it.
        let kept = held(step.id()).into_iter().filter(|other| order.waits(step.id(), other));
        let waits = kept.chain(order.line(step.id()).into_iter().flat_map(Step::after));
        waiting_for(&merged[step.id()], waits).json().clone()
    };
    Ok(Revision::between(document, with_steps(document, lines.iter().map(placed))?, notes))
}

fn with_steps(document: &Document, steps: impl Iterator<Item = Value>) -> Result<Document, EditError> {
    let mut changed = document.clone();
    changed.apply(&Edit::ReplaceSteps { steps: steps.collect() })?;
    Ok(changed)
}

/// For each rewritten step, the id of its counterpart, or one that no step has had.
fn ids_for(document: &Document, rewritten: &Document) -> Vec<String> {
    let (old, mut new_ids) = (Vec::from_iter(document.keyed_steps()), HashSet::new());
    let id_for = |(step, pair): (&Step, Option<usize>)| match pair.map(|index| old[index]) {
        // A step that repeats another's id cannot keep it.
        Some((key, old)) if **key == *old.id() => key.to_string(),
        _ if step.is_output() => step.id().to_owned(),
        _ => {
            let id = fresh_id(step.id(), |id| document.step(id).is_some() || new_ids.contains(id));
            new_ids.insert(id.clone());
            id
        }
    };
    rewritten.steps().iter().map(AsRef::as_ref).zip(counterparts(document, rewritten)).map(id_for).collect()
}

struct Merging<'a> {
    document: &'a Document,
    /// What the lines that the model saw would give as a fresh plan.
    echoed: Order,
    /// The ids of the steps that there will be.
    staying: HashSet<&'a str>,
}

impl<'a> Merging<'a> {
    fn step(&self, id: &str, written: &Step, notes: &mut Vec<String>) -> Step {
        match self.document.step(id) {
            Some(old) => Rewrite { document: self.document, old, new: written, is_removed: &|id| self.is_removed(id) }
                .merged(notes),
            None => {
                let mut json = unpinned(written);
                self.document.give_all_pages(&mut json);
                written.edited(|all| *all = json).with_id(id)
            }
        }
    }

    fn is_removed(&self, id: &str) -> bool {
        self.document.step(id).is_some() && !self.staying.contains(id)
    }

    /// Those of a step's `after`s that its line did not imply, so that the model could not know of them. A removed
    /// step stands for those that it came after.
    fn hand_made(&self, step: &str, after: Vec<&'a str>) -> IndexSet<&'a str> {
        let (mut reached, mut next): (IndexSet<&str>, _) = (after.into_iter().collect(), 0);
        while let Some(id) = reached.get_index(next).copied() {
            let removed = self.document.step(id).filter(|_| self.is_removed(id));
            reached.extend(removed.into_iter().flat_map(|step| step.after()));
            next += 1;
        }
        reached.retain(|id| !self.is_removed(id) && !self.echoed.waits(step, id));
        reached
    }
}

/// The model takes the order of the lines for granted, so it changes nothing when it is asked for that very order.
fn loose_order(document: &Document, lines: &Order, actual: &Order) -> Option<String> {
    let matters = |step: &Step| {
        document.tool(step.name()).is_some_and(|tool| document.writes(tool))
            || [END, ASK, WAIT].iter().any(|name| document.calls_builtin(step, name))
    };
    let is_call = |id: &str| document.step(id).is_some_and(|step| !step.is_output());
    let (step, other) = lines.waits_beyond(actual).find(|(step, other)| is_call(step) && matters(other))?;
    Some(format!("`{step}` does not wait for `{0}`. If it should, add `{0}` to its `after`.", other.id()))
}

/// The step with just these in its `after`, which stays as it is written if it has them already.
fn waiting_for<'a>(step: &Step, ids: impl IntoIterator<Item = &'a str>) -> Step {
    let waits: IndexSet<&str> = ids.into_iter().collect();
    let is_list = step.json().get("after").is_none_or(Value::is_array);
    if is_list && waits == step.after().collect::<IndexSet<&str>>() {
        return step.clone();
    }
    step.edited(|json| match json.as_object_mut() {
        Some(fields) if waits.is_empty() => _ = fields.shift_remove("after"),
        _ => json["after"] = waits.into_iter().collect(),
    })
}
