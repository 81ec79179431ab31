//! Signing in: what the dialog holds, and the attempt that is under way.

mod for_server;

use futures::future::{AbortHandle, LocalBoxFuture, abortable};
use leptos::{prelude::*, task::spawn_local};
use planwire_connect::connection::{Client, Tokens};
use planwire_connect::sign_in::{self, Draft, DraftError, Need, SignInError};
use planwire_document::{http::SecretName, sign_in::Flow};

use super::secrets::{SecretStore, use_secrets};
use super::server::{Server, ServerError, use_server};
use super::server_vault::ServerVault;
use crate::browser::BrowserHost;
use crate::browser::popup::{Popup, PopupError, redirect_url};

/// What an attempt waits for.
#[derive(Clone, PartialEq)]
pub enum Wait {
    Provider,
    Popup,
    /// The popup looks closed, but may yet answer.
    LostPopup,
    Device {
        code: String,
        address: String,
    },
}

/// Who gets the tokens.
#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    Page,
    Server,
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Draft(#[from] DraftError),
    #[error(transparent)]
    Popup(#[from] PopupError),
    #[error(transparent)]
    Provider(#[from] SignInError),
    #[error(transparent)]
    Server(#[from] ServerError),
}

#[derive(Clone, Copy)]
pub struct Signing {
    secrets: SecretStore,
    server: Server,
    server_vault: ServerVault,
    pub holder: RwSignal<Holder>,
    /// The dialog is open while there is one.
    pub draft: RwSignal<Option<Draft>>,
    pub wait: RwSignal<Option<Wait>>,
    pub problem: RwSignal<Option<String>>,
    /// The name of the connection that this tab has signed in last.
    pub signed_in: RwSignal<Option<String>>,
    attempt: StoredValue<Option<AbortHandle>>,
}

pub fn use_signing() -> Signing {
    expect_context()
}

impl Signing {
    pub fn new() -> Self {
        Self {
            secrets: use_secrets(),
            server: use_server(),
            server_vault: expect_context(),
            holder: RwSignal::new(Holder::Page),
            draft: RwSignal::default(),
            wait: RwSignal::default(),
            problem: RwSignal::default(),
            signed_in: RwSignal::default(),
            attempt: StoredValue::default(),
        }
    }

    /// Opens the dialog, and starts at once if the user has agreed to all of this before. Call it in a click.
    pub fn open(self, draft: Draft) {
        let is_agreed = draft.asks_nothing_new();
        self.show(draft, Holder::Page, is_agreed);
    }

    fn show(self, draft: Draft, holder: Holder, is_agreed: bool) {
        self.stop();
        self.holder.set(holder);
        self.draft.set(Some(draft));
        if is_agreed {
            self.start();
        }
    }

    /// As [`Self::open`], for what tools ask for.
    pub fn open_for(self, need: &Need) {
        self.open(Draft::of(need, &self.secrets.connections.all.read_untracked()));
    }

    /// Signs in as the draft says. Call it in a click, or the browser blocks the popup.
    pub fn start(self) {
        let Some(mut draft) = self.draft.get_untracked() else { return };
        let holder = self.holder.get_untracked();
        let ready = match holder {
            Holder::Page => draft.check(&self.secrets.connections.all.read_untracked()).map_err(Failure::from),
            // Only the server knows the client secret that it has.
            Holder::Server => Ok(()),
        };
        let popup = ready.and_then(|()| Ok((draft.flow == Flow::Code).then(Popup::open).transpose()?));
        self.attempt(Box::pin(async move {
            let popup = popup?;
            if holder == Holder::Server {
                return self.sign_server_in(draft, popup).await;
            }
            let mut client = draft.client(&BrowserHost, &redirect_url()).await?;
            // A client that has just been registered serves the next attempt too.
            self.draft.set(Some(draft.clone()));
            let tokens = self.tokens(&mut client, popup).await?;
            let connection = draft.connection(client, tokens);
            self.secrets.connections.store(&connection).await?;
            // A key of the same name would be sent in its place.
            for origin in connection.grant().into_iter().flat_map(|grant| grant.origins.clone()) {
                self.secrets.forget(&SecretName { name: connection.name.clone(), origin });
            }
            self.draft.set(None);
            self.signed_in.set(Some(connection.name));
            Ok(())
        }));
    }

    async fn tokens(self, client: &mut Client, popup: Option<Popup>) -> Result<Tokens, Failure> {
        let host = &BrowserHost;
        Ok(match popup {
            Some(popup) => {
                let authorization = sign_in::begin_code(client, &redirect_url()).await?;
                let is_answer = |address: &str| authorization.is_answered_by(address);
                let answer = self.visit(popup, &authorization.url, &is_answer).await?;
                sign_in::finish_code(host, client, &authorization, &answer).await?
            }
            None if client.flow == Flow::Device => {
                let device = sign_in::begin_device(host, client).await?;
                let address = device.complete_url.clone().unwrap_or_else(|| device.verification_url.clone());
                self.wait.set(Some(Wait::Device { code: device.user_code.clone(), address }));
                sign_in::finish_device(host, client, &device).await?
            }
            None => sign_in::as_client(host, client).await?,
        })
    }

    async fn visit(self, popup: Popup, url: &str, is_answer: &dyn Fn(&str) -> bool) -> Result<String, PopupError> {
        self.wait.set(Some(Wait::Popup));
        let answer = popup.visit(url, is_answer, &|| self.wait.set(Some(Wait::LostPopup))).await?;
        self.wait.set(Some(Wait::Provider));
        Ok(answer)
    }

    fn attempt(self, work: LocalBoxFuture<'static, Result<(), Failure>>) {
        self.stop();
        self.wait.set(Some(Wait::Provider));
        let (work, handle) = abortable(async move {
            self.problem.set(work.await.err().map(|failure| failure.to_string()));
            self.wait.set(None);
        });
        self.attempt.set_value(Some(handle));
        spawn_local(async { _ = work.await });
    }

    /// Gives up the attempt, and keeps what was typed.
    pub fn stop(self) {
        self.attempt.write_value().take().inspect(|attempt| attempt.abort());
        self.wait.set(None);
        self.problem.set(None);
    }

    pub fn close(self) {
        self.stop();
        self.draft.set(None);
    }
}
