//! The one folder into which a run saves files.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use planwire_run::{Entry, FileNameError, SavedFiles};

use crate::replace::replace;

const DEFAULT_OUTPUT: &str = "output";

#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    #[error(transparent)]
    Name(#[from] FileNameError),
    #[error("./{DEFAULT_OUTPUT} is a link, which is not followed. Name a folder with --output-dir.")]
    LinkedFolder,
    #[error("{0} is a link, which is not followed. Remove it, or use another name.")]
    LinkedFile(PathBuf),
    #[error("Cannot write {0}: {1}.")]
    Unwritable(PathBuf, io::Error),
}

pub struct OutputFolder {
    named: Option<PathBuf>,
    saved: SavedFiles,
}

impl OutputFolder {
    pub fn new(named: Option<PathBuf>) -> Self {
        Self { named, saved: SavedFiles::default() }
    }

    pub fn for_another_run(&self) -> Self {
        Self::new(self.named.clone())
    }

    /// For a resumed run.
    pub fn remember(&self, journal: &[Entry]) {
        self.saved.remember(journal, |path| Path::new(path).is_file());
    }

    /// Gives the path that it wrote.
    pub fn save_file(&self, name: &str, bytes: &[u8]) -> Result<String, SaveError> {
        let folder = self.named.as_deref().unwrap_or(Path::new(DEFAULT_OUTPUT));
        let path = folder.join(name);
        let shown = path.display().to_string();
        self.saved.claim(name, &shown)?;
        let written = if self.named.is_none() && folder.is_symlink() {
            Err(SaveError::LinkedFolder)
        } else if path.is_symlink() {
            Err(SaveError::LinkedFile(path))
        } else {
            let written = fs::create_dir_all(folder).and_then(|()| replace(&path, bytes, 0o666));
            written.map_err(|error| SaveError::Unwritable(path, error))
        };
        written.inspect_err(|_| self.saved.release(&shown)).map(|()| shown)
    }
}
