//! Signing the server in. The user is taken to the provider as usual, but the proof and the tokens are the server's alone.

use leptos::prelude::*;
use planwire_api::{BeginSignIn, GoOnSigningIn, SignInStep};
use planwire_connect::connection::Connection;
use planwire_connect::sign_in::{Draft, Need, is_answer_to};
use planwire_document::{http::SecretName, sign_in::Flow};

use super::{Failure, Holder, Signing, Wait};
use crate::browser::popup::{Popup, redirect_url};
use crate::state::server::segment;

impl Signing {
    /// What the dialog would hold to sign the server in for that secret. It starts from the server's own connection, or
    /// else from this browser's, whose client the user has at hand. `None` if there is no way to sign in. Tracked.
    pub fn draft_for_server(self, secret: &SecretName, need: Option<&Need>) -> Option<Draft> {
        let need = need.filter(|need| !need.sign_in.offered_flows().is_empty());
        let from = |stored: &[Connection]| match need {
            Some(need) => Some(Draft::of(need, stored)),
            None => stored.iter().find(|connection| connection.serves(secret)).and_then(Draft::again),
        };
        let servers = from(&self.server_vault.all()).filter(|draft| draft.earlier().is_some());
        servers.or_else(|| from(&self.secrets.connections.all.read()))
    }

    /// As [`Self::open`]. It starts at once only where the server had all of this before.
    pub fn open_for_server(self, draft: Draft) {
        let is_servers =
            |connection: &Connection| connection.name == draft.name && connection.grant() == draft.earlier();
        let is_agreed = draft.asks_nothing_new() && untrack(|| self.server_vault.all()).iter().any(is_servers);
        self.show(draft, Holder::Server, is_agreed);
    }

    /// Whether the other of the page and the server is signed in with the draft's client. Tracked.
    pub fn shares_client(self) -> bool {
        let others = match self.holder.get() {
            Holder::Page => self.server_vault.all(),
            Holder::Server => self.secrets.connections.all.get(),
        };
        let draft = self.draft.read();
        let Some(draft) = draft.as_ref().filter(|draft| draft.flow != Flow::ClientCredentials) else { return false };
        others.iter().filter(|other| other.tokens().is_some()).filter_map(Connection::grant).any(|grant| {
            grant.client.id == draft.client_id.trim() && grant.origins.iter().any(|it| draft.origins.contains(it))
        })
    }

    pub(super) async fn sign_server_in(self, draft: Draft, mut popup: Option<Popup>) -> Result<(), Failure> {
        let client_secret = draft.secret().unwrap_or_default().to_owned();
        let Draft { name, origins, sign_in, flow, client_id, .. } = draft;
        let begin =
            BeginSignIn { name, origins, sign_in, flow, client_id, client_secret, redirect_url: redirect_url() };
        let mut step = self.server.post("connections/sign-ins", &begin).await?;
        loop {
            let (id, callback_url) = match step {
                SignInStep::SignedIn => break,
                SignInStep::Visit { id, url } => {
                    let popup = popup.take().map_or_else(Popup::open, Ok)?;
                    (id, Some(self.visit(popup, &url, &|address| is_answer_to(&url, address)).await?))
                }
                SignInStep::Enter { id, code, url } => {
                    let wait = Some(Wait::Device { code, address: url });
                    if self.wait.get_untracked() != wait {
                        self.wait.set(wait);
                    }
                    (id, None)
                }
            };
            let route = format!("connections/sign-ins/{}", segment(&id));
            step = self.server.post(&route, &GoOnSigningIn { callback_url }).await?;
        }
        self.server.note_change();
        self.draft.set(None);
        Ok(())
    }
}
