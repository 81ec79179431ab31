//! A server's data from outside, whether or not the server is running: listing its runs, and copying it.

use std::{fs, io, path::Path};

use planwire_api::{RunRow, Status};

use crate::objects::{FILES, unless_absent};
use crate::store::file::{self, DATABASE, private_file, unusable};
use crate::store::history::{self, Selection};
use crate::store::sql::{Db, params};
use crate::store::{OpenError, StoreError, driver::Driver, workflows};

pub struct Archive(Db);

impl Archive {
    pub fn in_folder(data: &Path) -> Result<Self, OpenError> {
        Ok(Self(Db::new(Box::new(file::for_reading(data)?), false)))
    }

    pub fn in_database(driver: Box<dyn Driver>) -> Self {
        Self(Db::new(driver, true))
    }

    /// The ids of the workflows that have this name or id.
    pub fn workflows_called(&self, name: &str) -> Result<Vec<String>, StoreError> {
        let all = self.0.reading(workflows::all)?;
        Ok(all.into_iter().filter(|row| row.name == name || row.id == name).map(|row| row.id).collect())
    }

    /// The newest `limit`, oldest first.
    pub fn runs(
        &self,
        workflow: Option<String>,
        status: Option<Status>,
        limit: u32,
    ) -> Result<Vec<RunRow>, StoreError> {
        let runs = self.0.reading(|db| history::list(db, &Selection { workflow, status, before: None, limit }))?;
        Ok(runs.into_iter().rev().collect())
    }

    /// Of the one in the folder `data`: the database as it is at one moment, and the runs' files. `to` is an empty folder.
    pub fn copy(&self, data: &Path, to: &Path) -> Result<(), OpenError> {
        let (draft, path) = (to.join(format!("{DATABASE}.part")), to.join(DATABASE));
        let file = private_file(&draft)?;
        self.0.change("VACUUM INTO ?", params![&*draft.to_string_lossy()]).map_err(unusable(&draft))?;
        copy_folder(&data.join(FILES), &to.join(FILES)).map_err(|error| OpenError::File(to.join(FILES), error))?;
        // Only a whole copy gets the name under which a server would open it.
        file.sync_all().and_then(|()| fs::rename(&draft, &path)).map_err(|error| OpenError::File(path, error))
    }
}

/// What is pruned meanwhile is left out.
fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    let copy_entry = |entry: fs::DirEntry| match entry.file_type()?.is_dir() {
        true => copy_folder(&entry.path(), &to.join(entry.file_name())),
        false => fs::copy(entry.path(), to.join(entry.file_name())).map(drop),
    };
    let copied = fs::read_dir(from).and_then(|mut entries| {
        fs::create_dir_all(to)?;
        entries.try_for_each(|entry| unless_absent(entry.and_then(copy_entry)))
    });
    unless_absent(copied)
}
