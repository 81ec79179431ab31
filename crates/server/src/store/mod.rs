//! All that the server keeps, in one SQLite database. Each child module has the statements of some tables.

mod error;
pub mod file;
pub mod health;
pub mod history;
pub mod journals;
pub mod pruning;
pub mod queue;
pub mod sql;
pub mod state;
pub mod waits;
pub mod watches;
pub mod workflows;
mod writer;

use std::{
    fs::File,
    path::Path,
    sync::mpsc::{Receiver, Sender, channel},
    thread::Builder,
    time::Duration,
};

use rusqlite::Connection;
use tokio::sync::watch;

pub use self::error::{OpenError, StoreError};
use self::writer::{Job, Pulse, job};
use crate::time::now_ms;

pub type RunId = i64;

const PAUSE_BEFORE_TRYING_AGAIN: Duration = Duration::from_millis(500);
/// Values nest deeply, and are read by recursion.
const STACK_BYTES: usize = 8 << 20;

pub struct Store {
    writes: Sender<Box<dyn Job>>,
    reads: Sender<Box<dyn Job>>,
    pulse: Pulse,
    _lock: File,
}

impl Store {
    pub fn open(data: &Path) -> Result<Self, OpenError> {
        let lock = file::lock(data)?;
        let (writing, reading) = (file::for_writing(data)?, file::for_reading(data)?);
        // A page that has seen a mark before a restart must not take a later one for the same.
        let pulse = Pulse { mark: watch::Sender::new(now_ms()), fault: watch::Sender::new(None) };
        let ((writes, to_write), (reads, to_read), told) = (channel(), channel(), pulse.clone());
        let thread = |name: &str| Builder::new().name(name.to_owned()).stack_size(STACK_BYTES);
        (thread("store writer").spawn(move || writer::write_all(&writing, &to_write, &told)))
            .and_then(|_| thread("store reader").spawn(move || read_all(&reading, &to_read)))
            .map_err(|error| OpenError::File(data.to_owned(), error))?;
        Ok(Self { writes, reads, pulse, _lock: lock })
    }

    /// Whole or not at all, and in the order of these calls, whether or not the future is awaited. It ends after the sync.
    pub fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> impl Future<Output = Result<T, StoreError>> + Send {
        let (job, done) = job(work);
        _ = self.writes.send(job);
        done
    }

    /// As [`Self::write`], for what has already happened and must not be lost. It waits for a full disk to have room.
    pub async fn insist<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Clone + Send + 'static,
    ) -> Result<T, StoreError> {
        loop {
            match self.write(work.clone()).await {
                Err(error) if error.may_pass() => tokio::time::sleep(PAUSE_BEFORE_TRYING_AGAIN).await,
                ended => return ended,
            }
        }
    }

    /// It sees one state, with all writes that have ended, and waits for none.
    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let (job, done) = job(|db| work(&*db.unchecked_transaction()?));
        _ = self.reads.send(job);
        done.await
    }

    /// A number that moves whenever something has changed.
    pub fn mark(&self) -> &watch::Sender<u64> {
        &self.pulse.mark
    }

    /// Why it cannot be written, while that lasts.
    pub fn fault(&self) -> watch::Receiver<Option<StoreError>> {
        self.pulse.fault.subscribe()
    }
}

fn read_all(db: &Connection, jobs: &Receiver<Box<dyn Job>>) {
    for mut job in jobs {
        let worked = job.work(db);
        job.end(worked);
    }
}
