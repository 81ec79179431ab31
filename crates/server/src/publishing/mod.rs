//! Changing what is live: publishing, rolling back, pausing and unpublishing.

mod vetting;

use std::sync::Arc;

use planwire_api::{Standing, TriggerState, VersionSecrets, Workflow};
use planwire_document::{Document, http::SecretName};

pub use self::vetting::hook_secrets;
use self::vetting::{needed_secrets, vet};
use crate::hub::{Hub, Listed};
use crate::store::workflows::{self, WorkflowRow};
use crate::{edition::Edition, time::now_ms, trouble::Trouble};

pub struct Candidate {
    pub id: String,
    pub name: String,
    pub document: Document,
    pub secrets: VersionSecrets,
    pub dropped_keys: Vec<SecretName>,
    pub is_from_file: bool,
}

const OF_A_FILE: &str = "This workflow comes from a file on the server's command line. Change it there.";

/// Gives its warnings. What is the same as the current version makes no new one.
pub async fn publish(hub: &Arc<Hub>, candidate: Candidate) -> Result<Vec<String>, Trouble> {
    let _turn = hub.publishing.lock().await;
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
    make_current(hub, row, edition.number > newest, edition).await
}

pub async fn roll_to(hub: &Arc<Hub>, workflow: &str, version: u32) -> Result<(), Trouble> {
    let _turn = hub.publishing.lock().await;
    let row = published(hub, workflow).await?;
    if row.is_from_file {
        return Err(Trouble::conflict(OF_A_FILE));
    }
    let edition = hub.edition(workflow, version).await?;
    make_current(hub, WorkflowRow { version, name: edition.name.clone(), ..row }, false, edition).await.map(drop)
}

pub async fn set_standing(hub: &Arc<Hub>, workflow: &str, standing: Standing) -> Result<(), Trouble> {
    let _turn = hub.publishing.lock().await;
    let row = WorkflowRow { standing, ..published(hub, workflow).await? };
    let edition = hub.edition(workflow, row.version).await?;
    store_and_list(hub, row, false, edition).await
}

/// Lists what was live or paused when the server last ended, but for what came from files.
pub async fn restore(hub: &Hub) -> Result<(), Trouble> {
    let rows = hub.store.read(workflows::all).await?;
    for row in rows.into_iter().filter(|row| row.standing != Standing::Unpublished && !row.is_from_file) {
        let edition = hub.edition(&row.id, row.version).await?;
        hub.list(&row.id, Some(Listed { edition, is_paused: row.standing == Standing::Paused }));
    }
    Ok(())
}

async fn make_current(
    hub: &Arc<Hub>,
    row: WorkflowRow,
    is_new: bool,
    edition: Arc<Edition>,
) -> Result<Vec<String>, Trouble> {
    let warnings = vet(hub, &edition).await?;
    // The polls' baselines are taken here.
    store_and_list(hub, row, is_new, edition).await.map(|()| warnings)
}

async fn store_and_list(hub: &Hub, row: WorkflowRow, is_new: bool, edition: Arc<Edition>) -> Result<(), Trouble> {
    let (version, standing) = (is_new.then(|| edition.to_row(&hub.key)).transpose()?, row.standing);
    let stored = hub.store.write(move |db| {
        version.iter().try_for_each(|version| workflows::add_version(db, &row.id, row.version, version, now_ms()))?;
        workflows::put(db, &row)
    });
    stored.await?;
    let listed = Listed { edition: edition.clone(), is_paused: standing == Standing::Paused };
    hub.list(&edition.workflow, (standing != Standing::Unpublished).then_some(listed));
    Ok(())
}

pub async fn find(hub: &Hub, workflow: &str) -> Result<Option<WorkflowRow>, Trouble> {
    Ok(hub.store.read(workflows::all).await?.into_iter().find(|row| row.id == workflow))
}

async fn published(hub: &Hub, workflow: &str) -> Result<WorkflowRow, Trouble> {
    match find(hub, workflow).await?.ok_or_else(|| Trouble::absent("workflow"))? {
        row if row.standing == Standing::Unpublished => {
            Err(Trouble::conflict("The workflow is unpublished. Publish it first."))
        }
        row => Ok(row),
    }
}

pub async fn describe(hub: &Hub, row: WorkflowRow) -> Result<Workflow, Trouble> {
    let WorkflowRow { id, name, standing, version, is_from_file } = row;
    let edition = hub.edition(&id, version).await?;
    let triggers = edition.triggers.iter().enumerate().filter(|_| standing != Standing::Unpublished);
    let triggers = triggers.map(|(index, trigger)| TriggerState {
        kind: trigger.kind(),
        label: trigger.label(),
        url: trigger.route().map(|route| format!("{}{route}", hub.settings.public_url)),
        trouble: hub.trouble(&edition, index),
    });
    Ok(Workflow {
        id,
        name,
        standing,
        version,
        is_from_file,
        triggers: triggers.collect(),
        keys: edition.secrets.keys.iter().map(|key| key.secret.clone()).collect(),
        hook_secrets: edition.secrets.hooks.keys().cloned().collect(),
    })
}
