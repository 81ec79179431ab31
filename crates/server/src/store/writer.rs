//! The one thread that writes. The jobs that come in during a sync share the next one.

use std::sync::mpsc::Receiver;

use tokio::sync::{oneshot, watch};

use super::pulse::{self, Beat};
use super::sql::{Db, Touched};
use super::{driver::Access, error::StoreError};

/// So that the first of a group does not wait for long.
const MOST_IN_A_COMMIT: usize = 256;

pub trait Job: Send {
    fn work(&mut self, db: &Db) -> Result<(), StoreError>;
    /// `saved` says whether what it did is on disk.
    fn end(self: Box<Self>, saved: Result<(), StoreError>);
}

struct Pending<W, T> {
    work: Option<W>,
    done: Option<T>,
    tell: oneshot::Sender<Result<T, StoreError>>,
}

pub fn job<T: Send + 'static>(
    work: impl FnOnce(&Db) -> Result<T, StoreError> + Send + 'static,
) -> (Box<dyn Job>, impl Future<Output = Result<T, StoreError>>) {
    let (tell, told) = oneshot::channel();
    (Box::new(Pending { work: Some(work), done: None, tell }), async { told.await.or(Err(StoreError::Stopped))? })
}

impl<T: Send, W: FnOnce(&Db) -> Result<T, StoreError> + Send> Job for Pending<W, T> {
    fn work(&mut self, db: &Db) -> Result<(), StoreError> {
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
pub struct Signs {
    pub beat: watch::Sender<Beat>,
    /// Why the disk refused the last commit, until one succeeds.
    pub fault: watch::Sender<Option<StoreError>>,
}

pub fn write_all(db: &Db, jobs: &Receiver<Box<dyn Job>>, signs: &Signs) {
    while let Ok(first) = jobs.recv() {
        let mut group = Vec::new();
        let mut coming = std::iter::once(first).chain(jobs.try_iter()).take(MOST_IN_A_COMMIT);
        let committed = work_on(db, &mut coming, &mut group).and_then(|()| commit(db, signs));
        if let Err(error) = &committed {
            // The database has often done so itself.
            _ = db.control("ROLLBACK");
            group.extend(coming);
            signs.fault.send_if_modified(|fault| fault.replace(error.clone()).is_none());
        }
        group.into_iter().for_each(|job| job.end(committed.clone()));
    }
}

/// A job that fails by a fault of its own is taken back alone, and the others are left in `group`.
fn work_on(
    db: &Db,
    coming: &mut impl Iterator<Item = Box<dyn Job>>,
    group: &mut Vec<Box<dyn Job>>,
) -> Result<(), StoreError> {
    db.begin(Access::Writing)?;
    for mut job in coming {
        match db.control("SAVEPOINT job").and_then(|()| job.work(db)) {
            Ok(()) => group.push(job),
            Err(error) => {
                job.end(Err(error.clone()));
                if error.may_pass() || db.control("ROLLBACK TO job").is_err() {
                    return Err(error);
                }
            }
        }
        db.control("RELEASE job")?;
    }
    Ok(())
}

fn commit(db: &Db, signs: &Signs) -> Result<(), StoreError> {
    let before = *signs.beat.borrow();
    let beat = pulse::advance(db, before)?;
    db.control("COMMIT")?;
    if let Some(beat) = beat {
        signs.beat.send_modify(|known| {
            *known = Beat { mark: beat.mark.max(known.mark), copies: beat.copies.max(known.copies) }
        });
    }
    if db.touched() > Touched::Nothing {
        signs.fault.send_if_modified(|fault| fault.take().is_some());
    }
    Ok(())
}
