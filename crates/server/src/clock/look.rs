//! One call of a poll's tool, and the items that it gives.

use std::{sync::Arc, time::Duration};

use planwire_document::trigger::{ItemsError, Poll};
use planwire_run::{Failure, Outcome, Refusal, Run};
use planwire_value::schema::Kind;
use serde_json::Value;

use super::{news::Item, watcher::fingerprint};
use crate::edition::{Edition, EditionError};
use crate::outside::{BrokenOff, Outside, RunHost};
use crate::{hub::Hub, store::StoreError, time::instant};

/// Each request has its own limit. This one is for a list that never ends.
const LONGEST: Duration = Duration::from_mins(15);

pub struct List {
    pub items: Vec<Item>,
    /// About the first item that lacks its key. Those are not among `items`.
    pub keyless: Option<ItemsError>,
}

#[derive(Debug, thiserror::Error)]
pub enum LookError {
    #[error("{}", .0.message)]
    Failed(Failure),
    #[error("The list was not read to its end within {} minutes.", LONGEST.as_secs() / 60)]
    TooLong,
    #[error(transparent)]
    Items(#[from] ItemsError),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Edition(#[from] EditionError),
    #[error(transparent)]
    BrokenOff(#[from] BrokenOff),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl LookError {
    pub fn retry_after(&self) -> Option<Duration> {
        let Self::Failed(failure) = self else { return None };
        failure.retry_after_ms.map(Duration::from_millis)
    }
}

impl List {
    /// The marks of a poll's first list. If no item has the key, that is more likely a slip than a state to start from.
    pub fn baseline(self) -> Result<Vec<String>, ItemsError> {
        match self.keyless {
            Some(fault) if self.items.is_empty() => Err(fault),
            _ => Ok(self.items.into_iter().map(|item| item.mark).collect()),
        }
    }
}

pub async fn look(hub: &Hub, edition: &Arc<Edition>, poll: &Poll, since_ms: u64) -> Result<List, LookError> {
    let (shared, timed) = (edition.clone(), with_time(poll, edition, since_ms));
    let called = hub.engine.run(async move |outside| {
        let host = shared.host(&*outside);
        let output = call(&shared, &timed, &*outside, &*host).await;
        host.close().await;
        output
    });
    let output = called.await??;
    let values = match poll.list_in(&output) {
        Err(ItemsError::NoList { .. }) if output.is_object() && poll.may_omit_list(&edition.document) => &[],
        found => found?,
    };
    let mut list = List { items: Vec::with_capacity(values.len()), keyless: None };
    for (index, value) in values.iter().enumerate() {
        match poll.key_of(index, value) {
            Ok(key) => list.items.push(Item { mark: fingerprint(&key), key, value: value.clone() }),
            Err(fault) => _ = list.keyless.get_or_insert(fault),
        }
    }
    Ok(list)
}

async fn call(
    edition: &Edition,
    poll: &Poll,
    outside: &dyn Outside,
    host: &dyn RunHost,
) -> Result<Arc<Value>, LookError> {
    let options = edition.options(outside, host).await?;
    let run = Run::prepare_with_programs(&poll.as_workflow(&edition.document), options, &outside.programs())?;
    match run.execute(host, tokio::time::sleep(LONGEST), |_| {}).await {
        Outcome::Succeeded { result } => Ok(result),
        Outcome::Failed { failure, .. } => Err(LookError::Failed(failure)),
        Outcome::Cancelled => Err(LookError::TooLong),
    }
}

/// An argument that takes a number gets seconds since 1970, and any other a time such as `2025-01-31T08:00:00Z`.
fn with_time(poll: &Poll, edition: &Edition, since_ms: u64) -> Poll {
    let mut timed = poll.clone();
    if let Some(since) = &poll.since {
        let document = &edition.document;
        let arguments = document.schema(document.tool(&poll.tool).and_then(|tool| tool.input_schema()));
        let kinds = arguments.child(&since.as_str().into()).kinds();
        let (is_number, seconds) = (kinds.iter().any(|kind| kind.is_within(Kind::Number)), since_ms / 1000);
        let time = if is_number { seconds.into() } else { instant(seconds * 1000).to_string().into() };
        timed.args.get_or_insert_default().insert(since.clone(), time);
    }
    timed
}
