//! Edits that reach into the bodies of `workflow` tools, and into the lists of agents.

use std::sync::Arc;

use planwire_builtin::LLM;
use planwire_value::Path;
use serde_json::Value;

use super::{EditError, check_depth};
use crate::{Document, Edit, Step, Tool, tool::Body};

/// A tool sits in the document's object and its `tools` list.
const TOOL_DEPTH: usize = 2;

impl Document {
    pub(super) fn edit_inside(&mut self, name: &str, edit: &Edit) -> Result<(), EditError> {
        let before = self.declared_tool(name).and_then(|tool| self.body_of(tool));
        let before = before.ok_or_else(|| EditError::NoBody(name.to_owned()))?;
        let mut body = before.clone();
        body.perform(edit)?;
        // A body is started by its callers, and has nowhere to keep them.
        if body.field("triggers").is_some() {
            return Err(EditError::Protected("triggers".to_owned()));
        }
        if body.shared_field("definitions") != before.shared_field("definitions") {
            self.set_field("definitions", body.field("definitions").cloned())?;
        }
        // The body's tools are the document's, with any that the edit has brought.
        let mut tools = body.tools().to_vec();
        if let Some(tool) = tools.iter_mut().find(|tool| tool.name() == name) {
            *tool = with_body(tool, &body)?;
        }
        self.set_tools(tools);
        Ok(())
    }

    pub(super) fn rename_tool(&mut self, old: &str, new: &str) -> Result<(), EditError> {
        if old == new {
            return Ok(());
        }
        // Under the name of a built-in that is in use, it would take over those calls.
        let is_called = || {
            self.named_tools().any(|name| name == new)
                || self.tools().iter().any(|tool| tool.callees().any(|callee| callee == new))
        };
        if self.tool(new).is_some_and(|other| !other.is_builtin() || is_called()) {
            return Err(EditError::ToolTaken(new.to_owned()));
        }
        let mut tools = self.tools().to_vec();
        for tool in tools.iter_mut().filter(|tool| tool.callees().any(|callee| [old, LLM].contains(&callee))) {
            let Some(mut body) = self.body_of(tool) else { continue };
            let before = body.steps().to_vec();
            body.redirect_calls(old, new)?;
            if body.steps() != before {
                *tool = with_body(tool, &body)?;
            }
        }
        for tool in tools.iter_mut().filter(|tool| tool.name() == old || tool.callees().any(|callee| callee == old)) {
            let mut json = tool.json().clone();
            redirect_agent(&mut json, &|name| (name == old).then_some(new));
            if tool.name() == old {
                json["name"] = new.into();
                keep_server_name(&mut json, old, new);
            }
            *tool = Arc::new(Tool::new(serde_json::from_value(json).unwrap_or_default()));
        }
        self.set_tools(tools);
        self.redirect_polls(old, new)?;
        self.redirect_calls(old, new)
    }

    fn redirect_polls(&mut self, old: &str, new: &str) -> Result<(), EditError> {
        if self.polled_tools().all(|tool| tool != old) {
            return Ok(());
        }
        let mut entries = self.trigger_entries().to_vec();
        entries.iter_mut().filter(|entry| entry["tool"] == old).for_each(|entry| entry["tool"] = new.into());
        self.set_field("triggers", Some(entries.into()))
    }

    fn redirect_calls(&mut self, old: &str, new: &str) -> Result<(), EditError> {
        let describes = |step: &Step| self.calls_builtin(step, LLM) && step.args()["arguments_for"] == old;
        let describers =
            Vec::from_iter(self.keyed_steps().filter(|(_, step)| describes(step)).map(|(key, _)| key.clone()));
        describers.iter().try_for_each(|key| self.set_value(key, &Path::arg("arguments_for"), Some(new.into())))?;
        let callers = self.keyed_steps().filter(|(_, step)| step.name() == old);
        // Last caller first: where ids repeat, a step that takes the new name changes the keys of those after it.
        Vec::from_iter(callers.map(|(key, _)| key.clone())).iter().rev().try_for_each(|key| self.set_tool(key, new))
    }
}

/// An MCP server knows a tool by the name that it has here, unless the binding gives another.
fn keep_server_name(tool: &mut Value, old: &str, new: &str) {
    let Some(mcp) = tool.get_mut("mcp").and_then(Value::as_object_mut) else { return };
    match mcp.get("tool").filter(|name| !name.is_null()) {
        None => drop(mcp.insert("tool".to_owned(), old.into())),
        Some(name) if name == new => drop(mcp.shift_remove("tool")),
        Some(_) => {}
    }
}

/// Gives the tools and handoff targets of an agent their new names.
pub(crate) fn redirect_agent<'a>(tool: &mut Value, renamed: &dyn Fn(&str) -> Option<&'a str>) {
    for list in ["/agent/tools", "/agent/handoff"] {
        for entry in tool.pointer_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
            let name = if entry.is_object() { entry.get_mut("name") } else { Some(entry) };
            if let Some((new, name)) = name.and_then(|name| Some((renamed(name.as_str()?)?, name))) {
                *name = new.into();
            }
        }
    }
}

/// `tool` with the steps, layout, notes and schemas of `body`.
fn with_body(tool: &Tool, body: &Document) -> Result<Arc<Tool>, EditError> {
    let mut alone = body.clone();
    alone.set_tools(Vec::new());
    alone.fields.shift_remove("definitions");
    let (mut written, mut json) = (alone.to_json(), tool.json().clone());
    let schemas = ["input_schema", "output_schema"].map(|key| (key, Path::key(key)));
    for (key, at) in schemas.into_iter().chain(Body::KEYS.iter().map(|&key| (key, Path::key("workflow").join(key)))) {
        match written.get_mut(key).map(Value::take).filter(|value| !value.is_null()) {
            Some(value) => at.set(&mut json, value),
            None => drop(at.remove(&mut json)),
        }
    }
    check_depth(TOOL_DEPTH, &json)?;
    Ok(Arc::new(Tool::new(serde_json::from_value(json).unwrap_or_default())))
}
