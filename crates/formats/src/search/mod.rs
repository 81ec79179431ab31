//! The search index of a workflow's knowledge. It stays in memory between calls, and holds the sources last opened.
//!
//! A caller opens a set of sources, adds those that are new, has them indexed and embedded, and then searches.

mod index;
mod rank;
mod split;
mod terms;
mod vectors;

use std::cell::RefCell;

use fnv::FnvHashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::{index::Index, vectors::Vector};

/// The bytes of text that one call indexes, so that a page can paint in between.
const SLICE: usize = 200_000;

#[derive(Clone, Serialize, Deserialize)]
pub enum Content {
    Text(String),
    Html(String),
    /// Pairs of a place and a text.
    Rows(Vec<(String, String)>),
}

/// Texts that have no vectors yet.
#[derive(Serialize, Deserialize)]
pub struct Batch {
    /// Names the record of their vectors.
    pub key: String,
    pub texts: Vec<String>,
    /// How many passages have vectors.
    pub done: usize,
    pub total: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum IndexError {
    #[error("The search index was lost midway. Try again.")]
    Lost,
    #[error("The embedding model `{0}` gave vectors of different sizes. Choose another.")]
    UnevenVectors(String),
}

#[derive(Default)]
struct Shelf {
    /// By key, in the order opened. `None` until it is added.
    sources: Vec<(String, Option<Index>)>,
    /// Those that were open before, once [`keep_closed`] has asked for them.
    closed: Option<FnvHashMap<String, Option<Index>>>,
    /// The name and the dimensions of the model whose vectors are held.
    model: (String, usize),
}

thread_local!(static SHELF: RefCell<Shelf> = RefCell::default());

impl Shelf {
    fn indexes(&mut self) -> impl Iterator<Item = (&str, &mut Index)> {
        self.sources.iter_mut().filter_map(|(key, index)| Some((key.as_str(), index.as_mut()?)))
    }

    fn unembedded(&mut self) -> Option<(&str, &mut Index)> {
        self.indexes().find(|(_, index)| index.vectors.len() < index.passages.len())
    }
}

/// From now on, no source is forgotten.
pub fn keep_closed() {
    SHELF.with_borrow_mut(|shelf| _ = shelf.closed.get_or_insert_default());
}

/// Closes every other source. Gives the positions of those that must be added.
pub fn open(keys: &[String]) -> Vec<usize> {
    SHELF.with_borrow_mut(|Shelf { sources, closed, .. }| {
        let mut forgotten = FnvHashMap::default();
        let held = closed.as_mut().unwrap_or(&mut forgotten);
        held.extend(sources.drain(..));
        *sources = keys.iter().map(|key| (key.clone(), held.remove(key).flatten())).collect();
        (0..sources.len()).filter(|at| sources[*at].1.is_none()).collect()
    })
}

pub fn add(at: usize, name: &str, content: &Content) -> Result<(), IndexError> {
    let passages = match content {
        Content::Text(text) => split::text(text),
        Content::Html(markup) => split::web_page(markup),
        Content::Rows(rows) => rows.iter().flat_map(|(place, text)| split::numbered(place, text)).collect(),
    };
    let index = Some(Index::new(name, passages));
    SHELF.with_borrow_mut(|shelf| shelf.sources.get_mut(at).map(|source| source.1 = index)).ok_or(IndexError::Lost)
}

/// Whether some is still left to index.
pub fn index_more() -> bool {
    SHELF.with_borrow_mut(|shelf| {
        let mut done = 0;
        shelf.indexes().flat_map(|(_, index)| std::iter::from_fn(|| index.advance())).any(|size| {
            done += size;
            done > SLICE
        })
    })
}

/// `None` once all texts have this model's vectors.
pub fn next_batch(model: &str, dimensions: usize) -> Option<Batch> {
    SHELF.with_borrow_mut(|shelf| {
        if (shelf.model.0.as_str(), shelf.model.1) != (model, dimensions) {
            shelf.model = (model.to_owned(), dimensions);
            shelf.indexes().for_each(|(_, index)| index.vectors.clear());
            shelf.closed.iter_mut().flat_map(FnvHashMap::values_mut).flatten().for_each(|index| index.vectors.clear());
        }
        let count = |(done, total), (_, it): (_, &mut Index)| (done + it.vectors.len(), total + it.passages.len());
        let (done, total) = shelf.indexes().fold((0, 0), count);
        let (key, index) = shelf.unembedded()?;
        let (batch, texts) = index.next_batch();
        Some(Batch { key: format!("{key}-{batch}"), texts, done, total })
    })
}

/// Takes the next batch's vectors from a record, and says whether this model made it of these texts.
pub fn restore(record: &Value) -> bool {
    let restored = SHELF.with_borrow_mut(|shelf| {
        let dimensions = Some(shelf.model.1).filter(|_| record["model"] == shelf.model.0)?;
        let (_, index) = shelf.unembedded()?;
        let (_, texts) = index.next_batch();
        let packed = record["vectors"].as_str().filter(|_| record["of"] == index::fingerprint(&texts))?;
        vectors::unpack(packed, texts.len(), dimensions).map(|vectors| index.vectors.extend(vectors))
    });
    restored.is_some()
}

/// Takes the next batch's vectors from the model, and gives the record to store.
pub fn embed(lists: &[Value]) -> Result<Value, IndexError> {
    SHELF.with_borrow_mut(|shelf| {
        let (model, dimensions) = shelf.model.clone();
        let made: Vec<Vector> = lists.iter().map(Vector::of).collect();
        if made.iter().any(|vector| vector.dimensions() != dimensions) {
            return Err(IndexError::UnevenVectors(model));
        }
        let (_, index) = shelf.unembedded().ok_or(IndexError::Lost)?;
        let of = index::fingerprint(&index.next_batch().1);
        let record = json!({"model": model, "of": of, "vectors": vectors::pack(&made)});
        index.vectors.extend(made);
        Ok(record)
    })
}

/// The best passages, and among how many. With `null` for the query's vector, they are found by keyword alone.
pub fn best(query: &str, vector: &Value, count: usize) -> Result<(Value, usize), IndexError> {
    let vector = vector.is_array().then(|| Vector::of(vector));
    let is_ready = |index: &&Index| {
        index.lengths.len() == index.passages.len() && (vector.is_none() || index.vectors.len() == index.passages.len())
    };
    SHELF.with_borrow(|shelf| {
        let sources: Option<Vec<&Index>> = shelf.sources.iter().map(|(_, it)| it.as_ref().filter(is_ready)).collect();
        let sources = sources.filter(|sources| !sources.is_empty()).ok_or(IndexError::Lost)?;
        Ok((rank::best(&sources, query, vector.as_ref(), count), sources.iter().map(|it| it.passages.len()).sum()))
    })
}
