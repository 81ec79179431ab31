//! Which tools the model is shown, and in how much detail.

use std::collections::HashSet;

use crate::{
    document::{Document, Tool},
    matcher,
};

/// As many as a small model reads without losing its way.
const MOST_OFFERED: usize = 20;

pub(super) struct Offer<'a> {
    catalog: &'a Document,
    task: &'a str,
    /// Those that the plan under revision calls, which are never left out.
    kept: HashSet<&'a str>,
    /// How many others are shown.
    room: usize,
    /// Without the descriptions of fields.
    pub is_compact: bool,
}

impl<'a> Offer<'a> {
    pub fn new(catalog: &'a Document, task: &'a str, keeps_called: bool) -> Self {
        let called =
            catalog.steps().iter().filter(|_| keeps_called).filter_map(|step| catalog.declared_tool(step.name()));
        let kept: HashSet<&str> = called.map(|tool| tool.name()).collect();
        let room = (catalog.tools().len() - kept.len()).min(MOST_OFFERED);
        Self { catalog, task, kept, room, is_compact: false }
    }

    /// In the catalog's order.
    pub fn tools(&self) -> Vec<&'a Tool> {
        let all = || self.catalog.tools().iter().map(AsRef::as_ref);
        let others: Vec<&Tool> = all().filter(|tool| !self.kept.contains(tool.name())).collect();
        if others.len() <= self.room {
            return all().collect();
        }
        let best: HashSet<&str> =
            matcher::shortlist(self.task, &others, self.room).into_iter().map(|index| others[index].name()).collect();
        all().filter(|tool| self.kept.contains(tool.name()) || best.contains(tool.name())).collect()
    }

    /// Gives up detail first, and then tools. False once there is nothing left to give up.
    pub fn shrink(&mut self) -> bool {
        if !std::mem::replace(&mut self.is_compact, true) {
            return true;
        }
        let before = self.room;
        self.room = (before * 2 / 3).max(before.min(1));
        self.room < before
    }
}
