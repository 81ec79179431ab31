//! The database's file: opening it, and bringing its schema up to date.

use std::{
    fs::{DirBuilder, File, TryLockError},
    path::{Path, PathBuf},
};

use rusqlite::{Connection, OpenFlags};
use rusqlite_migration::{M, Migrations};

use super::error::OpenError;

pub const DATABASE: &str = "planwire.db";
const LOCK: &str = "server.lock";
const MIGRATION_LOCK: &str = "migration.lock";

/// One for each version. A released one never changes.
const MIGRATIONS: &[M<'_>] = &[M::up(include_str!("schema/1.sql"))];

/// Makes the folder, for its owner alone, and holds it until the file is dropped: against all others, or if it
/// `is_shared` against a server that runs workflows itself.
pub fn lock(data: &Path, is_shared: bool) -> Result<File, OpenError> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(data).map_err(|error| OpenError::File(data.to_owned(), error))?;
    let file = private_file(&data.join(LOCK))?;
    match if is_shared { file.try_lock_shared() } else { file.try_lock() } {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(OpenError::InUse(data.to_owned())),
        Err(TryLockError::Error(error)) => Err(OpenError::File(data.join(LOCK), error)),
    }
}

pub fn private_file(path: &Path) -> Result<File, OpenError> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).append(true).create(true).open(path).map_err(|error| OpenError::File(path.to_owned(), error))
}

pub fn for_writing(data: &Path) -> Result<Connection, OpenError> {
    let path = data.join(DATABASE);
    // Processes that share the folder may well be started together.
    let turn = private_file(&data.join(MIGRATION_LOCK))?;
    turn.lock().map_err(|error| OpenError::File(data.join(MIGRATION_LOCK), error))?;
    // SQLite gives its other files the mode of this one.
    private_file(&path)?;
    let mut db = connect(&path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    let pragmas = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
        PRAGMA journal_size_limit = 16777216; PRAGMA temp_store = MEMORY;";
    db.execute_batch(pragmas).map_err(unusable(&path))?;
    Migrations::from_slice(MIGRATIONS).to_latest(&mut db).map_err(unusable(&path))?;
    Ok(db)
}

/// Beside a server, or with none.
pub fn for_reading(data: &Path) -> Result<Connection, OpenError> {
    let path = data.join(DATABASE);
    if !path.is_file() {
        return Err(OpenError::Absent(data.to_owned()));
    }
    connect(&path, OpenFlags::SQLITE_OPEN_READ_ONLY)
}

fn connect(path: &Path, flags: OpenFlags) -> Result<Connection, OpenError> {
    let db = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX).map_err(unusable(path))?;
    db.set_prepared_statement_cache_capacity(128);
    let version: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(unusable(path))?;
    if version as usize > MIGRATIONS.len() { Err(OpenError::TooNew(path.to_owned())) } else { Ok(db) }
}

pub fn unusable<E: std::error::Error + Send + Sync + 'static>(path: &Path) -> impl FnOnce(E) -> OpenError {
    let path = PathBuf::from(path);
    move |error| OpenError::Database(path, error.into())
}
