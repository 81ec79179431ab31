//! Objects as rows of the database.

use std::sync::Arc;

use futures::TryFutureExt;

use super::{ObjectError, Objects, Outcome};
use crate::store::{Result, Store, objects};

pub struct InStore(pub Arc<Store>);

fn told<'a, T>(outcome: impl Future<Output = Result<T>> + Send + 'a) -> Outcome<'a, T> {
    Box::pin(outcome.map_err(|error| ObjectError(error.to_string())))
}

impl Objects for InStore {
    fn put<'a>(&'a self, folder: &'a str, name: &'a str, bytes: Vec<u8>) -> Outcome<'a, ()> {
        let (folder, name) = (folder.to_owned(), name.to_owned());
        told(self.0.write(move |db| objects::put(db, &folder, &name, &bytes)))
    }

    fn get<'a>(&'a self, folder: &'a str, name: &'a str) -> Outcome<'a, Option<Vec<u8>>> {
        let (folder, name) = (folder.to_owned(), name.to_owned());
        told(self.0.read(move |db| objects::get(db, &folder, &name)))
    }

    fn names<'a>(&'a self, folder: &'a str) -> Outcome<'a, Vec<String>> {
        let folder = folder.to_owned();
        told(self.0.read(move |db| objects::names(db, &folder)))
    }

    fn folders<'a>(&'a self, parent: &'a str) -> Outcome<'a, Vec<String>> {
        let parent = parent.to_owned();
        told(self.0.read(move |db| objects::folders(db, &parent)))
    }

    fn remove<'a>(&'a self, folder: &'a str) -> Outcome<'a, ()> {
        let folder = folder.to_owned();
        told(self.0.write(move |db| objects::remove(db, &folder)))
    }
}
