//! Going into the body of a `workflow` tool and out again. The open body is view state, and is never saved.

use std::collections::HashMap;

use leptos::prelude::*;
use planwire_document::{Document, Edit, Tool};

use super::{Editor, Selection};
use crate::vocabulary::Tone;

/// The body of the last of `trail`, or with none the whole document.
pub(super) fn shown_part(whole: &Document, trail: &[String]) -> Document {
    trail.last().and_then(|name| body(whole, name)).unwrap_or_else(|| whole.clone())
}

fn body(whole: &Document, name: &str) -> Option<Document> {
    whole.body_of(whole.declared_tool(name)?)
}

impl Editor {
    /// The editor as the canvas and the inspector see it. While a body is open, its `content`, `diagnostics` and
    /// `document` are that body's, and its edits go there.
    pub fn shown(self) -> Self {
        let super::Part { document, content, diagnostics } = self.shown_part;
        Self { document, content, diagnostics, follows_trail: true, ..self }
    }

    /// The name of the tool whose body is open. Tracked.
    pub fn open_tool(self) -> Option<String> {
        self.trail.read().last().cloned()
    }

    /// `edit`, which is meant for what the canvas shows, as an edit of the whole document.
    pub(super) fn aimed_at_shown(self, edit: Edit) -> Edit {
        match untrack(|| self.open_tool()) {
            Some(tool) => Edit::Inside { tool, edit: Box::new(edit) },
            None => edit,
        }
    }

    /// Shows the body of a `workflow` tool.
    pub fn enter(self, tool: &str) {
        if body(&self.whole_untracked(), tool).is_none() {
            let text =
                format!("`{tool}` cannot be opened, as its `workflow` is faulty. Edit the tool as JSON to mend it.");
            return self.notices.show(Tone::Warning, text);
        }
        let mut trail = self.trail.get_untracked();
        trail.truncate(trail.iter().position(|open| open == tool).unwrap_or(trail.len()));
        trail.push(tool.to_owned());
        self.go_along(trail);
    }

    /// Goes out until `depth` bodies are open, and selects a step that calls the one that was left.
    pub fn leave_to(self, depth: usize) {
        let mut trail = self.trail.get_untracked();
        let Some(left) = trail.get(depth).cloned() else { return };
        trail.truncate(depth);
        self.go_along(trail);
        let content = self.shown_part.content.get_untracked();
        if let Some((key, _)) = content.keyed_steps().find(|(_, step)| step.name() == left) {
            self.shown().select(key);
        }
    }

    /// Shows the last body of `trail` afresh, or with none the main workflow.
    pub fn go_along(self, trail: Vec<String>) {
        self.close_group();
        self.selection.set(Selection::new());
        self.folds.set(HashMap::new());
        self.trail.set(trail);
        self.visit.update(|visit| *visit += 1);
        self.look_afresh();
    }

    /// After a change, follows the open tools through a rename, and leaves one that has gone.
    pub(super) fn mend_trail(self, before: &Document) {
        let (trail, after) = (self.trail.get_untracked(), self.whole_untracked());
        let follow = |name: &String| {
            let renamed = || {
                let place = before.tools().iter().position(|tool| tool.name() == name)?;
                after.tools().get(place).filter(|tool| before.declared_tool(tool.name()).is_none())
            };
            let tool = after.declared_tool(name).or_else(renamed)?;
            after.body_of(tool).map(|_| tool.name().to_owned())
        };
        let mended: Vec<String> = trail.iter().map_while(follow).collect();
        if mended.len() < trail.len() {
            self.go_along(mended);
        } else if mended != trail {
            self.trail.set(mended);
        }
    }

    /// Undo and redo reach everywhere, so one that changes nothing in sight says where it did.
    pub(super) fn tell_if_unseen(self, before: &Document, done: &str) {
        let (open, after) = (untrack(|| self.open_tool()), self.whole_untracked());
        let has_changed = |tool: &&std::sync::Arc<Tool>| {
            let body = &tool.json()["workflow"];
            tool.has_body() && before.declared_tool(tool.name()).is_some_and(|old| old.json()["workflow"] != *body)
        };
        let changed: Vec<&str> = after.tools().iter().filter(has_changed).map(|tool| tool.name()).collect();
        let place = match (open, changed.first(), before.steps() != after.steps()) {
            (Some(open), ..) if changed.contains(&open.as_str()) || before.tool(&open).is_none() => return,
            (Some(_), _, true) => "in the main workflow".to_owned(),
            (_, Some(tool), false) => format!("inside `{tool}`"),
            _ => return,
        };
        self.notices.show(Tone::Info, format!("{done} a change {place}."));
    }
}
