//! `planwire worker`: carrying out the runs of the servers on a Temporal task queue.

use std::{num::NonZeroUsize, rc::Rc};

use crate::cluster::{ClusterArgs, work};
use crate::{model::ModelArgs, outside::CommandLine, terminal::Failure, tools::ToolArgs};

#[derive(clap::Args)]
#[command(mut_arg("data", |data| data.help("The folder that the servers and workers on this machine share")))]
#[command(mut_arg("temporal", |temporal| temporal.required(true).help("The Temporal server, as HOST:PORT")))]
pub struct Args {
    /// How many calls this worker makes at once
    #[arg(long, value_name = "N", default_value = "64")]
    concurrency: NonZeroUsize,
    #[command(flatten)]
    reach: ToolArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
}

pub async fn worker(Args { concurrency, reach, model, cluster }: Args) -> Result<(), Failure> {
    // The hosts of all calls borrow from it until the program ends.
    let reach: &'static ToolArgs = Box::leak(Box::new(reach));
    let storage = cluster.shared_storage(reach.data())?;
    let outside = Rc::new(CommandLine::read(reach, &model, &storage, None)?);
    work(&cluster, storage, outside, concurrency).await
}
