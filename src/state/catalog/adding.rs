//! The way from a description to the catalog: fetch or read it, import it, let the user pick, keep the result.

use std::sync::Arc;

use futures::future::{AbortHandle, abortable};
use gloo_timers::future::TimeoutFuture;
use leptos::{prelude::*, task::spawn_local};
use planwire_connect::{exchange::HostError, host::Host};
use planwire_document::catalog::{Change, Row, Update, source_from};
use planwire_document::edit::EditError;
use planwire_document::{Document, Edit};
use planwire_import::read::decode;
use planwire_import::{
    self as import, AuthWay, CommandValue, ImportError, Imported, LoadError, Marks, Options, WithWays, guidance, load,
};
use planwire_value::limits::MAX_BYTES;
use serde_json::Value;
use url::Url;

use super::instructions::{instructions_in, keeping_instructions};
use super::{Catalog, use_catalog};
use crate::browser::{BrowserHost, page_url, plain_get, read_file};
use crate::state::secrets::{Instructions, Keep, SecretError};
use crate::vocabulary::{Tone, counted};

/// Fields of a source that let it be imported again as it was.
const BASE_URL: &str = "base_url";
const SOURCE_URL: &str = "source_url";
const AUTH: &str = "auth";
/// Long enough for the browser to paint, and to take a click on Cancel.
const PAUSE_MS: u32 = 30;

/// A smaller file is read before a notice could be.
const LARGE_FILE_BYTES: usize = 200_000;
const DOWNLOAD_INSTEAD: &str = "You can also download the description, and choose the file here.";

/// Why tools did not reach the catalog.
#[derive(Debug, thiserror::Error)]
pub enum AddError {
    #[error("Could not read “{0}”.")]
    UnreadableFile(String),
    #[error("`{address}` is not a URL: {fault}.")]
    NotUrl { address: String, fault: url::ParseError },
    #[error("{0} {DOWNLOAD_INSTEAD}")]
    Unreachable(HostError),
    #[error("`{url}` answered with status {status}. Check the address. {DOWNLOAD_INSTEAD}")]
    Refused { url: String, status: u16 },
    #[error(transparent)]
    Interrupted(HostError),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Import(#[from] ImportError),
    #[error(transparent)]
    Edit(#[from] EditError),
    #[error(transparent)]
    Secret(#[from] SecretError),
}

/// What an import was made from.
#[derive(Clone)]
pub enum Source {
    /// A description, which can be imported again with other choices.
    Text(Arc<str>, Choices, Vec<AuthWay>),
    /// cURL commands, likewise, with the values in them.
    Commands(Arc<str>, Choices, Vec<CommandValue>),
    /// The tools of a server, whose addresses are settled.
    Listed,
    /// A Planwire file, whose addresses are settled too.
    File(Arc<str>),
}

/// What importing a description is told.
#[derive(Clone, Default)]
pub struct Choices {
    pub options: Options,
    /// The way to authenticate.
    pub auth: Option<String>,
    /// Which values of a cURL command are secrets.
    pub marks: Marks,
}

impl Choices {
    pub fn import(&self, text: &str) -> Result<WithWays<Imported>, ImportError> {
        import::import_as(text, &self.options, self.auth.as_deref())
    }
}

/// An import that waits for the user's choice.
pub struct Offer {
    pub imported: Imported,
    pub source: Source,
    pub update: Update,
    pub instructions: Instructions,
}

impl Source {
    pub fn ways(&self) -> &[AuthWay] {
        match self {
            Self::Text(_, _, ways) => ways,
            Self::Commands(..) | Self::Listed | Self::File(_) => &[],
        }
    }

    /// The text and the choices, if it can be imported again with others.
    pub fn choices(&self) -> Option<(&Arc<str>, &Choices)> {
        match self {
            Self::Text(text, choices, _) | Self::Commands(text, choices, _) => Some((text, choices)),
            Self::Listed | Self::File(_) => None,
        }
    }

    /// `None` unless it is cURL.
    pub fn values(&self) -> Option<&[CommandValue]> {
        if let Self::Commands(_, _, values) = self { Some(values) } else { None }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Adding {
    pub is_open: RwSignal<bool>,
    pub offer: RwSignal<Option<Arc<Offer>>>,
    /// What is being done, while the user waits.
    pub progress: RwSignal<Option<&'static str>>,
    pub problem: RwSignal<Option<String>>,
    work: StoredValue<Option<AbortHandle>>,
}

/// Opens the picker for tools from anywhere.
pub fn offer(imported: Imported, source: Source) {
    let catalog = use_catalog();
    catalog.adding.start(catalog.propose(imported, source));
}

impl Adding {
    /// Does `work` in the open dialog, in place of any that is under way.
    pub fn start(self, work: impl Future<Output = Result<(), AddError>> + 'static) {
        self.stop();
        let (work, handle) = abortable(async move {
            self.problem.set(work.await.err().map(|error| error.to_string()));
            self.progress.set(None);
        });
        self.work.set_value(Some(handle));
        self.is_open.set(true);
        spawn_local(async { _ = work.await });
    }

    pub fn stop(self) {
        self.work.write_value().take().inspect(|work| work.abort());
        self.progress.set(None);
        self.problem.set(None);
    }

    pub fn close(self) {
        self.stop();
        self.is_open.set(false);
        self.offer.set(None);
    }

    async fn enter(self, phase: &'static str) {
        self.progress.set(Some(phase));
        TimeoutFuture::new(PAUSE_MS).await;
    }
}

impl Catalog {
    /// Imports a description, or fetches one if `text` is only its address.
    pub fn import_text(self, text: String) {
        match Url::parse(text.trim()) {
            Ok(url) if url.scheme().starts_with("http") && !text.trim().contains('\n') => self.import_url(url.into()),
            _ => self.adding.start(self.import(text.into(), Choices::default(), None)),
        }
    }

    /// Starts on what was dropped or pasted on the page, if it is meant for the catalog, and says whether it is.
    pub async fn takes(self, origin: &str, bytes: &[u8]) -> bool {
        let Ok(text) = text_of(bytes) else { return false };
        if self.adding.is_open.get_untracked() {
            self.adding.offer.set(None);
            self.adding.start(self.import(text, Choices::default(), None));
            return true;
        }
        if bytes.len() > LARGE_FILE_BYTES {
            self.editor.notices.show(Tone::Info, format!("Reading {origin}…"));
            TimeoutFuture::new(PAUSE_MS).await;
        }
        match Choices::default().import(&text) {
            Err(ImportError::Unrecognised) => return false,
            Err(ImportError::Unreadable(cause)) if !matches!(cause, LoadError::Unavailable(_)) => return false,
            Err(error) => self.editor.notices.show(Tone::Danger, format!("Could not import {origin}. {error}")),
            Ok(imported) => self.adding.start(self.propose_text(imported, text, Choices::default())),
        }
        true
    }

    pub fn import_file(self, file: web_sys::File) {
        self.adding.start(async move {
            self.adding.enter("Reading the file…").await;
            let bytes = read_file(&file, MAX_BYTES).await.map_err(|_| AddError::UnreadableFile(file.name()))?;
            self.import(text_of(&bytes)?, Choices::default(), None).await
        });
    }

    pub fn import_url(self, address: String) {
        self.adding.start(self.fetch_and_import(address, None));
    }

    /// Fetches a source's description again, or asks for it if it did not come from a URL.
    pub fn import_again(self, source: &Document) {
        match source.field(SOURCE_URL).and_then(Value::as_str) {
            Some(url) => self.adding.start(self.fetch_and_import(url.to_owned(), source.name().map(str::to_owned))),
            None => self.adding.is_open.set(true),
        }
    }

    async fn fetch_and_import(self, address: String, title: Option<String>) -> Result<(), AddError> {
        self.adding.enter("Fetching the description…").await;
        let url = Url::options().base_url(page_url().as_ref()).parse(address.trim());
        let url = url.map_err(|fault| AddError::NotUrl { address, fault })?.to_string();

        let mut response = BrowserHost.send(plain_get(url.clone(), true)).await.map_err(AddError::Unreachable)?;
        if response.status >= 400 {
            return Err(AddError::Refused { url, status: response.status });
        }
        let bytes = response.bytes().await.map_err(AddError::Interrupted)?;
        let options = Options { base_url: None, source_url: Some(url) };
        self.import(text_of(&bytes)?, Choices { options, ..Choices::default() }, title).await
    }

    /// `title` stands in for the description's own.
    pub async fn import(self, text: Arc<str>, choices: Choices, title: Option<String>) -> Result<(), AddError> {
        self.adding.enter("Making tools of the description…").await;
        load::prepare(text.as_bytes()).await?;
        let titled = |imported: Imported| Imported { title: title.unwrap_or(imported.title), ..imported };
        match choices.import(&text) {
            Ok((imported, ways)) => self.propose_text((titled(imported), ways), text, choices).await,
            Err(error @ ImportError::Unrecognised) => {
                self.propose(titled(tools_of(&text).ok_or(error)?), Source::File(text)).await
            }
            Err(error) => Err(error.into()),
        }
    }

    /// What the user chose for this source before stays, until they change it in the picker.
    async fn propose_text(
        self,
        found: WithWays<Imported>,
        text: Arc<str>,
        mut choices: Choices,
    ) -> Result<(), AddError> {
        let (mut imported, mut ways) = found;
        let earlier = self.source(&imported.title).filter(|_| self.adding.offer.read_untracked().is_none());
        let kept = |key| Some(earlier.as_ref()?.field(key)?.as_str()?.to_owned());
        let is_offered = |name: &str| ways.iter().any(|way| way.name.split(import::AND).any(|scheme| scheme == name));
        let (auth, gone) = match kept(AUTH) {
            Some(names) if !names.split(import::AND).all(is_offered) => (None, Some(names)),
            names => (names, None),
        };
        if kept(BASE_URL).is_some() || auth.is_some() {
            (choices.options.base_url, choices.auth) = (kept(BASE_URL), auth);
            self.adding.enter("Applying your earlier choices…").await;
            let again = choices.import(&text)?;
            (imported, ways) = (Imported { title: imported.title, ..again.0 }, again.1);
        }
        if let Some(commands) = import::import_commands(&text, &choices.options, &choices.marks, &self.held_secrets()) {
            let (again, values) = commands?;
            let imported = Imported { title: imported.title, ..again };
            return self.propose(imported, Source::Commands(text, choices, values)).await;
        }
        imported.notes.extend(gone.map(|names| format!("The API no longer offers `{names}`, which you chose before.")));
        self.propose(imported, Source::Text(text, choices, ways)).await
    }

    pub async fn propose(self, mut imported: Imported, source: Source) -> Result<(), AddError> {
        self.adding.enter("Comparing with the catalog…").await;
        imported.title =
            Some(imported.title.trim()).filter(|title| !title.is_empty()).unwrap_or("Imported tools").to_owned();
        let only_adds = source.values().is_some();
        if only_adds {
            self.name_apart(&mut imported);
        }
        let new = source_from(&imported.title, &imported.tools, imported.definitions.clone().into())?;
        let mut update = Update::new(self.source(&imported.title), new, &self.editor.document_untracked());
        update.rows.retain(|row| !(only_adds && row.change == Change::Removed));
        self.adding.enter("Listing the tools…").await;
        let instructions = instructions_in(&imported, source.ways());
        self.adding.offer.set(Some(Arc::new(Offer { imported, source, update, instructions })));
        Ok(())
    }

    pub async fn accept(self, offer: Arc<Offer>, accepted: impl Fn(&Row) -> bool) -> Result<(), AddError> {
        self.adding.enter("Saving the tools…").await;
        let (mut source, edit) = offer.update.accept(accepted, &self.editor.document_untracked())?;
        if let Some((_, Choices { options, auth, .. })) = offer.source.choices() {
            for (key, text) in [(BASE_URL, &options.base_url), (SOURCE_URL, &options.source_url), (AUTH, auth)] {
                _ = source.apply(&Edit::SetField { key: key.to_owned(), value: text.clone().map(Value::from) });
            }
            _ = source.apply(&keeping_instructions(&source, &offer.instructions));
        }
        if let Source::Text(text, ..) | Source::File(text) = &offer.source {
            let value = guidance::described(text);
            // A single tool adds to its source and is no new version of it.
            if value.is_some() || offer.imported.tools.len() > 1 {
                let guiding = Edit::SetField { key: planwire_document::catalog::guidance::KEY.to_owned(), value };
                source.apply(&guiding)?;
            }
        }
        for secret in &offer.imported.secrets {
            self.secrets.set(&secret.name, &secret.origin, &secret.value, Keep::Tab)?;
        }
        let (title, tools) = (&offer.imported.title, counted(source.tools().len(), "tool"));
        if self.update(source, edit) {
            self.editor.notices.show(Tone::Success, format!("“{title}” has {tools} in the catalog."));
            self.editor.shows_tools.set(true);
            self.adding.close();
        }
        Ok(())
    }
}

fn text_of(bytes: &[u8]) -> Result<Arc<str>, LoadError> {
    decode(bytes).map(Arc::from)
}

/// The tools of a Planwire file.
fn tools_of(text: &str) -> Option<Imported> {
    let document = load::load(text.as_bytes(), None).ok().filter(|document| !document.tools().is_empty())?;
    Some(Imported {
        title: document.name().unwrap_or_default().to_owned(),
        tools: document.tools().iter().map(|tool| tool.json().clone()).collect(),
        definitions: document.field("definitions").and_then(Value::as_object).cloned().unwrap_or_default(),
        ..Imported::default()
    })
}
