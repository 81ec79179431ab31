//! What the server needs beside the workflow itself, where each comes from, and sending it all.

use std::collections::{BTreeMap, HashMap, HashSet};

use leptos::prelude::*;
use planwire_api::{Key, Model, Publish, Published, VersionSecrets};
use planwire_connect::connection::Connection;
use planwire_connect::sign_in::{Need, needs};
use planwire_document::trigger::{Scheme, Trigger};
use planwire_document::{Document, http::SecretName};
use url::Url;

use super::{Publishing, use_publishing};
use crate::browser::random_secret;
use crate::state::library::title;
use crate::state::server::ServerError;
use crate::state::server_vault::{ServerVault, use_server_vault};
use crate::state::vault::mail_accounts_of;

/// Where the server gets the value of a `{secret:NAME}` from, unless one is typed.
#[derive(Clone, Copy, PartialEq)]
pub enum KeySource {
    /// The current version has it.
    Kept,
    CommandLine,
    SignedIn,
    /// This browser's key goes along.
    Page,
    Missing,
}

/// A secret that a webhook shares with its sender.
#[derive(Clone, PartialEq)]
pub struct HookSecret {
    pub name: String,
    pub scheme: Scheme,
    pub route: String,
}

impl HookSecret {
    /// Those senders issue the secret themselves.
    pub fn is_pasted(&self) -> bool {
        matches!(self.scheme, Scheme::Stripe | Scheme::Slack)
    }
}

/// What is shown once, after publishing.
#[derive(Clone)]
pub struct Outcome {
    pub version: u32,
    pub warnings: Vec<String>,
    /// The secrets that were made, by name.
    pub made: BTreeMap<String, String>,
    pub triggers: Vec<Trigger>,
}

#[derive(Debug, thiserror::Error)]
pub enum NotPublished {
    #[error("The server lacks `{}` for {}. Sign it in, or enter a key.", .0.name, .0.origin)]
    NoKey(SecretName),
    #[error("Paste the signing secret `{0}`.")]
    NoHookSecret(String),
    #[error("Set up the mail account `{0}` first.")]
    NoMailAccount(String),
    #[error("This browser cannot make a random secret. Enter one for `{0}`.")]
    NoRandomness(String),
    #[error(transparent)]
    Server(#[from] ServerError),
}

/// The state of the form, for one document.
#[derive(Clone, Copy)]
pub struct Supplies {
    publishing: Publishing,
    pub vault: ServerVault,
    document: StoredValue<Document>,
    pub keys: StoredValue<Vec<SecretName>>,
    needs: StoredValue<Vec<Need>>,
    pub typed_keys: RwSignal<HashMap<SecretName, String>>,
    pub typed_hooks: RwSignal<HashMap<String, String>>,
    /// What the server has, and the user wants replaced.
    pub replaced_keys: RwSignal<HashSet<SecretName>>,
    pub replaced_hooks: RwSignal<HashSet<String>>,
    /// Those that the user has chosen to sign the server in for, in place of any key.
    pub by_sign_in: RwSignal<HashSet<SecretName>>,
    pub sends_model: RwSignal<bool>,
}

impl Supplies {
    /// `base` is the server's.
    pub fn new(document: Document, keys: Vec<SecretName>, base: Option<&Url>) -> Self {
        Self {
            publishing: use_publishing(),
            vault: use_server_vault(),
            keys: StoredValue::new(keys),
            needs: StoredValue::new(needs(document.called_tools().into_iter().map(AsRef::as_ref), base)),
            document: StoredValue::new(document),
            typed_keys: RwSignal::default(),
            typed_hooks: RwSignal::default(),
            replaced_keys: RwSignal::default(),
            replaced_hooks: RwSignal::default(),
            by_sign_in: RwSignal::default(),
            sends_model: RwSignal::new(true),
        }
    }

    /// What the tools say of how this secret is come by.
    pub fn need(self, secret: &SecretName) -> Option<Need> {
        self.needs.read_value().iter().find(|need| need.covers(secret)).cloned()
    }

    /// Tracked.
    pub fn source(self, secret: &SecretName) -> KeySource {
        let Publishing { server, library, own, .. } = self.publishing;
        let is_enough = |connection: Connection| {
            connection.tokens().is_some() && self.need(secret).is_none_or(|need| need.lacking(&connection).is_empty())
        };
        let is_signed_in = self.vault.serving(secret).is_some_and(is_enough);
        let is_given_to_all = server.about().is_some_and(|about| about.secrets.contains(secret));
        if is_signed_in && !is_given_to_all && self.by_sign_in.read().contains(secret) {
            return KeySource::SignedIn;
        }
        let on_server = if own.read().as_ref().is_some_and(|own| own.keys.contains(secret)) {
            Some(KeySource::Kept)
        } else if is_given_to_all {
            Some(KeySource::CommandLine)
        } else {
            is_signed_in.then_some(KeySource::SignedIn)
        };
        match (on_server, library.secrets.has(secret)) {
            (Some(_), true) if self.replaced_keys.read().contains(secret) => KeySource::Page,
            (Some(source), _) => source,
            (None, true) => KeySource::Page,
            (None, false) => KeySource::Missing,
        }
    }

    /// One for each name. Where two webhooks share one, a sender that issues it comes first.
    pub fn hook_secrets(self) -> Vec<HookSecret> {
        let mut secrets: Vec<HookSecret> = Vec::new();
        for trigger in self.document.read_value().triggers() {
            let (Some(route), Trigger::Webhook(webhook)) = (trigger.route(), trigger) else { continue };
            let Some(verify) = webhook.verify else { continue };
            let secret = HookSecret { name: verify.secret, scheme: verify.scheme, route };
            match secrets.iter_mut().find(|known| known.name == secret.name) {
                Some(known) if secret.is_pasted() => *known = secret,
                Some(_) => {}
                None => secrets.push(secret),
            }
        }
        secrets
    }

    /// Whether the server has it, and is to go on with it. Tracked.
    pub fn keeps_hook(self, name: &String) -> bool {
        let is_held = self.publishing.own.read().as_ref().is_some_and(|own| own.hook_secrets.contains(name));
        is_held && !self.replaced_hooks.read().contains(name)
    }

    pub fn mail_accounts(self) -> Vec<String> {
        let document = self.document.read_value();
        mail_accounts_of(&document, &mut document.steps().iter().map(|step| step.id()))
    }

    pub fn uses_model(self) -> bool {
        let document = self.document.read_value();
        document.steps().iter().any(|step| document.uses_model(step))
    }

    fn keys_to_send(self) -> Result<Vec<Key>, NotPublished> {
        let mut keys = Vec::new();
        for secret in self.keys.get_value() {
            let typed = self.typed_keys.read().get(&secret).filter(|value| !value.trim().is_empty()).cloned();
            let value = match self.source(&secret) {
                _ if typed.is_some() => typed,
                KeySource::Page => self.publishing.library.secrets.value(&secret),
                KeySource::Missing => return Err(NotPublished::NoKey(secret)),
                KeySource::Kept | KeySource::CommandLine | KeySource::SignedIn => None,
            };
            keys.extend(value.map(|value| Key { secret, value }));
        }
        Ok(keys)
    }

    /// The request, and the secrets that were made for it.
    fn request(self) -> Result<(Publish, BTreeMap<String, String>), NotPublished> {
        let library = self.publishing.library;
        let (mut hooks, mut made) = (BTreeMap::new(), BTreeMap::new());
        for secret in self.hook_secrets().into_iter().filter(|secret| !self.keeps_hook(&secret.name)) {
            let typed = self.typed_hooks.read().get(&secret.name).map(|value| value.trim().to_owned());
            let value = match typed.filter(|value| !value.is_empty()) {
                Some(typed) => typed,
                None if secret.is_pasted() => return Err(NotPublished::NoHookSecret(secret.name)),
                None => {
                    let value = random_secret().ok_or_else(|| NotPublished::NoRandomness(secret.name.clone()))?;
                    made.insert(secret.name.clone(), value.clone());
                    value
                }
            };
            hooks.insert(secret.name, value);
        }
        let settings = library.connection.settings.get().filter(|_| self.uses_model() && self.sends_model.get());
        let model = settings.map(|settings| Model { api_key: settings.api_key.clone(), settings });
        let document = self.document.read_value();
        let request = Publish {
            id: library.editor.workflow_id.get(),
            name: title(&document).to_owned(),
            document: document.to_json(),
            secrets: VersionSecrets { keys: self.keys_to_send()?, hooks, model },
            dropped_keys: self
                .keys
                .get_value()
                .into_iter()
                .filter(|it| self.source(it) == KeySource::SignedIn)
                .collect(),
        };
        Ok((request, made))
    }

    pub async fn publish(self) -> Result<Outcome, NotPublished> {
        let Self { publishing, vault, .. } = self;
        let (request, made) = untrack(|| self.request())?;
        let triggers = self.document.read_value().triggers();
        let mut handed_over = Vec::new();
        for name in self.mail_accounts().into_iter().filter(|name| untrack(|| vault.mail_account(name)).is_none()) {
            let account = untrack(|| publishing.library.secrets.connections.mail_account(&name));
            handed_over.push((account.ok_or_else(|| NotPublished::NoMailAccount(name.clone()))?, name));
        }
        // The form may be gone from here on.
        for (account, name) in &handed_over {
            vault.store_mail_account(name, account).await?;
        }
        let Published { workflow, warnings } = publishing.server.post("workflows", &request).await?;
        let version = workflow.version;
        publishing.learn(workflow);
        Ok(Outcome { version, warnings, made, triggers })
    }
}
