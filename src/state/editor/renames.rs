//! Renames: making one, and telling those who keep names outside the document.

use leptos::prelude::*;
use planwire_document::rename::{Leftover, Renamed, leftovers};
use planwire_document::{Document, Edit, edit::EditError};

use super::Editor;
use crate::storage::tab;
use crate::vocabulary::node_name;

/// Is given the workflow's id.
pub(super) type Follower = Box<dyn Fn(&str, &Renamed)>;

impl Editor {
    /// The whole document, and the tool whose body this editor edits. A rename can reach beyond that body.
    pub fn whole_and_body(self) -> (Document, Option<String>) {
        (self.whole_untracked(), untrack(|| self.open_tool()).filter(|_| self.follows_trail))
    }

    /// As [`Self::try_apply`], for an edit of the whole document.
    pub fn try_apply_to_whole(self, edit: Edit, group: Option<&str>) -> Result<(), EditError> {
        Self { follows_trail: false, ..self }.try_apply(edit, group)
    }

    /// After a field's or an option's rename, names the steps whose code still spells `old`. Gives the notice's id.
    pub fn warn_of_leftovers(self, old: &str, new: &str) -> Option<u32> {
        let place = |Leftover { body, step }| match body {
            Some(tool) => format!("`{}` inside `{tool}`", node_name(&step)),
            None => format!("`{}`", node_name(&step)),
        };
        let places = Vec::from_iter(leftovers(&self.whole_untracked(), old, new).into_iter().map(place)).join(", ");
        let text = format!(
            "Text in the Python of {places} still spells `{old}`. If it means what you renamed to `{new}`, change it before you run."
        );
        (!places.is_empty()).then(|| self.notices.warn_until_dismissed(text))
    }

    pub fn on_rename(self, follow: impl Fn(&str, &Renamed) + 'static) {
        self.followers.write_value().push(Box::new(follow));
    }

    /// For any change of a workflow's document: an edit, an undo or a redo, or a version that is restored.
    pub fn follow_renames(self, workflow_id: &str, before: &Document, after: &Document) {
        let Some(renamed) = Renamed::between(before, after) else { return };
        if let Some(mut input) = tab::last_input(workflow_id) {
            renamed.follow_in_input(&mut input);
            tab::set_last_input(workflow_id, Some(&input));
        }
        self.edited_agent.update(|open| open.iter_mut().for_each(|it| it.name = renamed.tool(&it.name).to_owned()));
        self.followers.read_value().iter().for_each(|follow| follow(workflow_id, &renamed));
    }
}
