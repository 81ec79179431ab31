//! The one folder into which a run saves files.

use std::{
    cell::RefCell,
    collections::HashSet,
    fs, io,
    path::{Path, PathBuf},
};

use planwire_run::Entry;

use crate::replace::replace;

const DEFAULT_OUTPUT: &str = "output";

#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    #[error("`{0}` is not a plain file name. Files are saved in the output folder only.")]
    NotPlain(String),
    #[error("./{DEFAULT_OUTPUT} is a link, which is not followed. Name a folder with --output-dir.")]
    LinkedFolder,
    #[error("{0} is a link, which is not followed. Remove it, or use another name.")]
    LinkedFile(PathBuf),
    #[error("This run has already saved `{0}`. Give each file a name of its own.")]
    SavedAlready(String),
    #[error("Cannot write {0}: {1}.")]
    Unwritable(PathBuf, io::Error),
}

pub struct OutputFolder {
    named: Option<PathBuf>,
    saved: RefCell<HashSet<String>>,
}

impl OutputFolder {
    pub fn new(named: Option<PathBuf>) -> Self {
        Self { named, saved: RefCell::default() }
    }

    pub fn for_another_run(&self) -> Self {
        Self::new(self.named.clone())
    }

    /// For a resumed run. A `save_file` step's output is its path, so the journal has the files that are saved.
    pub fn remember(&self, journal: &[Entry]) {
        let paths = journal.iter().filter_map(|entry| match entry {
            Entry::Done { output, .. } => output.value.as_str().filter(|path| Path::new(path).is_file()),
            _ => None,
        });
        self.saved.borrow_mut().extend(paths.map(str::to_owned));
    }

    /// Gives the path that it wrote.
    pub fn save_file(&self, name: &str, bytes: &[u8]) -> Result<String, SaveError> {
        // Both kinds of slash and a drive's colon, so that a workflow is refused alike on every system.
        if name.contains(['/', '\\', ':']) || Path::new(name).file_name().is_none() {
            return Err(SaveError::NotPlain(name.to_owned()));
        }
        let folder = self.named.as_deref().unwrap_or(Path::new(DEFAULT_OUTPUT));
        let path = folder.join(name);
        if self.named.is_none() && folder.is_symlink() {
            return Err(SaveError::LinkedFolder);
        }
        if path.is_symlink() {
            return Err(SaveError::LinkedFile(path));
        }
        if self.saved.borrow().contains(&path.display().to_string()) {
            return Err(SaveError::SavedAlready(name.to_owned()));
        }
        let written = fs::create_dir_all(folder).and_then(|()| replace(&path, bytes, 0o666));
        written.map_err(|error| SaveError::Unwritable(path.clone(), error))?;
        self.saved.borrow_mut().insert(path.display().to_string());
        Ok(path.display().to_string())
    }
}
