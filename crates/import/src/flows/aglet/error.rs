//! Why an Aglet file cannot be imported.

use planwire_formats::yaml::YamlError;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum AgletError {
    #[error("The YAML is broken.")]
    Yaml(YamlError),
    #[error("This Aglet agent has no workflow: {0}. Only the `workflow` planner has steps to import.")]
    NoWorkflow(String),
    #[error("{0}")]
    Outside(WorkflowError),
    #[error("In this Aglet workflow, {0}")]
    Workflow(WorkflowError),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum WorkflowError {
    #[error("the tool `{0}` would hide a built-in step that templates need. Rename it.")]
    HidesBuiltin(String),
    #[error("`budget.max_steps` should be a whole number.")]
    MaxSteps,
    #[error("the `{key}` of `{id}` should be text. Put a template in quotes: `{key}: \"{{input}}\"`.")]
    NotText { key: String, id: String },
    #[error("the edge {0} should be a pair of ids, as in `[fetch, analyse]`.")]
    Edge(String),
    #[error("an edge names `{0}`, which is no node's id.")]
    EdgeEnd(String),
    #[error("the edges form a cycle, so {0} could never start. Remove one of its edges.")]
    Cycle(String),
    #[error("`{0}` should be a list.")]
    NotAList(String),
    #[error("each endpoint of `http_openapi` needs a `name`.")]
    UnnamedEndpoint,
    #[error("the endpoint `{name}` needs a `{key}`.")]
    EndpointLacks { name: String, key: String },
    #[error("the `arguments` of `{0}` should be names with values.")]
    Arguments(String),
    #[error("node {0} needs an `id`.")]
    NoId(usize),
    #[error(
        "`${{{0}}}` stands where a run cannot ask for it, and the environment is not read. Write the value, or give a default: `${{{0}:-value}}`."
    )]
    NoDefault(String),
}
