//! Undo and redo, as snapshots on top of [`Document::apply`].

use std::collections::VecDeque;

use crate::{Document, Edit, deletion, edit::EditError, rename};

const MAX_UNDO_STEPS: usize = 200;

#[derive(Debug, Clone, Default)]
pub struct History {
    past: VecDeque<Document>,
    present: Document,
    future: Vec<Document>,
    /// Names the run of edits, such as typing in one field, that the latest undo step is still collecting.
    open_group: Option<String>,
}

impl History {
    pub fn new(document: Document) -> Self {
        Self { present: document, ..Self::default() }
    }

    pub fn document(&self) -> &Document {
        &self.present
    }

    /// Makes the edit one undo step, with all that follows from a rename in it, and says whether it changed anything.
    /// Consecutive edits with the same `group` share a step until [`Self::close_group`].
    pub fn apply(&mut self, edit: &Edit, group: Option<&str>) -> Result<bool, EditError> {
        self.apply_after(None, edit, group)
    }

    /// As [`Self::apply`], with a `preparation` that joins the undo step and is dropped if the edit changes nothing.
    pub fn apply_after(
        &mut self,
        preparation: Option<&Edit>,
        edit: &Edit,
        group: Option<&str>,
    ) -> Result<bool, EditError> {
        let mut prepared = self.present.clone();
        preparation.map(|preparation| prepared.apply(preparation)).transpose()?;
        let mut edited = prepared.clone();
        edited.apply(edit)?;
        rename::complete(&prepared, &mut edited)?;
        deletion::forget_unnamed(&prepared, &mut edited)?;
        // The layout of a body is in its tool.
        let same_tools = || std::ptr::eq(edited.tools(), prepared.tools()) || edited.tools() == prepared.tools();
        if edited.same_but_for_layout(&prepared) && edited.layout == prepared.layout && same_tools() {
            return Ok(false);
        }
        let before = std::mem::replace(&mut self.present, edited);
        if group.is_none() || group != self.open_group.as_deref() {
            self.past.push_back(before);
        }
        if self.past.len() > MAX_UNDO_STEPS {
            self.past.pop_front();
        }
        self.open_group = group.map(str::to_owned);
        self.future.clear();
        Ok(true)
    }

    /// [`Document::forget_types`], for all that undo and redo can bring back too.
    pub fn forget_types(&mut self) {
        self.past.iter_mut().chain([&mut self.present]).chain(&mut self.future).for_each(Document::forget_types);
    }

    pub fn close_group(&mut self) {
        self.open_group = None;
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn undo(&mut self) -> bool {
        self.close_group();
        self.past.pop_back().map(|before| self.future.push(std::mem::replace(&mut self.present, before))).is_some()
    }

    pub fn redo(&mut self) -> bool {
        self.close_group();
        self.future.pop().map(|after| self.past.push_back(std::mem::replace(&mut self.present, after))).is_some()
    }
}
