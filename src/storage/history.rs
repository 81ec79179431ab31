//! Past runs in IndexedDB. They are the first thing to go when there is no room for anything else.

use idb::ObjectStore;
use planwire_language::json::read_stored;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use wasm_bindgen::JsValue;

use super::database::{HISTORY, get, get_text, put, put_text, reading, with_room, writing};
use super::error::StorageError;
use super::journal::Taken;
use crate::vocabulary::StepState;

/// The key of the list of all runs, newest first. Each run's text lies beside it, so that a listing reads none.
const INDEX: &str = "index";
pub const MOST_PER_WORKFLOW: usize = 20;
const MOST_RUNS: usize = 200;
const MOST_BYTES: usize = 16 << 20;
const MOST_BYTES_IN_A_JOURNAL: usize = 4 << 20;
/// The key, beside those of a run's trace.
const JOURNAL: &str = "journal";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct PastRun {
    pub workflow_id: String,
    pub started_ms: u64,
    pub state: StepState,
    pub headline: String,
    pub bytes: usize,
    /// It came in a library file, and so did any journal in its text.
    #[serde(default)]
    pub is_foreign: bool,
    /// Its text holds the journal from which it can go on.
    #[serde(default)]
    pub has_journal: bool,
}

impl PastRun {
    fn key(&self) -> String {
        key(&self.workflow_id, self.started_ms)
    }
}

fn key(workflow_id: &str, started_ms: u64) -> String {
    format!("{workflow_id}/{started_ms}")
}

/// Newest first.
pub async fn list(workflow_id: &str) -> Result<Vec<PastRun>, StorageError> {
    let mut runs = index(&reading(HISTORY).await?).await?;
    runs.retain(|run| run.workflow_id == workflow_id);
    Ok(runs)
}

pub async fn read(workflow_id: &str, started_ms: u64) -> Result<Option<String>, StorageError> {
    Ok(get_text(&reading(HISTORY).await?, &key(workflow_id, started_ms)).await?)
}

/// Adds a run, and removes the oldest that are beyond the limits.
pub async fn add(run: PastRun, text: &str) -> Result<(), StorageError> {
    let add = async |store: &ObjectStore| {
        let mut runs = index(store).await?;
        runs.insert(0, run.clone());
        let (mut own, mut count, mut bytes) = (0, 0, 0);
        let mut is_kept = |other: &PastRun| {
            own += usize::from(other.workflow_id == run.workflow_id);
            let is_surplus = other.workflow_id == run.workflow_id && own > MOST_PER_WORKFLOW;
            if is_surplus || count == MOST_RUNS || bytes + other.bytes > MOST_BYTES {
                return false;
            }
            (count, bytes) = (count + 1, bytes + other.bytes);
            true
        };
        put_text(store, &run.key(), text).await?;
        retain(store, runs, &mut is_kept).await
    };
    with_room(async || writing(HISTORY, &add).await).await
}

/// Keeps a journal with the latest of these runs that is listed, if there is one and the journal is not too large.
pub async fn attach_journal(journal: &Taken, starts: &[u64]) -> Result<(), StorageError> {
    let listed = list(&journal.workflow_id).await?.into_iter().find(|run| starts.contains(&run.started_ms));
    let Some(run) = listed.filter(|_| journal.bytes() <= MOST_BYTES_IN_A_JOURNAL) else { return Ok(()) };
    swap_journal(&journal.workflow_id, run.started_ms, Some(serde_json::to_value(journal)?)).await.map(drop)
}

/// Takes the journal out, since a run that went on twice from it would repeat writes.
pub async fn detach_journal(workflow_id: &str, started_ms: u64) -> Result<Option<Taken>, StorageError> {
    let Some((journal, is_foreign)) = swap_journal(workflow_id, started_ms, None).await? else { return Ok(None) };
    let journal = Taken::deserialize(journal)?;
    Ok(Some(Taken { workflow_id: workflow_id.to_owned(), is_foreign: journal.is_foreign || is_foreign, ..journal }))
}

/// Gives the journal that the run had, and whether the run is foreign.
async fn swap_journal(
    workflow_id: &str,
    started_ms: u64,
    new: Option<Value>,
) -> Result<Option<(Value, bool)>, StorageError> {
    let key = key(workflow_id, started_ms);
    writing(HISTORY, async |store| {
        let (mut runs, text) = (index(store).await?, get_text(store, &key).await?);
        let fields = text.and_then(|text| read_stored::<Map<String, Value>>(&text).ok());
        let Some((run, mut fields)) = runs.iter_mut().find(|run| run.key() == key).zip(fields) else { return Ok(None) };
        let old = fields.shift_remove(JOURNAL).map(|journal| (journal, run.is_foreign));
        run.has_journal = new.is_some();
        fields.extend(new.map(|journal| (JOURNAL.to_owned(), journal)));
        let text = Value::from(fields).to_string();
        run.bytes = text.len();
        put_text(store, &key, &text).await?;
        put(store, INDEX, &runs).await.map(|()| old)
    })
    .await
}

/// Gives what it has removed, for [`put_back`].
pub async fn clear(workflow_id: &str) -> Result<Vec<(PastRun, String)>, StorageError> {
    let take = async |store: &ObjectStore| {
        let runs = read_all_from(store, workflow_id).await?;
        remove_from(store, workflow_id).await.map(|()| runs)
    };
    with_room(async || writing(HISTORY, &take).await).await
}

/// Adds the newest of `runs`, as far as the limits leave room beside those that are there, and says how many.
pub async fn put_back(mut runs: Vec<(PastRun, String)>) -> Result<usize, StorageError> {
    runs.sort_by_key(|(run, _)| std::cmp::Reverse(run.started_ms));
    writing(HISTORY, async |store| {
        let mut listed = index(store).await?;
        let (before, mut bytes) = (listed.len(), listed.iter().map(|run| run.bytes).sum::<usize>());
        for (run, text) in runs {
            let own = Vec::from_iter(listed.iter().filter(|other| other.workflow_id == run.workflow_id));
            let is_surplus = own.len() >= MOST_PER_WORKFLOW || own.iter().any(|it| it.started_ms == run.started_ms);
            if !is_surplus && listed.len() < MOST_RUNS && bytes + text.len() <= MOST_BYTES {
                put_text(store, &run.key(), &text).await?;
                bytes += text.len();
                listed.push(PastRun { bytes: text.len(), ..run });
            }
        }
        if listed.len() > before {
            put(store, INDEX, &listed).await?;
        }
        Ok(listed.len() - before)
    })
    .await
}

pub(super) async fn read_all_from(
    store: &ObjectStore,
    workflow_id: &str,
) -> Result<Vec<(PastRun, String)>, idb::Error> {
    let mut runs = Vec::new();
    for run in index(store).await?.into_iter().filter(|run| run.workflow_id == workflow_id) {
        runs.extend(get_text(store, &run.key()).await?.map(|text| (run, text)));
    }
    Ok(runs)
}

pub(super) async fn remove_from(store: &ObjectStore, workflow_id: &str) -> Result<(), idb::Error> {
    let runs = index(store).await?;
    if !runs.iter().any(|run| run.workflow_id == workflow_id) {
        return Ok(());
    }
    retain(store, runs, &mut |run| run.workflow_id != workflow_id).await
}

async fn index(store: &ObjectStore) -> Result<Vec<PastRun>, idb::Error> {
    Ok(get(store, INDEX).await?.unwrap_or_default())
}

async fn retain(
    store: &ObjectStore,
    runs: Vec<PastRun>,
    is_kept: &mut dyn FnMut(&PastRun) -> bool,
) -> Result<(), idb::Error> {
    let (kept, dropped): (Vec<_>, Vec<_>) = runs.into_iter().partition(is_kept);
    for run in dropped {
        store.delete(JsValue::from(run.key()))?.await?;
    }
    if kept.is_empty() { store.delete(JsValue::from(INDEX))?.await } else { put(store, INDEX, &kept).await }
}
