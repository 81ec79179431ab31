//! Edits to the document's top level: its fields, tools and layout.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value;

use super::{EditError, check_depth, entries};
use crate::{Document, Position, Tool};

/// Where a new field goes. Fields that are already written keep their places.
const FIELD_ORDER: [&str; 10] = [
    "planwire",
    "name",
    "task",
    "triggers",
    "input_schema",
    "output_schema",
    "tools",
    "definitions",
    "steps",
    "layout",
];

impl Document {
    pub(super) fn set_field(&mut self, key: &str, value: Option<Value>) -> Result<(), EditError> {
        if ["planwire", "steps", "tools", "layout"].contains(&key) {
            return Err(EditError::Protected(key.to_owned()));
        }
        if key == "triggers" {
            self.lay_out_triggers_as(value.as_ref());
        }
        match value {
            Some(value) => {
                check_depth(1, &value)?;
                self.make_room_for(key);
                self.fields.insert(key.to_owned(), Arc::new(value));
            }
            None => drop(self.fields.shift_remove(key)),
        }
        Ok(())
    }

    pub(super) fn put_tools(&mut self, new: &[Value]) -> Result<(), EditError> {
        let new = entries("tools", new)?.into_iter().map(|fields| Arc::new(Tool::new(fields)));
        let mut unplaced: IndexMap<String, Option<Arc<Tool>>> =
            new.map(|tool| (tool.name().to_owned(), Some(tool))).collect();
        let replace = |old: &Arc<Tool>| unplaced.get_mut(old.name()).and_then(Option::take).unwrap_or(old.clone());
        let mut tools: Vec<Arc<Tool>> = self.tools().iter().map(replace).collect();
        tools.extend(unplaced.into_values().flatten());
        if !tools.is_empty() {
            self.make_room_for("tools");
        }
        self.set_tools(tools);
        Ok(())
    }

    pub(super) fn move_nodes(&mut self, positions: &[(String, Position)]) -> Result<(), EditError> {
        for (key, position) in positions {
            if !position.iter().all(|coordinate| coordinate.is_finite()) {
                return Err(EditError::Protected("layout".to_owned()));
            }
            self.make_room_for("layout");
            Arc::make_mut(&mut self.layout).insert(key.as_str().into(), *position);
        }
        Ok(())
    }

    fn make_room_for(&mut self, key: &str) {
        if self.fields.contains_key(key) {
            return;
        }
        let later = FIELD_ORDER.iter().skip_while(|known| **known != key);
        let index = later.filter_map(|known| self.fields.get_index_of(*known)).min().unwrap_or(self.fields.len());
        self.fields.shift_insert(index, key.to_owned(), Arc::default());
    }
}
