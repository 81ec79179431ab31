//! What a schedule's task and a poll's have in common, and how each is known from one version to the next.

use std::{collections::HashMap, sync::Arc, time::Duration};

use planwire_document::{
    Document,
    trigger::{Kind, Trigger},
};
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};
use url::{ParseError, Url};

use crate::intake::{self, Arrival, Delivery, Refused};
use crate::store::{Db, StoreError, watches::Watch};
use crate::{edition::Edition, hub::Hub};

/// After the queue or the disk has refused a run.
pub const PAUSE_BEFORE_TRYING_AGAIN: Duration = Duration::from_millis(500);

pub struct Watcher {
    pub hub: Arc<Hub>,
    pub edition: Arc<Edition>,
    /// Among the edition's triggers.
    pub index: usize,
    pub watch: Watch,
}

impl Watcher {
    /// The log gets each new trouble, and not each time that one is met again.
    pub async fn note(&self, trouble: Option<String>) {
        let begun = trouble.as_ref().filter(|it| self.hub.trouble(&self.edition, self.index).as_ref() != Some(it));
        let line = begun.map(|trouble| format!("{}: {trouble}", self.edition.name));
        self.hub.note_trouble(&self.edition, self.index, trouble);
        if let Some(line) = line {
            _ = self.hub.engine.run(async move |outside| outside.log(&line)).await;
        }
    }

    /// The run and the mark of `key` are stored together, so neither is ever there without the other.
    pub async fn start_run(&self, trigger: Kind, key: String, id: String, input: Value) -> Result<(), Refused> {
        let delivery = Some(Delivery { source: self.watch.source.clone(), key, id, expires_ms: None });
        let arrival = Arrival { edition: self.edition.clone(), trigger, input, delivery };
        intake::accept_unchecked(&self.hub, arrival).await.map(drop)
    }

    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Watch, &Db) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, StoreError> {
        let watch = self.watch.clone();
        self.hub.store.read(move |db| work(&watch, db)).await
    }

    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Watch, &Db) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, StoreError> {
        let watch = self.watch.clone();
        self.hub.store.write(move |db| work(&watch, db)).await
    }
}

/// Its schedules and polls, each after its index.
pub fn watches_of<'a>(hub: &Hub, edition: &'a Edition) -> Vec<(usize, &'a Trigger, Watch)> {
    let mut twins: HashMap<String, usize> = HashMap::new();
    let watches = edition.triggers.iter().enumerate().filter_map(|(index, trigger)| {
        let print = fingerprint(&identity(trigger, &edition.document, hub.settings.base_url.as_ref())?.to_string());
        let number = twins.entry(print.clone()).and_modify(|number| *number += 1).or_default();
        Some((index, trigger, Watch { workflow: edition.workflow.clone(), source: format!("{print} {number}") }))
    });
    watches.collect()
}

/// What makes a trigger another one when it changes. Stored sources are made from this, so its form has to stay.
fn identity(trigger: &Trigger, document: &Document, base: Option<&Url>) -> Option<Value> {
    let mut identity = match trigger {
        Trigger::Schedule(schedule) => json!([schedule.cron, schedule.zone]),
        Trigger::Poll(poll) => {
            // A tool that keeps its name and is pointed elsewhere gives another list.
            let tools = document.tools_behind([poll.tool.as_str()].into_iter());
            let addresses = Vec::from_iter(tools.iter().filter_map(|tool| {
                let (http, mcp) = (&tool.json()["http"], &tool.json()["mcp"]);
                let [http_url, mcp_url] = [http, mcp].map(|binding| Some(resolved(binding["url"].as_str()?, base)));
                let address = json!([http_url, http["fixed"], http["defaults"], mcp_url, mcp["server"], mcp["tool"]]);
                (http.is_object() || mcp.is_object()).then_some(address)
            }));
            json!([poll.tool, poll.args.clone().unwrap_or_default(), poll.items, poll.key, poll.since, addresses])
        }
        Trigger::Webhook(_) | Trigger::Form(_) | Trigger::Failure(_) => return None,
    };
    identity.sort_all_objects();
    Some(identity)
}

fn resolved(url: &str, base: Option<&Url>) -> String {
    let is_relative = Url::parse(url) == Err(ParseError::RelativeUrlWithoutBase);
    base.filter(|_| is_relative).and_then(|base| base.join(url).ok()).map_or_else(|| url.to_owned(), String::from)
}

/// Short, however long the text is.
pub fn fingerprint(text: &str) -> String {
    hex::encode(&digest(&SHA256, text.as_bytes()).as_ref()[..16])
}
