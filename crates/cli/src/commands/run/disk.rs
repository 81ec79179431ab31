//! What a run may leave on the disk: the files that it saves, and the state that it keeps for the next run.

use std::{
    cell::RefCell,
    collections::HashSet,
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use planwire_import::LoadError;
use planwire_language::json::read_value;
use planwire_run::Entry;
use planwire_value::text::decode;
use serde_json::{Map, Value};

const DEFAULT_OUTPUT: &str = "output";

#[derive(Clone, clap::Args)]
pub struct DiskArgs {
    /// The one folder that save_file and create_image write into [default: ./output]
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
    /// Where state is kept between runs [default: beside the workflow, as NAME.store.json]
    #[arg(long, value_name = "FILE")]
    store: Option<PathBuf>,
}

/// Why a step could not save a file, or use the stored state.
#[derive(Debug, thiserror::Error)]
pub enum DiskError {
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
    #[error("Cannot keep state in {0}: {1}. Mend it, or name another file with --store.")]
    Store(PathBuf, io::Error),
}

pub struct Disk {
    output_dir: Option<PathBuf>,
    store: PathBuf,
    saved: RefCell<HashSet<String>>,
}

impl Disk {
    /// `workflow` is its file, or `None` for standard input.
    pub fn new(DiskArgs { output_dir, store }: DiskArgs, workflow: Option<&Path>) -> Self {
        let store = store.unwrap_or_else(|| workflow.unwrap_or(Path::new("stdin")).with_extension("store.json"));
        Self { output_dir, store, saved: RefCell::default() }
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
    pub fn save_file(&self, name: &str, bytes: &[u8]) -> Result<String, DiskError> {
        // Both kinds of slash and a drive's colon, so that a workflow is refused alike on every system.
        if name.contains(['/', '\\', ':']) || Path::new(name).file_name().is_none() {
            return Err(DiskError::NotPlain(name.to_owned()));
        }
        let folder = self.output_dir.as_deref().unwrap_or(Path::new(DEFAULT_OUTPUT));
        let path = folder.join(name);
        if self.output_dir.is_none() && folder.is_symlink() {
            return Err(DiskError::LinkedFolder);
        }
        if path.is_symlink() {
            return Err(DiskError::LinkedFile(path));
        }
        if self.saved.borrow().contains(&path.display().to_string()) {
            return Err(DiskError::SavedAlready(name.to_owned()));
        }
        let written = fs::create_dir_all(folder).and_then(|()| replace(&path, bytes, 0o666));
        written.map_err(|error| DiskError::Unwritable(path.clone(), error))?;
        self.saved.borrow_mut().insert(path.display().to_string());
        Ok(path.display().to_string())
    }

    pub fn stored(&self, key: &str) -> Result<Option<Value>, DiskError> {
        Ok(self.read_store().map_err(|error| DiskError::Store(self.store.clone(), error))?.remove(key))
    }

    pub fn store(&self, key: String, value: Value) -> Result<(), DiskError> {
        let update = || {
            // Held from reading to replacing, so that two runs do not drop each other's keys.
            let lock = File::options().append(true).create(true).open(self.store.with_added_extension("lock"))?;
            lock.lock()?;
            let mut values = self.read_store()?;
            values.insert(key, value);
            replace(&self.store, format!("{:#}\n", Value::Object(values)).as_bytes(), 0o600)
        };
        update().map_err(|error| DiskError::Store(self.store.clone(), error))
    }

    fn read_store(&self) -> io::Result<Map<String, Value>> {
        let bytes = match fs::read(&self.store) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Map::new()),
            bytes => bytes?,
        };
        match decode(&bytes).ok_or(LoadError::NotText).and_then(|text| Ok(read_value(&text)?)) {
            Ok(Value::Object(values)) => Ok(values),
            Ok(_) => Err(io::Error::other("It should hold one JSON object")),
            Err(LoadError::Empty) => Ok(Map::new()),
            Err(error) => Err(io::Error::other(error.to_string().trim_end_matches('.'))),
        }
    }
}

/// Writes a new file and renames it, so that `path` is never half written and no link there is written through.
pub fn replace(path: &Path, bytes: &[u8], #[cfg_attr(not(unix), expect(unused))] mode: u32) -> io::Result<()> {
    let draft = path.with_file_name(format!(".planwire-{}.tmp", std::process::id()));
    // A crashed run with this process id may have left one.
    _ = fs::remove_file(&draft);
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    let mut file = options.write(true).create_new(true).open(&draft)?;
    let written = file.write_all(bytes).and_then(|()| file.sync_data());
    written.and_then(|()| fs::rename(&draft, path)).inspect_err(|_| _ = fs::remove_file(&draft))
}
