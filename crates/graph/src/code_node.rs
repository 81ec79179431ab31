//! The nodes of `python:` steps, and the rows that hold an expression.

use planwire_builtin::Construct;
use planwire_document::{Document, Step, pin::pin_of, types::source_schema};
use planwire_language::Channel;
use planwire_value::{Path, schema::Schema};

use crate::code::{Code, title};
use crate::control;
use crate::node::{Folds, Node, NodeKind, Place, Port};
use crate::ports::{Fill, Reads, Side, preview};

pub(crate) fn node(document: &Document, key: &str, step: &Step, reads: &Reads, folds: &Folds) -> Node {
    let (inputs, hidden) = match step.construct() {
        Some(Construct::Return) => {
            let Side { ports, hidden, .. } = Side::arguments(step, document.args_schema(step), folds);
            (ports, hidden)
        }
        _ => (step.variables().map(|(name, _)| variable(document, step, name)).collect(), 0),
    };
    let gives_variables = step.construct().is_some_and(Construct::gives_variables);
    let schema = document.output_schema_of(key).filter(|_| gives_variables || step.is(Construct::Value));
    let channels: &[Channel] = if step.is(Construct::Value) { &[Channel::Output] } else { &[] };
    // Every variable has a port, and what is inside one only once it is read or unfolded.
    let outputs = Side::results(schema.unwrap_or(Schema::ANY), reads, folds, channels, Fill::Variables);
    Node {
        inputs,
        hidden: hidden + outputs.hidden,
        outputs: outputs.ports,
        tags: control::tags(step, pin_of(document, step).is_some()),
        shows_all: folds.shows_all,
        ..Node::new(NodeKind::Builtin, &title(step), String::new())
    }
}

fn variable(document: &Document, step: &Step, name: &str) -> Port {
    let at = Path::arg(name);
    let wire = step.references().find(|(place, _)| place.starts_with(&at)).map(|(_, wire)| wire);
    let schema = wire.and_then(|wire| Some(source_schema(document, wire)?.descend(&wire.path)));
    Port {
        type_label: schema.unwrap_or(Schema::ANY).label(),
        value: preview(&step.args()[name]),
        required: true,
        wired: wire.is_some(),
        ..Port::new(Place::Argument(at), name)
    }
}

/// Writes each expression into the row of its argument, and gives the node its size.
pub(crate) fn finished(mut node: Node, code: Option<&Code>) -> Node {
    let Some(code) = code else { return node.sized() };
    for port in &mut node.inputs {
        if let Some(expression) = port.expression(code) {
            (port.value, port.wired) = (Some(expression.excerpt()), expression.step.references().next().is_some());
        }
    }
    node.sized_with(code)
}
