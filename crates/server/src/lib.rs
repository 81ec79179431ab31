//! Published workflows, their triggers, and the store that keeps their runs.

mod archive;
mod clerk;
pub mod clock;
mod cluster;
mod dispatch;
mod door;
mod edition;
mod gist;
mod hub;
mod intake;
pub mod key;
mod leading;
mod lease;
mod metrics;
mod moving;
pub mod objects;
mod outside;
mod owner;
mod publishing;
mod runner;
mod settings;
mod starting;
mod steering;
mod storage;
mod store;
mod stretch;
mod time;
mod trouble;
mod underway;
mod upkeep;
mod vault;

/// What it takes to carry out runs elsewhere than in the server's own process.
pub mod elsewhere {
    pub use crate::clerk::{Clerk, papers::*};
    pub use crate::cluster::{Alarm, Asked, Cluster, ClusterError};
    pub use crate::store::driver::{Access, Cell, Driver};
    pub use crate::store::{RunId, STACK_BYTES, history::Account, holding::Rest, queue::Claimed};
    pub use crate::stretch::desk::{Change, Desk, Told};
    pub use crate::stretch::parting::{Next, Parting};
    pub use crate::underway::{Shown, locked};
    pub use crate::{stretch::Stretch, trouble::Trouble};
}

use std::{rc::Rc, sync::Arc};

use axum::{Router, middleware::from_fn_with_state};
use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD};

pub use self::archive::Archive;
pub use self::door::guard::Guard;
pub use self::moving::{MoveError, move_into};
pub use self::outside::{Outside, RunHost};
pub use self::settings::Settings;
pub use self::starting::{StartError, WorkflowFile};
pub use self::storage::{Storage, StorageError};
pub use self::store::{OpenError, StoreError};
pub use self::vault::StoreVault;
use crate::{cluster::Cluster, door::Door, hub::Hub, outside::Engine};

/// Sets the owner's token, which otherwise follows from the key.
pub const TOKEN_VARIABLE: &str = "PLANWIRE_TOKEN";

/// All of it is to be used within a `LocalSet`.
pub struct Server {
    hub: Arc<Hub>,
    outside: Rc<dyn Outside>,
    token: String,
    is_token_given: bool,
}

impl Server {
    /// No run starts before [`Self::run`]. With a cluster, the storage has to be a shared one.
    pub async fn open(
        settings: Settings,
        (storage, cluster): (Storage, Option<Arc<dyn Cluster>>),
        files: Vec<WorkflowFile>,
        outside: Rc<dyn Outside>,
    ) -> Result<Self, StartError> {
        storage.check(settings.forgets_secrets).await?;
        let given =
            std::env::var(TOKEN_VARIABLE).ok().map(|token| token.trim().to_owned()).filter(|token| !token.is_empty());
        let is_token_given = given.is_some();
        let token = given.unwrap_or_else(|| BASE64_URL_SAFE_NO_PAD.encode(storage.key.derive("the owner's token")));
        let (engine, working) = Engine::new(outside.clone());
        tokio::task::spawn_local(working);
        let hub = Arc::new(Hub::new(settings, storage, cluster, engine));
        starting::start(&hub, files, &*outside).await?;
        Ok(Self { hub, outside, token, is_token_given })
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    /// The owner's token, unless the owner has set it and so need not be told.
    pub fn token_to_tell(&self) -> Option<&str> {
        (!self.is_token_given).then_some(&self.token)
    }

    /// A line for each trigger that is live or paused.
    pub fn triggers(&self) -> Vec<String> {
        let (live, mut lines) = (self.hub.live().borrow().clone(), Vec::new());
        for listed in live.iter() {
            for trigger in &listed.edition.triggers {
                let url = trigger.route().map(|route| format!("{}{route}", self.hub.settings.public_url));
                let paused = if listed.is_paused { " (paused)" } else { "" };
                let what = url.unwrap_or_else(|| trigger.label());
                lines.push(format!("{}: {what}{paused}", listed.edition.name));
            }
        }
        lines
    }

    pub fn router(&self, guard: &Arc<Guard>) -> Router {
        let door = Door::new(self.hub.clone());
        let owned = owner::routes().with_state(self.hub.clone()).merge(door.owners_routes());
        guard.before(owned.route_layer(from_fn_with_state(self.hub.clone(), door::caught_up))).merge(door.open_routes())
    }

    /// Runs what is queued and what falls due. After [`Self::close`], it ends once the calls in flight have.
    pub async fn run(&self) {
        let (hub, outside) = (&self.hub, &*self.outside);
        if let Some(cluster) = hub.cluster.as_deref() {
            return self.run_on(cluster).await;
        }
        let for_ever = async {
            tokio::join!(
                upkeep::prune_for_ever(hub, outside),
                upkeep::watch_the_disk(hub, outside),
                clock::keep(hub.clone())
            );
        };
        tokio::select! {
            () = runner::run_all(hub.clone(), self.outside.clone()) => {}
            () = for_ever => {}
        }
    }

    async fn run_on(&self, cluster: &dyn Cluster) {
        let (hub, outside) = (&self.hub, &*self.outside);
        let for_ever = async {
            tokio::join!(
                upkeep::keep_up_for_ever(hub),
                upkeep::watch_the_disk(hub, outside),
                dispatch::tell_for_ever(hub, cluster, outside),
                leading::lead_for_ever(hub, cluster, outside)
            );
        };
        tokio::select! {
            () = hub.underway.closing() => {}
            () = for_ever => {}
        }
        // The lead has been given up before this, and another server takes it at once.
        _ = hub.store.write(|_| Ok(())).await;
    }

    /// Nothing new starts, and requests that only wait are answered.
    pub fn close(&self) {
        self.hub.underway.is_closing.send_replace(true);
    }
}
