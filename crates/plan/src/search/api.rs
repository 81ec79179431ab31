//! The tools of one API, with what can be told only by comparing them.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::entry::{Entry, Need, address};
use super::terms::{Action, Term, Vocabulary};

pub(super) struct Api<'a> {
    /// What the model calls it. Never its address.
    pub title: String,
    /// The terms by which a task may call it.
    pub names: Vec<Term>,
    pub entries: Vec<Entry<'a>>,
    /// In how many tools' names and paths each term stands.
    uses: HashMap<Term, usize>,
}

impl<'a> Api<'a> {
    pub fn new(title: String, entries: Vec<Entry<'a>>, vocabulary: &mut Vocabulary) -> Self {
        let server = entries.first().map(|entry| address(entry.tool).0).unwrap_or_default();
        let mut names = vocabulary.terms(&format!("{title} {}", server.rsplit('.').nth(1).unwrap_or_default()));
        let generic = vocabulary.terms("api rest web");
        names.retain(|term| !generic.contains(term));
        let mut uses = HashMap::new();
        entries.iter().flat_map(|entry| &entry.own).for_each(|term| *uses.entry(*term).or_default() += 1);
        Self { title, names, entries, uses }
    }

    /// From 0 for a term of no tool's name or path, to 1 for one that all have.
    pub fn commonness(&self, term: Term) -> f64 {
        let uses = self.uses.get(&term).copied().unwrap_or_default();
        (1.0 + uses as f64).ln() / (1.0 + self.entries.len() as f64).ln()
    }

    /// How much of the API is about the tool's subject. What an API is mostly about is what most tasks are about.
    pub fn centrality(&self, entry: &Entry<'_>) -> f64 {
        entry.subject.iter().map(|term| self.commonness(*term)).reduce(f64::min).unwrap_or_default()
    }

    /// The tools that list or search such things, without needing one themselves.
    pub fn suppliers(&self, need: &Need) -> impl Iterator<Item = usize> {
        self.places(|entry| {
            need.thing.iter().all(|term| entry.supplies.contains(term))
                && entry.needs.iter().all(|own| own.thing != need.thing)
        })
    }

    /// The tools that read at the same path, or at the one above it.
    pub fn readers_beside(&self, of: &Entry<'_>) -> impl Iterator<Item = usize> {
        let parent = of.parent_path();
        self.places(move |entry| {
            let is_beside = !entry.path.is_empty() && (entry.path == of.path || Some(entry.path) == parent);
            is_beside && entry.action == Action::Read && !std::ptr::eq(entry.tool, of.tool)
        })
    }

    /// The tools for the parts of the thing at this path, as `/orders/{id}/notes` is for `/orders/{id}`.
    pub fn parts_of(&self, whole: &Entry<'_>) -> impl Iterator<Item = usize> {
        self.places(|entry| {
            whole.path.ends_with('}') && entry.parent_path() == Some(whole.path) && !entry.path.ends_with('}')
        })
    }

    fn places(&self, is_wanted: impl Fn(&Entry<'a>) -> bool) -> impl Iterator<Item = usize> {
        self.entries.iter().enumerate().filter(move |(_, entry)| is_wanted(entry)).map(|(place, _)| place)
    }

    /// One line of about `room` bytes: its size, and what its tools are about, the commonest first.
    pub fn summary(&self, room: usize) -> String {
        let mut topics: IndexMap<&[Term], (&str, usize)> = IndexMap::new();
        for entry in &self.entries {
            topics.entry(&entry.subject).or_insert((&entry.topic, 0)).1 += 1;
        }
        let mut topics: Vec<(&str, usize)> = topics.into_values().collect();
        topics.sort_by_key(|topic| std::cmp::Reverse(topic.1));
        let (mut named, mut used) = (Vec::new(), 0);
        for (topic, _) in topics {
            used += topic.len() + 2;
            if used > room {
                named.push("…");
                break;
            }
            named.push(topic);
        }
        format!("{} ({} tools): {}", self.title, self.entries.len(), named.join(", "))
    }
}
