//! The `mcp` binding as a tool declares it: a server, and what that server calls the tool.

use serde_json::{Map, Value, json};
use url::Url;

use crate::http::{Endpoint, EndpointError, SecretName};
use crate::keys::{Parsed, at_most_one, keys};

const PLACES: [&str; 2] = ["url", "server"];

keys! {
    Open,
    #[derive(Default)]
    #[schemars(transform = at_most_one(&PLACES))]
    pub struct Mcp {
        /// The address of a Streamable HTTP server. Not with `server`.
        url: Option<String>,
        /// Headers by name. A value may hold `{secret:NAME}`.
        headers: Option<Map<String, Value>>,
        /// The name of a stdio server, whose command is given with `--mcp NAME=COMMAND`.
        server: Option<String>,
        /// The server's name for the tool. By default the same as here.
        tool: Option<String>,
    }
}

/// Each message is about a tool, and says what to change.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ServerError {
    #[error("Its `tool` should be the name that the server lists it under.")]
    ToolName,
    #[error("Its URL `{0}` has a placeholder. An MCP address takes `{{secret:NAME}}` only.")]
    Placeholder(String),
    #[error("Its `server` should be a name of letters, digits, `_`, `-` and `.`, not a command.")]
    Command,
    #[error("Its `mcp` binding needs either a `url` or the name of a `server`.")]
    NoPlace,
    #[error(transparent)]
    Endpoint(#[from] EndpointError),
}

#[derive(Debug, Clone)]
pub struct McpTool {
    pub server: Server,
    pub name: String,
}

impl McpTool {
    pub fn new(mcp: &Parsed<Mcp>, declared_name: &str, base: Option<&Url>) -> Result<Self, ServerError> {
        if mcp.fault_in("tool").is_some() || mcp.tool.as_deref() == Some("") {
            return Err(ServerError::ToolName);
        }
        Ok(Self { server: Server::of(mcp, base)?, name: mcp.tool.as_deref().unwrap_or(declared_name).to_owned() })
    }
}

/// A request for a named server has this and the name as its URL. No `http` binding can have such a URL.
pub const STDIO_PREFIX: &str = "stdio:";

/// At an address, or behind a name that the binary's command line gives a program.
#[derive(Debug, Clone)]
pub struct Server {
    /// The keys of the binding that say where the server is.
    pub settings: Map<String, Value>,
    place: Place,
}

#[derive(Debug, Clone)]
enum Place {
    Web(Box<Endpoint>),
    Program(String),
}

impl Server {
    pub fn of(mcp: &Parsed<Mcp>, base: Option<&Url>) -> Result<Self, ServerError> {
        let [url, server] =
            [&mcp.url, &mcp.server].map(|text| text.as_deref().map(str::trim).filter(|it| !it.is_empty()));
        let place = match (url, server) {
            (Some(url), None) if url.replace("{secret:", "").contains('{') => {
                return Err(ServerError::Placeholder(url.into()));
            }
            (Some(url), None) => {
                let mut http = Parsed::of(&json!({"method": "POST", "url": url, "headers": mcp.headers}));
                http.faults.extend(mcp.fault_in("headers").cloned());
                Place::Web(Box::new(Endpoint::new(&http, base)?))
            }
            (None, Some(name)) if name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c)) => {
                Place::Program(name.to_owned())
            }
            (None, Some(_)) => return Err(ServerError::Command),
            _ => return Err(ServerError::NoPlace),
        };
        let kept = [("url", json!(mcp.url)), ("headers", json!(mcp.headers)), ("server", json!(mcp.server))];
        let settings =
            kept.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.to_owned(), value));
        Ok(Self { settings: settings.collect(), place })
    }

    #[deprecated = "use `of`"]
    pub fn new(settings: &Value, base: Option<&Url>) -> Result<Self, String> {
        Self::of(&Parsed::of(settings), base).map_err(|error| error.to_string())
    }

    pub fn endpoint(&self) -> Option<&Endpoint> {
        if let Place::Web(endpoint) = &self.place { Some(endpoint) } else { None }
    }

    /// The name under which the command line must supply it, if it is a stdio server.
    pub fn program(&self) -> Option<&str> {
        match &self.place {
            Place::Web(_) => None,
            Place::Program(name) => Some(name),
        }
    }

    pub fn origin(&self) -> String {
        match &self.place {
            Place::Web(http) => http.origin.clone(),
            Place::Program(_) => self.address(),
        }
    }

    /// With placeholders left in, for people to read.
    pub fn address(&self) -> String {
        match &self.place {
            Place::Web(http) => http.address(),
            Place::Program(name) => format!("{STDIO_PREFIX}{name}"),
        }
    }

    pub fn secrets(&self) -> Vec<SecretName> {
        match &self.place {
            Place::Web(http) => http.secrets().collect(),
            Place::Program(_) => Vec::new(),
        }
    }

    /// Equal for tools that can share a session.
    pub fn identity(&self) -> String {
        json!([self.address(), self.settings.get("headers")]).to_string()
    }
}
