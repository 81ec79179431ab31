//! Where a task is carried out: in a workshop of its own, or if it is for an MCP server in that of its execution, whose
//! sessions and programs then last from one call to the next.

use std::{collections::HashMap, sync::Arc, sync::Mutex, time::Duration};

use futures::{StreamExt, stream::FuturesUnordered};
use planwire_run::{Done, Task};
use tokio::sync::{mpsc, oneshot};

use super::errands::{Based, Job, Workshop};
use crate::outside::BrokenOff;
use crate::store::{RunId, holding};
use crate::{edition::Edition, hub::Hub, underway::locked};

/// Any worker may have ended the stretch, so only the store can tell.
const BETWEEN_LOOKS: Duration = Duration::from_secs(1);

/// Those that last, by their execution.
#[derive(Clone, Default)]
pub struct Workshops(Arc<Mutex<HashMap<String, mpsc::UnboundedSender<Job>>>>);

/// Whom a task is for.
pub struct Client {
    pub run: RunId,
    pub holder: String,
    pub edition: Arc<Edition>,
    pub base: Option<String>,
}

impl Workshops {
    pub async fn carry_out(&self, hub: &Arc<Hub>, client: Client, task: Task) -> Result<Done, BrokenOff> {
        let (tell, told) = oneshot::channel();
        let jobs = match task.is_in_session() {
            true => locked(&self.0).entry(client.holder.clone()).or_insert_with(|| self.open(hub, client)).clone(),
            false => self.open(hub, client),
        };
        _ = jobs.send((task, tell));
        drop(jobs);
        told.await.or(Err(BrokenOff))
    }

    /// It closes once it has done its jobs and no other can come.
    fn open(&self, hub: &Arc<Hub>, Client { run, holder, edition, base }: Client) -> mpsc::UnboundedSender<Job> {
        let ((jobs, mut coming), all, shared) = (mpsc::unbounded_channel(), self.clone(), hub.clone());
        hub.engine.start(async move |outside| {
            let workshop = Workshop::open(edition, Based::on(outside, base), shared.objects.clone(), run).await;
            let mut under_way = FuturesUnordered::new();
            loop {
                tokio::select! {
                    job = coming.recv() => match job {
                        Some(job) => under_way.push(workshop.carry_out(job)),
                        None => break,
                    },
                    Some(()) = under_way.next() => {}
                    () = tokio::time::sleep(BETWEEN_LOOKS), if under_way.is_empty() => {
                        let named = holder.clone();
                        if let Ok(None) = shared.store.read(move |db| holding::applied(db, run, &named)).await {
                            locked(&all.0).remove(&holder);
                        }
                    }
                }
            }
            under_way.count().await;
            workshop.close().await;
        });
        jobs
    }
}
