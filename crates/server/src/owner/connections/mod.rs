//! The routes of the server's own connections, which are those of its host's vault.

mod sign_in;

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{Path, State},
    http::StatusCode,
    routing::{delete, get, put},
};
use planwire_connect::connection::{Account, Connection, MailAccount, Vault, VaultError};
use planwire_connect::host::Host;
use planwire_connect::mail::{MailServer, account_named};

use super::extract::Sent;
use crate::{hub::Hub, trouble::Trouble};

pub fn routes() -> Router<Arc<Hub>> {
    Router::new()
        .route("/api/connections", get(list))
        .route("/api/connections/{id}", delete(remove))
        .route("/api/connections/mail/{name}", put(store_mail_account))
        .merge(sign_in::routes())
}

impl From<VaultError> for Trouble {
    fn from(error: VaultError) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, error)
    }
}

/// Does `work` on the engine's thread, and to its end, so that no token is lost with a request that is dropped.
async fn with_vault<T: Send + 'static>(
    hub: &Hub,
    work: impl AsyncFnOnce(&dyn Host, &dyn Vault) -> Result<T, Trouble> + Send + 'static,
) -> Result<T, Trouble> {
    let errand = hub.engine.run(async move |outside| {
        let host = outside.host(None);
        let outcome = match host.vault() {
            Some(vault) => work(&*host, vault).await,
            None => Err(Trouble::conflict("This server has nowhere to keep connections.")),
        };
        host.close().await;
        outcome
    });
    errand.await?
}

async fn list(State(hub): State<Arc<Hub>>) -> Result<Json<Vec<Connection>>, Trouble> {
    let stored = with_vault(&hub, async |_, vault| Ok(vault.list().await?)).await?;
    Ok(Json(stored.into_iter().map(Connection::without_secrets).collect()))
}

async fn remove(State(hub): State<Arc<Hub>>, Path(id): Path<String>) -> Result<Json<()>, Trouble> {
    with_vault(&hub, async move |_, vault| {
        if !vault.list().await?.iter().any(|connection| connection.id() == id) {
            return Err(Trouble::absent("connection"));
        }
        // A renewal that is under way would otherwise put it back.
        let _turn = vault.take_turn(&id).await?;
        Ok(vault.remove(&id).await?)
    })
    .await?;
    hub.store.move_mark();
    Ok(Json(()))
}

async fn store_mail_account(
    State(hub): State<Arc<Hub>>,
    Path(name): Path<String>,
    Sent(mut account): Sent<MailAccount>,
) -> Result<Json<()>, Trouble> {
    if name.trim() != name || name.contains(char::is_control) {
        return Err(Trouble::unfit("That cannot name a mail account. Use a plain name, such as `work`."));
    }
    account.server = account.server.parse::<MailServer>().map_err(Trouble::unfit)?.to_string();
    planwire_files::mail::sender(&account.from).map_err(Trouble::unfit)?;
    with_vault(&hub, async move |_, vault| {
        if account.password.as_deref() == Some("") {
            let stored = vault.list().await?;
            // A password is for one user of one server.
            let same =
                account_named(&stored, &name).filter(|it| it.server == account.server && it.user == account.user);
            account.password = same.and_then(|same| same.password.clone());
        }
        if account.user.is_some() && account.password.is_none() {
            return Err(Trouble::unfit(format!("The mail account `{name}` has a user name, so it needs a password.")));
        }
        Ok(vault.save(&Connection { name, title: None, account: Account::Mail(account) }).await?)
    })
    .await?;
    hub.store.move_mark();
    Ok(Json(()))
}
