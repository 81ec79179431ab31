//! What the routes, the triggers and the runner share.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, Mutex, Weak},
};

use tokio::sync::watch;

use crate::store::{RunId, Store, workflows};
use crate::underway::{Underway, locked};
use crate::{edition::Edition, key::Key, metrics::Metrics, outside::Engine, settings::Settings, trouble::Trouble};

/// The folder of `--data` that has a folder for each run that has saved files.
pub const FILES: &str = "files";

pub struct Hub {
    pub settings: Settings,
    pub key: Key,
    pub store: Store,
    pub engine: Engine,
    pub underway: Underway,
    pub metrics: Metrics,
    /// Held while what is published is being changed.
    pub publishing: tokio::sync::Mutex<()>,
    live: watch::Sender<Live>,
    /// So that the runs of one version share it.
    editions: Mutex<HashMap<(String, u32), Weak<Edition>>>,
    /// By workflow, version and trigger.
    troubles: Mutex<HashMap<(String, u32, usize), String>>,
}

/// The workflows that are live or paused.
pub type Live = Arc<Vec<Arc<Listed>>>;

pub struct Listed {
    pub edition: Arc<Edition>,
    pub is_paused: bool,
}

impl Hub {
    pub fn new(settings: Settings, key: Key, store: Store, engine: Engine) -> Self {
        let (underway, metrics, publishing, live, editions, troubles) = Default::default();
        Self { settings, key, store, engine, underway, metrics, publishing, live, editions, troubles }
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
        self.store.mark().send_modify(|mark| *mark += 1);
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
        let row = self.store.read(move |db| workflows::version(db, &id, number)).await?;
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
            Some(trouble) => troubles.insert(place, trouble.clone()),
            None => troubles.remove(&place),
        };
        if earlier != trouble {
            self.store.mark().send_modify(|mark| *mark += 1);
        }
    }

    pub fn trouble(&self, edition: &Edition, trigger: usize) -> Option<String> {
        locked(&self.troubles).get(&(edition.workflow.clone(), edition.number, trigger)).cloned()
    }

    pub fn files_of(&self, run: RunId) -> PathBuf {
        self.settings.data.join(FILES).join(run.to_string())
    }
}
