//! The page's secrets. They live in Web Storage under keys of their own, apart from all that is saved or exported.

use std::collections::BTreeMap;

use leptos::{ev, prelude::*};
use planwire_connect::{connection::Connection, http::Secrets, sign_in::Need};
use planwire_document::http::SecretName;
use planwire_import::HeldSecret;
use planwire_run::debug::refused_secrets;
use web_sys::Storage;

use super::trace::Record;
use super::vault::{Connections, use_connections};
use crate::browser::page_url;

use crate::storage::web::{self, REFUSED, SECRET};

/// How long a value is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    /// Through reloads, until the tab closes.
    Tab,
    /// In every tab of this browser, until it is forgotten.
    Device,
}

impl Keep {
    pub fn remembered_if(remembers: bool) -> Self {
        if remembers { Self::Device } else { Self::Tab }
    }

    fn storage(self) -> Option<Storage> {
        match self {
            Self::Tab => web::tab(),
            Self::Device => web::device(),
        }
    }

    fn stored(self) -> Vec<(SecretName, Held)> {
        let Some(storage) = self.storage() else { return Vec::new() };
        let entry = |index| {
            let key = storage.key(index).ok()??;
            let (origin, name) = key.strip_prefix(SECRET)?.split_once(' ')?;
            let held = Held { value: storage.get_item(&key).ok()??, keep: self };
            Some((SecretName { name: name.to_owned(), origin: origin.to_owned() }, held))
        };
        (0..storage.length().unwrap_or_default()).filter_map(entry).collect()
    }

    fn erase(self, secret: &SecretName) {
        _ = self.storage().map(|storage| storage.remove_item(&key(secret)));
    }
}

/// One key for each secret, so that two tabs never write over each other's.
fn key(SecretName { name, origin }: &SecretName) -> String {
    format!("{SECRET}{origin} {name}")
}

/// What to enter for each secret, as the description of its API has it.
pub type Instructions = Vec<(SecretName, String)>;

pub fn instruction_for(instructions: &Instructions, secret: &SecretName) -> Option<String> {
    instructions.iter().find(|(own, _)| own == secret).map(|(_, text)| text.clone())
}

/// Why a secret was not kept. It says what to change.
#[derive(Debug, thiserror::Error)]
pub enum SecretError {
    #[error(transparent)]
    Invalid(planwire_connect::http::SecretError),
    #[error("The browser's storage is full or blocked. Keep the secret for this tab only.")]
    NoRoom,
}

struct Held {
    value: String,
    keep: Keep,
}

#[derive(Clone, Copy)]
pub struct SecretStore {
    held: RwSignal<BTreeMap<SecretName, Held>>,
    /// Those whose value a server turned down in the last run that used them.
    refused: RwSignal<Vec<SecretName>>,
    pub shows_dialog: RwSignal<bool>,
    /// The catalog keeps these current.
    pub instructions: RwSignal<Instructions>,
    /// They stand in wherever no value is held.
    pub connections: Connections,
}

pub fn use_secrets() -> SecretStore {
    expect_context()
}

impl SecretStore {
    pub fn restore() -> Self {
        let held = RwSignal::new(Keep::Device.stored().into_iter().chain(Keep::Tab.stored()).collect());
        let refused = RwSignal::new(web::read(web::tab(), REFUSED).unwrap_or_default());
        let store = Self {
            held,
            refused,
            shows_dialog: RwSignal::new(false),
            instructions: RwSignal::default(),
            connections: use_connections(),
        };
        window_event_listener(ev::storage, move |_| store.follow_other_tabs());
        store
    }

    /// What another tab remembers or forgets holds here too, but this tab's own values come first.
    fn follow_other_tabs(self) {
        let mut held = self.held.write();
        held.retain(|_, held| held.keep == Keep::Tab);
        for (secret, remembered) in Keep::Device.stored() {
            held.entry(secret).or_insert(remembered);
        }
    }

    /// Every value and connection, for the engine. Not tracked.
    pub fn secrets(self) -> Secrets {
        let mut secrets = Secrets::default();
        for (secret, held) in self.held.read_untracked().iter() {
            // One that was spoilt in storage is left out, and so is reported as missing.
            _ = secrets.bind(&secret.name, &secret.origin, &held.value);
        }
        self.connections.all.read_untracked().iter().for_each(|connection| secrets.connect(connection));
        secrets
    }

    /// Every value, for an import that must replace none. Not tracked.
    pub fn held(self) -> Vec<HeldSecret> {
        let described = |(SecretName { name, origin }, held): (&SecretName, &Held)| HeldSecret {
            name: name.clone(),
            origin: Some(origin.clone()),
            value: Some(held.value.trim().to_owned()),
        };
        self.held.read_untracked().iter().map(described).collect()
    }

    /// For the server, when a workflow is published. Not tracked.
    pub fn value(self, secret: &SecretName) -> Option<String> {
        self.held.read_untracked().get(secret).map(|held| held.value.clone())
    }

    /// Tracked.
    pub fn has(self, secret: &SecretName) -> bool {
        self.held.read().contains_key(secret)
    }

    /// Whether it has a value, or a connection that is signed in with the scopes that `needs` ask for. Tracked.
    pub fn is_given(self, secret: &SecretName, needs: &[Need]) -> bool {
        let is_enough = |connection: Connection| {
            let mut own = needs.iter().filter(|need| need.covers(secret));
            connection.tokens().is_some() && own.all(|need| need.lacking(&connection).is_empty())
        };
        self.has(secret) || self.connections.serving(secret).is_some_and(is_enough)
    }

    /// Tracked.
    pub fn is_refused(self, secret: &SecretName) -> bool {
        self.refused.read().contains(secret)
    }

    /// Notes which secrets of a run that has ended were refused.
    pub fn learn_from(self, run: &Record) {
        let refused = refused_secrets(run, &run.document, page_url().as_ref());
        run.secrets.iter().for_each(|secret| self.set_refused(secret, refused.contains(secret)));
    }

    fn set_refused(self, secret: &SecretName, is_refused: bool) {
        let mut refused = self.refused.write();
        refused.retain(|other| other != secret);
        refused.extend(is_refused.then(|| secret.clone()));
        web::write(web::tab(), REFUSED, Some(&*refused).filter(|refused| !refused.is_empty()));
    }

    /// Tracked.
    pub fn list(self) -> Vec<(SecretName, Keep)> {
        self.held.read().iter().map(|(secret, held)| (secret.clone(), held.keep)).collect()
    }

    /// Adds or replaces the value of `name` for the origin of `address`.
    pub fn set(self, name: &str, address: &str, value: &str, keep: Keep) -> Result<(), SecretError> {
        let secret = Secrets::default().bind(name, address, value).map_err(SecretError::Invalid)?;
        let is_stored = keep.storage().is_some_and(|storage| storage.set_item(&key(&secret), value).is_ok());
        match keep {
            Keep::Device if !is_stored => return Err(SecretError::NoRoom),
            Keep::Device => Keep::Tab.erase(&secret),
            // Without storage it still lasts until the page is left.
            Keep::Tab => Keep::Device.erase(&secret),
        }
        self.set_refused(&secret, false);
        self.held.write().insert(secret, Held { value: value.to_owned(), keep });
        Ok(())
    }

    pub fn forget(self, secret: &SecretName) {
        Keep::Tab.erase(secret);
        Keep::Device.erase(secret);
        self.set_refused(secret, false);
        self.held.write().remove(secret);
    }
}
