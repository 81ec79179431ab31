//! Where a new plan goes: into the open workflow if that loses nobody's work, and else into a new one.

use leptos::{prelude::*, task::spawn_local};
use planwire_document::{Document, Edit, knowledge::is_searched};
use planwire_plan::Plan;

use super::Planning;
use crate::{state::Shelf, vocabulary::Tone};

/// The fields that are about a workflow's own steps. The others are what a plan was made with, such as its schemas.
const OWN_FIELDS: [&str; 7] = ["name", "task", "planned", "draft", "tests", "notes", "import_notes"];

/// Whether a plan for `task` may take the place of the steps: there are none, or they are an untouched plan for it.
pub fn has_room_for(document: &Document, task: &str) -> bool {
    document.steps().is_empty() || (document.task() == Some(task.trim()) && document.is_as_planned())
}

impl Planning {
    /// Puts a plan in place, with the catalog's tools that it calls, as one undo step, and says whether it could.
    pub(super) fn land(self, plan: &Plan) -> bool {
        let open = self.editor.document_untracked();
        if !has_room_for(&open, plan.document.task().unwrap_or_default()) && !self.move_to_new_workflow(open, plan) {
            return false;
        }
        let has_landed = self.editor.apply(plan.edit_with_tools_for(&self.editor.document_untracked()));
        if has_landed {
            self.editor.leave_to(0);
            self.editor.selection.set(Default::default());
            self.editor.badges.set(Default::default());
            self.editor.look_afresh();
        }
        has_landed
    }

    fn move_to_new_workflow(self, mut document: Document, plan: &Plan) -> bool {
        let removals = OWN_FIELDS.map(|key| Edit::SetField { key: key.to_owned(), value: None });
        let edits = removals.into_iter().chain([Edit::ReplaceSteps { steps: Vec::new() }]).collect();
        if let Err(error) = document.apply(&Edit::Batch { edits }) {
            self.editor.notices.show(Tone::Danger, error);
            return false;
        }
        let shelf = Shelf::of(&self.editor.workflow_id.get_untracked());
        self.library.open_instead(document);
        let id = self.editor.workflow_id.get_untracked();
        self.made_for_plan.set_value(Some(id.clone()));
        if is_searched(&plan.document) {
            spawn_local(async move {
                if let Err(cause) = shelf.copy_to(&id).await {
                    self.editor.notices.show(Tone::Danger, format!("The new workflow lacks some knowledge. {cause}"));
                }
                self.knowledge.reload();
            });
        }
        true
    }
}
