//! Steps that call a paged tool: which of them get all pages, and how much of a list the others read.

use serde_json::Value;

use super::{
    By,
    names::{self, is_in},
};
use crate::{
    control::Pages,
    document::{Document, Step},
    path::{Path, Segment},
    reference::Channel,
};

/// Gives all pages to each new call of a paged tool that asks for no page of its own. A step that `before` has under
/// the same id and tool is not new, and keeps its meaning. `before` also gives the tools.
pub fn read_whole(steps: &mut [Value], before: &Document) {
    for json in steps {
        let Some(step) = json.as_object().cloned().map(Step::new) else { continue };
        match before.step(step.id()) {
            Some(old) if old.name() == step.name() => {}
            Some(old) if !old.json()[Pages::KEY].is_null() && !before.is_paged(&step) => {
                Path::key(Pages::KEY).remove(json);
            }
            _ => before.give_all_pages(json),
        }
    }
}

impl Document {
    fn is_paged(&self, step: &Step) -> bool {
        self.tool(step.name()).is_some_and(|tool| self.paging_of(tool).is_some())
    }

    /// Makes a step that has just been written read all pages, unless it says how it pages or which page it wants.
    /// A tool without `paging` is left alone, so that a stored list of steps with its tools keeps its meaning.
    pub fn give_all_pages(&self, step: &mut Value) {
        let Some(tool) = step["name"].as_str().and_then(|name| self.tool(name)) else { return };
        let Some(paging) = tool.paging() else { return };
        let has_own_way = !step[Pages::KEY].is_null() || !step["repeat"].is_null();
        if has_own_way || paging.chosen_page(&step["args"]).is_some() {
            return;
        }
        step[Pages::KEY] = Pages::ALL.into();
        let arguments = self.schema(tool.input_schema()).fields();
        let required = arguments.iter().find(|field| field.required && paging.arguments().contains(&field.name));
        if let (Some(arg), By::Page | By::Offset) = (required, paging.by) {
            let first = paging.first.unwrap_or(i64::from(paging.by == By::Page));
            let is_text = arg.schema.kind() == Some(crate::schema::Kind::String);
            if step["args"].is_object() || step["args"].is_null() {
                Path::arg(arg.name).set(step, if is_text { first.to_string().into() } else { first.into() });
            }
        }
    }
}

/// The places in one reply of a step that other steps read.
#[derive(Debug, Clone, Default)]
pub(crate) struct Reads(pub(super) Vec<Path>);

impl Reads {
    pub fn of(document: &Document, step: &Step) -> Self {
        let wires = document.steps().iter().flat_map(|reader| reader.references()).map(|(_, wire)| wire);
        let wires = wires.filter(|wire| wire.step == step.id() && wire.channel == Channel::Output);
        // The first segment after a loop picks one of its replies.
        Self(wires.map(|wire| Path(wire.path.0.iter().skip(usize::from(step.is_loop())).cloned().collect())).collect())
    }

    /// Whether `reply`, which was gathered for these, also has all that `others` read.
    pub fn cover(&self, others: &Self, reply: &Value) -> bool {
        let takes_all = |path: &Path| {
            names::of(path).len() == path.0.len()
                && path.get(reply).is_none_or(|held| held.is_array() || held.is_object())
        };
        self.0.is_empty() || self.0.iter().any(takes_all) || others.0.iter().all(|path| self.0.contains(path))
    }

    /// Whether they are only the first item or the total, which the first page has.
    pub fn fit_first_page(&self) -> bool {
        let fits = |path: &Path| match path.0.iter().find(|segment| matches!(segment, Segment::Index(_))) {
            Some(index) => *index == Segment::Index(0),
            None => is_in(names::TOTAL, &names::last(path)),
        };
        !self.0.is_empty() && self.0.iter().all(fits)
    }
}
