//! Workflow tools and agents on the canvas: making one, opening it, and going back out.

use leptos::prelude::*;
use planwire_check::{group, new_workflow_tool};
use planwire_document::{Document, Edit, fresh_id};
use planwire_graph::scene;
use serde_json::json;

use super::Stage;
use crate::vocabulary::Tone;

/// A new agent under a free name, and that name.
pub fn new_agent(document: &Document) -> (Edit, String) {
    let name = fresh_id("agent", |name| document.tool(name).is_some() || document.step(name).is_some());
    let input = json!({"type": "object", "properties": {"message": {"type": "string"}}, "required": ["message"]});
    let tool = json!({"name": name, "input_schema": input, "agent": {"instructions": "", "tools": []}});
    (Edit::PutTools { tools: vec![tool] }, name)
}

impl Stage {
    pub fn group_selection(self) {
        let (editor, mut document) = (self.editor, self.editor.document_untracked());
        // So that the new step takes the place of its members, also where they were laid out automatically.
        if let Some(pinning) = editor.scene.with_untracked(|scene| scene.pinning()) {
            _ = document.apply(&pinning);
        }
        match group(&document, editor.selection.get_untracked().iter().map(String::as_str)) {
            Ok(grouped) if editor.apply(grouped.edit.clone()) => self.go_to(&grouped.name),
            Ok(_) => {}
            Err(reason) => editor.notices.show(Tone::Warning, reason),
        }
    }

    pub fn add_workflow_tool(self) {
        let new = new_workflow_tool(&self.editor.document_untracked(), self.free_place().position());
        if self.editor.apply(new.edit) {
            self.enter(&new.name);
        }
    }

    pub fn add_agent(self) {
        let document = self.editor.document_untracked();
        let (declaring, name) = new_agent(&document);
        let (adding, key) = scene::adding(&document, &name, self.free_place());
        if self.editor.apply(Edit::Batch { edits: vec![declaring, adding] }) {
            self.let_go();
            self.go_to(&key);
            self.editor.edit_agent(&name);
        }
    }

    /// Opens the body of the selected step's tool, or its agent.
    pub fn open_selection(self) {
        let (document, selection) = (self.editor.document_untracked(), self.editor.selection.get_untracked());
        let tool = selection.last().and_then(|key| document.tool(document.step(key)?.name()));
        match tool {
            Some(tool) if tool.has_body() => self.enter(tool.name()),
            Some(tool) if tool.is_agent() && !self.editor.is_read_only => self.editor.edit_agent(tool.name()),
            _ => self.editor.notices.show(Tone::Info, "Select a step that calls a workflow tool first."),
        }
    }

    fn enter(self, tool: &str) {
        self.editor.enter(tool);
        self.announce(format!("Inside {tool}. Press U to go back."));
        self.focus();
    }

    pub fn go_up(self) {
        let depth = self.editor.trail.read_untracked().len();
        if let Some(outer) = depth.checked_sub(1) {
            self.leave_to(outer);
        }
    }

    pub fn leave_to(self, depth: usize) {
        self.editor.leave_to(depth);
        let place = untrack(|| self.editor.open_tool());
        self.announce(format!("Back in {}", place.as_deref().unwrap_or("the main workflow")));
        self.focus();
    }
}
