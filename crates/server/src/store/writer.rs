//! The one thread that writes. The jobs that come in during a sync share the next one.

use std::sync::mpsc::Receiver;

use rusqlite::Connection;
use tokio::sync::{oneshot, watch};

use super::{error::StoreError, sql::Sql};

/// So that the first of a group does not wait for long.
const MOST_IN_A_COMMIT: usize = 256;

pub trait Job: Send {
    fn work(&mut self, db: &Connection) -> Result<(), StoreError>;
    /// `saved` says whether what it did is on disk.
    fn end(self: Box<Self>, saved: Result<(), StoreError>);
}

struct Pending<W, T> {
    work: Option<W>,
    done: Option<T>,
    tell: oneshot::Sender<Result<T, StoreError>>,
}

pub fn job<T: Send + 'static>(
    work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
) -> (Box<dyn Job>, impl Future<Output = Result<T, StoreError>>) {
    let (tell, told) = oneshot::channel();
    (Box::new(Pending { work: Some(work), done: None, tell }), async { told.await.or(Err(StoreError::Stopped))? })
}

impl<T: Send, W: FnOnce(&Connection) -> rusqlite::Result<T> + Send> Job for Pending<W, T> {
    fn work(&mut self, db: &Connection) -> Result<(), StoreError> {
        self.done = self.work.take().map(|work| work(db)).transpose()?;
        Ok(())
    }

    fn end(self: Box<Self>, saved: Result<(), StoreError>) {
        let Self { done, tell, .. } = *self;
        _ = tell.send(saved.and_then(|()| done.ok_or(StoreError::Stopped)));
    }
}

/// What the writer tells of itself.
#[derive(Clone)]
pub struct Pulse {
    /// It moves with each commit that has changed something.
    pub mark: watch::Sender<u64>,
    /// Why the disk refused the last commit, until one succeeds.
    pub fault: watch::Sender<Option<StoreError>>,
}

pub fn write_all(db: &Connection, jobs: &Receiver<Box<dyn Job>>, pulse: &Pulse) {
    while let Ok(first) = jobs.recv() {
        let (changes_before, mut group) = (db.total_changes(), Vec::new());
        let mut coming = std::iter::once(first).chain(jobs.try_iter()).take(MOST_IN_A_COMMIT);
        let committed = commit(db, &mut coming, &mut group);
        if committed.is_err() {
            // SQLite has often done so itself.
            _ = db.execute_batch("ROLLBACK");
            group.extend(coming);
        }
        match &committed {
            Ok(()) if db.total_changes() == changes_before => {}
            Ok(()) => {
                pulse.mark.send_modify(|mark| *mark += 1);
                pulse.fault.send_if_modified(|fault| fault.take().is_some());
            }
            Err(error) => _ = pulse.fault.send_if_modified(|fault| fault.replace(error.clone()).is_none()),
        }
        group.into_iter().for_each(|job| job.end(committed.clone()));
    }
}

/// A job that fails by a fault of its own is taken back alone, and the others are left in `group`.
fn commit(
    db: &Connection,
    coming: &mut impl Iterator<Item = Box<dyn Job>>,
    group: &mut Vec<Box<dyn Job>>,
) -> Result<(), StoreError> {
    db.change("BEGIN IMMEDIATE", [])?;
    for mut job in coming {
        let worked = db.change("SAVEPOINT job", []).map_err(StoreError::from).and_then(|_| job.work(db));
        match worked {
            Ok(()) => group.push(job),
            Err(error) => {
                job.end(Err(error.clone()));
                if error.may_pass() || db.is_autocommit() {
                    return Err(error);
                }
                db.change("ROLLBACK TO job", [])?;
            }
        }
        db.change("RELEASE job", [])?;
    }
    db.change("COMMIT", [])?;
    Ok(())
}
