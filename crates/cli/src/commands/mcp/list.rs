//! `planwire mcp URL`: an MCP server's tools, printed as a document.

use planwire_document::{Document, keys::Parsed, mcp::Server};
use planwire_import::{Skipped, mcp::list_tools};
use serde_json::{Map, Value, json};

use crate::terminal::{Failure, count, note, print};
use crate::tools::ToolArgs;

#[derive(clap::Args)]
#[command(next_help_heading = "Listing a server's tools")]
pub struct ListArgs {
    /// Send this header, as in 'Authorization: Bearer {secret:TOKEN}'. It is printed as written. May be repeated
    #[arg(long, value_name = "NAME: VALUE", conflicts_with = "mcp")]
    header: Vec<String>,
    /// Keep only the tools of these names. May be repeated
    #[arg(long, value_name = "TOOL", value_delimiter = ',')]
    only: Vec<String>,
}

impl ListArgs {
    pub fn is_empty(&self) -> bool {
        self.header.is_empty() && self.only.is_empty()
    }
}

/// The server is at `url`, or else is the one program of `tools`.
pub async fn list(url: Option<&str>, args: &ListArgs, tools: &ToolArgs) -> Result<(), Failure> {
    let programs = tools.programs();
    if programs.len() + usize::from(url.is_some()) != 1 {
        return Err(Failure::usage("Name one server to list, by its URL or with --mcp."));
    }
    let server = Server::of(&Parsed::of(&settings(url, programs.first().copied(), args)?), None)
        .map_err(|problem| Failure::usage(format!("That MCP server cannot be called. {problem}")))?;
    let (secrets, host) = (tools.options()?.secrets, tools.host_with(None)?);
    let listed = list_tools(&host, &server, &secrets).await;
    host.stop().await;
    let mut listed = listed.map_err(Failure::failed)?;
    listed.skipped.iter().for_each(|Skipped { what, reason }| note(&format!("Skipped {what}: {reason}")));
    listed.notes.iter().for_each(|text| note(text));

    let names: Vec<&str> = listed.tools.iter().filter_map(|tool| tool["name"].as_str()).collect();
    if let Some(unknown) = args.only.iter().find(|name| !names.contains(&name.as_str())) {
        return Err(Failure::usage(format!("The server has no tool `{unknown}`. It has: {}.", names.join(", "))));
    }
    listed.tools.retain(|tool| args.only.is_empty() || args.only.iter().any(|name| tool["name"] == **name));
    note(&format!("{} from {}", count(listed.tools.len(), "tool"), listed.title));
    let document = json!({"planwire": 1, "name": listed.title, "tools": listed.tools, "steps": []});
    print(&Document::from_json(document).map_err(Failure::failed)?.to_pretty())
}

fn settings(url: Option<&str>, program: Option<&str>, args: &ListArgs) -> Result<Value, Failure> {
    let header = |line: &String| line.split_once(':').map(|(name, value)| (name.trim().into(), value.trim().into()));
    let headers: Option<Map<String, Value>> = args.header.iter().map(header).collect();
    let headers = headers.ok_or_else(|| Failure::usage("--header takes a name, a colon and a value."))?;
    Ok(json!({"url": url, "server": program, "headers": (!headers.is_empty()).then_some(headers)}))
}
