//! Rule: the schemas in use compile. Keeps them compiled for the rule on arguments.

use std::{collections::HashMap, sync::Arc};

use indexmap::IndexMap;
use planwire_builtin::{ASK, answer_schema};
use planwire_document::{Document, INPUT_ID, OUTPUT_ID, Step};
use planwire_value::Path;
use planwire_value::schema::Compiled;
use serde_json::Value;

use super::report::{Report, error, remove_value, warning};
use crate::{Code, wire_type::place};

/// What a step's arguments must fit, and what it gives.
type Sides = [Option<Arc<Compiled>>; 2];

#[derive(Default)]
pub(super) struct Schemas {
    /// By the name that steps call. Under `output_model` are the workflow's own: its output, then its input.
    by_name: HashMap<String, Sides>,
    /// What the sides under `output_model` were compiled from.
    own: [Option<Arc<Value>>; 2],
}

impl Schemas {
    pub fn forget(&mut self) {
        self.by_name.clear();
    }

    pub fn for_args(&self, document: &Document, step: &Step) -> Option<&Compiled> {
        self.by_name.get(if document.gives_result(step) { OUTPUT_ID } else { step.name() })?[0].as_deref()
    }

    pub fn check(&mut self, report: &mut Report<'_>) {
        let document = report.document;
        // Each body has schemas of its own, so these are kept only while the same ones come again.
        let own = ["output_schema", "input_schema"].map(|key| document.shared_field(key).cloned());
        if own != self.own {
            self.by_name.remove(OUTPUT_ID);
            self.own = own;
        }
        let [output, input] =
            self.faults(document, OUTPUT_ID, ["output_schema", "input_schema"].map(|key| document.field(key)));
        for (side, key, fault) in [("input", INPUT_ID, input), ("output", OUTPUT_ID, output)] {
            let Some(fault) = fault else { continue };
            report.add(
                error(Code::InvalidSchema, format!("The workflow's {side} schema cannot be used: {fault}.")).on(key),
            );
        }

        // Tools that no step calls are not compiled: a catalog may have thousands.
        let mut callers = IndexMap::new();
        for (key, step) in document.keyed_steps().filter(|(_, step)| !step.is_output()) {
            callers.entry(step.name()).or_insert(key);
        }
        for (name, key) in callers {
            let Some(tool) = document.tool(name) else { continue };
            let [input, output] = self.faults(document, name, [tool.input_schema(), tool.output_schema()]);
            let message =
                |side: &str, fault: String| format!("The {side} schema of the tool `{name}` cannot be used: {fault}.");
            report.diagnostics.extend(input.map(|fault| error(Code::InvalidSchema, message("input", fault)).on(key)));
            // A response that departs from its schema does not stop a run, so neither does the schema.
            report
                .diagnostics
                .extend(output.map(|fault| warning(Code::InvalidSchema, message("output", fault)).on(key)));
        }
        for (key, step) in document.keyed_steps().filter(|(_, step)| document.calls_builtin(step, ASK)) {
            Self::check_ask(report, key, step);
        }
    }

    /// What holds a reference is known only in the run, and is checked then.
    fn check_ask(report: &mut Report<'_>, key: &str, step: &Step) {
        let document = report.document;
        let is_known = |at: &Path| !step.references().any(|(held, _)| held.starts_with(at));
        let (schema, schema_at, default_at) = (answer_schema(step.args()), Path::arg("schema"), Path::arg("default"));
        // A `schema` of the wrong kind is for the rule on arguments.
        if !is_known(&schema_at) || !schema.is_object() {
            return;
        }
        if let Some(fault) = document.validator().compile(document.definitions(), &schema).fault() {
            let message = format!("{} cannot be used: {fault}.", place(key, &schema_at));
            return report.add(error(Code::InvalidSchema, message).at(key, &schema_at));
        }
        let default = step.args().get("default").filter(|default| !default.is_null() && is_known(&default_at));
        let violations = default.map(|default| document.violations(&schema, default));
        if let Some(violation) = violations.iter().flatten().next() {
            let at = Path([default_at.0.as_slice(), &violation.at.0].concat());
            let message = format!("{} {}.", place(key, &at), violation.problem);
            report.add(error(Code::InvalidValue, message).at(key, &at).fixes([remove_value(key, &default_at)]));
        }
    }

    fn faults(&mut self, document: &Document, name: &str, schemas: [Option<&Value>; 2]) -> [Option<String>; 2] {
        if !self.by_name.contains_key(name) {
            let sides = schemas.map(|schema| Some(document.validator().compile(document.definitions(), schema?)));
            self.by_name.insert(name.to_owned(), sides);
        }
        self.by_name[name].each_ref().map(|side| Some(side.as_ref()?.fault()?.to_string()))
    }
}
