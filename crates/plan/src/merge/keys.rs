//! One step of a workflow with what the model has written for it. Its order is settled elsewhere.

use indexmap::IndexSet;
use planwire_document::{Document, Step, pin::PIN, step::Pages};
use serde_json::{Map, Value};

use crate::pairing::means_the_same;

pub(super) struct Rewrite<'a> {
    /// The workflow as it is, with all the tools on offer.
    pub document: &'a Document,
    pub old: &'a Step,
    pub new: &'a Step,
    pub is_removed: &'a dyn Fn(&str) -> bool,
}

impl Rewrite<'_> {
    /// The reply decides whether and how often the step runs. An option that it leaves out stays, since models forget
    /// them, and goes if it is `null`.
    pub fn merged(&self, notes: &mut Vec<String>) -> Step {
        let (Self { old, new, .. }, empty) = (self, Map::new());
        let written = new.json().as_object().unwrap_or(&empty);
        let mut fields = old.json().as_object().unwrap_or(&empty).clone();
        fields.retain(|key, value| written.contains_key(key) || value.is_null() || self.outlasts_omission(key));
        for key in ["approve", "repeat"] {
            if fields.get(key).is_some_and(|value| *value != false && !value.is_null()) && !written.contains_key(key) {
                notes.push(format!("The model left out `{key}` of `{}`. It is kept.", old.id()));
            }
        }
        for (key, value) in written.iter().filter(|(key, _)| !["id", "args", "after", PIN].contains(&key.as_str())) {
            if fields.get(key).is_some_and(|held| means_the_same(held, value)) {
                continue;
            }
            match value {
                Value::Null => fields.shift_remove(key),
                _ => fields.insert(key.clone(), value.clone()),
            };
        }
        if !means_the_same(old.args(), new.args()) {
            fields.insert("args".to_owned(), with_old_spelling(old.args(), new.args()));
        }
        let step = if new.name() == old.name() { Step::new(fields) } else { Step::new(fields).with_id(old.id()) };
        if self.pages_anew() { step.edited(|json| self.document.give_all_pages(json)) } else { step }
    }

    /// Whether the model has changed which pages are read: by the tool, by a page's argument, by a new `repeat`, or by
    /// leaving out both `"one"` and the size, which is how a plan asks for all. If not, the step reads as many as it did.
    fn pages_anew(&self) -> bool {
        let Self { document, old, new, .. } = self;
        let paging = document.tool(new.name()).and_then(|tool| document.paging_of(tool));
        let page = |step: &Step| {
            let at = paging.as_ref().and_then(|paging| paging.chosen_page(step.args()));
            at.and_then(|at| at.get(step.args())).cloned().unwrap_or_default()
        };
        let [repeated, repeats] = [old, new].map(|step| step.repeats());
        let has_size =
            paging.as_ref().and_then(|it| it.size_argument()).is_some_and(|name| !new.args()[name].is_null());
        let asks_for_all = !new.has(Pages::KEY) && page(new).is_null() && !has_size;
        let lifts_one = old.keys().pages == Some(Pages::One) && asks_for_all;
        lifts_one || new.name() != old.name() || !means_the_same(&page(old), &page(new)) || (repeats && !repeated)
    }

    fn outlasts_omission(&self, key: &str) -> bool {
        let Self { old, new, .. } = self;
        let is_same_tool = new.name() == old.name();
        let reads_removed = old.references().any(|(at, read)| at.is_under(key) && (self.is_removed)(&read.step));
        match key {
            "when" | "unless" | "for_each" => false,
            "concurrency" => new.is_loop() || !old.is_loop(),
            "paired" => new.is_loop(),
            // Paging is a way to call this one tool, and polling is a loop.
            "repeat" => {
                let pages = old.keys().paging().is_some();
                pages && is_same_tool && !new.is_loop() && !reads_removed
            }
            Pages::KEY => !self.pages_anew(),
            PIN => is_same_tool,
            _ => true,
        }
    }
}

/// The `new` arguments, with those that mean the same as they were written before.
fn with_old_spelling(old: &Value, new: &Value) -> Value {
    let (Some(old), Some(new)) = (old.as_object(), new.as_object()) else { return new.clone() };
    let keys: IndexSet<&String> = old.keys().chain(new.keys()).collect();
    let value = |key: &String| {
        let new = new.get(key)?;
        Some((key.clone(), old.get(key).filter(|old| means_the_same(old, new)).unwrap_or(new).clone()))
    };
    keys.into_iter().filter_map(value).collect()
}
