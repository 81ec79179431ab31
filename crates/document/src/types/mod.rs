//! The types that no tool declares: those of built-in steps and loops, which follow from what they are given.

mod optional;
mod python;
mod values;
mod wires;

use crate::workflow::Types;
use std::sync::Arc;

use planwire_builtin::{Scope, Type, Typing, pair};
use planwire_value::Path;
use planwire_value::schema::compose::{elements, list_of, record};
use planwire_value::schema::{Copier, Schema};
use serde_json::{Value, json};

use self::values::Typer;
pub use self::wires::{has_default, read_schema, source_schema, wanted_schema};
use crate::{Document, INPUT_ID, Inferred, Step, Tool, step::Wire};

impl Document {
    /// `None` for a step whose tool's own schema says it all.
    pub fn inferred(&self, key: &str) -> Option<&Arc<Inferred>> {
        let index = self.step_index(key).filter(|index| needs_inference(self, &self.steps[*index]))?;
        self.types.0.inferred.get_or_init(|| infer(self)).get(index)?.as_ref()
    }

    /// Forgets the types that were worked out, as a page does once it has fetched the parser that some of them need.
    pub fn forget_types(&mut self) {
        self.types = Types::default();
    }

    /// What `source: ID.output` gives, or `None` when there is no such step.
    pub fn output_schema_of(&self, id: &str) -> Option<Schema<'_>> {
        output_schema(self, id, self.inferred(id))
    }

    /// What `source: item.output` gives in this step, or `None` when it has no `for_each`.
    pub fn item_schema(&self, step: &Step) -> Option<Schema<'_>> {
        let item = || self.inferred(step.id())?.item.as_deref();
        (step.is_loop()).then(|| self.schema(item()))
    }

    /// The type of the arguments of a step that need not be in the document, and has no `for_each`.
    pub fn type_of_args(&self, step: &Step) -> Value {
        let typer = Typer::new(self, step, self.types.0.inferred.get_or_init(|| infer(self)));
        Arc::unwrap_or_clone(typer.type_at(&Path::args(), &mut Copier::default()))
    }
}

fn output_schema<'a>(document: &'a Document, id: &str, inferred: Option<&'a Arc<Inferred>>) -> Option<Schema<'a>> {
    if id == INPUT_ID {
        return Some(document.schema(document.input_schema()));
    }
    let step = document.step(id)?;
    let declared = || document.tool(step.name())?.output_schema();
    Some(document.schema(inferred.and_then(|inferred| inferred.output.as_deref()).or_else(declared)))
}

fn needs_inference(document: &Document, step: &Step) -> bool {
    step.is_loop()
        || step.repeats()
        || document
            .tool(step.name())
            .is_some_and(|tool| tool.is_builtin() || (tool.is_agent() && tool.output_schema().is_none()))
}

/// Sources before their readers, with a stack of its own. In a cycle, the source that is not done yet is unchecked.
fn infer(document: &Document) -> Vec<Option<Arc<Inferred>>> {
    let steps = document.steps();
    let (mut done, mut copier) = (vec![None; steps.len()], Copier::default());
    let mut is_due: Vec<bool> = steps.iter().map(|step| needs_inference(document, step)).collect();
    let mut stack: Vec<(usize, bool)> = (0..steps.len()).rev().map(|index| (index, false)).collect();
    while let Some((index, has_sources)) = stack.pop() {
        if has_sources {
            done[index] = Some(Arc::new(match steps[index].construct() {
                Some(construct) => python::infer(document, index, construct, &done, &mut copier),
                None => infer_step(document, &steps[index], &done, &mut copier),
            }));
        } else if std::mem::take(&mut is_due[index]) {
            stack.push((index, true));
            let sources = steps[index].references().filter_map(|(_, wire)| document.step_index(&wire.step));
            stack.extend(sources.map(|source| (source, false)));
        }
    }
    done
}

fn infer_step(document: &Document, step: &Step, done: &[Option<Arc<Inferred>>], copier: &mut Copier) -> Inferred {
    let (tool, mut typer) = (document.tool(step.name()), Typer::new(document, step, done));
    let item = step.keys().for_each.as_ref().map(|Wire(list)| {
        let list = typer.type_at(&list.at, copier);
        let item = copier.copy(&elements(document.schema(Some(&list))));
        copier.finish(item)
    });
    typer.item.clone_from(&item);
    let definitions = document.field("definitions");
    let mut typing = Typing { args: step.args(), definitions, scope: &typer, copier, strays: Vec::new() };
    let computed = match tool.and_then(|tool| tool.builtin()).map(|entry| (entry.type_rule)(&mut typing)) {
        Some(Type::Same(shared)) => Some(shared),
        Some(Type::Made(schema)) => Some(typing.copier.finish(schema)),
        Some(Type::Declared) | None => tool.and_then(|tool| of_agent(tool)).map(Arc::new),
    };
    let (strays, is_paged) = (typing.strays, step.keys().paging().is_some());
    if item.is_none() && !is_paged {
        return Inferred { output: computed, item, strays, ..Inferred::default() };
    }
    let reply = document.schema(computed.as_deref().or_else(|| document.tool(step.name())?.output_schema()));
    let mut reply = copier.copy(&[vec![reply]]);
    if let Some(item) = item.as_deref().filter(|_| step.is_paired()) {
        reply = pair::schema(copier.copy(&[vec![document.schema(Some(item))]]), reply);
    } else if item.is_some() && step.continues_on_error() {
        reply = json!({"anyOf": [reply, {"type": "null"}]});
    }
    Inferred { output: Some(copier.finish(list_of(reply))), item, strays, ..Inferred::default() }
}

/// What an agent gives that declares no output schema.
fn of_agent(tool: &Tool) -> Option<Value> {
    let of = |kind: &str| json!({"type": kind});
    let fields = [("text", of("string"), true), ("agent", of("string"), true), ("state", of("object"), true)];
    (tool.is_agent() && tool.output_schema().is_none()).then(|| record(fields))
}
