//! The published trigger at a route, and starting a run for what came to it.

use std::{sync::Arc, time::Duration};

use planwire_document::trigger::Trigger;
use planwire_value::schema::Violation;
use ring::digest::{SHA256, digest};
use serde_json::Value;

use super::refusal::{Cause, Refusal};
use crate::hub::{Hub, Listed};
use crate::intake::{self, Accepted, Arrival, Delivery, Ending, Refused};
use crate::{edition::Edition, store::RunId, time::now_ms};

/// Longer than GitHub and Stripe go on delivering an event, which is three days.
const DELIVERIES_KEPT_MS: u64 = 7 * 24 * 60 * 60 * 1000;
/// Under the minute after which proxies commonly give up.
const WAIT_FOR_RESULT: Duration = Duration::from_secs(30);
const MOST_FIELDS_NAMED: usize = 20;

pub struct Address<'a> {
    hub: &'a Hub,
    route: &'a str,
    listed: Arc<Listed>,
    index: usize,
}

impl<'a> Address<'a> {
    pub fn find(hub: &'a Hub, route: &'a str) -> Option<Self> {
        let is_there = |trigger: &Trigger| match trigger {
            Trigger::Webhook(webhook) => route.strip_prefix("/hooks/") == Some(&webhook.path),
            Trigger::Form(form) => route.strip_prefix("/forms/") == Some(&form.path),
            _ => false,
        };
        let live = hub.live().borrow().clone();
        live.iter().find_map(|listed| {
            Some(Self { hub, route, index: listed.edition.triggers.iter().position(is_there)?, listed: listed.clone() })
        })
    }

    pub fn edition(&self) -> &Edition {
        &self.listed.edition
    }

    pub fn trigger(&self) -> &Trigger {
        &self.edition().triggers[self.index]
    }

    pub fn is_paused(&self) -> bool {
        self.listed.is_paused
    }

    /// It ends once the event is on disk. An `id` that has come here before starts no second run.
    pub async fn start(&self, input: Value, id: Option<&str>) -> Result<Accepted, Refusal> {
        if self.is_paused() {
            return Err(Cause::Paused.saying("This workflow is paused. Send it again later."));
        }
        let delivery = id.map(|id| Delivery {
            source: self.route.to_owned(),
            // A sender may make its id as long as it likes.
            key: hex::encode(digest(&SHA256, id.as_bytes())),
            id: id.to_owned(),
            expires_ms: Some(now_ms() + DELIVERIES_KEPT_MS),
        });
        let arrival = Arrival { edition: self.listed.edition.clone(), trigger: self.trigger().kind(), input, delivery };
        let accepted = intake::accept(self.hub, arrival).await.map_err(|refused| match refused {
            Refused::Misfit(violations) => misfit(&violations),
            Refused::QueueFull(_) => Cause::Full.saying("This workflow's queue is full. Send it again shortly."),
            Refused::Store(_) => {
                Cause::Unavailable.saying("The server cannot store anything now. Send it again later.")
            }
            Refused::Cluster(_) => Cause::Unavailable.saying("The server cannot start runs now. Send it again later."),
        })?;
        self.count(if accepted.is_repeat { "repeated" } else { "accepted" });
        self.hub.note_trouble(self.edition(), self.index, None);
        Ok(accepted)
    }

    /// A run that takes too long, or whose end cannot be read, counts as waiting: it has been accepted all the same.
    pub async fn ending(&self, run: RunId) -> Ending {
        let ending = tokio::time::timeout(WAIT_FOR_RESULT, intake::ending(self.hub, run)).await;
        ending.ok().and_then(Result::ok).unwrap_or(Ending::Waits)
    }

    pub fn note_refusal(&self, refusal: &Refusal) {
        self.count(refusal.cause.name());
        self.hub.note_trouble(self.edition(), self.index, Some(format!("A delivery was refused. {}", refusal.message)));
    }

    pub fn count(&self, result: &'static str) {
        self.hub.metrics.count_delivery(self.route, result);
    }
}

fn misfit(violations: &[Violation]) -> Refusal {
    let named = &violations[..violations.len().min(MOST_FIELDS_NAMED)];
    let mut sentences =
        Vec::from_iter(named.iter().map(|violation| planwire_value::text::start_of(&violation.message, 400)));
    sentences.extend((violations.len() > named.len()).then(|| format!("And {} more.", violations.len() - named.len())));
    let fields = named.iter().filter(|violation| !violation.at.is_empty()).map(|violation| violation.at.to_string());
    Refusal { cause: Cause::Misfit, message: sentences.join(" "), fields: fields.collect() }
}
