//! Objects as plain files under `--data`.

use std::{
    fs,
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use super::{ObjectError, Objects, Outcome};

pub struct InFolder(pub PathBuf);

/// Off the thread that the runs share.
fn at<T: Send + 'static>(
    path: PathBuf,
    verb: &'static str,
    work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
) -> Outcome<'static, T> {
    Box::pin(async move {
        let shown = path.display().to_string();
        let done = tokio::task::spawn_blocking(move || work(&path)).await.unwrap_or_else(|lost| Err(lost.into()));
        done.map_err(|error| ObjectError(format!("Cannot {verb} {shown}: {error}.")))
    })
}

pub(crate) fn unless_absent<T: Default>(done: io::Result<T>) -> io::Result<T> {
    done.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(T::default()) } else { Err(error) })
}

fn entries(folder: &Path, is_wanted: fn(&fs::FileType) -> bool) -> io::Result<Vec<String>> {
    unless_absent(fs::read_dir(folder).map(|entries| {
        let wanted = entries.flatten().filter(|entry| entry.file_type().is_ok_and(|kind| is_wanted(&kind)));
        wanted.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }))
}

impl Objects for InFolder {
    fn put<'a>(&'a self, folder: &'a str, name: &'a str, bytes: Vec<u8>) -> Outcome<'a, ()> {
        let folder = self.0.join(folder);
        at(folder.join(name), "write", move |path| {
            fs::create_dir_all(&folder)?;
            // Beside the folder, so that it is never among its names.
            let mut draft = tempfile::NamedTempFile::new_in(folder.parent().unwrap_or(&folder))?;
            draft.write_all(&bytes)?;
            draft.as_file().sync_data()?;
            draft.persist(path)?;
            #[cfg(unix)]
            fs::File::open(&folder)?.sync_all()?;
            Ok(())
        })
    }

    fn get<'a>(&'a self, folder: &'a str, name: &'a str) -> Outcome<'a, Option<Vec<u8>>> {
        at(self.0.join(folder).join(name), "read", |path| unless_absent(fs::read(path).map(Some)))
    }

    fn names<'a>(&'a self, folder: &'a str) -> Outcome<'a, Vec<String>> {
        at(self.0.join(folder), "read", |path| entries(path, fs::FileType::is_file))
    }

    fn folders<'a>(&'a self, parent: &'a str) -> Outcome<'a, Vec<String>> {
        at(self.0.join(parent), "read", |path| entries(path, fs::FileType::is_dir))
    }

    fn remove<'a>(&'a self, folder: &'a str) -> Outcome<'a, ()> {
        at(self.0.join(folder), "remove", |path| unless_absent(fs::remove_dir_all(path)))
    }

    fn place(&self, folder: &str) -> String {
        self.0.join(folder).display().to_string()
    }
}
