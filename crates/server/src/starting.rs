//! Bringing a server up from what it has stored, and from the files of its command line.

use std::{collections::BTreeMap, env, path::PathBuf, sync::Arc};

use planwire_api::{Standing, VersionSecrets};
use planwire_document::{Document, trigger::Kind};

use crate::edition::open_secrets;
use crate::key::{KEY_FILE_VARIABLE, KEY_VARIABLE, KeyError};
use crate::publishing::{self, Candidate, hook_secrets};
use crate::store::{OpenError, StoreError, queue, workflows};
use crate::{hub::Hub, outside::Outside, steering, trouble::Trouble};

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Key(#[from] KeyError),
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(
        "The secrets in {0} were stored under another key. Give that key in {KEY_VARIABLE} or {KEY_FILE_VARIABLE}. \
         If it is lost, start once with --forget-secrets, and publish the workflows again."
    )]
    OtherKey(PathBuf),
    #[error("{file} cannot be served. Set the environment variable {name} to its webhook's secret.")]
    NoHookSecret { file: String, name: String },
    #[error("Two files are called {0}. A file's name tells its workflow from the others, so rename one.")]
    Namesakes(String),
    #[error("{file} cannot be served. {cause}")]
    Unserved { file: String, cause: Trouble },
    #[error(transparent)]
    Stored(#[from] Trouble),
}

/// A workflow of the command line.
pub struct WorkflowFile {
    pub path: PathBuf,
    pub document: Document,
}

pub async fn start(hub: &Arc<Hub>, files: Vec<WorkflowFile>, outside: &dyn Outside) -> Result<(), StartError> {
    try_the_key(hub).await?;
    publishing::restore(hub).await?;
    let mut candidates = Vec::<(String, Candidate)>::new();
    for file in files {
        let (shown, candidate) = (file.path.display().to_string(), candidate(file)?);
        if candidates.iter().any(|(_, other)| other.id == candidate.id) {
            return Err(StartError::Namesakes(candidate.id));
        }
        candidates.push((shown, candidate));
    }
    let given = Vec::from_iter(candidates.iter().map(|(_, candidate)| candidate.id.clone()));
    // Those that follow failures come last, so that they find the workflows which they name.
    candidates.sort_by_key(|(_, candidate)| candidate.document.triggers().iter().any(|it| it.kind() == Kind::Failure));
    for (file, candidate) in candidates {
        match publishing::publish(hub, candidate).await {
            Ok(warnings) => warnings.iter().for_each(|warning| outside.log(&format!("{file}: {warning}"))),
            Err(cause) => return Err(StartError::Unserved { file, cause }),
        }
    }
    for row in hub.store.read(workflows::all).await? {
        if row.is_from_file && row.standing != Standing::Unpublished && !given.contains(&row.id) {
            publishing::leave_out(hub, row.clone()).await?;
            outside.log(&format!("“{}” is unpublished, as {} is no longer on the command line.", row.name, row.id));
        }
    }
    hub.store.insist(queue::recover).await?;
    // `planwire connect` may have signed in meanwhile.
    Ok(steering::signed_in(hub).await?)
}

async fn try_the_key(hub: &Hub) -> Result<(), StartError> {
    let mut unopened = hub.store.read(workflows::sealed_secrets).await?;
    unopened.retain(|(workflow, _, sealed)| open_secrets(&hub.key, workflow, sealed).is_none());
    if !unopened.is_empty() && !hub.settings.forgets_secrets {
        return Err(StartError::OtherKey(hub.settings.data.clone()));
    }
    let forgetting = hub.store.write(move |db| {
        unopened.iter().try_for_each(|(workflow, number, _)| workflows::forget_secrets(db, workflow, *number))
    });
    Ok(forgetting.await?)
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
