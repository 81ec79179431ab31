//! Where a tool's requests go, whichever binding makes them.

use serde_json::Value;
use url::Url;

use crate::{http::Endpoint, keys::Parsed, mcp::McpTool};

impl Endpoint {
    /// That of a tool's `http` binding, or of its MCP server.
    pub fn of_tool(tool: &Value, base: Option<&Url>) -> Option<Self> {
        match tool.get("http") {
            Some(http) => Self::new(&Parsed::of(http), base).ok(),
            None => McpTool::new(&Parsed::of(tool.get("mcp")?), "", base).ok()?.server.endpoint().cloned(),
        }
    }
}
