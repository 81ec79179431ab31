//! What a run may leave on the disk: the files that it saves, and the state that it keeps for the next run.

use std::{
    cell::RefCell,
    io,
    path::{Path, PathBuf},
    rc::Rc,
};

use serde_json::Value;

use super::store::Store;
use crate::output_folder::OutputFolder;

#[derive(Clone, clap::Args)]
pub struct DiskArgs {
    /// The one folder that save_file and create_image write into [default: ./output]
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
    /// Where state is kept between runs [default: beside the workflow, as NAME.store.json]
    #[arg(long, value_name = "FILE")]
    store: Option<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
#[error("Cannot keep state in {0}: {1}. Mend it, or name another file with --store.")]
pub struct StoreError(PathBuf, io::Error);

pub struct Disk {
    pub folder: OutputFolder,
    store: Rc<RefCell<Store>>,
}

impl Disk {
    /// `workflow` is its file, or `None` for standard input.
    pub fn new(DiskArgs { output_dir, store }: DiskArgs, workflow: Option<&Path>) -> Self {
        let store = store.unwrap_or_else(|| workflow.unwrap_or(Path::new("stdin")).with_extension("store.json"));
        Self { folder: OutputFolder::new(output_dir), store: Rc::new(RefCell::new(Store::at(store))) }
    }

    /// It has saved no files yet, and need not read the stored state again.
    pub fn for_another_run(&self) -> Self {
        Self { folder: self.folder.for_another_run(), store: self.store.clone() }
    }

    pub fn stored(&self, key: &str) -> Result<Option<Value>, StoreError> {
        let mut store = self.store.borrow_mut();
        store.get(key).map_err(|error| StoreError(store.path().to_owned(), error))
    }

    pub fn store(&self, key: String, value: Value) -> Result<(), StoreError> {
        let mut store = self.store.borrow_mut();
        store.set(key, value).map_err(|error| StoreError(store.path().to_owned(), error))
    }
}
