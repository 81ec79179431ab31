//! Mail by way of `planwire serve`, since a page cannot speak SMTP.

use std::{cell::Cell, time::Duration};

use futures::future::LocalBoxFuture;
use planwire_connect::connection::MailAccount;
use planwire_connect::exchange::{HostError, HostErrorKind, Request};
use planwire_connect::host::{Host, within};
use planwire_connect::mail::relay::{Offer, PATH, Sender, advice};
use planwire_connect::mail::{Letter, MailServer, Mailer, Receipt, account_named, refusal};
use planwire_connect::relay::{HEADER, encode};

use super::relay::{as_owner, of_binary};
use super::{BrowserHost, fetch};

/// The browser may queue the question behind mails that are on their way.
const PATIENCE: Duration = Duration::from_secs(30);

pub(super) struct PageMailer;

impl Mailer for PageMailer {
    fn find<'a>(&'a self, account: &'a str) -> LocalBoxFuture<'a, Result<(), HostError>> {
        Box::pin(async { sender(account).await.map(drop) })
    }

    fn deliver<'a>(
        &'a self,
        account: &'a str,
        letter: &'a Letter,
        is_out: &'a Cell<bool>,
    ) -> LocalBoxFuture<'a, Result<Receipt, HostError>> {
        Box::pin(async {
            let sender = sender(account).await?;
            is_out.set(true);
            let reply = ask("POST", encode(&sender), serde_json::to_vec(letter).ok()).await?;
            serde_json::from_slice(&reply).map_err(|_| gone())
        })
    }
}

/// Has the binary log in with it, and send nothing.
pub async fn test_mail_account(account: &MailAccount) -> Result<String, HostError> {
    ask("POST", encode(&served(account).await?), None).await?;
    Ok(format!("{} accepts the account. No mail was sent.", account.server))
}

/// The names of the accounts that the binary holds for the page.
pub async fn served_mail_accounts() -> Vec<String> {
    offer().await.accounts
}

/// The page's own account of that name, or else the binary's.
async fn sender(name: &str) -> Result<Sender, HostError> {
    let stored = match BrowserHost.vault() {
        Some(vault) => vault.list().await.map_err(|error| refusal(error.0))?,
        None => Vec::new(),
    };
    match account_named(&stored, name) {
        Some(account) => served(account).await,
        None if offer().await.accounts.iter().any(|offered| offered == name) => Ok(Sender::Named(name.to_owned())),
        None => Err(refusal(format!(
            "There is no mail account `{name}`. Add it in Connections. A page sends mail through \
             `planwire serve --smtp HOST:PORT`, so run that, and use the page that it serves."
        ))),
    }
}

/// The password goes to no server but a Planwire that will use it.
async fn served(account: &MailAccount) -> Result<Sender, HostError> {
    let address = account.server.parse::<MailServer>().map_err(|error| refusal(error.to_string()))?.address();
    let is_served = offer().await.servers.contains(&address);
    is_served.then(|| Sender::Given(account.clone())).ok_or_else(|| refusal(advice(&address)))
}

/// Asked each time, as the binary may have been stopped or started anew. Empty where there is none.
async fn offer() -> Offer {
    let reply = within(&BrowserHost, PATIENCE, ask("GET", "offer".to_owned(), None)).await;
    reply.and_then(|reply| serde_json::from_slice(&reply.ok()?).ok()).unwrap_or_default()
}

async fn ask(method: &str, header: String, body: Option<Vec<u8>>) -> Result<Vec<u8>, HostError> {
    let (url, mut headers) = (of_binary(PATH).ok_or_else(gone)?.into(), vec![(HEADER.to_owned(), header)]);
    headers.extend(as_owner());
    let request = Request { method: method.into(), url, headers, body, follow_redirects: false };
    let mut response = fetch(&request).await?.ok_or_else(gone)?;
    let reply = response.bytes().await?;
    if response.status == 200 { Ok(reply) } else { Err(serde_json::from_slice(&reply).unwrap_or_else(|_| gone())) }
}

fn gone() -> HostError {
    HostError::new(HostErrorKind::Interrupted, "`planwire serve` did not answer. Check that it is still running.")
}
