//! Edits that add, remove and rename steps.

use crate::wording::{self, Wording};
use planwire_builtin::Construct;
use planwire_python_syntax::{names::identifier_for, vocabulary::GLOBALS};
use planwire_value::Path;
use std::{collections::HashSet, sync::Arc};

use planwire_language::{Reference, default_id, is_valid_id};
use planwire_value::limits::MAX_STEPS;
use serde_json::Value;

use super::{EditError, entries};
use crate::{DELETED_KEY, Document, DocumentError, INPUT_ID, OUTPUT_ID, RESERVED_IDS, Step};

impl Document {
    pub(super) fn index_for_edit(&self, key: &str) -> Result<usize, EditError> {
        self.step_index(key).ok_or_else(|| EditError::UnknownStep(key.to_owned()))
    }

    /// Puts `step` in place of the one at `index`.
    pub(super) fn put_step(&mut self, index: usize, step: Step) {
        let old = &self.steps[index];
        let keeps_key = old.id() == step.id() && old.is_output() == step.is_output();
        self.steps[index] = Arc::new(step);
        if !keeps_key {
            self.set_steps(self.steps.clone());
        }
    }

    fn set_limited_steps(&mut self, steps: Vec<Arc<Step>>) -> Result<(), EditError> {
        if steps.len() > MAX_STEPS {
            return Err(DocumentError::TooManySteps(steps.len()).into());
        }
        self.set_steps(steps);
        Ok(())
    }

    pub(super) fn add_steps(&mut self, new: &[Value]) -> Result<(), EditError> {
        let new = parse_steps(new)?;
        let mut ids = HashSet::new();
        if let Some(clash) = new.iter().find(|step| self.step(step.id()).is_some() || !ids.insert(step.id())) {
            return Err(EditError::IdTaken(clash.id().to_owned()));
        }
        let mut steps = self.steps.clone();
        let end = steps.len() - usize::from(steps.last().is_some_and(|last| last.is_output()));
        steps.splice(end..end, new);
        self.set_limited_steps(steps)
    }

    pub(super) fn replace_steps(&mut self, new: &[Value]) -> Result<(), EditError> {
        self.set_limited_steps(parse_steps(new)?)?;
        self.layout = Arc::default();
        Ok(())
    }

    pub(super) fn remove_steps(&mut self, keys: &[String]) -> Result<(), EditError> {
        keys.iter().try_for_each(|key| self.index_for_edit(key).map(drop))?;
        let removed = self.going_with(keys);
        let removed: HashSet<&str> = removed.iter().map(AsRef::as_ref).collect();
        if let Some(wordings) = super::comments::wordings_without(self, |key| removed.contains(key)) {
            self.set_field(wording::KEY, wording::to_field(&wordings))?;
        }
        let kept = self.keyed_steps().filter(|(key, _)| !removed.contains(key.as_ref()));
        let steps = kept.map(|(_, step)| unwired_from(step, &removed)).collect();
        self.set_steps(steps);
        Arc::make_mut(&mut self.layout).retain(|key, _| !removed.contains(key.as_ref()));
        Ok(())
    }

    /// These steps, and those that are nothing without them: what is inside a frame, its `else`, and a step's expressions.
    pub(crate) fn going_with(&self, keys: &[String]) -> HashSet<Arc<str>> {
        let mut going: HashSet<Arc<str>> = keys.iter().map(|key| key.as_str().into()).collect();
        for (key, step) in self.keyed_steps() {
            if step.frames().any(|frame| going.contains(frame)) {
                going.insert(key.clone());
            }
        }
        let read = going.iter().filter_map(|key| self.step(key)).flat_map(|step| step.references());
        let values = Vec::from_iter(read.map(|(_, wire)| wire.step.as_str()).filter(|id| self.is_value(id)));
        let staying = self.keyed_steps().filter(|(key, _)| !values.is_empty() && !going.contains(*key));
        let still_read: HashSet<&str> =
            staying.flat_map(|(_, step)| step.references()).map(|(_, wire)| &*wire.step).collect();
        going.extend(values.into_iter().filter(|id| !still_read.contains(id)).map(Arc::from));
        going
    }

    /// Whether this is the id of an argument's expression.
    pub fn is_value(&self, id: &str) -> bool {
        self.step(id).is_some_and(|step| step.is(Construct::Value))
    }

    pub(super) fn rename_step(&mut self, key: &str, id: &str) -> Result<(), EditError> {
        let index = self.index_for_edit(key)?;
        if key == id {
            return Ok(());
        }
        if !is_valid_id(id) {
            return Err(EditError::InvalidId(id.to_owned()));
        }
        if key == OUTPUT_ID || (RESERVED_IDS.contains(&id) && !(id == OUTPUT_ID && self.steps[index].is_output())) {
            return Err(EditError::ReservedId(if key == OUTPUT_ID { key } else { id }.to_owned()));
        }
        if self.step(id).is_some() {
            return Err(EditError::IdTaken(id.to_owned()));
        }
        let mut wordings = wording::read(self.field(wording::KEY));
        let variable = wordings.get(key).and_then(|entry| entry.name.clone()).unwrap_or_else(|| identifier_for(key));
        let name = self.variable_in_place_of(id).filter(|_| self.steps[index].construct().is_none());
        let new_variable = name.clone().unwrap_or_else(|| identifier_for(id));
        self.put_step(index, self.steps[index].with_id(id));
        for step in &mut self.steps {
            if step.dependencies().any(|read| read == key) {
                *step = Arc::new(with_source_renamed(step, key, id, &variable, &new_variable));
            }
        }
        if let Some(entry) = wordings.remove(key).or_else(|| name.is_some().then(Wording::default)) {
            wordings.insert(id.to_owned(), Wording { name, ..entry });
            self.set_field(wording::KEY, wording::to_field(&wordings))?;
        }
        if let Some(Value::Object(deleted)) = self.fields.get_mut(DELETED_KEY).map(Arc::make_mut) {
            let waited = deleted.values_mut().filter_map(|record| record.get_mut("after")?.as_array_mut()).flatten();
            waited.filter(|waited| *waited == key).for_each(|waited| *waited = id.into());
        }
        let layout = Arc::make_mut(&mut self.layout);
        if let Some((place, _, position)) = layout.shift_remove_full(key) {
            layout.insert_before(place, id.into(), position);
        }
        Ok(())
    }

    /// A free variable for a step with this id, if the id would hide something of Python's that the plan uses.
    fn variable_in_place_of(&self, id: &str) -> Option<String> {
        let is_in_code = |name: &str| {
            let mut words =
                self.steps.iter().flat_map(|step| step.code().split(|it: char| !it.is_alphanumeric() && it != '_'));
            words.any(|word| word == name)
        };
        (GLOBALS.contains(&id) && is_in_code(id)).then_some(())?;
        let wordings = wording::read(self.field(wording::KEY));
        let is_variable = |name: &str| wordings.values().any(|wording| wording.name.as_deref() == Some(name));
        let mut names = (1..).map(|count| format!("{id}{}", "_".repeat(count)));
        names.find(|name| !is_in_code(name) && !is_variable(name) && self.step(name).is_none())
    }

    pub(super) fn set_tool(&mut self, key: &str, tool: &str) -> Result<(), EditError> {
        let index = self.index_for_edit(key)?;
        let old = self.steps[index].clone();
        self.put_step(index, old.edited(|json| json["name"] = tool.into()).with_id(old.id()));
        let new_id = default_id(tool);
        let is_free = self.step(&new_id).is_none() && new_id != INPUT_ID && !self.deleted_ids().contains(&*new_id);
        if old.json().get("id").is_none() && is_free && self.step_index(key) == Some(index) {
            self.rename_step(key, &new_id)?;
        }
        Ok(())
    }
}

fn parse_steps(list: &[Value]) -> Result<Vec<Arc<Step>>, EditError> {
    Ok(entries("steps", list)?.into_iter().map(|fields| Arc::new(Step::new(fields))).collect())
}

/// `step` without its plain wires from the removed steps.
fn unwired_from(step: &Arc<Step>, removed: &HashSet<&str>) -> Arc<Step> {
    if !step.dependencies().any(|id| removed.contains(id)) {
        return step.clone();
    }
    let is_removed = |reference: &Reference| removed.contains(reference.step.as_str());
    Arc::new(step.edited(|json| {
        // Backwards, so that taking an element out of a list does not shift the places still to visit.
        for (path, template) in step.templates().iter().rev() {
            // A condition stays, broken: dropping it would make its step run where it did not before.
            // So does a variable, which its code would miss only in the run.
            if template.whole().is_some() && path.within_args().is_some() && step.construct().is_none() {
                super::wires::write_text(json, path, template.without(is_removed));
            }
        }
        super::wires::stop_waiting(json, |id| removed.contains(id));
    }))
}

/// `step` reading the step `new` where it read `old`. Its code follows, where it knew that step as `variable`.
fn with_source_renamed(step: &Step, old: &str, new: &str, variable: &str, new_variable: &str) -> Step {
    let renamed = step.with_dependencies_renamed(|read| (read == old).then(|| new.to_owned()));
    let is_that_step = step.args()[variable] == Reference::output(old, Path::default()).source();
    is_that_step.then(|| renamed.with_variable_renamed(variable, new_variable)).flatten().unwrap_or(renamed)
}
