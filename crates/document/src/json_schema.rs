//! The format's JSON Schema, derived from the types that documents are read into. Their comments are what an editor shows.

use crate::{NEWEST_FORMAT, wording::Wording};
use std::{collections::BTreeMap, sync::LazyLock};

use planwire_value::limits::MAX_STEPS;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::Value;

use crate::cases::CaseKeys;
use crate::catalog::guidance::Guidance;
use crate::deletion::Deleted;
use crate::draft_label::Label;
use crate::keys::Type;
use crate::knowledge::Text;
use crate::notes::Note;
use crate::step::StepKeys;
use crate::tool::ToolKeys;
use crate::trigger::Trigger;
use crate::{FORMAT_VERSION, Limits, Position};

pub fn json_schema() -> Value {
    // Editors know draft 7 best.
    SchemaSettings::draft07().into_generator().into_root_schema_for::<Outline>().to_value()
}

/// Steps that call tools, wired by references such as `source: STEP.output.field`.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "a document holds these fields as JSON, and their types read them on use")]
#[schemars(title = "Planwire workflow")]
pub(crate) struct Outline {
    /// Where an editor finds this schema. Planwire keeps it, and never fetches it.
    #[schemars(rename = "$schema")]
    pub schema: Option<String>,
    /// The format's version: 2 for a workflow with Python or triggers in it, and otherwise 1.
    #[schemars(range(min = FORMAT_VERSION, max = NEWEST_FORMAT))]
    pub planwire: u64,
    /// The workflow's title.
    pub name: Option<String>,
    /// The sentence that it was planned from. An MCP client gets it as the tool's description.
    pub task: Option<String>,
    /// What starts it by itself, on a server.
    pub triggers: Option<Vec<Trigger>>,
    /// The JSON Schema of the run's input, which steps read as `source: input_model.output`. By default what the triggers give.
    pub input_schema: Option<Type>,
    /// The JSON Schema of the run's result, which the step `output_model` maps.
    pub output_schema: Option<Type>,
    /// What the steps can call, beside the built-ins.
    pub tools: Option<Vec<ToolKeys>>,
    /// Schemas that several tools share, each as `{"$ref": "planwire:definitions/NAME"}`.
    pub definitions: Option<BTreeMap<String, Type>>,
    /// The calls. Only references and `after` give them an order.
    #[schemars(length(max = MAX_STEPS))]
    pub steps: Vec<StepKeys>,
    /// What one run may spend.
    pub limits: Option<Limits>,
    /// Texts for `search_knowledge` that travel with the workflow.
    pub knowledge: Option<Vec<Text<'static>>>,
    /// Advice for the planner. A run does not read it.
    pub guidance: Option<Guidance>,
    /// Inputs with the results that they should give, for `planwire test`.
    pub tests: Option<Vec<CaseKeys>>,
    /// A fingerprint of the task and the steps as they were planned. A workflow that no longer matches it is not reused.
    pub planned: Option<String>,
    /// Labels a draft that was made without a model.
    pub draft: Option<Label>,
    /// Sentences on where an imported workflow departs from its original.
    pub import_notes: Option<Vec<String>>,
    /// Each node's place on the canvas, by step id. Nodes without one are laid out automatically.
    pub layout: Option<BTreeMap<String, Position>>,
    /// Sticky notes on the canvas.
    pub notes: Option<Vec<Note<'static>>>,
    /// The comments and names of the steps' text, by step id.
    pub wording: Option<BTreeMap<String, Wording>>,
    /// By id, the deleted steps that something still names. No other step is guessed for one, or given its id.
    pub deleted: Option<BTreeMap<String, Deleted>>,
}

/// The schema of one of a step's keys, with nothing left to look up, from which a form can be made.
pub fn step_key_schema(key: &str) -> Value {
    static STEP: LazyLock<Value> = LazyLock::new(|| {
        let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
        settings.into_generator().into_root_schema_for::<StepKeys>().to_value()
    });
    STEP["properties"][key].clone()
}
