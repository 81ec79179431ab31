//! The top level of a document.

use std::{collections::BTreeMap, num::NonZeroU64};

use planwire_engine::{document::FORMAT_VERSION, limits::MAX_STEPS};
use schemars::JsonSchema;
use serde_json::{Map, Value};

use super::{step::Step, tool::Tool};

/// Steps that call tools, wired by references such as `source: STEP.output.field`.
#[derive(JsonSchema)]
#[schemars(title = "Planwire workflow")]
pub struct Document {
    /// Where an editor finds this schema. Planwire keeps it, and never fetches it.
    #[schemars(rename = "$schema")]
    schema: Option<String>,
    /// The format's version.
    #[schemars(extend("const" = FORMAT_VERSION))]
    planwire: u64,
    /// The workflow's title.
    name: Option<String>,
    /// The sentence that it was planned from. An MCP client gets it as the tool's description.
    task: Option<String>,
    /// The JSON Schema of the run's input, which steps read as `source: input_model.output`.
    input_schema: Option<Type>,
    /// The JSON Schema of the run's result, which the step `output_model` maps.
    output_schema: Option<Type>,
    /// What the steps can call, beside the built-ins.
    tools: Option<Vec<Tool>>,
    /// Schemas that several tools share, each as `{"$ref": "planwire:definitions/NAME"}`.
    definitions: Option<BTreeMap<String, Type>>,
    /// The calls. Only references and `after` give them an order.
    #[schemars(length(max = MAX_STEPS))]
    steps: Vec<Step>,
    /// What one run may spend.
    limits: Option<Limits>,
    /// Texts for `search_knowledge` that travel with the workflow.
    knowledge: Option<Vec<Source>>,
    /// Advice for the planner. A run does not read it.
    guidance: Option<Guidance>,
    /// Inputs with the results that they should give, for `planwire test`.
    tests: Option<Vec<Case>>,
    /// A fingerprint of the task and the steps as they were planned. A workflow that no longer matches it is not reused.
    planned: Option<String>,
    /// Labels a draft that was made without a model.
    draft: Option<Draft>,
    /// Sentences on where an imported workflow departs from its original.
    import_notes: Option<Vec<String>>,
    /// Each node's place on the canvas, by step id. Nodes without one are laid out automatically.
    layout: Option<Layout>,
    /// Sticky notes on the canvas.
    notes: Option<Vec<Note>>,
}

/// A JSON Schema. A `$ref` points into it, or to `planwire:definitions/NAME`.
#[derive(JsonSchema)]
#[schemars(untagged)]
pub enum Type {
    Keywords(Map<String, Value>),
    AnyOrNone(bool),
}

pub type Layout = BTreeMap<String, [f64; 2]>;

#[derive(JsonSchema)]
pub struct Note {
    /// What the note says.
    text: Option<String>,
    /// Its top left corner, as `[x, y]`.
    at: Option<[f64; 2]>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Limits {
    /// The run's time in milliseconds, less that spent waiting for a person.
    timeout_ms: Option<NonZeroU64>,
    /// Its requests, retries and pages included.
    calls: Option<NonZeroU64>,
    /// The model tokens that replies report.
    tokens: Option<NonZeroU64>,
    /// The rate for each host. `*` stands for each of the others.
    calls_per_second: Option<BTreeMap<String, Rate>>,
}

#[derive(JsonSchema)]
#[schemars(inline, extend("exclusiveMinimum" = 0))]
struct Rate(f64);

#[derive(JsonSchema)]
struct Source {
    /// Its ending, such as `.md`, `.html` or `.csv`, says how the text is read.
    #[schemars(length(min = 1))]
    name: String,
    /// What is searched.
    text: String,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Guidance {
    /// Rules in plain words.
    #[schemars(default, skip_serializing)]
    rules: Vec<String>,
    /// Tasks with their plans.
    #[schemars(default, skip_serializing)]
    examples: Vec<Example>,
}

#[derive(JsonSchema)]
struct Example {
    /// What was asked.
    task: String,
    /// The plan for it.
    #[schemars(length(min = 1))]
    steps: Vec<Step>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Case {
    /// What reports call it.
    name: Option<String>,
    /// The run's input. By default `{}`.
    input: Option<Value>,
    /// The result that the run should give.
    expect: Value,
    /// Whether the result's objects may have fields that `expect` does not name.
    partial: Option<bool>,
    /// What the `ask` and `read_file` steps are told, by step.
    answers: Option<Map<String, Value>>,
}

#[derive(JsonSchema)]
struct Draft {
    /// The parts of the task that the steps do not use.
    unmatched: Option<Vec<String>>,
    /// Sentences about what the steps do and the task does not evidently say.
    doubts: Option<Vec<String>>,
    /// The parts of the task that forbid something which the steps indeed do not do.
    obeyed: Option<Vec<String>>,
    /// Whether a model was asked for the arguments' values.
    values_by_model: Option<bool>,
}
