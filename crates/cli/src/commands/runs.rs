//! `planwire runs`: the runs that a server has kept.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use planwire_api::Status;
use planwire_server::Archive;
use serde_json::json;

use crate::cluster::ClusterArgs;
use crate::terminal::{Failure, print_json};

#[derive(clap::Args)]
pub struct Args {
    /// The folder of `planwire serve`, which need not be running
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Only those of the workflow with this name or id
    #[arg(long, value_name = "NAME")]
    workflow: Option<String>,
    /// Only those with this status
    #[arg(long, value_parser = statuses())]
    status: Option<Status>,
    /// Only the newest N
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
    #[command(flatten)]
    cluster: ClusterArgs,
}

fn statuses() -> impl TypedValueParser<Value = Status> {
    PossibleValuesParser::new(Status::ALL.map(Status::name)).try_map(|name| serde_json::from_value(name.into()))
}

/// The store has all runs, so Temporal is not asked. It blocks, so it is not for the async runtime.
pub fn runs(args: &Args) -> Result<(), Failure> {
    let archive = args.cluster.store.archive(args.data.as_deref())?;
    let workflow = args.workflow.as_deref().map(|name| id_of(&archive, name)).transpose()?;
    print_json(&json!(archive.runs(workflow, args.status, args.limit.unwrap_or(u32::MAX)).map_err(Failure::failed)?))
}

fn id_of(archive: &Archive, name: &str) -> Result<String, Failure> {
    match archive.workflows_called(name).map_err(Failure::failed)?.as_slice() {
        [] => Err(Failure::usage(format!("The server has no workflow called “{name}”."))),
        [id] => Ok(id.clone()),
        ids => Err(Failure::usage(format!(
            "Several workflows are called “{name}”. Name one by its id: {}",
            ids.join(", ")
        ))),
    }
}
