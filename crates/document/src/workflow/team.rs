//! What an agent leads to: its tools, the agents that it hands off to, and a model.

use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use crate::{Document, FreshIds, Step, Tool, tool::Allowed};

impl Document {
    /// Whether the step, or anything that it leads to, asks a model.
    pub fn uses_model(&self, step: &Step) -> bool {
        self.tools_behind([step.name()].into_iter()).iter().any(|tool| tool.needs_model())
    }

    /// All that an agent may call, as the steps of a workflow that has the agent's input and only the fixed arguments.
    pub fn outline_of(&self, tool: &Tool) -> Option<Self> {
        let target = |name: &str| Allowed { name: name.to_owned(), approve: Some(false), ..Allowed::default() };
        let mut ids = FreshIds::default();
        let step = |allowed: Allowed| self.step_for(&allowed, &ids.take(&allowed.name), Map::new());
        let steps = tool.agent()?.allowed().cloned().chain(tool.handoff_targets().map(target)).map(step).collect();
        self.beside(&[("input_schema", tool.input_schema()), ("steps", Some(&steps))])
    }

    /// An agent's call as a step, with the fixed arguments laid over `args`.
    pub fn step_for(&self, allowed: &Allowed, id: &str, mut args: Map<String, Value>) -> Value {
        args.extend(allowed.fixed());
        let approve = allowed.approve.unwrap_or_else(|| self.asks_by_default(&allowed.name));
        let mut step = json!({"id": id, "name": allowed.name, "args": args, "approve": approve});
        if let Some(ms) = allowed.timeout_ms {
            step["timeout_ms"] = ms.get().into();
        }
        step
    }

    /// An agent's write waits for a person unless the author says otherwise. Another agent asks for its own.
    pub fn asks_by_default(&self, tool: &str) -> bool {
        self.tool(tool).is_some_and(|tool| !tool.is_agent() && self.writes(tool))
    }

    /// The agent and all that it can hand off to, directly or not.
    pub fn team_of<'a>(&'a self, first: &'a Tool) -> Vec<&'a Tool> {
        let (mut names, mut team) = (IndexSet::from([first.name()]), Vec::new());
        let mut next = 0;
        while let Some(name) = names.get_index(next) {
            next += 1;
            if let Some(tool) = self.declared_tool(name).filter(|tool| tool.is_agent()) {
                names.extend(tool.handoff_targets());
                team.push(&**tool);
            }
        }
        team
    }
}
