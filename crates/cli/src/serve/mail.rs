//! Sends the mail of the app's own page, through the servers that were named at the start and no others.

use std::{collections::BTreeSet, path::Path, sync::Arc};

use axum::{
    Json, Router,
    body::Bytes,
    extract::DefaultBodyLimit,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
    routing::get,
};
use planwire_connect::connection::Account;
use planwire_connect::exchange::{HostError, HostErrorKind};
use planwire_connect::mail::relay::{Offer, PATH, Sender, advice};
use planwire_connect::mail::{MailServer, Receipt, refusal};
use planwire_connect::relay::{HEADER, decode};
use planwire_server::Guard;
use planwire_value::limits::MAX_BYTES;

use super::own_page::guarded;
use crate::mail::{smtp, stored_account};
use crate::{terminal::Failure, vault::DiskVault};

pub struct PostOffice {
    offer: Offer,
    vault: Option<DiskVault>,
}

impl PostOffice {
    /// `named` are the values of `--smtp`. The accounts in `data` name their own servers.
    pub fn open(named: &[String], data: Option<&Path>) -> Result<Self, Failure> {
        let (vault, mut accounts, mut servers) = (data.map(DiskVault::new), Vec::new(), BTreeSet::new());
        for written in named {
            let unusable = |_| Failure::usage("--smtp takes HOST:PORT, as in smtp.example.com:587.");
            servers.insert(written.parse::<MailServer>().map_err(unusable)?.address());
        }
        for connection in vault.as_ref().map(DiskVault::connections).transpose()?.unwrap_or_default() {
            if let Account::Mail(account) = connection.account {
                servers.extend(account.server.parse().ok().as_ref().map(MailServer::address));
                accounts.push(connection.name);
            }
        }
        Ok(Self { offer: Offer { servers: servers.into_iter().collect(), accounts }, vault })
    }

    pub fn servers(&self) -> Vec<String> {
        self.offer.servers.clone()
    }

    pub fn router(self, guard: &Arc<Guard>) -> Router {
        let (offer, office) = (self.offer.clone(), Arc::new(self));
        let route =
            get(async move |headers: HeaderMap| reply(headers.get(HEADER).map(|_| offer).ok_or_else(unreadable)));
        let route = route.post(async move |headers, body| reply(office.take(headers, body).await));
        // Text may grow when it is written as JSON.
        guarded(Router::new().route(PATH, route), guard).layer(DefaultBodyLimit::max(2 * MAX_BYTES))
    }

    async fn take(&self, headers: HeaderMap, body: Bytes) -> Result<Option<Receipt>, HostError> {
        let account = match headers.get(HEADER).and_then(|sender| decode(sender.to_str().ok()?)) {
            Some(Sender::Given(account)) => account,
            Some(Sender::Named(name)) => stored_account(self.vault.as_ref(), &name)?,
            None => return Err(unreadable()),
        };
        let address = account.server.parse::<MailServer>().map_err(|error| refusal(error.to_string()))?.address();
        if !self.offer.servers.contains(&address) {
            return Err(refusal(advice(&address)));
        }
        if body.is_empty() {
            return smtp::test(&account).await.map(|()| None);
        }
        smtp::send(&account, &serde_json::from_slice(&body).map_err(|_| unreadable())?, || {}).await.map(Some)
    }
}

fn unreadable() -> HostError {
    HostError::new(HostErrorKind::Invalid, "This takes only the requests of a `send_mail` step. Reload the page.")
}

fn reply(outcome: Result<impl serde::Serialize, HostError>) -> Response {
    match outcome {
        Ok(value) => Json(value).into_response(),
        Err(error) => {
            let status = match error.kind {
                HostErrorKind::Invalid => StatusCode::BAD_REQUEST,
                HostErrorKind::Blocked => StatusCode::FORBIDDEN,
                _ => StatusCode::BAD_GATEWAY,
            };
            (status, Json(error)).into_response()
        }
    }
}
