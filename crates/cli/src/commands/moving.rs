//! `planwire move`: a server's data from its folder into a database.

use std::path::PathBuf;

use planwire_server::{MoveError, move_into};

use crate::terminal::{Failure, note};
use crate::{cluster::StoreArgs, vault::DiskVault};

#[derive(clap::Args)]
pub struct Args {
    /// The folder of a `planwire serve` that has been stopped
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    #[command(flatten)]
    to: StoreArgs,
}

pub async fn move_data(Args { data, to }: &Args) -> Result<(), Failure> {
    if to.url().is_none() {
        return Err(Failure::usage("Name the database to move to, with --database URL."));
    }
    let runs =
        move_into(&to.in_database()?, data, &DiskVault::new(data).connections()?).await.map_err(
            |error| match error {
                MoveError::Storage(error) => error.into(),
                MoveError::Occupied | MoveError::Open(_) => Failure::usage(error),
                _ => Failure::failed(error),
            },
        )?;
    note(&format!(
        "Copied the workflows, their connections and {runs} runs. Start no server on {} again, as its triggers would run twice.",
        data.display()
    ));
    Ok(())
}
