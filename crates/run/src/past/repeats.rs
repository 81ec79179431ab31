//! Which earlier write a new one repeats, and so which writes a pass would send again.

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexMap;
use planwire_document::Document;

use super::Past;
use super::calls::{Home, PastCall};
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
    by_site: HashMap<String, Vec<usize>>,
    /// The sites and items at which a write was tried and not made, so that a new one there repeats nothing.
    tried: HashSet<(String, Vec<Digest>)>,
    paired: HashSet<usize>,
    choices: HashMap<usize, Again>,
    otherwise: Again,
}

impl Made {
    pub fn new(calls: &BTreeMap<usize, PastCall>, pass: &Pass) -> Self {
        let (paired, choices) = (pass.moved.iter().copied().collect(), pass.decided.iter().copied().collect());
        let mut made = Self { paired, choices, otherwise: pass.otherwise, ..Self::default() };
        for (line, call) in calls.iter().filter(|(_, call)| call.stamp.kind == Kind::Write) {
            let (site, items) = (call.stamp.site.clone(), call.stamp.items.clone());
            if call.may_have_written() {
                made.by_items.entry(items).or_default().push(*line);
                made.by_site.entry(site).or_default().push(*line);
            } else {
                made.tried.insert((site, items));
            }
        }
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
    due: Vec<(String, Stamp, Option<usize>)>,
    /// The paths that the writes which are kept had.
    settled: HashSet<String>,
    moved: Vec<usize>,
    /// The sites whose calls are not known, as they depend on a call that has yet to be made.
    pub unknown: HashSet<String>,
}

impl Foreseen {
    pub fn note(&mut self, path: &str, stamp: &Stamp, earlier: Option<(usize, &PastCall)>, is_settled: bool) {
        match earlier {
            _ if stamp.kind != Kind::Write => {}
            Some((line, call)) if is_settled => {
                self.settled.insert(call.path.clone());
                self.moved.extend((call.path != path).then_some(line));
            }
            _ => {
                let begun = earlier.filter(|(_, call)| call.has_landed).map(|(line, _)| line);
                self.due.push((path.to_owned(), stamp.clone(), begun));
            }
        }
    }
}

impl Past {
    /// The earlier write that this one repeats: that of its step for its item, that of a step which is gone and had its
    /// tool, or that of its step for an item which is gone.
    pub(super) fn pair(&mut self, path: &str, stamp: &Stamp) -> Option<usize> {
        // Or each new item of a long loop would go through all those before it.
        if let Some(lines) = self.made.by_site.get_mut(&stamp.site) {
            lines.retain(|line| !self.calls[line].is_taken && !self.made.paired.contains(line));
        }
        let open = |lines: Option<&Vec<usize>>| {
            let calls = lines.into_iter().flatten().rev().map(|line| (*line, &self.calls[line]));
            let others = calls.filter(|(_, call)| !call.is_taken && call.stamp.sent != stamp.sent);
            Vec::from_iter(others.filter(|(line, _)| !self.made.paired.contains(line)))
        };
        let of_item = open(self.made.by_items.get(&stamp.items));
        let is_own = |call: &PastCall| call.stamp.site == stamp.site;
        let is_orphan = |call: &PastCall| call.home == Home::Gone && call.stamp.tool == stamp.tool;
        let best = |calls: &[(usize, &PastCall)], suits: &dyn Fn(&PastCall) -> bool| {
            let suited = calls.iter().filter(|(_, call)| suits(call));
            suited.min_by_key(|(_, call)| call.path != path).map(|(line, _)| *line)
        };
        let line = best(&of_item, &is_own).or_else(|| best(&of_item, &is_orphan)).or_else(|| {
            (!self.made.tried.contains(&(stamp.site.clone(), stamp.items.clone()))).then_some(())?;
            best(&open(self.made.by_site.get(&stamp.site)), &|call| !self.is_of_other_item(&call.stamp, stamp))
        })?;
        self.made.paired.insert(line);
        Some(line)
    }

    /// After a rehearsal: what would be sent again, and the writes that are kept at another place.
    pub fn repeats(&mut self, document: &Document) -> (Vec<Repeat>, Vec<usize>) {
        let Foreseen { due, settled, moved, unknown } = self.foreseen.take().unwrap_or_default();
        let mut named = Vec::new();
        for (path, stamp, earlier) in due {
            let line = earlier.or_else(|| self.pair(&path, &stamp));
            named.extend(line.map(|line| (line, stamp.site, Some(path))));
        }
        let tools = document.called_tools();
        let may_come = |call: &PastCall| {
            let may_have_moved =
                call.home != Home::Unchanged && tools.iter().any(|tool| tool.name() == call.stamp.tool);
            (may_have_moved && !unknown.is_empty()) || outwards(&call.stamp.site).any(|site| unknown.contains(site))
        };
        for (line, call) in self.calls.iter().filter(|(line, call)| !call.is_taken && !self.made.paired.contains(line))
        {
            if call.may_have_written() && !settled.contains(&call.path) && may_come(call) {
                named.push((*line, call.stamp.site.clone(), None));
            }
        }
        let (mut by_step, mut listed) = (IndexMap::<String, Repeat>::new(), HashSet::new());
        for (line, step, due) in named {
            let none =
                Repeat { step: step.clone(), earlier: Vec::new(), due: None, is_in_doubt: false, lines: Vec::new() };
            let (repeat, call) = (by_step.entry(step.clone()).or_insert(none), &self.calls[&line]);
            repeat.earlier.extend(listed.insert((step, &call.path)).then(|| call.path.clone()));
            repeat.due = repeat.due.take().or(due);
            repeat.is_in_doubt |= call.is_in_doubt;
            repeat.lines.push(line);
        }
        (by_step.into_values().collect(), moved)
    }
}
