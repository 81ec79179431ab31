//! Mail by SMTP, from the accounts under `--data` or in `--database`.

mod fault;
pub mod smtp;

use std::cell::Cell;

use futures::future::LocalBoxFuture;
use planwire_connect::connection::MailAccount;
use planwire_connect::exchange::HostError;
use planwire_connect::mail::{Letter, Mailer, Receipt, account_named, refusal};
use planwire_value::schema::some_of;

use crate::terminal::quoted;
use crate::vault::{DiskVault, Keeping};

/// It has no vault where no `--data` is given.
#[derive(Default)]
pub struct SmtpMailer(pub Option<Keeping>);

/// As it is stored now.
pub fn stored_account(vault: Option<&DiskVault>, name: &str) -> Result<MailAccount, HostError> {
    let adding = format!("planwire connect {} --smtp smtp://HOST:587 --from ADDRESS --user USER", quoted(name));
    let Some(vault) = vault else {
        return Err(refusal(format!(
            "The mail account `{name}` is needed. Pass --data with the folder that holds it. To add it, set \
             SMTP_PASSWORD and run: {adding} --data DIR"
        )));
    };
    let stored = vault.connections().map_err(|error| refusal(error.to_string()))?;
    account_named(&stored, name).cloned().ok_or_else(|| {
        let others = Vec::from_iter(stored.iter().filter(|other| other.grant().is_none()).map(|it| it.name.clone()));
        let only = if others.is_empty() { String::new() } else { format!(", only {}", some_of(others.into_iter())) };
        let (folder, data) = (vault.folder().display(), vault.option());
        refusal(format!(
            "{folder} holds no mail account `{name}`{only}. To add it, set SMTP_PASSWORD and run: {adding} {data}"
        ))
    })
}

impl SmtpMailer {
    async fn account(&self, name: &str) -> Result<MailAccount, HostError> {
        match &self.0 {
            None => stored_account(None, name),
            Some(Keeping::InFolder(vault)) => stored_account(Some(vault), name),
            Some(Keeping::InDatabase(vault)) => {
                let stored = vault.connections().await.map_err(|error| refusal(error.to_string()))?;
                let absent = || {
                    refusal(format!("The server has no mail account `{name}`. Add it when you publish the workflow."))
                };
                account_named(&stored, name).cloned().ok_or_else(absent)
            }
        }
    }
}

impl Mailer for SmtpMailer {
    fn find<'a>(&'a self, account: &'a str) -> LocalBoxFuture<'a, Result<(), HostError>> {
        Box::pin(async { self.account(account).await.map(drop) })
    }

    fn deliver<'a>(
        &'a self,
        account: &'a str,
        letter: &'a Letter,
        is_out: &'a Cell<bool>,
    ) -> LocalBoxFuture<'a, Result<Receipt, HostError>> {
        Box::pin(async { smtp::send(&self.account(account).await?, letter, || is_out.set(true)).await })
    }
}
