//! What the earlier passes of a run have done, for a pass over the edited workflow to keep.
//!
//! Such a pass starts from nothing and computes all that is pure again. Before any other call is made, it is looked for
//! here by what it would send, so neither a step's id nor an item's number has to stay the same.

mod calls;
mod recall;
mod repeats;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use planwire_connect::call::Output;
use planwire_document::Document;
use serde_json::Value;

pub(crate) use self::calls::written;
use self::calls::{Home, PastCall};
pub(crate) use self::recall::{Recall, Sought};
pub(crate) use self::repeats::Forecast;
pub use self::repeats::Repeat;
use self::repeats::{Foreseen, Made};
use crate::call_path::outwards;
use crate::digest::Digest;
use crate::doubts::failed_items;
use crate::line::{Follows, Kind, Stamp};
use crate::saved::entries_of;
use crate::{Again, Failure, Pass, SavedRun};

/// The tool in the stamp of a model's turn. No tool that can be called has a space in its name.
pub(crate) const MODEL: &str = "a model";

/// The order of a write that this pass makes, which is after all that came before.
pub(crate) const NOW: usize = usize::MAX;

/// What is to be done about a call.
pub(crate) enum Found {
    /// Make it.
    New,
    /// It repeats the write at this path, or may, and nobody has agreed to that.
    Unforeseen(String),
    Kept {
        result: Result<Output, Failure>,
        /// The arguments that a person agreed to.
        approved: Option<Value>,
        /// A write that took effect, or may have.
        was_sent: bool,
        caveat: Option<Caveat>,
    },
    /// It was sent, with these arguments if a person had edited them, and its outcome is unknown.
    InDoubt(Option<Value>),
    Approved(Value),
}

/// How a result that is kept may differ from what the call would give now.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Caveat {
    /// It is of a write with another tool or other arguments, which the user chose not to send again.
    OtherWrite,
    /// It is of a read from before a write that it now waits for.
    EarlierRead,
}

/// The digests of a loop's items.
pub(crate) type Listed = Arc<HashSet<Digest>>;

/// A call of this pass.
#[derive(Clone)]
struct Due {
    path: String,
    stamp: Stamp,
    /// Of the loops that it is in, as its stamp's items are.
    lists: Vec<Listed>,
}

impl Due {
    /// Whether `earlier` was made for another item, and one that this call's loop still has.
    fn is_beside(&self, earlier: &Stamp) -> bool {
        let mut items = earlier.items.iter().zip(&self.stamp.items).zip(&self.lists);
        items.find(|((earlier, own), _)| earlier != own).is_some_and(|((earlier, _), list)| list.contains(earlier))
    }
}

#[derive(Default)]
pub(crate) struct Past {
    pass: Pass,
    /// By the index of the first line.
    calls: BTreeMap<usize, PastCall>,
    by_sent: HashMap<Digest, Vec<usize>>,
    by_path: HashMap<(Digest, String), Vec<usize>>,
    made: Made,
    /// By path, the order of each write of this pass, kept or new.
    writes: BTreeMap<String, usize>,
    /// By path, those of the calls that are under way.
    stamps: HashMap<String, Stamp>,
    /// Only in a rehearsal.
    foreseen: Option<Foreseen>,
}

impl Past {
    /// For a new `pass`, or else for the journal's latest.
    pub fn new(document: &Document, saved: &SavedRun, pass: Option<&Pass>, is_rehearsal: bool) -> Self {
        let own_start = if pass.is_some() { saved.lines.len() } else { saved.latest_start() };
        let foreseen = is_rehearsal.then(Foreseen::default);
        let Some(pass) = pass.or(saved.latest_pass()).filter(|pass| !pass.is_aside).cloned() else {
            return Self { foreseen, ..Self::default() };
        };
        let mut calls = calls::read(document, saved);
        let own = calls.split_off(&own_start).into_values().filter(PastCall::may_have_written);
        let writes = own.map(|call| (call.path, call.order)).collect();
        if pass.retries {
            forget_reads(&mut calls, &failed_items(document, &entries_of(saved.main_pass())));
        }
        let is_asked_anew = |site: &str| pass.asks_anew.iter().any(|id| site.rsplit('/').next() == Some(id));
        calls.retain(|_, call| call.stamp.kind != Kind::Told || !is_asked_anew(&call.stamp.site));
        let (mut by_sent, mut by_path) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (line, call) in calls.iter().filter(|(_, call)| !call.is_taken) {
            by_sent.entry(call.stamp.sent).or_default().push(*line);
            by_path.entry((call.stamp.sent, call.path.clone())).or_default().push(*line);
        }
        Self { made: Made::new(&calls, &pass), pass, calls, by_sent, by_path, writes, foreseen, ..Self::default() }
    }

    /// Settles a call that is due, and holds its stamp for the lines that it will add to the journal.
    fn look_up(&mut self, mut due: Due, recall: &Recall) -> Found {
        let (mut found, mut earlier) = (Found::New, self.find(&due, recall));
        if earlier.is_none() {
            self.by_sent.entry(due.stamp.sent).and_modify(|lines| lines.retain(|line| !self.calls[line].is_taken));
        }
        if let Some(call) = earlier.and_then(|line| self.calls.get(&line)) {
            let is_retried = self.pass.retries && recall.is_in_item;
            let caveat = (call.stamp.kind == Kind::Read && call.order < recall.floor).then_some(Caveat::EarlierRead);
            found = verdict(call, call.is_absorbed || (recall.is_outlived && !is_retried), caveat);
        }
        if due.stamp.kind == Kind::Write && matches!(found, Found::New) && self.foreseen.is_none() {
            let repeated = earlier.filter(|line| self.calls[line].has_landed).or_else(|| self.pair(&due));
            let choice = match repeated {
                Some(line) => Some((line, self.made.choice(line))),
                None => self.objection(&due).map(|line| (line, Again::Ask)),
            };
            match choice {
                Some((line, Again::Keep)) => {
                    (found, earlier) = (verdict(&self.calls[&line], true, Some(Caveat::OtherWrite)), Some(line));
                }
                Some((line, Again::Ask)) => found = Found::Unforeseen(self.calls[&line].path.clone()),
                Some((_, Again::Send)) | None => {}
            }
        }
        if let Some(foreseen) = &mut self.foreseen {
            foreseen.note(&due, earlier.map(|line| (line, &self.calls[&line])), !matches!(found, Found::New));
        }
        let mut order = NOW;
        if let Some((line, call)) = earlier.and_then(|line| Some((line, self.calls.get_mut(&line)?))) {
            let is_kept = matches!(found, Found::Kept { .. });
            due.stamp.follows = Some(if is_kept { Follows::Keeps(line) } else { Follows::Replaces(line) });
            (call.is_taken, order) = (true, if is_kept { call.order } else { NOW });
        }
        let writes = due.stamp.kind == Kind::Write && !matches!(found, Found::Kept { was_sent: false, .. });
        if writes && !self.calls.is_empty() {
            self.writes.insert(due.path.clone(), order);
        }
        self.stamps.insert(due.path, due.stamp);
        found
    }

    /// The earlier call that sent the same.
    fn find(&self, due @ Due { path, stamp, .. }: &Due, recall: &Recall) -> Option<usize> {
        // A read is made anew after a write that it waits for. But once the run has acted on it, it would see what the run
        // itself has done since, and might take a half-finished item for a finished one.
        let holds = |read: &PastCall| {
            read.order >= recall.floor || (read.is_acted_on && !recall.is_strict && read.stamp.site == stamp.site)
        };
        let is_free = |line: &&usize| {
            let call = &self.calls[*line];
            !call.is_taken && call.stamp.kind == stamp.kind && (stamp.kind != Kind::Read || holds(call))
        };
        let in_place = self.by_path.get(&(stamp.sent, path.clone())).into_iter().flatten().filter(is_free);
        if let Some(line) = in_place.rev().find(|line| self.calls[*line].stamp.items == stamp.items) {
            return Some(*line);
        }
        // Two steps or items may send the same, as in making a cart each, and neither must get the other's.
        let rank = |line: &usize| {
            let PastCall { stamp: own, home, path: own_path, .. } = &self.calls[line];
            let is_moved = own.site != stamp.site;
            let is_spoken_for = (is_moved && *home == Home::Unchanged) || due.is_beside(own);
            (!is_spoken_for).then(|| (is_moved, own.items != stamp.items, own_path != path, *line))
        };
        self.by_sent.get(&stamp.sent)?.iter().filter(is_free).filter_map(rank).min().map(|(.., line)| line)
    }

    /// The order of the latest write of the step at this path, in any item and at any depth.
    fn latest_write(&self, step: &str) -> usize {
        let near = self.writes.range(step.to_owned()..format!("{step}0"));
        let own = near.filter(|(path, _)| path[step.len()..].chars().next().is_none_or(|next| " /".contains(next)));
        own.map(|(_, order)| *order).max().unwrap_or_default()
    }
}

fn verdict(call: &PastCall, keeps_failure: bool, caveat: Option<Caveat>) -> Found {
    let approved = call.approved.clone().filter(|_| caveat != Some(Caveat::OtherWrite));
    let kept = |result| Found::Kept { result, approved: approved.clone(), was_sent: call.may_have_written(), caveat };
    match (&call.result, &call.approved) {
        (_, Some(args)) if call.stamp.kind == Kind::Gate => Found::Approved(args.clone()),
        (Some(Ok(output)), _) => kept(Ok(output.clone())),
        (Some(Err(failure)), _) if keeps_failure => kept(Err(failure.clone())),
        _ if call.is_in_doubt => Found::InDoubt(approved),
        _ => Found::New,
    }
}

/// An item whose own code failed on what it had read would fail again on the same replies, so it reads anew. One that has
/// written does not: it may have read in order to learn whether to write.
fn forget_reads(calls: &mut BTreeMap<usize, PastCall>, failed: &HashSet<String>) {
    let has_acted =
        |call: &&PastCall| !call.is_taken && (call.may_have_written() || matches!(call.result, Some(Err(_))));
    let mut failed: HashSet<&str> = failed.iter().map(String::as_str).collect();
    calls.values().filter(has_acted).flat_map(|call| outwards(&call.path)).for_each(|item| _ = failed.remove(item));
    calls.retain(|_, call| call.stamp.kind != Kind::Read || !outwards(&call.path).any(|item| failed.contains(item)));
}
