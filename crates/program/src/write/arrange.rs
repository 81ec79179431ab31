//! Which steps get lines, in which blocks, and in which order: as they are listed, but each below what it needs.

use std::collections::{HashMap, HashSet};

use planwire_builtin::Construct;
use planwire_document::Document;
use planwire_value::Path;

pub(super) struct Outline {
    /// Every step, as the text has them.
    pub order: Vec<usize>,
    /// By frame, the steps that begin a statement in it.
    blocks: HashMap<Option<usize>, Vec<usize>>,
    /// By reader, the expressions that stand in its line.
    values: HashMap<usize, Vec<usize>>,
    hosted: HashSet<usize>,
    /// By `if` or `try`, its `except` and its `else`.
    partners: HashMap<usize, Vec<(Construct, usize)>>,
}

impl Outline {
    pub fn of(document: &Document) -> Self {
        let (steps, blocks) = (document.steps(), document.blocks());
        let mut outline = Self {
            order: Vec::new(),
            blocks: HashMap::new(),
            values: HashMap::new(),
            hosted: HashSet::new(),
            partners: HashMap::new(),
        };
        // The step in whose statement each step stands.
        let mut hosts = Vec::from_iter(0..steps.len());
        for (value, reader) in sole_readers(document) {
            hosts[value] = reader;
            outline.hosted.insert(value);
            outline.values.entry(reader).or_default().push(value);
        }
        for (index, step) in steps.iter().enumerate() {
            let is_end = blocks.parent(index).filter(|frame| document.end_of(*frame) == Some(index));
            if let Some((kind, partner)) =
                step.construct().zip(document.partner(index)).filter(|(kind, it)| outline.partner(*it, *kind).is_none())
            {
                outline.partners.entry(partner).or_default().push((kind, index));
                hosts[index] = partner;
            }
            hosts[index] = is_end.unwrap_or(hosts[index]);
        }
        // By statement, those of its own block that anything in it needs.
        let trail = |index: usize| std::iter::successors(Some(hosts[index]), |step| Some(hosts[blocks.parent(*step)?]));
        let mut needs = vec![Vec::new(); steps.len()];
        for (index, step) in steps.iter().enumerate() {
            for source in step.dependencies().filter_map(|id| document.step_index(id)) {
                let met = trail(index)
                    .find_map(|own| Some((own, trail(source).find(|it| blocks.parent(*it) == blocks.parent(own))?)));
                met.into_iter().for_each(|(own, other)| needs[own].push(other));
            }
        }
        needs.iter_mut().for_each(|sources| sources.sort_unstable_by_key(|source| std::cmp::Reverse(*source)));
        let (outputs, others): (Vec<_>, Vec<_>) =
            (0..steps.len()).filter(|it| hosts[*it] == *it).partition(|it| steps[*it].is_output());
        // Where ids repeat, their order says which step a reference means.
        let has_namesakes = document.keyed_steps().any(|(key, step)| **key != *step.id());
        let mut roots = [others, outputs].concat();
        if has_namesakes {
            roots.sort_unstable();
            needs.iter_mut().for_each(Vec::clear);
        }
        let mut is_seen = vec![false; steps.len()];
        for root in roots {
            let mut open = Vec::from_iter((!std::mem::replace(&mut is_seen[root], true)).then_some(root));
            while let Some(&step) = open.last() {
                match needs[step].pop() {
                    Some(source) => open.extend((!std::mem::replace(&mut is_seen[source], true)).then_some(source)),
                    None => outline.blocks.entry(blocks.parent(step)).or_default().extend(open.pop()),
                }
            }
        }
        outline.list(document, None);
        outline
    }

    fn list(&mut self, document: &Document, frame: Option<usize>) {
        for statement in self.block(frame).to_vec() {
            self.order.extend(self.values.get(&statement).into_iter().flatten());
            let partners = [Construct::Except, Construct::Else].map(|kind| self.partner(statement, kind));
            for step in [statement].into_iter().chain(partners.into_iter().flatten()) {
                self.order.push(step);
                self.list(document, Some(step));
                self.order.extend(document.end_of(step));
            }
        }
    }

    pub fn block(&self, frame: Option<usize>) -> &[usize] {
        self.blocks.get(&frame).map_or(&[], Vec::as_slice)
    }

    pub fn values_of(&self, reader: usize) -> &[usize] {
        self.values.get(&reader).map_or(&[], Vec::as_slice)
    }

    pub fn is_in_line(&self, value: usize) -> bool {
        self.hosted.contains(&value)
    }

    pub fn partner(&self, of: usize, kind: Construct) -> Option<usize> {
        self.partners.get(&of)?.iter().find(|(own, _)| *own == kind).map(|(_, partner)| *partner)
    }
}

/// Each expression that is all of one argument and read nowhere else, with the step that has that argument.
fn sole_readers(document: &Document) -> Vec<(usize, usize)> {
    let mut readers = std::collections::BTreeMap::new();
    for (reader, step) in document.steps().iter().enumerate() {
        for (at, wire) in step.references().filter(|(_, wire)| document.is_value(&wire.step)) {
            let Some(value) = document.step_index(&wire.step) else { continue };
            let is_all =
                wire.path == Path::default() && at.get(step.json()).is_some_and(|written| *written == wire.source());
            let is_call = step.construct().is_none_or(|it| it == Construct::Return);
            let fits = is_all && is_call && document.blocks().parent(value) == document.blocks().parent(reader);
            readers.entry(value).and_modify(|only| *only = None).or_insert(fits.then_some(reader));
        }
    }
    readers.into_iter().filter_map(|(value, reader)| Some((value, reader?))).collect()
}
