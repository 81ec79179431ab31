//! Taking a server's data from its folder into a database.

use std::path::Path;

use planwire_connect::connection::{Connection, Vault, VaultError};

use crate::objects::{FILES, InFolder, ObjectError, Objects};
use crate::storage::{Storage, StorageError};
use crate::store::{Db, OpenError, StoreError, copying, file};

#[derive(Debug, thiserror::Error)]
pub enum MoveError {
    #[error("The database has workflows already. Name an empty one.")]
    Occupied,
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error(transparent)]
    Storage(#[from] StorageError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Objects(#[from] ObjectError),
    #[error(transparent)]
    Vault(#[from] VaultError),
}

/// Gives the number of runs. The folder keeps all that it has. The workflows come last and in one commit, so a move that
/// is cut off can be made again.
pub async fn move_into(to: &Storage, data: &Path, connections: &[Connection]) -> Result<u64, MoveError> {
    file::for_reading(data)?;
    // This holds the folder against servers, and brings its schema up to date.
    let held = Storage::in_folder(data, false)?;
    held.check(false).await?;
    if !to.store.read(copying::is_empty).await? {
        return Err(MoveError::Occupied);
    }
    to.check(false).await?;
    let from = InFolder(data.to_owned());
    for folder in from.folders(FILES).await?.iter().map(|run| format!("{FILES}/{run}")) {
        for name in from.names(&folder).await? {
            to.objects.put(&folder, &name, from.get(&folder, &name).await?.unwrap_or_default()).await?;
        }
    }
    if let Some(vault) = to.vault() {
        for connection in connections {
            vault.save(connection).await?;
        }
    }
    let from = Db::new(Box::new(file::for_reading(data)?), false);
    Ok(to.store.write(move |to| from.reading(|from| copying::copy(from, to))).await?)
}
