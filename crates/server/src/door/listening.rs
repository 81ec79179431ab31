//! `POST /api/listen`: catching one event for a workflow that is still being built.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use planwire_api::{Heard, Listen};
use planwire_document::{Document, trigger::Trigger};
use serde_json::json;
use tokio::sync::mpsc;

use super::Door;
use crate::{owner::Sent, trouble::Trouble, underway::locked};

const LONGEST_WAIT: Duration = Duration::from_secs(5 * 60);

#[derive(Default)]
pub struct Listeners(Mutex<Vec<Arc<Listener>>>);

pub struct Listener {
    route: String,
    pub document: Document,
    pub trigger: Trigger,
    pub secret: Option<String>,
    ear: mpsc::Sender<Heard>,
}

impl Listeners {
    /// Those that still wait for something there, the latest first.
    pub fn on(&self, route: &str) -> Vec<Arc<Listener>> {
        self.waiting().iter().rev().filter(|listener| listener.route == route).cloned().collect()
    }

    fn add(&self, listener: Listener) {
        self.waiting().push(Arc::new(listener));
    }

    /// Without those whose request has ended, or who have been told something.
    fn waiting(&self) -> MutexGuard<'_, Vec<Arc<Listener>>> {
        let mut all = locked(&self.0);
        all.retain(|listener| !listener.ear.is_closed() && listener.ear.capacity() > 0);
        all
    }
}

impl Listener {
    /// Only the first thing that it is told counts.
    pub fn tell(&self, heard: Heard) {
        _ = self.ear.try_send(heard);
    }
}

pub async fn listen(State(door): State<Arc<Door>>, Sent(asked): Sent<Listen>) -> Result<Json<Heard>, Trouble> {
    let mut draft = json!({"planwire": 2, "steps": []});
    for key in ["name", "input_schema", "definitions", "triggers"] {
        draft[key] = asked.document[key].clone();
    }
    let document = Document::from_json(draft).map_err(Trouble::unfit)?;
    let trigger = document.trigger_entries().get(asked.trigger).and_then(|entry| Trigger::parse(entry).0);
    let Some((route, trigger)) = trigger.and_then(|trigger| Some((trigger.route()?, trigger))) else {
        return Err(Trouble::unfit("Only a webhook or a form that has a path can be listened to."));
    };
    let (ear, mut heard) = mpsc::channel(1);
    let secret = asked.secret.filter(|secret| !secret.is_empty());
    door.listeners.add(Listener { route, document, trigger, secret, ear });
    Ok(Json(tokio::select! {
        Some(heard) = heard.recv() => heard,
        () = tokio::time::sleep(LONGEST_WAIT) => Heard::Nothing,
        () = door.hub.underway.closing() => Heard::Nothing,
    }))
}
