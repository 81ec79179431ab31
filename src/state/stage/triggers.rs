//! Adding triggers: one of each kind, and the ready-made ones of the workflow's and the catalog's tools.

use std::sync::Arc;

use leptos::prelude::*;
use planwire_document::trigger::{self, Kind, place, starter};
use planwire_document::{Document, Edit, Tool, catalog};
use planwire_graph::{geometry::Point, triggers};
use serde_json::Value;

use super::{GRIP, Stage};
use crate::browser::zones::own_zone;
use crate::state::{Choice, catalog::Catalog};
use crate::vocabulary::icons::trigger_icon;

const KINDS: [(Kind, &str); 5] = [
    (Kind::Schedule, "A trigger for set times, such as every weekday at 8, or a cron line."),
    (Kind::Webhook, "A trigger that another service calls, with an HTTP request."),
    (Kind::Form, "A trigger that people fill in, on a page of its own."),
    (Kind::Poll, "A trigger that watches a tool's list, and runs for each new item."),
    (Kind::Failure, "A trigger that follows an error in another workflow."),
];

/// A trigger that can be added.
#[derive(Clone)]
pub struct NewTrigger {
    pub kind: Option<Kind>,
    pub title: String,
    pub about: String,
    ready_made: Option<ReadyMade>,
}

#[derive(Clone)]
struct ReadyMade {
    tool: Arc<Tool>,
    /// Its place among the tool's offers.
    rank: usize,
    /// `None` for a tool of the workflow.
    source: Option<Document>,
}

impl NewTrigger {
    pub fn kinds() -> Vec<Self> {
        let new = |(kind, about): (Kind, &str)| Self {
            kind: Some(kind),
            title: triggers::name(Some(kind)).to_owned(),
            about: about.to_owned(),
            ready_made: None,
        };
        KINDS.map(new).into()
    }

    /// The kinds, and then the ready-made ones. Tracked.
    pub fn all(workflow: &Document, catalog: Catalog) -> Vec<Self> {
        let mut all = Self::kinds();
        let mut offer = |tool: &Arc<Tool>, source: Option<&Document>| {
            for (rank, offer) in tool.offers().iter().enumerate() {
                let kind = triggers::kind_of(&offer.entry(tool));
                let app = catalog::source_of(tool).or(source.and_then(Document::name));
                all.push(Self {
                    kind,
                    title: format!("{}: {}", app.unwrap_or(tool.name()), offer.title),
                    about: format!("A ready-made trigger, by {}.", triggers::name(kind).to_lowercase()),
                    ready_made: Some(ReadyMade { tool: tool.clone(), rank, source: source.cloned() }),
                });
            }
        };
        workflow.tools().iter().for_each(|tool| offer(tool, None));
        for (source, tools) in catalog.on_offer(workflow) {
            tools.iter().for_each(|tool| offer(tool, Some(&source)));
        }
        all
    }

    fn adding(&self, document: &Document) -> Option<Edit> {
        let Some(ReadyMade { tool, rank, source }) = &self.ready_made else {
            return Some(trigger::adding(document, starter::entry(document, self.kind?, &own_zone()), None));
        };
        let copy = source.as_ref().map(|source| catalog::merge(document, source, [tool.as_ref()]));
        let mut wide = document.clone();
        // A copy that is refused is reported when the whole edit is.
        _ = copy.as_ref().map(|copy| wide.apply(&copy.edit));
        let name = copy.as_ref().and_then(|copy| copy.names.get(tool.name())).map_or(tool.name(), String::as_str);
        // The copy may have another name, and so may the definitions that its schemas use.
        let tool = wide.declared_tool(name).unwrap_or(tool);
        let offer = tool.offers().get(*rank)?;
        let entry = starter::with_free_path(&wide, offer.entry(tool));
        let adding = trigger::adding(&wide, entry, offer.input_schema.clone().map(Value::from));
        Some(Edit::Batch { edits: copy.map(|copy| copy.edit).into_iter().chain([adding]).collect() })
    }
}

impl Stage {
    /// Adds it where it is dropped, or else beside Input. Only the main workflow has triggers, so a body is left first.
    pub fn add_trigger(self, new: &NewTrigger, at: Option<Point>) {
        let at = at.filter(|_| self.editor.trail.read_untracked().is_empty());
        self.editor.leave_to(0);
        let document = self.editor.document_untracked();
        let (Some(adding), key) = (new.adding(&document), place::key(document.trigger_entries().len())) else { return };
        let positions = Vec::from_iter(at.map(|at| (key.clone(), (at - GRIP).position())));
        if !self.editor.apply(Edit::Batch { edits: vec![adding, Edit::Move { positions }] }) {
            return;
        }
        self.editor.shows_inspector.set(true);
        self.choose_node(&key, false);
        self.focus();
        self.announce(format!("{} added", new.title));
        // It is where the workflow starts, which is what the first view shows.
        if at.is_some() { self.let_go() } else { self.editor.look_afresh() }
    }

    pub fn trigger_choices(self, catalog: Catalog) -> Vec<Choice> {
        let choice = |new: NewTrigger| {
            let (icon, title) = (trigger_icon(new.kind), format!("Add a trigger: {}", new.title));
            Choice::new(icon, title, new.about.clone(), move || self.add_trigger(&new, None))
        };
        untrack(|| NewTrigger::all(&self.editor.whole_and_body().0, catalog)).into_iter().map(choice).collect()
    }
}
