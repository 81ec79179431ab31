//! A trigger that follows another workflow's failed run.

use serde_json::{Value, json};

use crate::keys::keys;

keys! {
    Closed,
    /// Starts a run when another workflow's run has failed on the same server.
    #[schemars(rename = "FailureTrigger")]
    pub struct Failure {
        /// The names of those workflows. By default all others.
        workflows: Option<Vec<String>>,
    }
}

impl Failure {
    pub fn follows(&self, workflow: &str) -> bool {
        self.workflows.as_ref().is_none_or(|names| names.iter().any(|name| name == workflow))
    }

    /// What [`Self::input`] gives.
    pub fn input_schema() -> Value {
        let text = |about: &str| json!({"type": "string", "description": about});
        json!({
            "type": "object",
            "properties": {
                "workflow": text("The name of the workflow that failed"),
                "run": text("The id of its run"),
                "step": text("The step that failed. Empty if none had begun"),
                "message": text("Why it failed"),
            },
            "required": ["workflow", "run", "step", "message"],
        })
    }

    pub fn input(workflow: &str, run: &str, step: &str, message: &str) -> Value {
        json!({"workflow": workflow, "run": run, "step": step, "message": message})
    }
}
