//! Which tools a workflow calls, by its own steps or through the bodies of its `workflow` tools.

use planwire_builtin::{Builtin, Work};
use serde_json::Value;
use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, OnceLock},
};

use indexmap::IndexSet;

use crate::{Document, Step, Tool};

/// The names of the tools that bodies call and that write, through their own bodies or not. It is worked out on first
/// use, and shared for as long as the tools are.
#[derive(Debug, Clone, Default)]
pub(super) struct Writers(Arc<OnceLock<HashSet<String>>>);

/// It follows from the tools, so it never tells two documents apart.
impl PartialEq for Writers {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Document {
    /// Whether calling the tool may change something. A workflow or an agent does if anything that it calls does.
    pub fn writes(&self, tool: &Tool) -> bool {
        if !tool.calls_others() {
            return !tool.is_read_only();
        }
        let writers = self.writers.0.get_or_init(|| self.find_writers());
        if self.declared_tool(tool.name()).is_some_and(|declared| std::ptr::eq(&**declared, tool)) {
            return writers.contains(tool.name());
        }
        tool.callees().filter_map(|name| self.tool(name)).any(|callee| self.writes(callee))
    }

    fn find_writers(&self) -> HashSet<String> {
        let mut callers: HashMap<&str, Vec<&str>> = HashMap::new();
        for tool in self.tools() {
            tool.callees().for_each(|callee| callers.entry(callee).or_default().push(tool.name()));
        }
        let changes = |name: &&str| self.tool(name).is_some_and(|tool| !tool.calls_others() && !tool.is_read_only());
        let (mut open, mut writers) = (Vec::from_iter(callers.keys().copied().filter(changes)), HashSet::new());
        while let Some(name) = open.pop() {
            if writers.insert(name.to_owned()) {
                open.extend(callers.get(name).into_iter().flatten());
            }
        }
        writers
    }

    /// `names` and all that their bodies call, at any depth. Except in a circle, a tool comes after those that it calls.
    pub fn callees_first<'a>(&'a self, names: impl IntoIterator<Item = &'a str>) -> IndexSet<&'a str> {
        let (mut reached, mut entered) = (IndexSet::new(), HashSet::new());
        for name in names {
            let mut open = vec![(name, false)];
            while let Some((name, has_callees)) = open.pop() {
                if has_callees {
                    reached.insert(name);
                } else if entered.insert(name) {
                    open.push((name, true));
                    open.extend(self.declared_tool(name).into_iter().flat_map(|it| it.callees()).map(|it| (it, false)));
                }
            }
        }
        reached
    }

    /// Whether a page has to fetch its second module for the step, or for anything that it leads to.
    pub fn needs_module(&self, step: &Step) -> bool {
        let args_for = |tool: &Tool| if tool.name() == step.name() { step.args() } else { &Value::Null };
        let tools = self.tools_behind([step.name()].into_iter());
        let needs = |tool: &Tool, entry: &Builtin| {
            matches!(entry.work, Work::Python(_)) || (entry.needs_module)(args_for(tool))
        };
        tools.iter().any(|tool| tool.builtin().is_some_and(|entry| needs(tool, entry)))
    }

    /// Whether the step calls the built-in of this name, and not a declared tool that has taken it.
    pub fn calls_builtin(&self, step: &Step, name: &str) -> bool {
        step.name() == name && self.declared_tool(name).is_none()
    }

    /// Whether the step's arguments are the run's result, as those of `output_model` and `end` are.
    pub fn gives_result(&self, step: &Step) -> bool {
        step.is_output() || self.is_end(step)
    }
}
