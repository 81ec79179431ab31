//! All that the server keeps, in one database. Each child module has the statements of some tables.

pub mod columns;
pub mod connections;
pub mod copying;
pub mod driver;
mod error;
pub mod facts;
pub mod file;
pub mod health;
pub mod history;
pub mod holding;
pub mod journals;
pub mod leases;
pub mod listeners;
pub mod notices;
pub mod objects;
pub mod pruning;
mod pulse;
pub mod queue;
pub mod sql;
mod sqlite;
pub mod state;
pub mod troubles;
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

use tokio::sync::watch;

use self::driver::Driver;
pub use self::error::{OpenError, Result, StoreError};
use self::writer::{Job, Signs, job};
pub use self::{pulse::Beat, sql::Db};
use crate::time::now_ms;

pub type RunId = i64;

const PAUSE_BEFORE_TRYING_AGAIN: Duration = Duration::from_millis(500);
/// Values nest deeply, and are read by recursion.
pub const STACK_BYTES: usize = 8 << 20;

type Opened = std::result::Result<Store, OpenError>;

pub struct Store {
    writes: Sender<Box<dyn Job>>,
    reads: Sender<Box<dyn Job>>,
    signs: Signs,
    is_shared: bool,
    _lock: Option<File>,
}

impl Store {
    pub fn in_folder(data: &Path, is_shared: bool) -> Opened {
        let lock = file::lock(data, is_shared)?;
        let (writing, reading) = (file::for_writing(data)?, file::for_reading(data)?);
        Self::start(Box::new(writing), Box::new(reading), is_shared, Some(lock))
    }

    pub fn in_database(writing: Box<dyn Driver>, reading: Box<dyn Driver>) -> Opened {
        Self::start(writing, reading, true, None)
    }

    fn start(writing: Box<dyn Driver>, reading: Box<dyn Driver>, is_shared: bool, lock: Option<File>) -> Opened {
        let (writing, reading) = (Db::new(writing, is_shared), Db::new(reading, is_shared));
        // A page that has seen a mark before a restart must not take a later one for the same.
        let beat = Beat { mark: if is_shared { 0 } else { now_ms() }, copies: 0 };
        let signs = Signs { beat: watch::Sender::new(beat), fault: watch::Sender::new(None) };
        let ((writes, to_write), (reads, to_read), told) = (channel(), channel(), signs.clone());
        let thread = |name: &str| Builder::new().name(name.to_owned()).stack_size(STACK_BYTES);
        (thread("store writer").spawn(move || writer::write_all(&writing, &to_write, &told)))
            .and_then(|_| thread("store reader").spawn(move || read_all(&reading, &to_read)))
            .map_err(OpenError::Threads)?;
        Ok(Self { writes, reads, signs, is_shared, _lock: lock })
    }

    pub fn is_shared(&self) -> bool {
        self.is_shared
    }

    /// Whole or not at all, and in the order of these calls, whether or not the future is awaited. It ends after the sync.
    pub fn write<T: Send + 'static, W: FnOnce(&Db) -> Result<T> + Send + 'static>(
        &self,
        work: W,
    ) -> impl Future<Output = Result<T>> + Send + use<T, W> {
        let (job, done) = job(work);
        _ = self.writes.send(job);
        done
    }

    /// As [`Self::write`], with nobody to hear how it went.
    pub fn post<T: Send + 'static>(&self, work: impl FnOnce(&Db) -> Result<T> + Send + 'static) {
        drop(self.write(work));
    }

    /// As [`Self::write`], for what has already happened and must not be lost. It waits for a full disk to have room.
    pub async fn insist<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Db) -> Result<T> + Clone + Send + 'static,
    ) -> Result<T> {
        until_it_passes(move || self.write(work.clone())).await
    }

    /// As [`Self::read`], for what a run would fail without. It waits for a database that is away.
    pub async fn insist_on_reading<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Db) -> Result<T> + Clone + Send + 'static,
    ) -> Result<T> {
        until_it_passes(move || self.read(work.clone())).await
    }

    /// It sees one state, with all writes that have ended, and waits for none.
    pub async fn read<T: Send + 'static>(&self, work: impl FnOnce(&Db) -> Result<T> + Send + 'static) -> Result<T> {
        let (job, done) = job(|db| db.reading(work));
        _ = self.reads.send(job);
        done.await
    }

    /// What other processes change moves it only at [`Self::feel_pulse`].
    pub fn beat(&self) -> watch::Receiver<Beat> {
        self.signs.beat.subscribe()
    }

    /// The beat after all that has been committed by now.
    pub async fn feel_pulse(&self) -> Result<Beat> {
        if self.is_shared {
            let beat = self.read(pulse::read).await?;
            self.signs.beat.send_if_modified(|known| beat > std::mem::replace(known, beat.max(*known)));
        }
        Ok(*self.signs.beat.borrow())
    }

    /// For a change that pages show, and that is kept elsewhere.
    pub fn move_mark(&self) {
        if self.is_shared {
            self.post(|db| db.change("UPDATE pulse SET mark = mark", &[]));
        } else {
            self.signs.beat.send_modify(|beat| beat.mark += 1);
        }
    }

    /// Why it cannot be written, while that lasts.
    pub fn fault(&self) -> watch::Receiver<Option<StoreError>> {
        self.signs.fault.subscribe()
    }
}

async fn until_it_passes<T, F: Future<Output = Result<T>>>(attempt: impl Fn() -> F) -> Result<T> {
    loop {
        match attempt().await {
            Err(error) if error.may_pass() => {}
            ended => return ended,
        }
        tokio::time::sleep(PAUSE_BEFORE_TRYING_AGAIN).await;
    }
}

fn read_all(db: &Db, jobs: &Receiver<Box<dyn Job>>) {
    for mut job in jobs {
        let worked = job.work(db);
        job.end(worked);
    }
}
