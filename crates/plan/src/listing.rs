//! Tools and their types as the text of a prompt, within a budget of bytes. Nothing is written twice.

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexMap;
use planwire_document::{Document, Tool};

use crate::signature::{self, Detail, Named, Style, Written};

/// A result that is shorter than this is no longer than a name and its definition.
const SHORTEST_NAMED: usize = 120;
// Notes and types are added in the order of their tools. These come so many places later.
const NESTED_TYPE_DELAY: usize = 8;
const WRITE_RESULT_DELAY: usize = 12;
const TYPES_HEADING: &str = "Types (a field with no type is a string):";

/// What one conversation has shown so far.
pub(super) struct Listing<'a> {
    catalog: &'a Document,
    /// Gives every long result a name, so that it can be left out. Otherwise only those that tools share get one.
    is_sparing: bool,
    shown: IndexMap<&'a str, (&'a Tool, Detail)>,
    /// Each type that has been named, and in what detail it has been written out.
    types: HashMap<String, (Named<'a>, Option<Detail>)>,
    /// The names made up for results, by their text.
    results: HashMap<String, Named<'a>>,
    notes: HashSet<String>,
}

/// What is to be written.
#[derive(Default, Clone)]
pub(super) struct Wish<'a> {
    /// Best first.
    pub tools: Vec<&'a Tool>,
    /// How many of the first are written whatever they cost.
    pub required: usize,
    pub types: Vec<String>,
}

/// Signatures, each with its tool, and the types to follow them.
pub(super) struct Section<'a> {
    pub signatures: Vec<(&'a Tool, String)>,
    types: Vec<String>,
}

enum Work<'a> {
    Notes(usize),
    Type(Named<'a>, Detail),
}

/// What is still to be added, the most useful first.
#[derive(Default)]
struct Agenda<'a> {
    items: BTreeMap<(usize, usize), Work<'a>>,
    count: usize,
}

impl<'a> Agenda<'a> {
    fn add(&mut self, place: usize, work: Work<'a>) {
        self.count += 1;
        self.items.insert((place, self.count), work);
    }

    fn add_types(&mut self, place: usize, mentions: Vec<Named<'a>>) {
        mentions.into_iter().for_each(|named| self.add(place, Work::Type(named, Detail::Brief)));
    }
}

impl<'a> Listing<'a> {
    pub fn new(catalog: &'a Document, is_sparing: bool) -> Self {
        let (shown, types, results, notes) = Default::default();
        Self { catalog, is_sparing, shown, types, results, notes }
    }

    pub fn shown(&self) -> impl Iterator<Item = &'a Tool> {
        self.shown.values().map(|(tool, _)| *tool)
    }

    pub fn detail_of(&self, tool: &Tool) -> Option<Detail> {
        self.shown.get(tool.name()).map(|(_, detail)| *detail)
    }

    pub fn has_type(&self, name: &str) -> bool {
        self.types.contains_key(name)
    }

    /// Whether some note or type has been left out.
    pub fn is_abridged(&self) -> bool {
        self.shown.values().any(|(_, detail)| *detail == Detail::Brief)
            || self.types.values().any(|(_, detail)| detail.is_none())
    }

    /// Brief signatures take up to `for_signatures` bytes, and their notes and types the rest of `room`.
    pub fn write(&mut self, wish: &Wish<'a>, for_signatures: usize, room: usize) -> Section<'a> {
        let (mut section, mut agenda) = (Section { signatures: Vec::new(), types: Vec::new() }, Agenda::default());
        for (named, _) in wish.types.iter().filter_map(|name| self.types.get(name)) {
            agenda.add(0, Work::Type(named.clone(), Detail::Full));
        }
        let mut used = TYPES_HEADING.len();
        for (rank, &tool) in wish.tools.iter().enumerate() {
            if self.detail_of(tool) == Some(Detail::Full) {
                // Its result may still be only a name.
                agenda.add_types(rank, self.signature(tool, Detail::Brief, &wish.tools).mentions);
                continue;
            }
            let brief = self.signature(tool, Detail::Brief, &wish.tools);
            if rank >= wish.required && used + brief.text.len() >= for_signatures {
                continue;
            }
            used += brief.text.len() + 1;
            let place = section.signatures.len();
            self.note_written(&brief);
            self.shown.insert(tool.name(), (tool, Detail::Brief));
            section.signatures.push((tool, brief.text));
            agenda.add(place, Work::Notes(place));
            agenda.add_types(place + if tool.is_read_only() { 0 } else { WRITE_RESULT_DELAY }, brief.mentions);
        }
        while let Some(((place, _), work)) = agenda.items.pop_first() {
            let (written, freed) = match &work {
                Work::Notes(at) => {
                    let (tool, brief) = &section.signatures[*at];
                    (self.signature(tool, Detail::Full, &wish.tools), brief.len() + 1)
                }
                Work::Type(named, detail) if self.types.get(&named.name).and_then(|it| it.1) >= Some(*detail) => {
                    continue;
                }
                Work::Type(named, detail) => (signature::definition(named, *detail), 0),
            };
            let after = used + written.text.len() + 1 - freed;
            if after > room {
                // What was asked for in full may still fit in brief.
                if let Work::Type(named, Detail::Full) = work {
                    agenda.add(place, Work::Type(named, Detail::Brief));
                }
                continue;
            }
            used = after;
            self.note_written(&written);
            agenda.add_types(place + NESTED_TYPE_DELAY, written.mentions);
            match work {
                Work::Notes(at) => {
                    let (tool, text) = &mut section.signatures[at];
                    self.shown.insert(tool.name(), (tool, Detail::Full));
                    *text = written.text;
                }
                Work::Type(named, detail) => {
                    self.types.insert(named.name.clone(), (named, Some(detail)));
                    section.types.push(written.text);
                }
            }
        }
        section
    }

    fn note_written(&mut self, written: &Written<'a>) {
        for named in &written.mentions {
            self.types.entry(named.name.clone()).or_insert_with(|| (named.clone(), None));
        }
        if self.is_sparing {
            self.notes.extend(written.notes.iter().cloned());
        }
    }

    fn signature(&mut self, tool: &'a Tool, detail: Detail, beside: &[&Tool]) -> Written<'a> {
        let result = self.result_name(tool, beside);
        signature::tool(tool, self.catalog, Style { detail, result, said: &self.notes })
    }

    /// A long result that the description left without a name is called after the first tool that gives it.
    fn result_name(&mut self, tool: &'a Tool, beside: &[&Tool]) -> Option<Named<'a>> {
        let schema = self.catalog.schema(Some(tool.output_schema()?));
        let is_shared = || beside.iter().filter(|other| other.output_schema() == tool.output_schema()).count() > 1;
        if signature::named(schema).is_some() || !(self.is_sparing || is_shared()) {
            return None;
        }
        let text = signature::definition(&Named { name: String::new(), schema }, Detail::Brief).text;
        let named = || Named { name: format!("{}_result", tool.name()), schema };
        (text.len() >= SHORTEST_NAMED).then(|| self.results.entry(text).or_insert_with(named).clone())
    }
}

impl Section<'_> {
    /// The signatures under the headings that `heading` gives them, and then the types.
    pub fn text<'h>(&self, heading: impl Fn(&Tool) -> Option<&'h str>) -> String {
        let mut groups: IndexMap<Option<&str>, String> = IndexMap::new();
        for (tool, signature) in &self.signatures {
            let titled = |title: &Option<&str>| title.map(|title| format!("# {title}\n")).unwrap_or_default();
            groups.entry(heading(tool)).or_insert_with_key(titled).extend([signature, "\n"]);
        }
        let types = (!self.types.is_empty()).then(|| format!("{TYPES_HEADING}\n{}\n", self.types.join("\n")));
        groups.into_values().chain(types).collect()
    }
}
