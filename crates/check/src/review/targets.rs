//! Where the calls of each tool go, once the base URL is known.

use std::{collections::HashMap, sync::Arc};

use planwire_document::http::{Endpoint, EndpointError, SecretName};
use planwire_document::mcp::{McpTool, ServerError};
use planwire_document::tool::Binding;
use planwire_document::trigger::Trigger;
use planwire_document::{Document, Step, Tool};
use url::Url;

/// A step that has nowhere to go.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("The step `{step}` cannot call its tool `{tool}`. {cause}")]
pub struct Unbound {
    pub step: String,
    pub tool: String,
    pub cause: TargetError,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum TargetError {
    #[error("The workflow declares no such tool.")]
    NoTool,
    #[error("The tool has no binding. Give it an `http` method and URL.")]
    NoBinding,
    #[error(transparent)]
    Http(#[from] EndpointError),
    #[error(transparent)]
    Mcp(#[from] ServerError),
    #[error(
        "Its MCP server `{0}` is a program, which only a command line can start: `planwire run FILE --mcp {0}=COMMAND`."
    )]
    Program(String),
    #[error("Its `workflow` should have a list of `steps`.")]
    Body,
    #[error("Its `agent` is faulty.")]
    Agent,
}

pub enum Target {
    Http(Box<Endpoint>),
    Mcp(McpTool),
    /// The body of a workflow, or the outline of an agent.
    Workflow(Document),
}

impl Target {
    pub fn of(document: &Document, tool: &Tool, base: Option<&Url>) -> Result<Self, TargetError> {
        Ok(match tool.keys().binding().ok_or(TargetError::NoBinding)? {
            Binding::Http(http) => Self::Http(Box::new(Endpoint::new(http, base)?)),
            Binding::Mcp(mcp) => Self::Mcp(McpTool::new(mcp, tool.name(), base)?),
            Binding::Workflow(_) => Self::Workflow(document.body_of(tool).ok_or(TargetError::Body)?),
            Binding::Agent(_) => Self::Workflow(document.outline_of(tool).ok_or(TargetError::Agent)?),
        })
    }

    pub fn origin(&self) -> Option<String> {
        match self {
            Self::Http(http) => Some(http.origin.clone()),
            Self::Mcp(mcp) => Some(mcp.server.origin()),
            Self::Workflow(_) => None,
        }
    }

    pub fn secrets(&self) -> Vec<SecretName> {
        match self {
            Self::Http(http) => http.secrets().collect(),
            Self::Mcp(mcp) => mcp.server.secrets(),
            Self::Workflow(_) => Vec::new(),
        }
    }
}

/// The binding of each tool that a step calls, in the workflow or in a body.
pub struct Targets {
    by_tool: HashMap<String, Target>,
    /// The steps of the workflow and, once each, of its bodies. The latter are named as in `each/send`.
    pub steps: Vec<(String, Arc<Step>)>,
}

impl Targets {
    /// `programs` names the stdio servers that the host can reach.
    pub fn of(document: &Document, base: Option<&Url>, programs: &[&str]) -> Result<Self, Unbound> {
        Self::reached_from(named("", document), document, base, programs)
    }

    /// With each poll's call as a further step.
    pub fn with_polls(document: &Document, base: Option<&Url>, programs: &[&str]) -> Result<Self, Unbound> {
        let mut steps = named("", document);
        for trigger in document.triggers() {
            if let Trigger::Poll(poll) = trigger {
                steps.extend(named("", &poll.as_workflow(document)));
            }
        }
        Self::reached_from(steps, document, base, programs)
    }

    fn reached_from(
        mut steps: Vec<(String, Arc<Step>)>,
        document: &Document,
        base: Option<&Url>,
        programs: &[&str],
    ) -> Result<Self, Unbound> {
        let (mut by_tool, mut next) = (HashMap::new(), 0);
        while let Some((id, step)) = steps.get(next).cloned() {
            next += 1;
            let refusal = |cause| Unbound { step: id.clone(), tool: step.name().into(), cause };
            let tool = document.tool(step.name()).ok_or_else(|| refusal(TargetError::NoTool))?;
            if tool.is_builtin() || by_tool.contains_key(step.name()) {
                continue;
            }
            let binding = Target::of(document, tool, base).map_err(refusal)?;
            if let Target::Mcp(mcp) = &binding
                && let Some(name) = mcp.server.program().filter(|name| !programs.contains(name))
            {
                return Err(refusal(TargetError::Program(name.into())));
            }
            if let Target::Workflow(body) = &binding {
                steps.extend(named(&format!("{id}/"), body));
            }
            by_tool.insert(step.name().to_owned(), binding);
        }
        Ok(Self { by_tool, steps })
    }

    pub fn get(&self, tool: &str) -> Option<&Target> {
        self.by_tool.get(tool)
    }

    /// The name under which a tool's calls share a limit. Bodies have one to themselves, as they know no limit.
    pub fn origin_of(&self, tool: &str) -> String {
        self.get(tool).map(|binding| binding.origin().unwrap_or_else(|| "workflow".into())).unwrap_or_default()
    }
}

fn named(path: &str, document: &Document) -> Vec<(String, Arc<Step>)> {
    let calls = document.steps().iter().filter(|step| !step.is_output());
    calls.map(|step| (format!("{path}{}", step.id()), step.clone())).collect()
}
