//! The options for serving workflows.

use std::path::PathBuf;

use crate::{commands::run::disk::DiskArgs, model::ModelArgs, tools::ToolArgs};

#[derive(clap::Args)]
pub struct ServerArgs {
    /// Give every approval in every call, and take the default of every ask step that has one
    #[arg(long)]
    pub yes: bool,
    /// Supplies the tools, and the input and output schemas, that a workflow lacks; may be an API description
    #[arg(long = "tools", value_name = "FILE")]
    pub catalog: Option<PathBuf>,
    #[command(flatten)]
    pub tools: ToolArgs,
    #[command(flatten)]
    pub disk: DiskArgs,
    #[command(flatten)]
    pub model: ModelArgs,
}
