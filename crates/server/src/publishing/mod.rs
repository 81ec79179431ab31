//! Changing what is live: publishing, rolling back, pausing and unpublishing.

mod describing;
mod files;
mod release;
mod vetting;

use std::sync::Arc;

use planwire_api::Standing;

pub use self::describing::Describer;
pub use self::files::{FileReleases, Unserved};
pub use self::release::{Candidate, find};
use self::release::{OF_A_FILE, Release};
pub use self::vetting::hook_secrets;
use self::vetting::{find_routes_free, listed_editions, vet};
use crate::clock::Beginning;
use crate::hub::{Hub, PublishingTurn};
use crate::store::workflows::{self, WorkflowRow};
use crate::trouble::Trouble;

/// Gives its warnings.
pub async fn publish(hub: &Arc<Hub>, candidate: Candidate) -> Result<Vec<String>, Trouble> {
    let turn = hub.turn_to_publish().await?;
    make_current(hub, turn, Release::of(hub, candidate).await?).await
}

pub async fn roll_to(hub: &Arc<Hub>, workflow: &str, version: u32) -> Result<(), Trouble> {
    let turn = hub.turn_to_publish().await?;
    let row = published(hub, workflow).await?;
    if row.is_from_file {
        return Err(Trouble::conflict(OF_A_FILE));
    }
    let edition = hub.edition(workflow, version).await?;
    let row = WorkflowRow { version, name: edition.name.clone(), ..row };
    make_current(hub, turn, Release { row, edition, is_new: false }).await.map(drop)
}

pub async fn set_standing(hub: &Arc<Hub>, workflow: &str, standing: Standing) -> Result<(), Trouble> {
    let _turn = hub.turn_to_publish().await?;
    let row = WorkflowRow { standing, ..published(hub, workflow).await? };
    let edition = hub.edition(workflow, row.version).await?;
    let beginning = Beginning::of(hub, &edition);
    Release { row, edition, is_new: false }.store_and_list(hub, beginning).await
}

/// For a FILE that is not on the command line. Its triggers keep their marks, so one start without it loses no item.
pub async fn leave_out(hub: &Hub, row: WorkflowRow) -> Result<(), Trouble> {
    Ok(hub.store.write(move |db| workflows::put(db, &WorkflowRow { standing: Standing::Unpublished, ..row })).await?)
}

async fn make_current<'a>(
    hub: &'a Arc<Hub>,
    mut turn: PublishingTurn<'a>,
    release: Release,
) -> Result<Vec<String>, Trouble> {
    let Release { row, edition, .. } = &release;
    let warnings = vet(hub, edition, &listed_editions(hub)).await?;
    let mut beginning = Beginning::of(hub, edition);
    if beginning.has_polls() {
        let state = async || find(hub, &row.id).await.map(|row| row.map(|row| (row.standing, row.version)));
        let before = state().await?;
        // An API that is down must not keep the owner from changing other workflows.
        drop(turn);
        beginning.look(hub, edition).await?;
        turn = hub.turn_to_publish().await?;
        if state().await? != before {
            return Err(Trouble::conflict("The workflow was changed while its polls were read. Try again."));
        }
        find_routes_free(edition, &listed_editions(hub))?;
    }
    release.store_and_list(hub, beginning).await?;
    drop(turn);
    Ok(warnings)
}

async fn published(hub: &Hub, workflow: &str) -> Result<WorkflowRow, Trouble> {
    match find(hub, workflow).await?.ok_or_else(|| Trouble::absent("workflow"))? {
        row if row.standing == Standing::Unpublished => {
            Err(Trouble::conflict("The workflow is unpublished. Publish it first."))
        }
        row => Ok(row),
    }
}
