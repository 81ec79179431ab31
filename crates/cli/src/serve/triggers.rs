//! What `--data` adds to `planwire serve`: workflows that start by themselves.

use std::{num::NonZeroUsize, path::PathBuf, rc::Rc};

use planwire_server::{Server, Settings, StartError, WorkflowFile};
use url::Url;

use crate::commands::check::report_and_refuse_errors;
use crate::input::{Workflow, web_address};
use crate::terminal::{Failure, note};
use crate::{cluster::ClusterArgs, model::ModelArgs, outside::CommandLine, tools::ToolArgs};

#[derive(clap::Args)]
#[command(next_help_heading = "Triggers")]
pub struct TriggerArgs {
    /// Workflows whose triggers are to run, beside those that the page has published
    #[arg(value_name = "FILE", requires = "store")]
    files: Vec<PathBuf>,
    /// Supplies the tools that those files lack; may be an API description
    #[arg(long, value_name = "FILE", requires = "files")]
    tools: Option<PathBuf>,
    /// The address at which others reach this server, as through a proxy
    #[arg(long, value_name = "URL", value_parser = web_address, requires = "store")]
    pub public_url: Option<Url>,
    /// How many runs are carried out at once. On Temporal, each worker has its own limit
    #[arg(long, value_name = "N", default_value = "64")]
    concurrency: NonZeroUsize,
    /// How many runs of one workflow may be queued. Past that, a webhook gets 429
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(1..))]
    queue: u64,
    /// How many requests a minute each webhook and form takes; 0 sets no limit
    #[arg(long, value_name = "N", default_value_t = 30_000)]
    rate: u32,
    /// How long a run is kept after its end
    #[arg(long, value_name = "DAYS", default_value_t = 30)]
    keep_days: u32,
    /// How many runs that have ended are kept
    #[arg(long, value_name = "N", default_value_t = 200_000)]
    keep_runs: u64,
    /// Drop the stored secrets that the key does not open, after the right key has been lost
    #[arg(long, requires = "store")]
    forget_secrets: bool,
}

impl TriggerArgs {
    /// `None` without --data or --temporal. `own` is the address that the server listens on.
    pub async fn open(
        &self,
        tools: &'static ToolArgs,
        model: &ModelArgs,
        cluster: &ClusterArgs,
        own: Url,
    ) -> Result<Option<Server>, Failure> {
        let files = self.files.iter().map(|path| self.read(path.clone())).collect::<Result<_, _>>()?;
        let Some((storage, cluster)) = cluster.open(tools.data())? else { return Ok(None) };
        let settings = Settings {
            public_url: self.public_url.as_ref().unwrap_or(&own).as_str().trim_end_matches('/').to_owned(),
            base_url: tools.options_without_connections()?.base,
            concurrency: self.concurrency,
            queue: self.queue,
            rate: self.rate,
            keep_days: self.keep_days,
            keep_runs: self.keep_runs,
            forgets_secrets: self.forget_secrets,
        };
        let vault = tools.vault();
        if let Some(vault) = vault.as_ref().filter(|_| self.forget_secrets)
            && let Some(aside) = vault.set_aside_unopened().await?
        {
            note(&format!("The key does not open the stored connections. They are now in {}.", aside.display()));
        }
        let outside = Rc::new(CommandLine::read(tools, model, &storage, Some(own))?);
        let opened = Server::open(settings, (storage, cluster.clone()), files, outside).await;
        let server = opened.map_err(|error| match error {
            StartError::Storage(error) => error.into(),
            StartError::Store(_) | StartError::Stored(_) => Failure::failed(error),
            _ => Failure::usage(error),
        })?;
        // Only now is the key known to be the one that the rest of the data is under.
        if let Some(vault) = vault
            && vault.seal().await?
        {
            note("The stored connections are now encrypted.");
        }
        if let Some(cluster) = cluster
            && let Err(fault) = cluster.check().await
        {
            note(&format!("{fault} Until it can, events are refused."));
        }
        Ok(Some(server))
    }

    fn read(&self, path: PathBuf) -> Result<WorkflowFile, Failure> {
        let workflow = Workflow::at(path.clone(), self.tools.clone());
        let document = workflow.open()?;
        let unserved = |cause| Failure::Unserved { name: path.display().to_string(), cause: Box::new(cause) };
        report_and_refuse_errors(&document, workflow.lines()).map_err(unserved)?;
        Ok(WorkflowFile { path, document })
    }
}
