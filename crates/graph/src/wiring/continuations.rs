//! The new steps that a wire can go on to, when it is dropped on empty canvas.

use std::sync::Arc;

use planwire_builtin::Construct;
use planwire_check::wire_fit;
use planwire_document::{Document, Edit, Step, Tool};
use planwire_language::Reference;
use planwire_value::Path;
use planwire_value::schema::{Copier, Kind, Schema};
use serde_json::json;

use super::Wiring;
use crate::geometry::Point;
use crate::new_fields::new_output;
use crate::{new_input, scene};

impl Wiring {
    /// The key of the frame that a new step must be in, for the wire to reach it.
    pub fn home(&self) -> Option<&str> {
        let (node, nesting) = (self.anchor.node, self.graph.nesting());
        let frame = match self.graph.construct(node).filter(|_| self.anchor.socket.is_source()) {
            Some(Construct::For | Construct::Except) if !self.is_order() => Some(node),
            Some(Construct::EndFor) => nesting.around(node).nth(1),
            _ => nesting.parent(node).filter(|_| self.anchor.socket.is_source()),
        };
        frame.map(|frame| self.graph.key(frame))
    }

    /// The edit that leaves only the fixed end's step. Python has its type from other steps, so a tool stands in for it.
    fn isolating(&self, key: &str) -> Edit {
        let step = self.document.step(key);
        if step.is_none_or(|step| step.construct().is_none()) {
            return Edit::ReplaceSteps { steps: step.map(|step| step.json().clone()).into_iter().collect() };
        }
        let name = self.document.fresh_id("stand_in");
        let output = self.document.output_schema_of(key).map(|schema| {
            let mut copier = Copier::default();
            let root = copier.copy(&[vec![schema]]);
            Arc::unwrap_or_clone(copier.finish(root))
        });
        let tools = vec![json!({"name": name, "output_schema": output})];
        let steps = vec![Step::call(&name, key).json().clone()];
        Edit::Batch { edits: vec![Edit::PutTools { tools }, Edit::ReplaceSteps { steps }] }
    }

    /// The ways to go on from the fixed end to a new step at `at`: one for each field, of each tool, that fits.
    /// `wide` is the document with any other tools on offer. The edits do not declare those.
    pub fn continuations(&self, wide: &Document, at: Point) -> Vec<Continuation> {
        let anchor_key = self.graph.key(self.anchor.node);
        // Each tool is tried in a copy of the document, so the copy holds only the step that matters.
        let mut trial = wide.clone();
        let is_dead_end = self.anchor.socket.is_source() && !self.can_be_named(anchor_key);
        if is_dead_end || trial.apply(&self.isolating(anchor_key)).is_err() {
            return Vec::new();
        }
        wide.tools()
            .iter()
            .chain(wide.builtins())
            .flat_map(|tool| self.continuations_with(tool, trial.clone(), at))
            .collect()
    }

    fn continuations_with(&self, tool: &Arc<Tool>, mut document: Document, at: Point) -> Vec<Continuation> {
        let is_forward = self.anchor.socket.is_source();
        let anchor_key = self.graph.key(self.anchor.node);
        let trial_key = document.keyed_steps().next().map_or(anchor_key.to_owned(), |(key, _)| key.to_string());
        let (add, key) = scene::adding(&self.document, tool.name(), at - self.grip());
        let Some(step) = document.apply(&add).ok().and_then(|()| document.step(&key)) else { return Vec::new() };
        let offer = |field: Option<&str>, join: Edit| Continuation {
            tool: tool.clone(),
            field: field.map(str::to_owned),
            key: key.clone(),
            edit: Edit::Batch {
                edits: [add.clone(), join].into_iter().chain(self.replaced_expressions(self.anchor)).collect(),
            },
        };
        if self.is_order() {
            let (step, after) = if is_forward { (key.as_str(), anchor_key) } else { (anchor_key, key.as_str()) };
            return vec![offer(None, Edit::SetOrder { step: step.to_owned(), after: after.to_owned(), waits: true })];
        }
        let connect = |from: Reference, step: &str, at: Path| {
            let reader = if is_forward { step } else { &trial_key };
            wire_fit(&document, &from, reader, &at).ok().map(|()| Edit::Connect { from, step: step.to_owned(), at })
        };
        let schema = if is_forward { Some(document.args_schema(step)) } else { document.output_schema_of(&key) };
        // A built-in's optional arguments are settings, which any text would fit.
        let offered = schema.iter().flat_map(|schema| schema.fields()).filter(|it| it.required || !tool.is_builtin());
        // A number or boolean also fits as text, but is no date, address or CSV.
        let given = self.reference(self.anchor).filter(|_| is_forward && tool.is_builtin());
        let given = given.and_then(|from| document.output_schema_of(&from.step)?.descend(&from.path).kind());
        let is_text = |schema: Schema<'_>| {
            let is_chiefly_text = schema.keyword("type").is_some_and(|kinds| kinds[0] == "string");
            schema.kind() == Some(Kind::String) || is_chiefly_text || !schema.choices().is_empty()
        };
        let offered = offered.filter(|it| given.is_none_or(|kind| kind == Kind::String) || !is_text(it.schema));
        let mut fields: Vec<Option<&str>> = offered.map(|field| Some(field.name)).collect();
        if fields.is_empty() && !is_forward {
            fields.push(None);
        }
        let join = |field: Option<&str>| {
            if is_forward {
                let at = Path::arg(field?);
                return match self.reference(self.anchor) {
                    Some(from) => connect(from, &key, at),
                    None => Some(new_input(&document, key.clone(), at)),
                };
            }
            let from = Reference::output(&key, field.map(Path::key).unwrap_or_default());
            match self.argument(self.anchor) {
                Some(at) => connect(from, anchor_key, at.clone()),
                None => Some(new_output(&document, from)),
            }
        };
        fields.into_iter().filter_map(|field| Some(offer(field, join(field)?))).collect()
    }
}

/// A new step, wired to the end of a wire that was dropped on empty canvas.
pub struct Continuation {
    pub tool: Arc<Tool>,
    /// The new step's field that gets the wire.
    pub field: Option<String>,
    pub key: String,
    pub edit: Edit,
}
