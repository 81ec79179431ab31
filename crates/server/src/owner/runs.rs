//! The routes under `/api/runs` and `/api/inbox`.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use planwire_api::{Answer, Retried, Retry, RunDetail, RunFilter, RunList, Status, Waiting};
use serde::Deserialize;

use super::extract::{Asked, Sent};
use crate::store::history::{self, Account, Selection};
use crate::store::{RunId, notices, waits};
use crate::{hub::Hub, objects::files_of, steering, trouble::Trouble, underway::locked};

const USUAL_PAGE: u32 = 50;
const LONGEST_PAGE: u32 = 500;

type Reply<T> = Result<Json<T>, Trouble>;

fn number_of(id: &str, what: &str) -> Result<i64, Trouble> {
    id.parse().map_err(|_| Trouble::absent(what))
}

pub async fn list(State(hub): State<Arc<Hub>>, Asked(filter): Asked<RunFilter>) -> Reply<RunList> {
    let RunFilter { workflow, status, before, limit, ids } = filter;
    let ids =
        ids.map(|ids| Vec::from_iter(ids.split(',').filter_map(|id| id.parse().ok()).take(LONGEST_PAGE as usize)));
    let before = before.map(|run| number_of(&run, "run")).transpose()?;
    let selection = Selection { workflow, status, before, limit: limit.unwrap_or(USUAL_PAGE).min(LONGEST_PAGE) };
    let listed = hub.store.read(move |db| {
        let counts = history::counts(db, selection.workflow.as_deref())?;
        let runs = match ids {
            Some(ids) => ids.into_iter().filter_map(|run| history::row(db, run).transpose()).collect(),
            None => history::list(db, &selection),
        };
        Ok(RunList { runs: runs?, counts, inbox: waits::inbox_size(db)? })
    });
    Ok(Json(listed.await?))
}

pub async fn detail(State(hub): State<Arc<Hub>>, Path(id): Path<String>) -> Reply<RunDetail> {
    let run = number_of(&id, "run")?;
    let stored = hub.store.read(move |db| {
        Ok((
            history::row(db, run)?.zip(history::input(db, run)?),
            history::account(db, run)?,
            waits::inbox_of(db, run)?,
        ))
    });
    let (found, account, waiting) = stored.await?;
    let (row, input) = found.ok_or_else(|| Trouble::absent("run"))?;
    let account = if row.status == Status::Running { live_account(&hub, run).await.or(account) } else { account };
    let (mut trace, notes) = account.map(|account| (account.trace, account.notes)).unzip();
    if let Some((trace, ended_ms)) = trace.as_mut().zip(row.ended_ms) {
        trace.cut_short(ended_ms);
    }
    let mut files = hub.objects.names(&files_of(run)).await?;
    files.sort();
    Ok(Json(RunDetail { row, input, trace, notes: notes.unwrap_or_default(), waiting, files }))
}

async fn live_account(hub: &Hub, run: RunId) -> Option<Account> {
    let Some(cluster) = &hub.cluster else { return locked(&hub.underway.running(run)?.shown).account() };
    cluster.account(&hub.store.read(move |db| notices::address(db, run)).await.ok()??).await.ok()?
}

/// Always as a download, since a saved web page must not run on the server's origin.
pub async fn file(
    State(hub): State<Arc<Hub>>,
    Path((id, name)): Path<(String, String)>,
) -> Result<impl IntoResponse, Trouble> {
    let run = number_of(&id, "run")?;
    let folder = files_of(run);
    let is_saved = hub.objects.names(&folder).await?.contains(&name);
    let bytes = if is_saved { hub.objects.get(&folder, &name).await? } else { None };
    let headers = [(CONTENT_TYPE, "application/octet-stream"), (CONTENT_DISPOSITION, "attachment")];
    Ok((headers, bytes.ok_or_else(|| Trouble::absent("file"))?))
}

pub async fn retry(State(hub): State<Arc<Hub>>, Path(id): Path<String>, Sent(retry): Sent<Retry>) -> Reply<Retried> {
    steering::retry(&hub, number_of(&id, "run")?, retry).await.map(Json)
}

pub async fn stop(State(hub): State<Arc<Hub>>, Path(id): Path<String>) -> Reply<()> {
    steering::stop(&hub, number_of(&id, "run")?).await.map(Json)
}

#[derive(Deserialize)]
pub struct Seen {
    after: Option<i64>,
}

pub async fn inbox(State(hub): State<Arc<Hub>>, Asked(Seen { after }): Asked<Seen>) -> Reply<Vec<Waiting>> {
    Ok(Json(hub.store.read(move |db| waits::inbox(db, after.unwrap_or_default())).await?))
}

pub async fn answer(State(hub): State<Arc<Hub>>, Path(id): Path<String>, Sent(answer): Sent<Answer>) -> Reply<()> {
    steering::answer(&hub, number_of(&id, "entry")?, answer).await.map(Json)
}
