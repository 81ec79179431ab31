//! `planwire backup`: a copy of a server's data, on which another can be started.

use std::{
    fs::{self, DirBuilder},
    io,
    path::{Path, PathBuf},
};

use planwire_server::Archive;

use crate::terminal::{Failure, note};
use crate::vault::DiskVault;

#[derive(clap::Args)]
pub struct Args {
    /// The folder of `planwire serve`
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// A new or empty folder
    #[arg(value_name = "TO")]
    to: PathBuf,
}

pub fn backup(Args { data, to }: &Args) -> Result<(), Failure> {
    let archive = Archive::in_folder(data).map_err(Failure::usage)?;
    let unwritable = |error| Failure::failed(format!("Cannot write to {}: {error}.", to.display()));
    if !make_empty_folder(to).map_err(unwritable)? {
        return Err(Failure::usage(format!("{} is not empty. Name a new folder.", to.display())));
    }
    DiskVault::new(data).copy_to(to).map_err(unwritable)?;
    archive.copy(data, to).map_err(Failure::failed)?;
    note(&format!("Copied to {}. The key for its secrets is not in it, and has to be kept too.", to.display()));
    Ok(())
}

/// Gives whether it is empty.
fn make_empty_folder(path: &Path) -> io::Result<bool> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)?;
    Ok(fs::read_dir(path)?.next().is_none())
}
