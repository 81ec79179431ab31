//! The vault's connections as the screens show them, in step with runs and with other tabs.

use indexmap::IndexSet;
use leptos::{ev, prelude::*, task::spawn_local};
use leptos_use_event_listener::use_event_listener;
use planwire_builtin::Effect as ToolEffect;
use planwire_connect::connection::{Connection, MailAccount, Vault, VaultError};
use planwire_connect::mail::account_named;
use planwire_connect::sign_in::{self, Need, SignInError};
use planwire_document::{Document, Tool, http::SecretName};
use planwire_language::literal;
use planwire_run::debug::{Aim, Plan};

use crate::browser::{PageVault, page_url, served_mail_accounts, vault_changes};

#[derive(Clone, Copy, Default)]
pub struct Connections {
    pub all: RwSignal<Vec<Connection>>,
    /// Why the vault cannot be read.
    pub problem: RwSignal<Option<String>>,
    pub shows_dialog: RwSignal<bool>,
    /// The name of the mail account whose form is open. It is empty for a new one.
    pub mail_form: RwSignal<Option<String>>,
    /// The names of the mail accounts that `planwire serve` holds.
    served: RwSignal<Vec<String>>,
}

/// Of the tools that it calls, so that no scope is asked for that it has no use for.
pub fn needs_of(document: &Document) -> Vec<Need> {
    sign_in::needs(document.called_tools().into_iter().map(AsRef::as_ref), page_url().as_ref())
}

/// Which argument names the account, if the tool sends mail.
fn account_argument(tool: &Tool) -> Option<&'static str> {
    if let ToolEffect::SendMail { account, .. } = tool.effect()? { Some(account) } else { None }
}

/// The accounts that the steps with these ids, and all bodies, send mail from, where they are written out.
pub fn mail_accounts_of(document: &Document, calls: &mut dyn Iterator<Item = &str>) -> Vec<String> {
    let own = calls.filter_map(|id| document.step(id)).map(AsRef::as_ref);
    let steps = own.chain(document.called_tools().into_iter().flat_map(|tool| tool.body_steps()));
    let names: IndexSet<&str> =
        steps.filter_map(|step| literal(&step.args()[account_argument(document.tool(step.name())?)?])).collect();
    names.into_iter().map(str::to_owned).collect()
}

pub fn use_connections() -> Connections {
    expect_context()
}

impl Connections {
    pub fn restore(workflow: Signal<Document>) -> Self {
        let connections = Self::default();
        spawn_local(connections.read_again());
        if let Some(channel) = vault_changes() {
            let follow = move |_| spawn_local(connections.read_again());
            _ = use_event_listener(web_sys::EventTarget::from(channel), ev::message, follow);
        }
        let sends_mail =
            Memo::new(move |_| workflow.read().called_tools().iter().any(|tool| account_argument(tool).is_some()));
        Effect::new(move || _ = sends_mail.get().then(|| connections.ask_for_served()));
        connections
    }

    pub fn ask_for_served(self) {
        spawn_local(async move { self.served.set(served_mail_accounts().await) });
    }

    /// Each change is heard of a moment later. This is for what cannot wait that long.
    pub async fn read_again(self) {
        let read = PageVault.list().await;
        self.problem.set(read.as_ref().err().map(ToString::to_string));
        if let Ok(all) = read {
            self.all.set(all);
        }
    }

    /// The one that stands for this secret, signed in or not. Tracked.
    pub fn serving(self, secret: &SecretName) -> Option<Connection> {
        self.all.read().iter().filter(|it| it.serves(secret)).min_by_key(|it| it.tokens().is_none()).cloned()
    }

    /// Tracked.
    pub fn mail_account(self, name: &str) -> Option<MailAccount> {
        account_named(&self.all.read(), name).cloned()
    }

    /// The accounts that a run would send mail from, where they are written out, and that nobody holds. Tracked.
    pub fn missing_mail_accounts(self, plan: &Plan) -> Vec<String> {
        let names = mail_accounts_of(&plan.document, &mut plan.calls());
        let is_missing = |name: &String| self.mail_account(name).is_none() && !self.served.read().contains(name);
        names.into_iter().filter(|name| plan.scope.aim != Aim::Dry && is_missing(name)).collect()
    }

    pub async fn store(self, connection: &Connection) -> Result<(), SignInError> {
        sign_in::store(&PageVault, connection).await?;
        self.read_again().await;
        Ok(())
    }

    /// Gives what was removed, with the tokens that it had last.
    pub async fn remove(self, id: &str) -> Result<Option<Connection>, VaultError> {
        // A renewal that is under way would otherwise put it back.
        let _turn = PageVault.take_turn(id).await?;
        let removed = PageVault.list().await?.into_iter().find(|connection| connection.id() == id);
        PageVault.remove(id).await?;
        self.read_again().await;
        Ok(removed)
    }
}
