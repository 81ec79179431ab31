//! Which files a run may save: each under a plain name, and once.

use std::{cell::RefCell, collections::HashSet, path::Path};

use crate::Entry;

#[derive(Debug, thiserror::Error)]
pub enum FileNameError {
    #[error("`{0}` is not a plain file name. Files are saved in the output folder only.")]
    NotPlain(String),
    #[error("This run has already saved `{0}`. Give each file a name of its own.")]
    SavedAlready(String),
}

/// By path.
#[derive(Default)]
pub struct SavedFiles(RefCell<HashSet<String>>);

impl SavedFiles {
    /// For a resumed run. A `save_file` step's output is its path, so the journal has the files that are saved.
    pub fn remember(&self, journal: &[Entry], is_saved_file: impl Fn(&str) -> bool) {
        let paths = journal.iter().filter_map(|entry| match entry {
            Entry::Done { output, .. } => output.value.as_str().filter(|path| is_saved_file(path)),
            _ => None,
        });
        self.0.borrow_mut().extend(paths.map(str::to_owned));
    }

    /// `path` is where the file of that name goes. It counts as saved from now on.
    pub fn claim(&self, name: &str, path: &str) -> Result<(), FileNameError> {
        // Both kinds of slash and a drive's colon, so that a workflow is refused alike on every system.
        if name.contains(['/', '\\', ':']) || Path::new(name).file_name().is_none() {
            return Err(FileNameError::NotPlain(name.to_owned()));
        }
        self.0
            .borrow_mut()
            .insert(path.to_owned())
            .then_some(())
            .ok_or_else(|| FileNameError::SavedAlready(name.into()))
    }

    /// For a file that could not be written after all.
    pub fn release(&self, path: &str) {
        self.0.borrow_mut().remove(path);
    }
}
