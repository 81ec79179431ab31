//! What the routes, the triggers and the runner share.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicBool, Ordering},
    sync::{Arc, Mutex, Weak},
};

use planwire_api::Standing;
use tokio::sync::{MutexGuard, watch};

use crate::store::troubles::{self, Place};
use crate::store::{Store, workflows};
use crate::underway::{Underway, locked};
use crate::{cluster::Cluster, edition::Edition, key::Key, lease::Lease, metrics::Metrics, objects::Objects};
use crate::{outside::Engine, settings::Settings, storage::Storage, trouble::Trouble};

pub struct Hub {
    pub settings: Settings,
    pub key: Key,
    pub store: Arc<Store>,
    pub objects: Arc<dyn Objects>,
    /// What carries out the runs, unless this process does.
    pub cluster: Option<Arc<dyn Cluster>>,
    pub engine: Engine,
    pub underway: Underway,
    pub metrics: Metrics,
    publishing: tokio::sync::Mutex<()>,
    /// The store's `copies` as of the last listing. It is held while `live` is changed.
    pub listing: tokio::sync::Mutex<u64>,
    /// Until then, a workflow of a FILE is listed only by being published.
    lists_files: AtomicBool,
    live: watch::Sender<Live>,
    /// So that the runs of one version share it.
    editions: Mutex<HashMap<(String, u32), Weak<Edition>>>,
    troubles: Mutex<HashMap<Place, String>>,
}

/// Held while what is published is being changed.
pub type PublishingTurn<'a> = (MutexGuard<'a, ()>, Option<Lease>);

/// The workflows that are live or paused.
pub type Live = Arc<Vec<Arc<Listed>>>;

pub struct Listed {
    pub edition: Arc<Edition>,
    pub is_paused: bool,
}

impl Hub {
    pub fn new(settings: Settings, storage: Storage, cluster: Option<Arc<dyn Cluster>>, engine: Engine) -> Self {
        let (underway, metrics, publishing, listing, lists_files, live, editions, troubles) = Default::default();
        let Storage { key, store, objects, .. } = storage;
        Self {
            settings,
            key,
            store,
            objects,
            cluster,
            engine,
            underway,
            metrics,
            publishing,
            listing,
            lists_files,
            live,
            editions,
            troubles,
        }
    }

    pub async fn turn_to_publish(&self) -> Result<PublishingTurn<'_>, Trouble> {
        let here = self.publishing.lock().await;
        let everywhere =
            if self.store.is_shared() { Some(Lease::take(&self.store, "publishing").await?) } else { None };
        self.catch_up().await.map(|()| (here, everywhere))
    }

    /// Takes in what other processes have changed by now.
    pub async fn catch_up(&self) -> Result<(), Trouble> {
        if self.store.is_shared() {
            let (copies, mut listed) = (self.store.feel_pulse().await?.copies, self.listing.lock().await);
            if *listed < copies {
                self.list_stored().await?;
                *listed = copies;
            }
        }
        Ok(())
    }

    /// From now on, also the FILEs that other processes serve.
    pub async fn list_all(&self) -> Result<(), Trouble> {
        self.lists_files.store(true, Ordering::SeqCst);
        *self.listing.lock().await = 0;
        self.catch_up().await
    }

    /// Lists what the store has as live or paused.
    pub async fn list_stored(&self) -> Result<(), Trouble> {
        let (rows, troubles) = self.store.read(|db| Ok((workflows::all(db)?, troubles::all(db)?))).await?;
        let mut live = Vec::new();
        for row in rows.into_iter().filter(|row| row.standing != Standing::Unpublished) {
            let is_paused = row.standing == Standing::Paused;
            live.push(match self.listed(&row.id) {
                Some(known) if (known.edition.number, known.is_paused) == (row.version, is_paused) => known,
                None if row.is_from_file && !self.lists_files.load(Ordering::SeqCst) => continue,
                _ => Arc::new(Listed { edition: self.edition(&row.id, row.version).await?, is_paused }),
            });
        }
        *locked(&self.troubles) = troubles;
        self.live.send_if_modified(|known| {
            let is_same =
                known.len() == live.len() && live.iter().all(|it| known.iter().any(|old| Arc::ptr_eq(old, it)));
            *known = Arc::new(live);
            !is_same
        });
        Ok(())
    }

    /// An entry that has not changed keeps its pointer.
    pub fn live(&self) -> watch::Receiver<Live> {
        self.live.subscribe()
    }

    pub fn listed(&self, workflow: &str) -> Option<Arc<Listed>> {
        self.live.borrow().iter().find(|listed| listed.edition.workflow == workflow).cloned()
    }

    /// `None` takes the workflow off the list.
    pub fn list(&self, workflow: &str, listed: Option<Listed>) {
        locked(&self.troubles).retain(|(of, ..), _| of != workflow);
        self.live.send_modify(|live| {
            let others = live.iter().filter(|other| other.edition.workflow != workflow).cloned();
            *live = Arc::new(others.chain(listed.map(Arc::new)).collect());
        });
        self.store.move_mark();
    }

    pub async fn edition(&self, workflow: &str, number: u32) -> Result<Arc<Edition>, Trouble> {
        if let Some(listed) = self.listed(workflow).filter(|listed| listed.edition.number == number) {
            return Ok(listed.edition.clone());
        }
        let place = (workflow.to_owned(), number);
        if let Some(shared) = locked(&self.editions).get(&place).and_then(Weak::upgrade) {
            return Ok(shared);
        }
        let id = workflow.to_owned();
        let row = self.store.insist_on_reading(move |db| workflows::version(db, &id, number)).await?;
        let row = row.ok_or_else(|| Trouble::absent("version"))?;
        let edition = Arc::new(Edition::from_row(workflow.to_owned(), number, row, &self.key)?);
        let mut editions = locked(&self.editions);
        editions.retain(|_, edition| edition.strong_count() > 0);
        editions.insert(place, Arc::downgrade(&edition));
        Ok(edition)
    }

    /// Why the trigger with this index has last started no run. `None` says that all is well again.
    pub fn note_trouble(&self, edition: &Edition, trigger: usize, trouble: Option<String>) {
        let (place, mut troubles) = ((edition.workflow.clone(), edition.number, trigger), locked(&self.troubles));
        let earlier = match &trouble {
            Some(trouble) => troubles.insert(place.clone(), trouble.clone()),
            None => troubles.remove(&place),
        };
        if earlier != trouble && self.store.is_shared() {
            self.store.post(move |db| troubles::set(db, &place, trouble.as_deref()));
        } else if earlier != trouble {
            self.store.move_mark();
        }
    }

    pub fn trouble(&self, edition: &Edition, trigger: usize) -> Option<String> {
        locked(&self.troubles).get(&(edition.workflow.clone(), edition.number, trigger)).cloned()
    }
}
