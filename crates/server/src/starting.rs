//! Bringing a server up from what it has stored, and from the files of its command line.

use std::{collections::BTreeMap, env, path::PathBuf, sync::Arc};

use planwire_api::{Standing, VersionSecrets};
use planwire_document::Document;
use url::Url;

use crate::publishing::{self, Candidate, FileReleases, Unserved, hook_secrets};
use crate::store::{Db, StoreError, facts, listeners, notices, queue, troubles, workflows};
use crate::{hub::Hub, outside::Outside, steering, storage::StorageError, trouble::Trouble};

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Storage(#[from] StorageError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("{file} cannot be served. Set the environment variable {name} to its webhook's secret.")]
    NoHookSecret { file: String, name: String },
    #[error("Two files are called {0}. A file's name tells its workflow from the others, so rename one.")]
    Namesakes(String),
    #[error(transparent)]
    Unserved(#[from] Unserved),
    #[error(transparent)]
    Stored(#[from] Trouble),
}

/// A workflow of the command line.
pub struct WorkflowFile {
    pub path: PathBuf,
    pub document: Document,
}

pub async fn start(hub: &Arc<Hub>, files: Vec<WorkflowFile>, outside: &dyn Outside) -> Result<(), StartError> {
    hub.store.insist(take_over).await?;
    hub.list_stored().await?;
    let mut candidates = Vec::<(String, Candidate)>::new();
    for file in files {
        let (shown, candidate) = (file.path.display().to_string(), candidate(file)?);
        if candidates.iter().any(|(_, other)| other.id == candidate.id) {
            return Err(StartError::Namesakes(candidate.id));
        }
        candidates.push((shown, candidate));
    }
    let given = Vec::from_iter(candidates.iter().map(|(_, candidate)| candidate.id.clone()));
    let releases = FileReleases::vet(hub, hub.turn_to_publish().await?, candidates).await?;
    releases.warnings.iter().for_each(|warning| outside.log(warning));
    if hub.store.is_shared() {
        tell_workers_the_base(hub).await?;
    }
    releases.publish(hub).await?;
    // One that shares its store and names no FILE has been started beside those that do.
    let joins_others = hub.store.is_shared() && given.is_empty();
    for row in hub.store.read(workflows::all).await? {
        if row.is_from_file && !joins_others && row.standing != Standing::Unpublished && !given.contains(&row.id) {
            publishing::leave_out(hub, row.clone()).await?;
            outside.log(&format!("“{}” is unpublished, as {} is no longer on the command line.", row.name, row.id));
        }
    }
    hub.list_all().await?;
    // `planwire connect` may have signed in meanwhile.
    Ok(steering::signed_in(hub).await?)
}

/// A store can go from a single server to a cluster and back, with its runs.
fn take_over(db: &Db) -> Result<(), StoreError> {
    if db.is_shared {
        return notices::adopt(db);
    }
    [notices::disown, listeners::clear, troubles::clear_all, queue::recover].iter().try_for_each(|tidy| tidy(db))
}

async fn tell_workers_the_base(hub: &Hub) -> Result<(), StoreError> {
    let base = hub.settings.base_url.as_ref().map_or_else(|| format!("{}/", hub.settings.public_url), Url::to_string);
    hub.store.insist(move |db| facts::set(db, facts::BASE_URL, &base)).await
}

/// Its id is the file's name, so that it keeps its runs and state when it is moved or retitled.
fn candidate(WorkflowFile { path, document }: WorkflowFile) -> Result<Candidate, StartError> {
    let [id, stem] =
        [path.file_name(), path.file_stem()].map(|part| part.unwrap_or_default().to_string_lossy().into_owned());
    let from_environment = |name: &str| match env::var(name).ok().filter(|value| !value.trim().is_empty()) {
        Some(value) => Ok((name.to_owned(), value)),
        None => Err(StartError::NoHookSecret { file: path.display().to_string(), name: name.to_owned() }),
    };
    let hooks = hook_secrets(&document.triggers()).map(from_environment).collect::<Result<BTreeMap<_, _>, _>>()?;
    let name = document.name().map(str::trim).filter(|name| !name.is_empty()).map_or(stem, str::to_owned);
    Ok(Candidate {
        id,
        name,
        document,
        secrets: VersionSecrets { hooks, ..VersionSecrets::default() },
        dropped_keys: Vec::new(),
        is_from_file: true,
    })
}
