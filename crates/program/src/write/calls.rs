//! The line of a call, or of a result.

use std::collections::HashSet;

use planwire_builtin::Construct;
use planwire_document::pin::PIN;
use planwire_document::step::{Pages, TEMPLATE_KEYS};
use planwire_document::{OUTPUT_ID, Step};
use planwire_language::Reference;
use planwire_python_syntax::names::{identifier_for, is_identifier};
use planwire_python_syntax::vocabulary::{GLOBALS, instead_of};
use planwire_value::Path;
use serde_json::Value;

use super::values::{literal, quoted};
use super::{Detail, Writer};
use crate::callees::{KEYS, WIRE};
use crate::indent::{LEVEL, standing_alone};
use crate::preface::Declaration;
use crate::scope::Binding;
use crate::variables::{has_automatic_id, variable_of};

/// A call that is longer gets a line for each argument.
pub(super) const LONGEST_LINE: usize = 110;

impl Writer<'_> {
    /// Gives whether it could be written as a call or a `return`.
    pub(super) fn call(&mut self, index: usize) -> bool {
        let step = self.step(index);
        let is_sound =
            step.keys().faults.iter().all(|fault| !["id", "args", "after"].iter().any(|key| fault.at.is_under(key)))
                && step.json()["name"].is_string()
                && self.document.step_index(step.id()) == Some(index)
                && self.document.blocks().parent(index).is_some() == step.has("inside");
        let text = match step.construct() {
            _ if !is_sound => None,
            Some(Construct::Return) => self.result(index),
            None if step.is_output() => self.result(index),
            None => Some(self.tool_call(index)),
            Some(_) => None,
        };
        let is_call = text.is_some();
        self.line(index, &text.unwrap_or_else(|| format!("{WIRE}.step({})", literal(step.json()))));
        is_call
    }

    fn result(&mut self, index: usize) -> Option<String> {
        let step = self.step(index);
        let is_said = |key: &String| ["id", "name", "args", "after", "inside", "whole"].contains(&key.as_str());
        let is_usual = step.json().as_object()?.keys().all(is_said);
        let is_placed = !step.is_output()
            || (step.id() == OUTPUT_ID && self.own_order(index).is_none() && self.outline.order.last() == Some(&index));
        (is_usual && is_placed).then_some(())?;
        let fields =
            Vec::from_iter(step.variables().map(|(name, value)| format!("{}: {}", quoted(name), self.value(value))));
        match &step.args()[Step::WHOLE] {
            _ if !step.is_whole() => (!fields.is_empty()).then(|| self.bracketed("return {", &fields, "}")),
            Value::Null => Some("return".to_owned()),
            value => Some(format!("return {}", standing_alone(&self.value(value)))),
        }
    }

    pub(super) fn bracketed(&self, open: &str, entries: &[String], close: &str) -> String {
        let (margin, flat) = (LEVEL.repeat(self.depth), format!("{open}{}{close}", entries.join(", ")));
        if entries.len() < 2 || (margin.len() + flat.chars().count() <= LONGEST_LINE && !flat.contains('\n')) {
            return flat;
        }
        let rows = String::from_iter(entries.iter().flat_map(|entry| ["\n", &margin, LEVEL, entry, ","]));
        format!("{open}{rows}\n{margin}{close}")
    }

    /// Whether the line of the step with this id assigns a variable. A call that nothing reads needs none.
    fn is_named(&self, id: &str) -> bool {
        let has_name = self.wordings.get(id).is_some_and(|wording| wording.name.is_some());
        has_name || self.read.contains(id) || self.document.step(id).is_none_or(|step| !has_automatic_id(step))
    }

    fn tool_call(&mut self, index: usize) -> String {
        let step = self.step(index);
        let has_name = self.wordings.get(step.id()).is_some_and(|wording| wording.name.is_some());
        let variable = self.is_named(step.id()).then(|| variable_of(step, &self.wordings));
        let list = self.list_of(step);
        let free =
            || (1..).map(|count| format!("item{}", "_".repeat(count - 1))).find(|name| self.scope.get(name).is_none());
        self.item = list.as_ref().and_then(|_| free());
        let mut arguments = self.arguments(step);
        let each = list.zip(self.item.take());

        let mut keys = Vec::new();
        if variable.as_ref().is_some_and(|name| !has_name && name != step.id()) {
            keys.push(("id", quoted(step.id())));
        }
        let implied = self.implied_keys(step, each.is_some());
        let is_own = |key: &str| {
            !["id", "name", "args", "after", "inside"].contains(&key) && (key != PIN || self.detail != Detail::Plan)
        };
        let written = step.json().as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value));
        let absent =
            implied.iter().filter(|(key, _)| step.json().get(key).is_none()).map(|(key, _)| (*key, &Value::Null));
        for (key, value) in Vec::from_iter(written.chain(absent).filter(|(key, _)| is_own(key))) {
            if implied.iter().find(|(own, _)| *own == key).map_or(&Value::Null, |(_, implied)| implied) != value {
                // In `repeat`, the step's own name means its latest reply.
                let own = Binding::of(vec![(0, Reference::output(step.id(), Path::default()))], true);
                let hidden = variable
                    .as_ref()
                    .filter(|_| key == "repeat")
                    .map(|name| (name, self.scope.replace(name, Some(own))));
                keys.push((key, if TEMPLATE_KEYS.contains(&key) { self.value(value) } else { literal(value) }));
                hidden.into_iter().for_each(|(name, outer)| _ = self.scope.replace(name, outer));
            }
        }
        keys.extend(self.own_order(index).map(|after| ("after", literal(&after))));
        if !keys.is_empty() {
            let entries = Vec::from_iter(keys.iter().map(|(key, value)| format!("{}: {value}", quoted(key))));
            arguments.push(format!("{KEYS}={{{}}}", entries.join(", ")));
        }
        let function = self.function(step).unwrap_or_else(|| {
            arguments.insert(0, quoted(step.name()));
            format!("{WIRE}.call")
        });
        let target = variable.map(|name| name + " = ").unwrap_or_default();
        match each {
            Some((list, item)) => {
                self.bracketed(&format!("{target}[{function}("), &arguments, &format!(") for {item} in {list}]"))
            }
            None => self.bracketed(&format!("{target}{function}("), &arguments, ")"),
        }
    }

    /// The list of a `for_each` that can be written as a comprehension: it and the arguments read only replies.
    fn list_of(&self, step: &Step) -> Option<String> {
        let reads_code = step
            .references()
            .any(|(_, wire)| self.document.step(&wire.step).is_some_and(|it| it.construct().is_some()));
        let list = step.keys().for_each.as_ref()?.0.reference().filter(|_| !reads_code)?;
        self.reference(&list).filter(|spelt| !spelt.starts_with(&format!("{WIRE}.")))
    }

    /// The keys that the line would give the step without saying so.
    fn implied_keys(&self, step: &Step, is_comprehension: bool) -> Vec<(&'static str, Value)> {
        let mut unpaged = step.json().clone();
        Path::key(Pages::KEY).remove(&mut unpaged);
        self.document.give_all_pages(&mut unpaged);
        let pages = unpaged
            .get(Pages::KEY)
            .filter(|_| unpaged["args"] == step.json()["args"] || step.json()[Pages::KEY] != Pages::ALL);
        let writes = self.document.tool(step.name()).is_some_and(|tool| self.document.writes(tool));
        let keys = [
            pages.map(|all| (Pages::KEY, all.clone())),
            is_comprehension.then(|| ("for_each", step.json()["for_each"].clone())),
            (is_comprehension && writes).then(|| ("concurrency", 1.into())),
        ];
        keys.into_iter().flatten().collect()
    }

    /// Its `after`, where the order of the lines would give another.
    fn own_order(&self, index: usize) -> Option<Value> {
        let after: HashSet<&str> = self.step(index).after().collect();
        let is_implied = self.implied.get(&index).is_none_or(|implied| after == implied.iter().copied().collect());
        (self.detail == Detail::Exact && !is_implied).then(|| self.step(index).after().collect())
    }

    fn function(&self, step: &Step) -> Option<String> {
        let (name, spelt) = (step.name(), identifier_for(step.name()));
        let is_known = self.document.tool(name).is_some();
        let is_pythons = GLOBALS.contains(&spelt.as_str()) && (!is_known || step.variables().next().is_none());
        let is_variable =
            !is_known && ((self.names.contains(name) && self.is_named(name)) || instead_of(name).is_some());
        let is_shared = self
            .document
            .tools()
            .iter()
            .any(|tool| name != spelt && tool.name() != name && identifier_for(tool.name()) == spelt);
        match name.split('.').all(is_identifier) {
            _ if Declaration::named(name, self.document).is_some() => None,
            _ if is_pythons || is_variable || name.starts_with(&format!("{WIRE}.")) => None,
            true if is_known || !name.contains('.') => Some(name.to_owned()),
            _ => (is_known && !is_shared && self.document.tool(&spelt).is_none()).then_some(spelt),
        }
    }

    fn arguments(&self, step: &Step) -> Vec<String> {
        let fields = self.document.args_schema(step).fields();
        let meant_by = |spelt: &str| {
            let own = fields.iter().find(|field| field.name == spelt);
            own.or_else(|| fields.iter().find(|field| identifier_for(field.name) == spelt)).map(|field| field.name)
        };
        let argument = |(name, value): (&str, &Value)| match identifier_for(name) {
            spelt if spelt != KEYS && meant_by(&spelt).unwrap_or(&spelt) == name => {
                format!("{spelt}={}", self.value(value))
            }
            _ => format!("**{{{}: {}}}", quoted(name), self.value(value)),
        };
        step.variables().map(argument).collect()
    }
}
