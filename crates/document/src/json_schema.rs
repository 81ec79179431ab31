//! The format's JSON Schema, derived from the types that documents are read into. Their comments are what an editor shows.

use crate::{NEWEST_FORMAT, wording::Wording};
use std::{collections::BTreeMap, sync::LazyLock};

use planwire_value::limits::MAX_STEPS;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::Value;

use crate::cases::CaseKeys;
use crate::catalog::guidance::Guidance;
use crate::draft_label::Label;
use crate::keys::Type;
use crate::knowledge::Text;
use crate::notes::Note;
use crate::step::StepKeys;
use crate::tool::ToolKeys;
use crate::{FORMAT_VERSION, Limits, Position};

pub fn json_schema() -> Value {
    // Editors know draft 7 best.
    SchemaSettings::draft07().into_generator().into_root_schema_for::<Outline>().to_value()
}

/// Steps that call tools, wired by references such as `source: STEP.output.field`.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "a document holds these fields as JSON, and their types read them on use")]
#[schemars(title = "Planwire workflow")]
struct Outline {
    /// Where an editor finds this schema. Planwire keeps it, and never fetches it.
    #[schemars(rename = "$schema")]
    schema: Option<String>,
    /// The format's version: 2 for a workflow with Python in it, and otherwise 1.
    #[schemars(range(min = FORMAT_VERSION, max = NEWEST_FORMAT))]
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
    tools: Option<Vec<ToolKeys>>,
    /// Schemas that several tools share, each as `{"$ref": "planwire:definitions/NAME"}`.
    definitions: Option<BTreeMap<String, Type>>,
    /// The calls. Only references and `after` give them an order.
    #[schemars(length(max = MAX_STEPS))]
    steps: Vec<StepKeys>,
    /// What one run may spend.
    limits: Option<Limits>,
    /// Texts for `search_knowledge` that travel with the workflow.
    knowledge: Option<Vec<Text<'static>>>,
    /// Advice for the planner. A run does not read it.
    guidance: Option<Guidance>,
    /// Inputs with the results that they should give, for `planwire test`.
    tests: Option<Vec<CaseKeys>>,
    /// A fingerprint of the task and the steps as they were planned. A workflow that no longer matches it is not reused.
    planned: Option<String>,
    /// Labels a draft that was made without a model.
    draft: Option<Label>,
    /// Sentences on where an imported workflow departs from its original.
    import_notes: Option<Vec<String>>,
    /// Each node's place on the canvas, by step id. Nodes without one are laid out automatically.
    layout: Option<BTreeMap<String, Position>>,
    /// Sticky notes on the canvas.
    notes: Option<Vec<Note<'static>>>,
    /// The comments and names of the steps' text, by step id.
    wording: Option<BTreeMap<String, Wording>>,
}

/// The schema of one of a step's keys, with nothing left to look up, from which a form can be made.
pub fn step_key_schema(key: &str) -> Value {
    static STEP: LazyLock<Value> = LazyLock::new(|| {
        let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
        settings.into_generator().into_root_schema_for::<StepKeys>().to_value()
    });
    STEP["properties"][key].clone()
}
