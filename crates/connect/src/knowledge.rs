//! One search of a workflow's knowledge: the index is brought up to date, with vectors if there is an embedding model,
//! and then asked.

use std::{collections::HashSet, rc::Rc, time::Duration};

use futures::lock::Mutex;
use planwire_document::Document;
use planwire_formats as formats;
use planwire_formats::search::{Batch, IndexError};
use planwire_on_demand::Unavailable;
use serde_json::{Value, json};

use crate::host::Host;
use crate::library::{Holdings, Library, Source, SourceError, own};
use crate::model::embed;
use crate::provider::{ModelError, ModelSettings};

pub const DEFAULT_COUNT: u64 = 4;
/// A query for when only the index is wanted. Its vector shows that the model works, and how large its vectors are.
pub const PROBE: &str = "index";

const BYTES_BETWEEN_PAINTS: usize = 200_000;

// There is one index, so searches take turns. That also keeps two of them from embedding the same passages.
thread_local!(static TURN: Rc<Mutex<()>> = Rc::default());

#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    #[error("The query is empty. Give some words to search for.")]
    NoQuery,
    #[error(
        "This workflow has no knowledge to search. Add files under Knowledge in the page, or with `--knowledge` on the command line."
    )]
    NothingAdded,
    #[error(
        "The embedding model `{0}` gave no vectors, so nothing was searched. Connect to a model server first, or search without it."
    )]
    NoServer(String),
    #[error("The embedding model `{0}` gave no vectors, so nothing was searched. {1}")]
    Model(String, ModelError),
    /// In the words of the host's [`Library`].
    #[error("{0}")]
    Library(String),
    #[error(transparent)]
    Source(#[from] SourceError),
    #[error(transparent)]
    Index(#[from] IndexError),
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Found {
    /// A list of `{source, place, text, score}`, the best first.
    pub passages: Value,
    /// How many passages were searched.
    pub among: u64,
    pub is_hybrid: bool,
}

impl Found {
    /// The output of the step `search_knowledge`.
    pub fn into_output(self) -> Value {
        json!({"passages": self.passages, "method": if self.is_hybrid { "hybrid" } else { "keyword" }})
    }
}

/// Searches the document's own texts and the host's library. If embedding fails, so does the search.
pub async fn search(host: &dyn Host, document: &Document, query: &str, count: u64) -> Result<Found, SearchError> {
    if query.trim().is_empty() {
        return Err(SearchError::NoQuery);
    }
    let library = host.knowledge();
    let Holdings { files, embedding_model } = match library {
        Some(library) => library.holdings().await.map_err(SearchError::Library)?,
        None => Holdings::default(),
    };
    let (mut sources, mut keys) = ([own(document), files].concat(), HashSet::new());
    sources.retain(|source| keys.insert(source.key().to_owned()));
    if sources.is_empty() {
        return Err(SearchError::NothingAdded);
    }
    planwire_on_demand::fetch().await?;
    let embedder = library.zip(embedding_model).map(|(library, model)| Embedder::new(host, library, model));
    let (embedder, mut vector) = (embedder.transpose()?, Value::Null);
    if let Some(embedder) = &embedder {
        vector = embedder.vectors(&[query.into()]).await?.pop().unwrap_or_default();
    }

    let turns = TURN.with(Rc::clone);
    let _turn = turns.lock().await;
    index(host, &sources).await?;
    if let Some(embedder) = &embedder {
        embedder.catch_up(vector.as_array().map_or(0, Vec::len)).await?;
    }
    match formats::best_passages(query, &vector, count as usize)?? {
        (passages, among @ 1..) => Ok(Found { passages, among: among as u64, is_hybrid: embedder.is_some() }),
        _ => Err(SearchError::NothingAdded),
    }
}

/// For a program that serves a fixed set of workflows. Otherwise a search forgets the indexes that it does not need.
pub fn keep_every_index() {
    formats::search::keep_closed();
}

async fn index(host: &dyn Host, sources: &[Source]) -> Result<(), SearchError> {
    let absent = formats::open_sources(&Vec::from_iter(sources.iter().map(|source| source.key().to_owned())))?;
    let mut added = 0;
    for (at, source) in absent.into_iter().filter_map(|at| Some((at, sources.get(at)?))) {
        formats::add_source(at, source.name(), &source.content()?)??;
        added += source.text().len();
        if added > BYTES_BETWEEN_PAINTS {
            added = 0;
            host.sleep(Duration::ZERO).await;
        }
    }
    while formats::index_more()? {
        host.sleep(Duration::ZERO).await;
    }
    Ok(())
}

struct Embedder<'a> {
    host: &'a dyn Host,
    library: &'a dyn Library,
    settings: ModelSettings,
}

impl<'a> Embedder<'a> {
    fn new(host: &'a dyn Host, library: &'a dyn Library, model: String) -> Result<Self, SearchError> {
        let server = host.model().ok_or_else(|| SearchError::NoServer(model.clone()))?;
        Ok(Self { host, library, settings: ModelSettings { model, ..server } })
    }

    async fn vectors(&self, texts: &[Value]) -> Result<Vec<Value>, SearchError> {
        let made = embed(self.host, &self.settings, texts).await;
        made.map_err(|error| SearchError::Model(self.settings.model.clone(), error))
    }

    /// Each batch is stored as it comes, so work that is stopped goes on from there.
    async fn catch_up(&self, dimensions: usize) -> Result<(), SearchError> {
        while let Some(Batch { key, texts, done, total }) = formats::next_batch(&self.settings.model, dimensions)? {
            if !formats::restore_batch(&self.library.vectors(&key).await.unwrap_or_default())? {
                self.library.embedding(done as u64, total as u64);
                let vectors = self.vectors(&Vec::from_iter(texts.into_iter().map(Value::from))).await?;
                self.library
                    .keep_vectors(&key, &formats::embed_batch(&vectors)??)
                    .await
                    .map_err(SearchError::Library)?;
            }
        }
        Ok(())
    }
}

/// What to tell a person before a run that searches. `embedder` is the embedding model and its server.
pub fn notice(embedder: Option<(&str, &str)>) -> String {
    match embedder {
        None => "This workflow searches its knowledge by keyword. No text goes to an embedding server.".to_owned(),
        Some((model, origin)) => {
            format!(
                "This workflow searches its knowledge. Queries and passages go to the embedding model {model} at {origin}."
            )
        }
    }
}
