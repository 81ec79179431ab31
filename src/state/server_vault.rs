//! The server's own connections, as far as it shows them: with every secret left empty.

use leptos::prelude::*;
use planwire_connect::connection::{Connection, MailAccount};
use planwire_connect::mail::account_named;
use planwire_document::http::SecretName;

use super::server::{Server, ServerError, segment};

#[derive(Clone, Copy)]
pub struct ServerVault {
    server: Server,
    listed: RwSignal<Option<Result<Vec<Connection>, ServerError>>>,
    /// How many parts of the screen show them.
    followers: RwSignal<u32>,
    /// The name of the mail account whose form is open. It is empty for a new one.
    pub mail_form: RwSignal<Option<String>>,
}

/// They are kept current for as long as the calling component lives.
pub fn use_server_vault() -> ServerVault {
    let vault: ServerVault = expect_context();
    vault.followers.update(|followers| *followers += 1);
    on_cleanup(move || _ = vault.followers.try_update(|followers| *followers -= 1));
    vault
}

impl ServerVault {
    pub fn new(server: Server) -> Self {
        let followers = RwSignal::new(0);
        let listed = server.watch(Signal::derive(move || (followers.get() > 0).then(|| "connections".to_owned())));
        Self { server, listed, followers, mail_form: RwSignal::default() }
    }

    /// Whether the server has answered, well or not. Tracked.
    pub fn is_read(self) -> bool {
        self.listed.read().is_some()
    }

    /// Tracked.
    pub fn problem(self) -> Option<String> {
        self.listed.read().as_ref()?.as_ref().err().map(ToString::to_string)
    }

    /// Tracked.
    pub fn all(self) -> Vec<Connection> {
        self.listed.get().and_then(Result::ok).unwrap_or_default()
    }

    /// The one that stands for this secret, signed in or not. Tracked.
    pub fn serving(self, secret: &SecretName) -> Option<Connection> {
        self.all().into_iter().filter(|it| it.serves(secret)).min_by_key(|it| it.tokens().is_none())
    }

    /// Tracked.
    pub fn mail_account(self, name: &str) -> Option<MailAccount> {
        account_named(&self.all(), name).cloned()
    }

    pub async fn store_mail_account(self, name: &str, account: &MailAccount) -> Result<(), ServerError> {
        self.server.put::<()>(&format!("connections/mail/{}", segment(name)), account).await?;
        self.server.note_change();
        Ok(())
    }

    pub async fn remove(self, id: &str) -> Result<(), ServerError> {
        self.server.ask("DELETE", &format!("connections/{}", segment(id)), None).await?;
        self.server.note_change();
        Ok(())
    }
}
