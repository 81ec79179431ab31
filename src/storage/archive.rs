//! All that the browser keeps of one workflow, out of storage and into it.

use idb::TransactionMode;
use js_sys::Array;
use planwire_import::library_file::{self as file, Kept, Workflow};
use serde_json::Value;
use wasm_bindgen::JsValue;

use super::database::{
    DOCUMENTS, HISTORY, JOURNALS, KNOWLEDGE, RECORDS, SESSIONS, STATE, UNAPPLIED, VERSIONS, begin, commit, get,
    get_text, put, put_text, stores_by_workflow,
};
use super::versions::Version;
use super::{Record, Revision, StorageError, history, journal, named, persistence, unapplied, web};

/// The document is empty if the workflow has never been saved.
pub async fn read(id: &str) -> Result<Workflow, StorageError> {
    let transaction = begin(TransactionMode::ReadOnly).await?;
    let documents = transaction.object_store(DOCUMENTS)?;
    let record: Option<Record> = get(&transaction.object_store(RECORDS)?, id).await?;
    let mut workflow = Workflow {
        saved_ms: record.as_ref().map_or(0.0, |record| record.saved_ms),
        document: get_text(&documents, id).await?.unwrap_or_default(),
        is_deleted: record.is_some_and(|record| record.deleted_ms.is_some()),
        ..Workflow::default()
    };
    for version in get::<Vec<Version>>(&transaction.object_store(VERSIONS)?, id).await?.unwrap_or_default() {
        let Some(document) = get_text(&documents, &version.key()).await? else { continue };
        let Record { saved_ms, title, steps, .. } = version.record;
        workflow.versions.push(file::Version { saved_ms, title, steps, document });
    }
    for (run, text) in history::read_all_from(&transaction.object_store(HISTORY)?, id).await? {
        let summary = serde_json::to_value(history::PastRun { workflow_id: String::new(), is_foreign: false, ..run })?;
        workflow.runs.push(file::Run { summary, text });
    }
    for name in stores_by_workflow() {
        let store = transaction.object_store(name)?;
        let keys = store.get_all_keys(Some(named::all_of(id)?), None)?.await?;
        let texts = store.get_all(Some(named::all_of(id)?), None)?.await?;
        let named = keys.iter().zip(texts).map(|(key, text)| (name_in(key), text.as_string()));
        for (rest, text) in named.chain([(Value::Null, get_text(&store, id).await?)]) {
            let is_mark = name == JOURNALS && !rest.is_number();
            workflow.kept.extend(text.filter(|_| !is_mark).map(|text| Kept { store: name.into(), name: rest, text }));
        }
    }
    workflow.kept.extend(web::kept_for(id));
    Ok(workflow)
}

fn name_in(key: &JsValue) -> Value {
    let name = Array::from(key).get(1);
    name.as_f64().map_or_else(|| name.as_string().into(), |page| (page as u32).into())
}

/// Stores `workflow` under a `record` that is new, with `document` for its own, and gives the number of records that
/// found no place. Its runs are for [`history::put_back`]. Unlike other writes, it gives up no past runs to make room.
pub async fn add(record: &Record, document: &str, workflow: &Workflow) -> Result<usize, StorageError> {
    let (transaction, id) = (begin(TransactionMode::ReadWrite).await?, &record.id);
    let documents = transaction.object_store(DOCUMENTS)?;
    put(&transaction.object_store(RECORDS)?, id, record).await?;
    put_text(&documents, id, document).await?;
    let mut versions = Vec::new();
    for (serial, file::Version { saved_ms, title, steps, document }) in (2..).zip(&workflow.versions) {
        let record = Record {
            revision: Revision { serial, ..record.revision.clone() },
            title: title.clone(),
            steps: *steps,
            saved_ms: saved_ms.min(record.saved_ms),
            deleted_ms: None,
            ..record.clone()
        };
        let version = Version { record, bytes: document.len() };
        put_text(&documents, &version.key(), document).await?;
        versions.push(version);
    }
    if !versions.is_empty() {
        put(&transaction.object_store(VERSIONS)?, id, &versions).await?;
    }
    let (in_database, others): (Vec<&Kept>, Vec<&Kept>) =
        workflow.kept.iter().partition(|kept| stores_by_workflow().any(|store| store == kept.store));
    for Kept { store, name, text } in in_database {
        let key = match name {
            Value::String(name) => named::key(id, &name.into()),
            Value::Number(page) => named::key(id, &page.as_f64().into()),
            _ => id.into(),
        };
        transaction.object_store(store)?.put(&text.into(), Some(&key))?.await?;
    }
    if workflow.kept.iter().any(|kept| kept.store == JOURNALS) {
        journal::mark_as_foreign(&transaction.object_store(JOURNALS)?, id).await?;
    }
    commit(transaction).await?;
    persistence::request();
    Ok(others.into_iter().filter(|kept| !web::keep_for(id, kept)).count())
}

/// How much of each kind a workflow has.
#[derive(Default)]
pub struct Tally {
    pub knowledge_files: usize,
    pub stored_values: usize,
    pub sessions: usize,
    pub unfinished_runs: usize,
    pub unapplied_texts: usize,
}

impl Tally {
    /// It reads no record.
    pub async fn of_stored(id: &str) -> Result<Self, StorageError> {
        let (transaction, mut tally) = (begin(TransactionMode::ReadOnly).await?, Self::default());
        for name in stores_by_workflow() {
            let store = transaction.object_store(name)?;
            for key in store.get_all_keys(Some(named::all_of(id)?), None)?.await? {
                tally.count(name, &name_in(&key));
            }
            if store.get_key(JsValue::from(id))?.await?.is_some() {
                tally.count(name, &Value::Null);
            }
        }
        tally.add(&web::kept_for(id));
        Ok(tally)
    }

    pub fn add(&mut self, kept: &[Kept]) {
        kept.iter().for_each(|kept| self.count(&kept.store, &kept.name));
    }

    fn count(&mut self, store: &str, name: &Value) {
        match store {
            KNOWLEDGE if name.as_str().is_some_and(|name| name.starts_with(named::FILES)) => self.knowledge_files += 1,
            STATE => self.stored_values += 1,
            SESSIONS => self.sessions += 1,
            JOURNALS if *name == 0 => self.unfinished_runs += 1,
            UNAPPLIED if name.as_str().is_some_and(|name| name.starts_with(unapplied::MODES)) => {}
            UNAPPLIED | web::TEXT => self.unapplied_texts += 1,
            _ => {}
        }
    }
}
