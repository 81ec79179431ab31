//! What the owner is told of a workflow and its triggers.

use planwire_api::{Standing, Status, TriggerState, Workflow};
use planwire_document::trigger::Trigger;
use planwire_schedule::Timetable;
use tokio::sync::OnceCell;

use crate::store::{queue, workflows::WorkflowRow};
use crate::time::{instant, now_ms};
use crate::{hub::Hub, trouble::Trouble};

const NO_WORKER: &str =
    "No worker takes runs from Temporal, so they stay queued. Start `planwire worker` with this server's task queue.";

/// For one request. It asks the cluster at most once, since one that is down takes seconds not to answer.
pub struct Describer<'a> {
    hub: &'a Hub,
    lacks_workers: OnceCell<bool>,
}

impl<'a> Describer<'a> {
    pub fn new(hub: &'a Hub) -> Self {
        Self { hub, lacks_workers: OnceCell::new() }
    }

    pub async fn describe(&self, row: WorkflowRow) -> Result<Workflow, Trouble> {
        let (hub, WorkflowRow { id, name, standing, version, is_from_file }) = (self.hub, row);
        let (edition, is_unworked) = (hub.edition(&id, version).await?, self.is_unworked(id.clone()).await?);
        let triggers = edition.triggers.iter().enumerate().filter(|_| standing != Standing::Unpublished);
        let triggers = triggers.map(|(index, trigger)| TriggerState {
            kind: trigger.kind(),
            label: trigger.label(),
            next: next_time(trigger).filter(|_| standing == Standing::Live),
            url: trigger.route().map(|route| format!("{}{route}", hub.settings.public_url)),
            trouble: hub.trouble(&edition, index).or_else(|| is_unworked.then(|| NO_WORKER.to_owned())),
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

    /// Whether it has runs that stay queued for want of a worker.
    async fn is_unworked(&self, workflow: String) -> Result<bool, Trouble> {
        let Some(cluster) = &self.hub.cluster else { return Ok(false) };
        let queued = self.hub.store.read(move |db| queue::count(db, &workflow, Status::Queued)).await?;
        Ok(queued > 0 && *self.lacks_workers.get_or_init(async || cluster.has_workers().await == Ok(false)).await)
    }
}

fn next_time(trigger: &Trigger) -> Option<String> {
    let Trigger::Schedule(schedule) = trigger else { return None };
    let timetable = Timetable::new(&schedule.cron, schedule.zone.as_deref()).ok()?;
    Some(timetable.time_in_words(timetable.next_after(instant(now_ms()))?))
}
