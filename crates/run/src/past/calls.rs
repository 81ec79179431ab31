//! The calls of a journal's passes, each with how far it came.

use std::collections::{BTreeMap, HashMap, HashSet};

use planwire_builtin::Construct;
use planwire_connect::call::Output;
use planwire_document::{Document, Step};
use serde_json::Value;

use crate::call_path::{Leg, legs, outwards};
use crate::digest::Digest;
use crate::line::{Follows, Kind, Stamp};
use crate::{Entry, Failure, Line, SavedRun};

pub(super) struct PastCall {
    pub path: String,
    pub stamp: Stamp,
    /// The index of the line at which it was really made, in whichever pass that was.
    pub order: usize,
    pub result: Option<Result<Output, Failure>>,
    pub approved: Option<Value>,
    pub is_in_doubt: bool,
    /// A write of which the whole, or a page, has succeeded.
    pub has_landed: bool,
    /// An agent that it was made for has answered since.
    pub is_absorbed: bool,
    /// A write was made after it, and may rest on what it gave.
    pub is_acted_on: bool,
    /// A later call has kept it, or has been made in its place.
    pub is_taken: bool,
    pub home: Home,
}

/// What has become of the step that made a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    Unchanged,
    /// A step of that id is there, with another tool or other arguments.
    Edited,
    Gone,
}

impl PastCall {
    pub fn may_have_written(&self) -> bool {
        self.stamp.kind == Kind::Write && (self.has_landed || self.is_in_doubt)
    }

    fn take_in(&mut self, entry: &Entry, is_page: bool) {
        self.is_in_doubt = entry.leaves_in_doubt().unwrap_or(self.is_in_doubt);
        match entry {
            Entry::Approved { args, .. } => self.approved = Some(args.clone()),
            Entry::Sending { .. } => self.result = None,
            Entry::Done { output, .. } => {
                self.has_landed = !entry.is_skipped_item();
                self.result = (!is_page).then(|| Ok(output.clone()));
            }
            Entry::Failed { failure, .. } => self.result = Some(Err(failure.clone())),
            Entry::Began { .. } | Entry::Given { .. } | Entry::Retrying { .. } => {}
        }
    }
}

/// By the index of each call's first line. `document` is the workflow as it is now.
pub(super) fn read(document: &Document, saved: &SavedRun) -> BTreeMap<usize, PastCall> {
    let (mut calls, mut homes, mut start) = (BTreeMap::<usize, PastCall>::new(), HashMap::new(), 0);
    for pass in saved.passes() {
        let (mut firsts, mut done) = (HashMap::new(), HashSet::new());
        for (index, Line { entry, stamp, .. }) in (start..).zip(pass) {
            let Some(id) = entry.call() else { continue };
            let call = Entry::without_page_mark(id);
            let path = call.to_string();
            if matches!(entry, Entry::Done { .. }) {
                done.insert(id.to_string());
            }
            let Some(stamp) = stamp else { continue };
            let first = *firsts.entry(path.clone()).or_insert(index);
            let (mut order, mut is_acted_on) = (index, false);
            if let Some(follows @ (Follows::Keeps(line) | Follows::Replaces(line))) = stamp.follows
                && let Some(earlier) = calls.get_mut(&line)
            {
                earlier.is_taken = true;
                if follows == Follows::Keeps(line) {
                    (order, is_acted_on) = (earlier.order, earlier.is_acted_on);
                }
            }
            let own = calls.entry(first).or_insert_with(|| PastCall {
                home: *homes.entry((&stamp.site, stamp.written)).or_insert_with(|| home_of(document, stamp)),
                path,
                stamp: Stamp::clone(stamp),
                order,
                result: None,
                approved: None,
                is_in_doubt: false,
                has_landed: false,
                is_absorbed: false,
                is_acted_on,
                is_taken: false,
            });
            own.order = order;
            if own.stamp.kind != stamp.kind {
                (own.stamp, own.approved) = (Stamp::clone(stamp), None);
            }
            own.take_in(entry, call != *id);
        }
        let turns = calls.range(start..).filter(|(_, call)| call.stamp.tool == super::MODEL);
        let agents = turns.filter_map(|(_, turn)| outwards(&turn.path).nth(1));
        let answered: HashSet<String> = agents.filter(|agent| done.contains(*agent)).map(str::to_owned).collect();
        let last_write = calls.range(start..).rfind(|(_, call)| call.may_have_written()).map_or(0, |(line, _)| *line);
        for (line, call) in calls.range_mut(start..) {
            call.is_acted_on |= *line < last_write;
            call.is_absorbed = outwards(&call.path).any(|outer| answered.contains(outer));
        }
        start += pass.len();
    }
    calls
}

fn home_of(document: &Document, stamp: &Stamp) -> Home {
    let legs = Vec::from_iter(legs(document, &stamp.site));
    match legs.last().and_then(|leg| Some((&leg.place.as_ref()?.0, leg.step()?))) {
        _ if legs.iter().rev().skip(1).any(Leg::talks_to_model) => Home::Unchanged,
        Some((level, step)) if step.name() == stamp.tool && written(level, step) == stamp.written => Home::Unchanged,
        Some(_) => Home::Edited,
        None => Home::Gone,
    }
}

/// Of the step's arguments as they are written, with the expressions among them.
pub(crate) fn written(document: &Document, step: &Step) -> Digest {
    let sources = step.references().filter_map(|(_, wire)| document.step(&wire.step));
    let expressions: Value = sources.filter(|source| source.is(Construct::Value)).map(|source| source.code()).collect();
    Digest::of([step.args(), &step.code().into(), &expressions])
}
