//! The nodes of Input, Output and each step.

use std::sync::Arc;

use planwire_builtin::{ASK, LLM};
use planwire_document::{Document, Inferred, OUTPUT_ID, Step, Tool, pin::pin_of};
use planwire_language::Channel;
use planwire_value::{Path, schema::Schema};

use crate::code::Code;
use crate::node::{Folds, Member, Node, NodeKind, Place, Port};
use crate::ports::{Fill, Reads, Side};
use crate::{code_node, control, models};

/// All that a step's node is made from, kept to tell whether the node can be used again.
#[derive(Debug)]
pub(super) struct Recipe {
    pub step: Arc<Step>,
    pub tool: Option<Arc<Tool>>,
    /// It can change with another tool, which the body of this one calls.
    pub writes: bool,
    /// These too can change with another tool.
    pub members: Vec<Member>,
    /// The workflow's output schema, where the step's arguments are the result.
    pub result: Option<Arc<serde_json::Value>>,
    pub inferred: Option<Arc<Inferred>>,
    pub reads: Reads,
    pub folds: Folds,
    pub code: Option<Arc<Code>>,
    pub is_in_program: bool,
}

pub(super) fn input_node(document: &Document, reads: &Reads, folds: &Folds) -> Node {
    let Side { mut ports, hidden, .. } =
        Side::results(document.schema(document.input_schema()), reads, folds, &[], Fill::USUAL);
    ports.push(Port::new(Place::NewField, "new input"));
    let node = Node::new(NodeKind::Input, "Input", String::new());
    Node { outputs: ports, tags: control::limit_tags(document), hidden, shows_all: folds.shows_all, ..node }.sized()
}

pub(super) fn output_node(document: &Document, folds: &Folds, code: Option<&Code>) -> Node {
    let unmapped = Step::call(OUTPUT_ID, OUTPUT_ID);
    let step = document.step(OUTPUT_ID).map_or(&unmapped, Arc::as_ref);
    let Side { mut ports, hidden, .. } = Side::arguments(step, document.args_schema(step), folds);
    let subtitle = if ports.is_empty() { "all results" } else { "" };
    ports.extend((!step.is_whole()).then(|| Port::new(Place::NewField, "new output")));
    let node = Node::new(NodeKind::Output, "Output", subtitle.to_owned());
    code_node::finished(Node { inputs: ports, hidden, shows_all: folds.shows_all, ..node }, code)
}

pub(super) fn step_node(
    document: &Document,
    key: &str,
    Recipe { step, tool, writes, members, reads, folds, code, is_in_program, .. }: &Recipe,
) -> Node {
    if step.construct().is_some() {
        return code_node::finished(code_node::node(document, key, step, reads, folds), code.as_deref());
    }
    let method = tool.as_ref().and_then(|tool| tool.http_method());
    let channels: &[Channel] = if method.is_some() { &Channel::ALL } else { &[Channel::Output, Channel::Error] };
    let kind = match tool {
        _ if document.calls_builtin(step, LLM) => NodeKind::Model,
        Some(tool) if tool.is_agent() => NodeKind::Agent,
        Some(tool) if tool.is_builtin() => NodeKind::Builtin,
        Some(tool) if tool.has_body() => NodeKind::Workflow,
        Some(tool) if tool.is_read_only() => NodeKind::Read,
        Some(_) => NodeKind::Write,
        None => NodeKind::Unknown,
    };
    let subtitle = match (tool, method) {
        _ if step.name() != step.id() => step.name().to_owned(),
        (Some(tool), Some(method)) => {
            let url = tool.http_url().unwrap_or_default();
            format!("{method} {}", url.split_once("://").map_or(url, |(_, rest)| rest))
        }
        (Some(tool), None) if tool.has_body() && tool.description().is_empty() => "workflow tool".to_owned(),
        (Some(tool), None) if tool.is_agent() && tool.description().is_empty() => "agent".to_owned(),
        (Some(tool), None) => tool.description().to_owned(),
        (None, _) => "unknown tool".to_owned(),
    };
    let is_shown = |at: &Path| kind != NodeKind::Model || folds.shows_all || models::has_port(step, at);
    let (input_fill, output_fill) = match (is_in_program, kind) {
        (false, _) => (Fill::USUAL, Fill::USUAL),
        (true, NodeKind::Write) => (Fill::SPARSE, Fill::UpTo(0)),
        (true, _) => (Fill::SPARSE, Fill::SPARSE),
    };
    let mut inputs = Side::some_arguments(step, document.args_schema(step), folds, &is_shown, input_fill);
    let schema = document.output_schema_of(key).unwrap_or(Schema::ANY);
    let mut outputs = Side::results(schema, reads, folds, channels, output_fill);
    if document.gives_result(step) && reads.is_empty() {
        // Nothing runs after an `end`, so its output is of no use to a wire.
        (outputs.ports, outputs.hidden) = (Vec::new(), 0);
    }
    if document.calls_builtin(step, ASK) && !folds.shows_all {
        // The output port shows the answer's type.
        inputs
            .ports
            .retain(|port| port.wired || port.depth > 0 || port.unfolded == Some(true) || port.name != "schema");
    }

    let is_pinned = pin_of(document, step).is_some();
    let node = Node {
        hidden: inputs.hidden + outputs.hidden,
        inputs: [control::ports(step, folds.shows_all), inputs.ports].concat(),
        members: members.clone(),
        tags: [
            control::tool_tags(document, step, *writes),
            models::tags(document, step),
            control::tags(step, is_pinned),
        ]
        .concat(),
        outputs: outputs.ports,
        shows_all: folds.shows_all,
        ..Node::new(kind, step.id(), subtitle)
    };
    code_node::finished(node, code.as_deref())
}
