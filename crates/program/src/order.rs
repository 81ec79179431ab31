//! What steps wait for when they are lines of a text: writes keep their order, and reads between two run at once.

use std::collections::{HashMap, HashSet};

use planwire_builtin::Construct;
use planwire_document::{Document, step_list::Order};

/// Each step's `after`, for a document whose steps are in the order of their lines. What they have there does not count.
pub(crate) fn implied(document: &Document) -> Vec<Vec<&str>> {
    let (steps, blocks) = (document.steps(), document.blocks());
    let mut orders: HashMap<Option<usize>, Order<'_>> = HashMap::new();
    // The latest step that may end the run, and those after it, which all wait for it.
    let (mut end, mut since_end) = (None, HashSet::new());
    let mut all = Vec::with_capacity(steps.len());
    for (index, step) in steps.iter().enumerate() {
        let inner = blocks.members(index).iter().copied().filter(|_| step.is(Construct::For));
        let parts = || [index].into_iter().chain(inner.clone()).map(|part| &steps[part]);
        let named = parts().flat_map(|part| {
            let read = part.references().filter(|(at, wire)| !part.is_own_reply(at, wire));
            read.map(|(_, wire)| wire.step.as_str()).chain(part.frames())
        });
        let sources = named.filter_map(|id| document.step_index(id)).map(|source| document.seen_from(index, source));
        let sources: HashSet<&str> = sources.map(|source| steps[source].id()).collect();
        let level = document.loop_of(index);
        if level.is_none() && parts().any(|part| document.is_end(part)) {
            (end, since_end) = (Some(step.id()), HashSet::new());
        }
        all.push(match step.construct() {
            _ if step.is_output() => Vec::from_iter(end.filter(|_| sources.is_disjoint(&since_end))),
            Some(Construct::EndFor) => Vec::new(),
            _ => {
                since_end.extend(level.is_none().then_some(step.id()));
                // In a `try`, nothing starts until what is above it has gone well.
                let keeps_its_place = document.keeps_its_place(index) || document.try_of(index).is_some();
                orders.entry(level).or_default().place(step.id(), &sources, keeps_its_place)
            }
        });
    }
    all
}
