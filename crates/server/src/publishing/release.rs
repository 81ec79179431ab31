//! A workflow as it is about to be stored: with its version, its secrets and its standing.

use std::sync::Arc;

use planwire_api::{Standing, VersionSecrets};
use planwire_document::{Document, http::SecretName};

use super::vetting::needed_secrets;
use crate::hub::{Hub, Listed};
use crate::store::{
    troubles,
    workflows::{self, WorkflowRow},
};
use crate::{clock::Beginning, edition::Edition, time::now_ms, trouble::Trouble};

pub const OF_A_FILE: &str = "This workflow comes from a file on the server's command line. Change it there.";

pub struct Candidate {
    pub id: String,
    pub name: String,
    pub document: Document,
    pub secrets: VersionSecrets,
    pub dropped_keys: Vec<SecretName>,
    pub is_from_file: bool,
}

pub struct Release {
    pub row: WorkflowRow,
    pub edition: Arc<Edition>,
    /// Whether the store lacks this version.
    pub is_new: bool,
}

impl Release {
    /// What is the same as the current version makes no new one.
    pub async fn of(hub: &Hub, candidate: Candidate) -> Result<Self, Trouble> {
        let Candidate { id, name, document, secrets, dropped_keys, is_from_file } = candidate;
        let stored = find(hub, &id).await?;
        if stored.as_ref().is_some_and(|row| row.is_from_file && !is_from_file) {
            return Err(Trouble::conflict(OF_A_FILE));
        }
        let current = match &stored {
            Some(row) => Some(hub.edition(&id, row.version).await?),
            None => None,
        };
        let of = id.clone();
        let newest =
            hub.store.read(move |db| workflows::versions(db, &of)).await?.first().map_or(0, |newest| newest.number);
        let mut edition = Edition::new(id.clone(), newest + 1, name.clone(), document, VersionSecrets::default());
        let mut kept =
            current.as_ref().filter(|_| !is_from_file).map(|current| current.secrets.clone()).unwrap_or_default();
        kept.keys.retain(|key| !dropped_keys.contains(&key.secret));
        let completing = hub.engine.run(async move |outside| {
            edition.secrets = needed_secrets(&edition, &*outside, secrets, kept);
            edition
        });
        let edition = completing.await?;
        let is_same = |current: &Arc<Edition>| {
            (&current.name, &current.secrets) == (&edition.name, &edition.secrets)
                && current.document.to_json() == edition.document.to_json()
        };
        let edition = current.filter(is_same).unwrap_or_else(|| Arc::new(edition));
        let standing =
            stored.map(|row| row.standing).filter(|standing| *standing == Standing::Paused).unwrap_or(Standing::Live);
        let row = WorkflowRow { id, name, standing, version: edition.number, is_from_file };
        Ok(Self { row, is_new: edition.number > newest, edition })
    }

    pub async fn store_and_list(self, hub: &Hub, beginning: Beginning) -> Result<(), Trouble> {
        let Self { row, edition, is_new } = self;
        let (version, standing) = (is_new.then(|| edition.to_row(&hub.key)).transpose()?, row.standing);
        let _listing = hub.listing.lock().await;
        let stored = hub.store.write(move |db| {
            troubles::clear(db, &row.id)?;
            version
                .iter()
                .try_for_each(|version| workflows::add_version(db, &row.id, row.version, version, now_ms()))?;
            beginning.store(db, standing)?;
            workflows::put(db, &row)
        });
        stored.await?;
        let listed = Listed { edition: edition.clone(), is_paused: standing == Standing::Paused };
        hub.list(&edition.workflow, (standing != Standing::Unpublished).then_some(listed));
        Ok(())
    }
}

pub async fn find(hub: &Hub, workflow: &str) -> Result<Option<WorkflowRow>, Trouble> {
    Ok(hub.store.read(workflows::all).await?.into_iter().find(|row| row.id == workflow))
}
