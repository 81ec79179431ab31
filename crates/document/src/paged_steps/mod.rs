//! Steps that call a paged tool: which of them get all pages.

mod reads;

use std::collections::HashSet;

use planwire_value::{Path, schema::Kind};
use serde_json::Value;

pub use self::reads::Reads;
use crate::pagination::{By, Pagination, names::may_ask_for_page, recognise};
use crate::step::Pages;
use crate::{Document, Step, Tool};

/// Gives all pages to the calls in `steps`, which are to replace those of `before`. A step that read one page there
/// without saying so keeps that meaning, also under a new id. `before` gives the tools too.
pub fn read_whole(steps: &mut [Value], before: &Document) {
    let written: Vec<Step> =
        steps.iter().map(|json| Step::new(json.as_object().cloned().unwrap_or_default())).collect();
    let ids: HashSet<&str> = written.iter().map(Step::id).collect();
    for (index, (json, step)) in steps.iter_mut().zip(&written).enumerate() {
        let renamed = || before.steps().get(index).filter(|old| !ids.contains(old.id()));
        if !before.step(step.id()).or_else(renamed).is_some_and(|old| before.stays_one_page(old, step)) {
            before.give_all_pages(json);
        }
    }
}

impl Document {
    /// The tool's own `paging`, or for an HTTP tool without that key, what its schemas suggest.
    pub fn paging_of(&self, tool: &Tool) -> Option<Pagination> {
        if tool.keys().paging.is_some() {
            return tool.paging();
        }
        // This is asked on every check, and a look at the arguments spares most tools that at their replies.
        let arguments = tool.http_method().map(|_| self.schema(tool.input_schema()).fields())?;
        let may_page = arguments.iter().any(|argument| may_ask_for_page(argument.name));
        may_page.then(|| recognise(tool.json(), self.field("definitions"), false))?
    }

    fn chooses_page(&self, step: &Step) -> bool {
        let paging = self.tool(step.name()).and_then(|tool| self.paging_of(tool));
        paging.is_some_and(|paging| paging.chosen_page(step.args()).is_some())
    }

    fn stays_one_page(&self, old: &Step, new: &Step) -> bool {
        let says_nothing = !old.has(Pages::KEY) && !old.repeats();
        old.name() == new.name() && says_nothing && !self.chooses_page(old)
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
            let is_text = arg.schema.kind() == Some(Kind::String);
            if step["args"].is_object() || step["args"].is_null() {
                Path::arg(arg.name).set(step, if is_text { first.to_string().into() } else { first.into() });
            }
        }
    }
}
