//! The desk of a run that this server carries out itself.

use std::sync::Arc;

use futures::{FutureExt, TryFutureExt, future::LocalBoxFuture};
use planwire_api::Answer;
use serde_json::Value;

use crate::store::{RunId, state, waits};
use crate::stretch::desk::{Change, Desk, Told};
use crate::{hub::Hub, objects::files_of, underway::Running};

pub struct OwnDesk<'a> {
    hub: &'a Hub,
    run: RunId,
    workflow: Arc<str>,
    running: &'a Running,
    folder: String,
}

impl<'a> OwnDesk<'a> {
    pub fn new(hub: &'a Hub, run: RunId, workflow: &str, running: &'a Running) -> Self {
        Self { hub, run, workflow: workflow.into(), running, folder: hub.objects.place(&files_of(run)) }
    }
}

fn told<'a, T, E: ToString>(outcome: impl Future<Output = Result<T, E>> + 'a) -> Told<'a, T> {
    outcome.map_err(|error| error.to_string()).boxed_local()
}

impl Desk for OwnDesk<'_> {
    fn keep(&self, change: Change) -> Told<'_, ()> {
        let is_wait = matches!(change, Change::Wait { .. });
        let (change, run, workflow) = (Arc::new(change), self.run, self.workflow.clone());
        let apply = move |db: &_| change.apply(db, run, &workflow);
        // A wait that cannot be stored now gets there when the run is put aside.
        if is_wait { told(self.hub.store.write(apply)) } else { told(self.hub.store.insist(apply)) }
    }

    fn answer(&self, call: String) -> LocalBoxFuture<'_, Answer> {
        let (mut answered, run) = (self.hub.underway.answered.subscribe(), self.run);
        Box::pin(async move {
            loop {
                let answers = self.hub.store.read(move |db| waits::answers(db, run)).await;
                if let Some(answer) = answers.unwrap_or_default().remove(&call) {
                    return answer;
                }
                _ = answered.changed().await;
            }
        })
    }

    fn save_file(&self, name: String, bytes: Vec<u8>) -> Told<'_, ()> {
        told(async move { self.hub.objects.put(&files_of(self.run), &name, bytes).await })
    }

    fn folder(&self) -> &str {
        &self.folder
    }

    fn stored(&self, key: String) -> Told<'_, Option<Value>> {
        let workflow = self.workflow.clone();
        told(self.hub.store.read(move |db| state::get(db, &workflow, &key)))
    }

    fn wind_down(&self) -> LocalBoxFuture<'_, ()> {
        Box::pin(async {
            tokio::select! {
                () = self.running.stop.notified() => {}
                () = self.hub.underway.closing() => {}
            }
        })
    }
}
