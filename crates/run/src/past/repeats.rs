//! Which earlier write a new one repeats, and so which writes a pass would send again.

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexMap;
use planwire_document::Document;

use super::calls::{Home, PastCall};
use super::{Due, Past};
use crate::call_path::outwards;
use crate::digest::Digest;
use crate::line::{Kind, Stamp};
use crate::{Again, Pass};

/// The writes of one step that have been made, and would be made again with another tool or other arguments.
#[derive(Debug, Clone, PartialEq)]
pub struct Repeat {
    /// Its path, without the items' numbers.
    pub step: String,
    /// The paths of the earlier writes.
    pub earlier: Vec<String>,
    /// The path of the first that is known to be due. `None` if all depend on calls that are yet to be made.
    pub due: Option<String>,
    /// Some were made for items that the list no longer has, and there is no telling whether its new items are those,
    /// changed. To keep these means to ask about each new item.
    pub has_other_items: bool,
    /// Whether one of the earlier writes never got its answer.
    pub is_in_doubt: bool,
    lines: Vec<usize>,
}

impl Pass {
    pub(crate) fn decide(&mut self, repeat: &Repeat, again: Again) {
        self.decided.extend(repeat.lines.iter().map(|line| (*line, again)));
    }
}

/// The earlier writes that a new one may repeat, by their first lines.
#[derive(Default)]
pub(super) struct Made {
    by_items: HashMap<Vec<Digest>, Vec<usize>>,
    /// The latest of each step and item, while no call has been found for it.
    open: Vec<usize>,
    /// By items, the writes that were tried and not made.
    tried: HashMap<Vec<Digest>, Vec<usize>>,
    paired: HashSet<usize>,
    claimed: HashSet<usize>,
    /// By the site and the outer items of a loop, a write that its new items may repeat and that is not to be sent again.
    objections: HashMap<(String, Vec<Digest>), Option<usize>>,
    choices: HashMap<usize, Again>,
    otherwise: Again,
}

impl Made {
    pub fn new(calls: &BTreeMap<usize, PastCall>, pass: &Pass) -> Self {
        let (paired, claimed) = (pass.moved.iter().copied().collect(), pass.claimed.iter().copied().collect());
        let choices = pass.decided.iter().copied().collect();
        let mut made = Self { paired, claimed, choices, otherwise: pass.otherwise, ..Self::default() };
        let mut latest = IndexMap::new();
        for (line, call) in calls.iter().filter(|(_, call)| call.stamp.kind == Kind::Write) {
            let by_items = if call.may_have_written() { &mut made.by_items } else { &mut made.tried };
            by_items.entry(call.stamp.items.clone()).or_default().push(*line);
            latest.extend(call.may_have_written().then_some(((&call.stamp.site, &call.stamp.items), *line)));
        }
        made.open = latest.into_values().collect();
        made
    }

    pub fn choice(&self, line: usize) -> Again {
        self.choices.get(&line).copied().unwrap_or(self.otherwise)
    }
}

/// What a rehearsal has met.
#[derive(Default)]
pub(super) struct Foreseen {
    /// The writes that would be sent, each with the earlier one of the same, if that got only some of its pages.
    due: Vec<(Due, Option<usize>)>,
    /// The paths that the writes which are kept had.
    settled: HashSet<String>,
    moved: Vec<usize>,
    /// The writes that are kept by their own step, though that has been edited.
    claimed: Vec<usize>,
    /// The sites whose calls are not known, as they depend on a call that has yet to be made.
    pub unknown: HashSet<String>,
}

impl Foreseen {
    pub fn note(&mut self, due: &Due, earlier: Option<(usize, &PastCall)>, is_settled: bool) {
        match earlier {
            _ if due.stamp.kind != Kind::Write => {}
            Some((line, call)) if is_settled => {
                self.settled.insert(call.path.clone());
                self.claimed.extend((call.home == Home::Edited).then_some(line));
                self.moved.extend((call.path != due.path || call.stamp.items != due.stamp.items).then_some(line));
            }
            _ => self.due.push((due.clone(), earlier.filter(|(_, call)| call.has_landed).map(|(line, _)| line))),
        }
    }
}

/// What a rehearsal has found out about the earlier writes.
pub(crate) struct Forecast {
    pub repeats: Vec<Repeat>,
    /// As in [`Pass`].
    pub moved: Vec<usize>,
    pub claimed: Vec<usize>,
}

impl PastCall {
    /// Whether its step is the one that makes `now`, or may have become that.
    fn may_be_of(&self, now: &Stamp, homes: &[Home]) -> bool {
        let has_its_tool = self.stamp.tool == now.tool || (self.stamp.bound.is_some() && self.stamp.bound == now.bound);
        self.stamp.site == now.site || (has_its_tool && homes.contains(&self.home))
    }
}

fn loop_of(stamp: &Stamp) -> (String, Vec<Digest>) {
    (stamp.site.clone(), stamp.items.split_last().map_or_else(Vec::new, |(_, outer)| outer.to_vec()))
}

impl Past {
    fn is_open(&self, line: usize, now: &Stamp) -> bool {
        let call = &self.calls[&line];
        !call.is_taken && call.stamp.sent != now.sent && !self.made.paired.contains(&line)
    }

    /// The earlier write for the same item that this one repeats: that of its step, or else of one that is gone and had its
    /// tool. No other may stand in for it.
    pub(super) fn pair(&mut self, Due { path, stamp, .. }: &Due) -> Option<usize> {
        let lines = self.made.by_items.get(&stamp.items)?.iter().rev().copied();
        let suited =
            lines.filter(|line| self.is_open(*line, stamp) && self.calls[line].may_be_of(stamp, &[Home::Gone]));
        let line =
            suited.min_by_key(|line| (self.calls[line].stamp.site != stamp.site, self.calls[line].path != *path))?;
        self.made.paired.insert(line);
        Some(line)
    }

    /// For a write that has no [pair](Self::pair): the earlier ones that it may repeat all the same, as their items or
    /// their steps have changed.
    fn suspects(&mut self, due: &Due) -> Vec<usize> {
        let Made { open, paired, claimed, .. } = &mut self.made;
        open.retain(|line| !self.calls[line].is_taken && !paired.contains(line) && !claimed.contains(line));
        let is_suspect = |line: &usize| {
            let call = &self.calls[line];
            self.is_open(*line, &due.stamp)
                && call.may_be_of(&due.stamp, &[Home::Gone, Home::Edited])
                && !due.is_beside(&call.stamp)
        };
        self.made.open.iter().copied().filter(is_suspect).collect()
    }

    /// Whether its step has tried this very item before, in vain.
    fn was_tried(&self, stamp: &Stamp) -> bool {
        let mut lines = self.made.tried.get(&stamp.items).into_iter().flatten();
        lines.any(|line| self.calls[line].may_be_of(stamp, &[Home::Gone]))
    }

    /// One of the write's [suspects](Self::suspects) that the user has not agreed to send again.
    pub(super) fn objection(&mut self, due: &Due) -> Option<usize> {
        if self.made.open.is_empty() || self.was_tried(&due.stamp) {
            return None;
        }
        let key = loop_of(&due.stamp);
        if let Some(known) =
            self.made.objections.get(&key).filter(|it| it.is_none_or(|line| self.is_open(line, &due.stamp)))
        {
            return *known;
        }
        let found = self.suspects(due).into_iter().find(|line| self.made.choice(*line) != Again::Send);
        self.made.objections.insert(key, found);
        found
    }

    /// For after a rehearsal.
    pub fn forecast(&mut self, document: &Document) -> Forecast {
        let Foreseen { due, settled, moved, mut claimed, unknown } = self.foreseen.take().unwrap_or_default();
        let (mut named, mut unpaired) = (Vec::new(), IndexMap::new());
        for (due, begun) in due {
            match begun.or_else(|| self.pair(&due)) {
                Some(line) => {
                    claimed.push(line);
                    named.push((line, due.stamp.site, Some(due.path), false));
                }
                None if self.was_tried(&due.stamp) => {}
                None => _ = unpaired.entry(loop_of(&due.stamp)).or_insert(due),
            }
        }
        for due in unpaired.values() {
            let suspects = self.suspects(due).into_iter();
            named.extend(suspects.map(|line| (line, due.stamp.site.clone(), Some(due.path.clone()), true)));
        }
        let known: HashSet<usize> = named.iter().map(|(line, ..)| *line).collect();
        let tools = document.called_tools();
        let bindings: HashSet<Digest> = tools.iter().filter_map(|tool| Some(Digest::of([tool.binding()?.1]))).collect();
        let may_come = |PastCall { stamp, home, .. }: &PastCall| {
            let is_called = || {
                tools.iter().any(|tool| tool.name() == stamp.tool)
                    || stamp.bound.is_some_and(|it| bindings.contains(&it))
            };
            outwards(&stamp.site).any(|site| unknown.contains(site))
                || (*home != Home::Unchanged && !unknown.is_empty() && is_called())
        };
        for (line, call) in self.calls.iter().filter(|(line, call)| !call.is_taken && !known.contains(line)) {
            if call.may_have_written() && !settled.contains(&call.path) && may_come(call) {
                named.push((*line, call.stamp.site.clone(), None, false));
            }
        }
        Forecast { repeats: self.by_step(named), moved, claimed }
    }

    /// Each is an earlier write, its step, the write that is due for it, and whether it is only suspected of that.
    fn by_step(&self, named: Vec<(usize, String, Option<String>, bool)>) -> Vec<Repeat> {
        let (mut by_step, mut listed) = (IndexMap::<String, Repeat>::new(), HashSet::new());
        for (line, step, due, is_suspect) in named {
            let (earlier, lines, has_other_items, is_in_doubt) = Default::default();
            let none = Repeat { step: step.clone(), earlier, due: None, has_other_items, is_in_doubt, lines };
            let (repeat, call) = (by_step.entry(step.clone()).or_insert(none), &self.calls[&line]);
            repeat.earlier.extend(listed.insert((step, &call.path)).then(|| call.path.clone()));
            repeat.due = repeat.due.take().or(due);
            repeat.has_other_items |= is_suspect;
            repeat.is_in_doubt |= call.is_in_doubt;
            repeat.lines.push(line);
        }
        by_step.into_values().collect()
    }
}
