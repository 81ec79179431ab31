//! Changing what is live: publishing, rolling back, pausing and unpublishing.

mod vetting;

use std::{sync::Arc, time::Duration};

use planwire_api::{Standing, Status, TriggerState, VersionSecrets, Workflow};
use planwire_document::{Document, http::SecretName, trigger::Trigger};
use planwire_schedule::Timetable;

pub use self::vetting::hook_secrets;
use self::vetting::{find_routes_free, needed_secrets, vet};
use crate::clock::Beginning;
use crate::hub::{Hub, Listed, PublishingTurn};
use crate::store::{
    queue, troubles,
    workflows::{self, WorkflowRow},
};
use crate::time::{instant, now_ms};
use crate::{edition::Edition, trouble::Trouble};

pub struct Candidate {
    pub id: String,
    pub name: String,
    pub document: Document,
    pub secrets: VersionSecrets,
    pub dropped_keys: Vec<SecretName>,
    pub is_from_file: bool,
}

const LONGEST_LOOK_AT_THE_START: Duration = Duration::from_secs(5);
const OF_A_FILE: &str = "This workflow comes from a file on the server's command line. Change it there.";

/// Gives its warnings. What is the same as the current version makes no new one.
pub async fn publish(hub: &Arc<Hub>, candidate: Candidate) -> Result<Vec<String>, Trouble> {
    let turn = hub.turn_to_publish().await?;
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
    make_current(hub, turn, row, edition.number > newest, edition).await
}

pub async fn roll_to(hub: &Arc<Hub>, workflow: &str, version: u32) -> Result<(), Trouble> {
    let turn = hub.turn_to_publish().await?;
    let row = published(hub, workflow).await?;
    if row.is_from_file {
        return Err(Trouble::conflict(OF_A_FILE));
    }
    let edition = hub.edition(workflow, version).await?;
    make_current(hub, turn, WorkflowRow { version, name: edition.name.clone(), ..row }, false, edition).await.map(drop)
}

pub async fn set_standing(hub: &Arc<Hub>, workflow: &str, standing: Standing) -> Result<(), Trouble> {
    let _turn = hub.turn_to_publish().await?;
    let row = WorkflowRow { standing, ..published(hub, workflow).await? };
    let edition = hub.edition(workflow, row.version).await?;
    store_and_list(hub, row, false, Beginning::of(hub, &edition), edition).await
}

/// For a FILE that is not on the command line. Its triggers keep their marks, so one start without it loses no item.
pub async fn leave_out(hub: &Hub, row: WorkflowRow) -> Result<(), Trouble> {
    Ok(hub.store.write(move |db| workflows::put(db, &WorkflowRow { standing: Standing::Unpublished, ..row })).await?)
}

async fn make_current<'a>(
    hub: &'a Arc<Hub>,
    mut turn: PublishingTurn<'a>,
    row: WorkflowRow,
    is_new: bool,
    edition: Arc<Edition>,
) -> Result<Vec<String>, Trouble> {
    let warnings = vet(hub, &edition).await?;
    let mut beginning = Beginning::of(hub, &edition);
    if row.is_from_file {
        // An API that is down must not keep the server from starting. Its poll goes on trying, and tells why.
        _ = tokio::time::timeout(LONGEST_LOOK_AT_THE_START, beginning.look(hub, &edition)).await;
    } else if beginning.has_polls() {
        let state = async || find(hub, &row.id).await.map(|row| row.map(|row| (row.standing, row.version)));
        let before = state().await?;
        // Nor must it keep the owner from changing other workflows.
        drop(turn);
        beginning.look(hub, &edition).await?;
        turn = hub.turn_to_publish().await?;
        if state().await? != before {
            return Err(Trouble::conflict("The workflow was changed while its polls were read. Try again."));
        }
        find_routes_free(hub, &edition)?;
    }
    store_and_list(hub, row, is_new, beginning, edition).await?;
    drop(turn);
    Ok(warnings)
}

async fn store_and_list(
    hub: &Hub,
    row: WorkflowRow,
    is_new: bool,
    beginning: Beginning,
    edition: Arc<Edition>,
) -> Result<(), Trouble> {
    let (version, standing) = (is_new.then(|| edition.to_row(&hub.key)).transpose()?, row.standing);
    let _listing = hub.listing.lock().await;
    let stored = hub.store.write(move |db| {
        troubles::clear(db, &row.id)?;
        version.iter().try_for_each(|version| workflows::add_version(db, &row.id, row.version, version, now_ms()))?;
        beginning.store(db, standing)?;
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
    let of = id.clone();
    let has_queue = hub.cluster.is_some() && hub.store.read(move |db| queue::count(db, &of, Status::Queued)).await? > 0;
    let unworked = if has_queue { hub.want_of_workers().await } else { None };
    let triggers = edition.triggers.iter().enumerate().filter(|_| standing != Standing::Unpublished);
    let triggers = triggers.map(|(index, trigger)| TriggerState {
        kind: trigger.kind(),
        label: trigger.label(),
        next: next_time(trigger).filter(|_| standing == Standing::Live),
        url: trigger.route().map(|route| format!("{}{route}", hub.settings.public_url)),
        trouble: hub.trouble(&edition, index).or_else(|| unworked.clone()),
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

fn next_time(trigger: &Trigger) -> Option<String> {
    let Trigger::Schedule(schedule) = trigger else { return None };
    let timetable = Timetable::new(&schedule.cron, schedule.zone.as_deref()).ok()?;
    Some(timetable.time_in_words(timetable.next_after(instant(now_ms()))?))
}
