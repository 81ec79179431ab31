//! Which of a catalog's tools the model is shown: at first, and in answer to what it asks for.

use indexmap::IndexMap;
use planwire_document::{Document, Tool};

use crate::listing::{Listing, Wish};
use crate::search::{Index, Nearness};
use crate::signature::Detail;

/// A catalog with more tools is searched, even where all would fit.
const MOST_SHOWN_WHOLE: usize = 40;
const MOST_SHORTLISTED: usize = 130;
const MOST_FOUND: usize = 10;
// The share of their room that bare signatures may take. The rest is for notes and types.
// In a small room it is the least, since a tool is of little use without its result's fields.
const LEAST_SIGNATURE_SHARE: f64 = 0.45;
const MOST_SIGNATURE_SHARE: f64 = 0.7;
const ROOM_FOR_MOST_SIGNATURES: f64 = 19_000.0;
/// The overview of the catalog takes one part in so many.
const OVERVIEW_PART: usize = 16;

const SEARCHING: &str = "If a tool that you need is not listed, answer with only calls of search_tools(query=\"a few words\"), one for each thing, and you get the tools found. Do that before you call the task impossible or make do with a tool that fits badly.";
const DESCRIBING: &str = "To see more of a tool or a type, answer with only describe(names=[\"name\"]).";

pub(super) struct Offer<'a> {
    catalog: &'a Document,
    pub index: Index<'a>,
    shortlist: Wish<'a>,
}

/// The answer to one search, or to one request for details.
pub(super) struct Found<'a> {
    pub heading: String,
    pub wish: Wish<'a>,
}

/// The tools as the first message gives them.
pub(super) struct Opening<'a> {
    pub text: String,
    pub listing: Listing<'a>,
    /// Whether it has every tool of the catalog.
    pub is_whole: bool,
}

impl<'a> Offer<'a> {
    pub fn new(catalog: &'a Document) -> Self {
        Self { catalog, index: Index::new(catalog), shortlist: Wish::default() }
    }

    pub fn is_large(&self) -> bool {
        self.catalog.offered_tools().count() > MOST_SHOWN_WHOLE
    }

    /// Those that the plan under revision calls come first, and are never left out.
    pub fn choose(&mut self, task: &str, nearness: &Nearness<'_>, keeps_called: bool) {
        let names = self.catalog.named_tools().filter(|_| keeps_called);
        let called = names.filter_map(|name| self.catalog.declared_tool(name));
        let mut tools: IndexMap<&str, &Tool> = called.map(|tool| (tool.name(), &**tool)).collect();
        let required = tools.len().max(1);
        tools.extend(self.index.shortlist(task, nearness).into_iter().take(MOST_SHORTLISTED).map(|it| (it.name(), it)));
        self.shortlist = Wish { tools: tools.into_values().collect(), required, types: Vec::new() };
    }

    /// Whether the tool is among those that the task is likely to need.
    pub fn is_likely(&self, name: &str) -> bool {
        !self.is_large() || self.shortlist.tools.iter().take(MOST_SHOWN_WHOLE).any(|tool| tool.name() == name)
    }

    pub fn search(&mut self, words: &str, nearness: &Nearness<'_>) -> Found<'a> {
        let tools: Vec<&Tool> = self.index.search(words, nearness).into_iter().take(MOST_FOUND).collect();
        let heading =
            format!("{} for \"{words}\"", if tools.is_empty() { "No tool was found" } else { "The nearest tools" });
        Found { heading, wish: Wish { tools, required: 1, types: Vec::new() } }
    }

    /// Any name that is no tool's is taken for a type's.
    pub fn describe(&self, names: &[String]) -> Found<'a> {
        let tools = names.iter().filter_map(|name| self.catalog.tool(name)).map(AsRef::as_ref).collect();
        let types = names.iter().filter(|name| self.catalog.tool(name).is_none()).cloned().collect();
        Found { heading: format!("More on {}", names.join(", ")), wish: Wish { tools, required: 1, types } }
    }

    pub fn opening(&self, room: usize) -> Opening<'a> {
        self.whole(room).unwrap_or_else(|| self.shortlisted(room))
    }

    /// In the catalog's order, so that a server can reuse its work on them from one task to the next.
    fn whole(&self, room: usize) -> Option<Opening<'a>> {
        let tools: Vec<&Tool> =
            (!self.is_large()).then(|| self.catalog.offered_tools().map(AsRef::as_ref).collect())?;
        let mut listing = Listing::new(self.catalog, false);
        let wish = Wish { required: tools.len(), tools, types: Vec::new() };
        let mut text = listing.write(&wish, room, room.saturating_sub(DESCRIBING.len() + 1)).text(|_| None);
        if listing.is_abridged() {
            text.extend([DESCRIBING, "\n"]);
        }
        (text.len() <= room).then_some(Opening { text, listing, is_whole: true })
    }

    fn shortlisted(&self, room: usize) -> Opening<'a> {
        let (count, overview) = (self.catalog.offered_tools().count(), self.index.overview(room / OVERVIEW_PART));
        let closing = format!("\nThese are some of {count} tools, which cover:\n{overview}{SEARCHING} {DESCRIBING}\n");
        let (mut listing, room) = (Listing::new(self.catalog, true), room.saturating_sub(closing.len()));
        let section = listing.write(&self.shortlist, for_signatures(room), room);
        Opening { text: section.text(|tool| self.index.api_of(tool)) + &closing, listing, is_whole: false }
    }

    /// What `listing` has in full already is only named.
    pub fn answer(&self, found: &Found<'a>, listing: &mut Listing<'a>, room: usize) -> String {
        let Found { heading, wish } = found;
        let known = wish.tools.iter().filter(|tool| listing.detail_of(tool) == Some(Detail::Full)).map(|it| it.name());
        let known: Vec<&str> = known.collect();
        let unknown: Vec<&str> = wish.types.iter().map(String::as_str).filter(|name| !listing.has_type(name)).collect();
        let section = listing.write(wish, for_signatures(room), room);
        let mut text = format!("{heading}:\n{}", section.text(|tool| self.index.api_of(tool)));
        for (label, names) in [("Listed above", known), ("There is no tool or type of these names", unknown)] {
            text.extend((!names.is_empty()).then(|| format!("{label}: {}\n", names.join(", "))));
        }
        text
    }
}

fn for_signatures(room: usize) -> usize {
    let share = MOST_SIGNATURE_SHARE * (room as f64 / ROOM_FOR_MOST_SIGNATURES).sqrt();
    (room as f64 * share.clamp(LEAST_SIGNATURE_SHARE, MOST_SIGNATURE_SHARE)) as usize
}
