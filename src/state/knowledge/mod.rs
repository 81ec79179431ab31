//! The open workflow's knowledge: its files, its embedding model, and searching them.

mod shelf;
mod swap;

use std::sync::Arc;

use futures::future::{AbortHandle, LocalBoxFuture, abortable};
use leptos::{prelude::*, task::spawn_local};
use planwire_connect::host::Host;
use planwire_connect::knowledge::{self, DEFAULT_COUNT, Found};
use planwire_connect::library::{Holdings, Source, SourceError, own_edit};
use planwire_document::{Document, knowledge::is_searched};
use planwire_value::{encoding::Encoding, limits::MAX_BYTES, schema::some_of};
use web_sys::File;

pub use self::shelf::Shelf;
pub use self::swap::Removal;
use self::swap::{Swap, SwapError};
use super::{Editor, use_editor};
use crate::browser::{BrowserHost, read_file};
use crate::storage::StorageError;
use crate::vocabulary::Tone;

#[derive(Clone, Default)]
pub struct Shown {
    pub holdings: Holdings,
    /// What is being done.
    pub activity: Option<String>,
    /// The last search, and whether the user asked for it. Another only brought the index up to date.
    pub found: Option<(Found, bool)>,
    pub messages: Messages,
    /// The files that have been removed or replaced since the workflow was opened, the latest first.
    pub removals: Vec<Removal>,
}

#[derive(Clone, Copy)]
pub struct Knowledge {
    editor: Editor,
    pub shown: RwSignal<Shown>,
    /// The files that are not UTF-8, and wait for the user to say what they are.
    pub undecoded: RwSignal<Vec<FileWithBytes>, LocalStorage>,
    search: StoredValue<Option<AbortHandle>>,
}

type FileWithBytes = (File, Arc<[u8]>);

/// What a change leaves to say.
type Messages = Vec<(Tone, String)>;

/// Why a change to the knowledge was not made.
#[derive(Debug, thiserror::Error)]
enum KnowledgeError {
    #[error("`{0}` could not be read. Is it a folder?")]
    Unreadable(String),
    #[error(transparent)]
    NoSource(SourceError),
    #[error("The file is in another encoding.")]
    Undecoded(Arc<[u8]>),
    #[error(transparent)]
    Swap(#[from] SwapError),
    #[error(transparent)]
    Storage(#[from] StorageError),
}

pub fn provide() {
    let knowledge = Knowledge {
        editor: use_editor(),
        shown: RwSignal::default(),
        undecoded: RwSignal::new_local(Vec::new()),
        search: StoredValue::new(None),
    };
    provide_context(knowledge);
    Effect::new(move || {
        knowledge.editor.workflow_id.track();
        knowledge.stop();
        knowledge.shown.set(Shown::default());
        knowledge.undecoded.set(Vec::new());
        knowledge.reload();
    });
}

pub fn use_knowledge() -> Knowledge {
    expect_context()
}

impl Knowledge {
    /// For the review before a first run, if `document`, a version of the open workflow, searches. Tracked.
    pub fn notice(self, document: &Document) -> Option<String> {
        let model = self.shown.read().holdings.embedding_model.clone();
        let origin = BrowserHost.model().and_then(|server| server.origin().ok());
        let mut notice = knowledge::notice(model.as_deref().zip(origin.as_deref()));
        let shown = self.shown.read();
        if !shown.holdings.files.is_empty() {
            let names = some_of(shown.holdings.files.iter().map(|file| file.name().to_owned()));
            notice += &format!(" It can read your files, and pass on what it finds: {names}.");
        }
        is_searched(document).then_some(notice)
    }

    fn shelf(self) -> Shelf {
        Shelf::of(&self.editor.workflow_id.read_untracked())
    }

    fn stop(self) {
        if let Some(search) = self.search.write_value().take() {
            search.abort();
        }
        self.shown.write().activity = None;
    }

    pub fn reload(self) {
        self.finish(Box::pin(async { Ok(Vec::new()) }), false);
    }

    /// Carries out a change to the shelf, and then lists and indexes what it holds.
    fn change(self, work: LocalBoxFuture<'static, Result<Messages, KnowledgeError>>) {
        self.stop();
        self.shown.update(|shown| {
            (shown.activity, shown.found, shown.messages) = (Some("Updating…".to_owned()), None, Vec::new());
        });
        self.finish(work, true);
    }

    fn finish(self, work: LocalBoxFuture<'static, Result<Messages, KnowledgeError>>, indexes: bool) {
        let (workflow_id, shelf) = (self.editor.workflow_id.get_untracked(), self.shelf());
        spawn_local(async move {
            let messages = work.await.unwrap_or_else(|cause| vec![(Tone::Danger, cause.to_string())]);
            let holdings = shelf.held().await;
            if *self.editor.workflow_id.read_untracked() != workflow_id {
                return;
            }
            self.shown.write().messages.extend(messages);
            match holdings {
                Ok(holdings) => self.shown.write().holdings = holdings,
                Err(cause) => self.shown.write().messages.push((Tone::Danger, cause.to_string())),
            }
            match indexes {
                true if untrack(|| self.sources()).is_empty() => self.stop(),
                true => self.search(None),
                false => {}
            }
        });
    }

    /// Each with whether the workflow holds it. Tracked.
    pub fn sources(self) -> Vec<(Source, bool)> {
        let own = planwire_connect::library::own(&self.editor.content.read());
        let files = self.shown.read().holdings.files.clone();
        let files = files.into_iter().filter(|file| own.iter().all(|included| included.key() != file.key()));
        own.iter().map(|source| (source.clone(), true)).chain(files.map(|file| (file, false))).collect()
    }

    pub fn search(self, query: Option<String>) {
        self.stop();
        self.shown.update(|shown| {
            shown.activity = Some(if query.is_some() { "Searching…" } else { "Indexing…" }.to_owned());
            shown.messages.retain(|_| query.is_none());
        });
        let (mut shelf, document) = (self.shelf(), self.editor.document_untracked());
        let shown = self.shown;
        shelf.on_progress = Some(Box::new(move |done, total| {
            shown.write().activity = Some(format!("Embedding: {done} of {total} passages"));
        }));
        let (work, handle) = abortable(Box::pin(async move {
            let found =
                knowledge::search(&shelf, &document, query.as_deref().unwrap_or(knowledge::PROBE), DEFAULT_COUNT).await;
            let mut shown = shown.write();
            (shown.activity, shown.found) = (None, None);
            match found {
                Ok(found) => shown.found = Some((found, query.is_some())),
                Err(cause) => shown.messages.push((Tone::Danger, cause.to_string())),
            }
        }) as LocalBoxFuture<'static, ()>);
        self.search.set_value(Some(handle));
        spawn_local(async move { _ = work.await });
    }

    /// A file takes the place of an earlier one of its name. One that cannot be read does not hold up the rest.
    pub fn add(self, chosen: Vec<File>) {
        self.undecoded.set(Vec::new());
        self.add_in(chosen, Encoding::default());
    }

    pub fn add_in(self, chosen: Vec<File>, encoding: Encoding) {
        self.undecoded.write().retain(|(file, _)| !chosen.contains(file));
        self.editor.distrust_if_it_may_disclose();
        let (shelf, swap) = (self.shelf(), Swap::new(self.editor));
        self.change(Box::pin(async move {
            let (mut messages, mut added) = (Vec::new(), Vec::new());
            for file in chosen {
                match read(&file, encoding).await {
                    Ok(source) => {
                        match swap.put(&shelf, &source, false, &added).await {
                            Ok(replaced) => self.offer_undo(&swap, replaced),
                            Err(cause) => messages.push((Tone::Danger, cause.to_string())),
                        }
                        messages.extend(source.caveat().map(|caveat| (Tone::Warning, caveat)));
                        added.push(source);
                    }
                    Err(KnowledgeError::Undecoded(bytes)) => self.undecoded.write().push((file, bytes)),
                    Err(cause) => messages.push((Tone::Danger, cause.to_string())),
                }
            }
            Ok(messages)
        }));
    }

    pub fn remove(self, source: Source, is_included: bool) {
        let (shelf, swap) = (self.shelf(), Swap::new(self.editor));
        if is_included {
            self.editor.apply(own_edit(&self.editor.document_untracked(), &source, false));
        }
        self.change(Box::pin(async move {
            shelf.remove(&source).await?;
            self.offer_undo(&swap, vec![Removal { source, was_included: is_included, successor: None }]);
            Ok(Vec::new())
        }));
    }

    /// Puts a file back. Any other that it displaces, apart from the one that had replaced it, can be put back in turn.
    pub fn undo(self, removal: Removal) {
        let (shelf, swap) = (self.shelf(), Swap::new(self.editor));
        self.change(Box::pin(async move {
            let mut displaced = swap.put(&shelf, &removal.source, removal.was_included, &[]).await?;
            displaced.retain(|other| removal.successor.as_ref() != Some(&other.source));
            self.shown.write().removals.retain(|other| *other != removal);
            self.offer_undo(&swap, displaced);
            Ok(vec![(Tone::Success, format!("`{}` is back as it was.", removal.source.name()))])
        }));
    }

    fn offer_undo(self, swap: &Swap, removals: Vec<Removal>) {
        if swap.is_open() {
            self.shown.update(|shown| {
                shown.removals.retain(|earlier| !removals.contains(earlier));
                shown.removals.splice(..0, removals);
            });
        }
    }

    /// The browser has a copy either way, so that neither this nor undoing it loses the text.
    pub fn include(self, source: Source, is_included: bool) {
        let (shelf, swap) = (self.shelf(), Swap::new(self.editor));
        let work = async move {
            shelf.add(&source).await?;
            swap.edit(&[], &source, is_included)?;
            Ok(Vec::new())
        };
        self.finish(Box::pin(work), false);
    }

    pub fn set_model(self, model: String) {
        let shelf = self.shelf();
        self.change(Box::pin(async move { Ok(shelf.set_model(model.trim()).await.map(|()| Vec::new())?) }));
    }
}

async fn read(file: &File, encoding: Encoding) -> Result<Source, KnowledgeError> {
    let name = file.name();
    let bytes = read_file(file, MAX_BYTES).await.map_err(|_| KnowledgeError::Unreadable(name.clone()))?;
    let source = Source::of_file_in(&name, &bytes, encoding, planwire_pdf::read_in_worker).await;
    source.map_err(|cause| match cause {
        // Two NULs in a row are not even in UTF-16, so no choice would help.
        SourceError::NotText(_) if !bytes.chunks(2).any(|pair| pair == [0, 0]) => {
            KnowledgeError::Undecoded(bytes.into())
        }
        cause => KnowledgeError::NoSource(cause),
    })
}
