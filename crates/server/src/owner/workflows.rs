//! The routes under `/api/workflows`.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use planwire_api::{Publish, Published, Standing, Version, Workflow};
use planwire_document::Document;
use serde_json::Value;

use super::extract::Sent;
use crate::publishing::{self, Candidate, Describer};
use crate::{hub::Hub, store::workflows, trouble::Trouble};

type Reply<T> = Result<Json<T>, Trouble>;

pub async fn list(State(hub): State<Arc<Hub>>) -> Reply<Vec<Workflow>> {
    let (describer, mut described) = (Describer::new(&hub), Vec::new());
    for row in hub.store.read(workflows::all).await? {
        described.push(describer.describe(row).await?);
    }
    Ok(Json(described))
}

pub async fn publish(State(hub): State<Arc<Hub>>, Sent(publish): Sent<Publish>) -> Reply<Published> {
    let Publish { id, name, document, secrets, dropped_keys } = publish;
    if id.is_empty() || name.trim().is_empty() {
        return Err(Trouble::unfit("A workflow needs an id and a name."));
    }
    let document = Document::from_json(document).map_err(Trouble::unfit)?;
    let candidate = Candidate {
        id: id.clone(),
        name: name.trim().to_owned(),
        document,
        secrets,
        dropped_keys,
        is_from_file: false,
    };
    let (workflow, warnings) = change(hub, id, async |hub, _| publishing::publish(&hub, candidate).await).await?;
    Ok(Json(Published { workflow, warnings }))
}

pub async fn roll_to(State(hub): State<Arc<Hub>>, Path(id): Path<String>, Sent(version): Sent<u32>) -> Reply<Workflow> {
    Ok(Json(change(hub, id, async move |hub, id| publishing::roll_to(&hub, &id, version).await).await?.0))
}

pub async fn set_standing(
    State(hub): State<Arc<Hub>>,
    Path(id): Path<String>,
    Sent(standing): Sent<Standing>,
) -> Reply<Workflow> {
    Ok(Json(change(hub, id, async move |hub, id| publishing::set_standing(&hub, &id, standing).await).await?.0))
}

/// Apart from the request, which a closed tab would drop between storing a change and making it live.
async fn change<T: Send + 'static, F: Future<Output = Result<T, Trouble>> + 'static>(
    hub: Arc<Hub>,
    id: String,
    make: impl FnOnce(Arc<Hub>, String) -> F + Send + 'static,
) -> Result<(Workflow, T), Trouble> {
    let (shared, of) = (hub.clone(), id.clone());
    let made = hub.engine.run(move |_| make(shared, of)).await??;
    let row = publishing::find(&hub, &id).await?.ok_or_else(|| Trouble::absent("workflow"))?;
    Ok((Describer::new(&hub).describe(row).await?, made))
}

pub async fn versions(State(hub): State<Arc<Hub>>, Path(id): Path<String>) -> Reply<Vec<Version>> {
    Ok(Json(hub.store.read(move |db| workflows::versions(db, &id)).await?))
}

pub async fn document(State(hub): State<Arc<Hub>>, Path((id, number)): Path<(String, u32)>) -> Reply<Value> {
    let row = hub.store.read(move |db| workflows::version(db, &id, number)).await?;
    Ok(Json(row.ok_or_else(|| Trouble::absent("version"))?.document))
}
