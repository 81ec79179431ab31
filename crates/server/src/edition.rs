//! One version of a workflow, ready to be run.

use std::sync::OnceLock;

use planwire_api::VersionSecrets;
use planwire_check::review::{Review, Targets, Unbound};
use planwire_connect::{connection::VaultError, host::Host, http::SecretError, provider::ModelSettings};
use planwire_document::trigger::{Kind, Trigger};
use planwire_document::{Document, DocumentError, http::SecretName};
use planwire_run::RunOptions;
use serde_json::Value;
use url::Url;

use crate::gist::gist;
use crate::key::{Key, KeyError};
use crate::outside::{Outside, RunHost};
use crate::store::{queue::NewRun, workflows::VersionRow};

pub struct Edition {
    /// Its id.
    pub workflow: String,
    pub number: u32,
    pub name: String,
    pub document: Document,
    pub triggers: Vec<Trigger>,
    pub secrets: VersionSecrets,
    /// Runs that read, change and write stored state at the same time would lose one another's changes.
    pub takes_turns: bool,
    needs: OnceLock<Vec<SecretName>>,
    run_needs: OnceLock<Vec<SecretName>>,
}

#[derive(Debug, thiserror::Error)]
pub enum EditionError {
    #[error("The stored workflow cannot be read. {0}")]
    Document(#[from] DocumentError),
    #[error("The secrets of this version were stored under another key.")]
    OtherKey,
    #[error(transparent)]
    Secret(#[from] SecretError),
    #[error(transparent)]
    Vault(#[from] VaultError),
}

impl Edition {
    pub fn new(workflow: String, number: u32, name: String, document: Document, secrets: VersionSecrets) -> Self {
        let sets_state = |name: &str| name == planwire_builtin::SET_STATE;
        let takes_turns = document.called_tools().iter().any(|tool| tool.is_builtin() && sets_state(tool.name()));
        Self {
            workflow,
            number,
            name,
            triggers: document.triggers(),
            document,
            secrets,
            takes_turns,
            needs: OnceLock::new(),
            run_needs: OnceLock::new(),
        }
    }

    pub fn from_row(workflow: String, number: u32, row: VersionRow, key: &Key) -> Result<Self, EditionError> {
        let secrets = match row.sealed_secrets {
            Some(sealed) => open_secrets(key, &workflow, &sealed).ok_or(EditionError::OtherKey)?,
            None => VersionSecrets::default(),
        };
        Ok(Self::new(workflow, number, row.name, Document::from_json(row.document)?, secrets))
    }

    pub fn to_row(&self, key: &Key) -> Result<VersionRow, KeyError> {
        let plain = (self.secrets != VersionSecrets::default()).then(|| serde_json::json!(self.secrets).to_string());
        let sealed_secrets = plain.map(|plain| key.seal(&purpose(&self.workflow), plain.as_bytes())).transpose()?;
        Ok(VersionRow { name: self.name.clone(), document: self.document.to_json(), sealed_secrets })
    }

    pub fn new_run(&self, trigger: Kind, input: &Value) -> NewRun {
        let (workflow, gist, input) = (self.workflow.clone(), gist(input), input.to_string());
        NewRun { workflow, version: self.number, trigger, takes_turns: self.takes_turns, gist, input }
    }

    /// It is to be closed after use.
    pub fn host(&self, outside: &dyn Outside) -> Box<dyn RunHost> {
        let model = self.secrets.model.clone();
        outside.host(model.map(|model| ModelSettings { api_key: model.api_key, ..model.settings }))
    }

    /// The secrets that its steps and its polls send.
    pub fn needs(&self, outside: &dyn Outside) -> &[SecretName] {
        self.needs.get_or_init(|| self.sent_by(Targets::with_polls, outside))
    }

    /// Those of its steps alone.
    pub fn run_needs(&self, outside: &dyn Outside) -> &[SecretName] {
        self.run_needs.get_or_init(|| self.sent_by(Targets::of, outside))
    }

    fn sent_by(
        &self,
        find: impl Fn(&Document, Option<&Url>, &[&str]) -> Result<Targets, Unbound>,
        outside: &dyn Outside,
    ) -> Vec<SecretName> {
        let base = outside.options().base;
        let targets = find(&self.document, base.as_ref(), &outside.programs());
        targets.map(|targets| Review::of(&self.document, &targets, base.as_ref()).secrets).unwrap_or_default()
    }

    /// With its own keys over those of the command line, and the server's connections as they are stored now.
    pub async fn options(&self, outside: &dyn Outside, host: &dyn Host) -> Result<RunOptions, EditionError> {
        let mut options = outside.options();
        for key in &self.secrets.keys {
            options.secrets.bind(&key.secret.name, &key.secret.origin, &key.value)?;
        }
        let lacks_some = self.needs(outside).iter().any(|secret| !options.secrets.contains(secret));
        if let Some(vault) = host.vault().filter(|_| lacks_some) {
            vault.list().await?.iter().for_each(|connection| options.secrets.connect(connection));
        }
        Ok(options)
    }
}

fn purpose(workflow: &str) -> String {
    format!("secrets of {workflow}")
}

pub fn open_secrets(key: &Key, workflow: &str, sealed: &[u8]) -> Option<VersionSecrets> {
    serde_json::from_slice(&key.open(&purpose(workflow), sealed)?).ok()
}
