//! Why the browser could not keep something, or give it back.

use planwire_import::LoadError;

#[derive(Debug, thiserror::Error)]
pub enum StorageError {
    #[error("This browser's library is from a newer Planwire, and is left as it is. Reload to get that version.")]
    NewerLayout,
    #[error("The browser's storage is full or switched off (`{0}`).")]
    Unavailable(idb::Error),
    #[error("The browser's storage is full.")]
    Full,
    #[error("The write was cut short.")]
    CutShort,
    #[error("That is no longer in this browser.")]
    WorkflowGone,
    #[error("That run is no longer in the history.")]
    RunGone,
    #[error("A later run is unfinished, and stays in its place.")]
    LaterRun,
    #[error("The saved run cannot be read.")]
    BrokenJournal,
    #[error("Could not open “{title}”. {cause}")]
    Unopenable { title: String, cause: LoadError },
    #[error(transparent)]
    Document(#[from] LoadError),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
}

impl From<idb::Error> for StorageError {
    fn from(error: idb::Error) -> Self {
        match &error {
            idb::Error::DomException(cause) if cause.name() == "VersionError" => Self::NewerLayout,
            _ => Self::Unavailable(error),
        }
    }
}
