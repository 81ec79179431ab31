//! `POST /api/listen`: catching one event for a workflow that is still being built.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use planwire_api::{Heard, Listen};
use planwire_document::{Document, trigger::Trigger};
use planwire_language::json::read_stored;
use serde_json::{Value, json};

use super::Door;
use crate::store::{Store, StoreError, listeners};
use crate::{hub::Hub, owner::Sent, time::now_ms, trouble::Trouble, underway::locked};

const LONGEST_WAIT_MS: u64 = 5 * 60_000;
const PURPOSE: &str = "a listener";

/// A copy of those in the store, after the store's `copies` as of which it was made.
#[derive(Default)]
pub struct Listeners(Mutex<(u64, Vec<Arc<Listener>>)>);

pub struct Listener {
    route: String,
    pub document: Document,
    pub trigger: Trigger,
    pub secret: Option<String>,
    store: Arc<Store>,
    id: i64,
    until_ms: u64,
    is_told: AtomicBool,
}

impl Listeners {
    /// Those that still wait for something there, the latest first.
    pub async fn on(&self, hub: &Hub, route: &str) -> Vec<Arc<Listener>> {
        let copies = hub.store.beat().borrow().copies;
        let is_behind = locked(&self.0).0 < copies;
        if is_behind && let Ok(stored) = hub.store.read(listeners::waiting).await {
            let all = stored.into_iter().filter_map(|stored| Listener::of(hub, stored).map(Arc::new));
            *locked(&self.0) = (copies, all.collect());
        }
        let waits =
            |it: &&Arc<Listener>| it.route == route && it.until_ms > now_ms() && !it.is_told.load(Ordering::SeqCst);
        locked(&self.0).1.iter().filter(waits).cloned().collect()
    }
}

impl Listener {
    fn of(hub: &Hub, (id, until_ms, sealed): (i64, u64, Vec<u8>)) -> Option<Self> {
        let asked: Listen = read_stored(str::from_utf8(&hub.key.open(PURPOSE, &sealed)?).ok()?).ok()?;
        let (route, document, trigger) = listened_to(asked.document, asked.trigger).ok()?;
        let (secret, store) = (asked.secret.filter(|secret| !secret.is_empty()), hub.store.clone());
        Some(Self { route, document, trigger, secret, store, id, until_ms, is_told: false.into() })
    }

    /// Only the first thing that it is told counts.
    pub fn tell(&self, heard: Heard) {
        self.is_told.store(true, Ordering::SeqCst);
        let id = self.id;
        self.store.post(move |db| listeners::tell(db, id, &heard));
    }
}

fn listened_to(draft: Value, trigger: usize) -> Result<(String, Document, Trigger), Trouble> {
    let document = Document::from_json(draft).map_err(Trouble::unfit)?;
    let trigger = document.trigger_entries().get(trigger).and_then(|entry| Trigger::parse(entry).0);
    let found = trigger.and_then(|trigger| Some((trigger.route()?, document, trigger)));
    found.ok_or_else(|| Trouble::unfit("Only a webhook or a form that has a path can be listened to."))
}

/// The listener goes when its request ends.
struct Ear<'a>(&'a Store, i64);

impl Drop for Ear<'_> {
    fn drop(&mut self) {
        let id = self.1;
        self.0.post(move |db| listeners::remove(db, id));
    }
}

impl Ear<'_> {
    async fn heard(&self) -> Result<Heard, StoreError> {
        let (Self(store, id), mut beat) = (self, self.0.beat());
        loop {
            let (id, copies) = (*id, beat.borrow().copies);
            if let Some(heard) = store.read(move |db| listeners::heard(db, id)).await? {
                return Ok(heard);
            }
            _ = beat.wait_for(|beat| beat.copies > copies).await;
        }
    }
}

pub async fn listen(State(door): State<Arc<Door>>, Sent(asked): Sent<Listen>) -> Result<Json<Heard>, Trouble> {
    let (hub, mut draft) = (&door.hub, json!({"planwire": 2, "steps": []}));
    for key in ["name", "input_schema", "definitions", "triggers"] {
        draft[key] = asked.document[key].clone();
    }
    listened_to(draft.clone(), asked.trigger)?;
    let sealed = hub.key.seal(PURPOSE, json!(Listen { document: draft, ..asked }).to_string().as_bytes())?;
    let id = hub.store.write(move |db| listeners::add(db, &sealed, now_ms(), now_ms() + LONGEST_WAIT_MS)).await?;
    let ear = Ear(&hub.store, id);
    Ok(Json(tokio::select! {
        heard = ear.heard() => heard?,
        () = tokio::time::sleep(Duration::from_millis(LONGEST_WAIT_MS)) => Heard::Nothing,
        () = hub.underway.closing() => Heard::Nothing,
    }))
}
