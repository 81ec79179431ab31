//! A tool's keys, and what it is bound to.

use crate::wording::Wording;
use std::{collections::BTreeMap, sync::Arc};

use indexmap::IndexMap;
use serde_json::Value;

use super::{Agent, Offer};
use crate::Step;
use crate::http::Http;
use crate::keys::{InPlace, KeyFault, Parsed, Place, Read, Type, at_most_one, keys};
use crate::mcp::Mcp;
use crate::notes::Note;
use crate::pagination::Paged;
use crate::sign_in::SignIn;
use crate::step::StepKeys;

/// The keys that bind a tool to something that can be called. A tool has one at most.
pub const BINDING_KEYS: [&str; 4] = ["http", "mcp", "workflow", "agent"];

keys! {
    Open,
    /// Something that steps can call. It has one binding at most: `http`, `mcp`, `workflow` or `agent`.
    #[derive(Default)]
    #[schemars(rename = "Tool", transform = at_most_one(&BINDING_KEYS))]
    pub struct ToolKeys {
        /// What steps call it. It wins over a built-in of the same name.
        #[schemars(with = "String", length(min = 1))]
        name: InPlace,
        /// What the planner and agents read.
        #[schemars(with = "Option<String>")]
        description: InPlace,
        /// The JSON Schema of its arguments.
        #[schemars(with = "Option<Type>")]
        input_schema: InPlace,
        /// The JSON Schema of its result. Without one, wires from it are not checked.
        #[schemars(with = "Option<Type>")]
        output_schema: InPlace,
        /// Whether calling it changes nothing. By default true for GET and HEAD, and false otherwise.
        read_only: Option<bool>,
        /// Whether it is only there for other tools to call. The planner and the catalog do not offer it.
        helper: Option<bool>,
        /// Binds it to an HTTP request.
        http: Option<Box<Parsed<Http>>>,
        /// Binds it to a tool of an MCP server.
        mcp: Option<Box<Parsed<Mcp>>>,
        /// Binds it to steps of its own.
        workflow: Option<Box<Parsed<Body>>>,
        /// Binds it to a model with tools of its own.
        agent: Option<Box<Parsed<Agent>>>,
        /// How its list is paged, or `false` if it is not, whatever its arguments suggest.
        paging: Option<Paged>,
        /// By the name of a secret that it sends, how that secret is come by.
        sign_in: Option<IndexMap<String, SignIn>>,
        /// The ready-made triggers that it brings, which the palette offers.
        starts: Option<Vec<Offer>>,
        /// Where an imported tool came from, so that importing again can update it.
        #[schemars(with = "Option<Value>")]
        catalog: InPlace,
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Binding<'a> {
    Http(&'a Parsed<Http>),
    Mcp(&'a Parsed<Mcp>),
    Workflow(&'a Parsed<Body>),
    Agent(&'a Parsed<Agent>),
}

impl ToolKeys {
    /// Of a faulty tool's several bindings, the first.
    pub fn binding(&self) -> Option<Binding<'_>> {
        let Self { http, mcp, workflow, agent, .. } = self;
        (http.as_deref().map(Binding::Http))
            .or(mcp.as_deref().map(Binding::Mcp))
            .or(workflow.as_deref().map(Binding::Workflow))
            .or(agent.as_deref().map(Binding::Agent))
    }
}

keys! {
    Open,
    #[derive(Default)]
    pub struct Body {
        /// In them `input_model` is the call's arguments, and their result is the call's output.
        #[schemars(with = "Vec<StepKeys>")]
        steps: Steps,
        /// Each node's place on the canvas, by step id.
        #[schemars(with = "Option<BTreeMap<String, [f64; 2]>>")]
        layout: InPlace,
        /// Sticky notes on the canvas.
        #[schemars(with = "Option<Vec<Note>>")]
        notes: InPlace,
        /// The comments and names of the steps' text, by step id.
        #[schemars(with = "Option<BTreeMap<String, Wording>>")]
        wording: InPlace,
        /// As `deleted` of the workflow.
        #[schemars(with = "Option<BTreeMap<String, Value>>")]
        deleted: InPlace,
    }
}

/// Of a faulty list, the entries that are objects.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Steps(pub Vec<Arc<Step>>);

impl Read for Steps {
    fn read(place: &Place<'_>, faults: &mut Vec<KeyFault>) -> Option<Self> {
        let entries = place.value.as_array();
        place.expect(entries.filter(|entries| entries.iter().all(Value::is_object)), "a list of steps", faults);
        Some(Self(entries?.iter().filter_map(Value::as_object).map(|step| Arc::new(Step::new(step.clone()))).collect()))
    }
}
