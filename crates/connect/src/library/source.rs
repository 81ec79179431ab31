//! One named text of a workflow's knowledge, from a file or from the document.

use std::{
    cell::RefCell,
    error::Error,
    hash::Hasher,
    sync::{Arc, Weak},
};

use fnv::FnvHasher;
use planwire_document::knowledge::{KEY, Text, entries};
use planwire_document::{Document, Edit};
use planwire_formats::search::Content;
use planwire_on_demand::Unavailable;
use planwire_value::{encoding::Encoding, limits::MAX_BYTES};
use serde_json::{Value, json};

use super::table;

/// The ending of its name says how the text is read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source {
    name: Arc<str>,
    text: Arc<str>,
    key: Arc<str>,
}

/// Each holds the file's name first.
#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error("`{0}` is over the limit of 32 MB. Split it into smaller files.")]
    TooLarge(String),
    #[error("`{0}` is not UTF-8 text. Save it as text, Markdown, HTML or CSV in UTF-8, or as PDF.")]
    NotText(String),
    #[error("`{0}` has no text to search.")]
    Empty(String),
    #[error("`{0}` cannot be read. {1}")]
    Unreadable(String, Box<dyn Error>),
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
}

impl Source {
    pub fn new(name: &str, text: &str) -> Self {
        let mut hasher = FnvHasher::default();
        [name, "\0", text].into_iter().for_each(|part| hasher.write(part.as_bytes()));
        Self { name: name.into(), text: text.into(), key: format!("{:016x}", hasher.finish()).into() }
    }

    /// A file that a user adds. `read_pdf` gives a PDF's text, with a form feed after each page.
    pub async fn of_file<E: Into<Box<dyn Error>>>(
        name: &str,
        bytes: &[u8],
        read_pdf: impl AsyncFnOnce(&[u8]) -> Result<String, E>,
    ) -> Result<Self, SourceError> {
        Self::of_file_in(name, bytes, Encoding::default(), read_pdf).await
    }

    /// As [`Self::of_file`], for text that may be in another encoding than UTF-8.
    pub async fn of_file_in<E: Into<Box<dyn Error>>>(
        name: &str,
        bytes: &[u8],
        encoding: Encoding,
        read_pdf: impl AsyncFnOnce(&[u8]) -> Result<String, E>,
    ) -> Result<Self, SourceError> {
        if bytes.len() > MAX_BYTES {
            return Err(SourceError::TooLarge(name.into()));
        }
        let text = match bytes.starts_with(b"%PDF-") || ending(name) == "pdf" {
            true => read_pdf(bytes).await.map_err(|cause| SourceError::Unreadable(name.into(), cause.into()))?.into(),
            false => {
                let text = encoding.decode(bytes).ok().filter(|text| !text.contains('\0'));
                text.ok_or_else(|| SourceError::NotText(name.into()))?
            }
        };
        planwire_on_demand::fetch().await?;
        let source = Self::new(name, &text);
        let is_empty = match source.content()? {
            Content::Text(text) => text.trim().is_empty(),
            Content::Html(markup) => planwire_formats::html_to_text(&markup)?.trim().is_empty(),
            Content::Rows(rows) => rows.is_empty(),
        };
        if is_empty { Err(SourceError::Empty(name.into())) } else { Ok(source) }
    }

    #[deprecated = "use `of_file`"]
    pub async fn read(
        name: &str,
        bytes: &[u8],
        read_pdf: impl AsyncFnOnce(&[u8]) -> Result<String, String>,
    ) -> Result<Self, String> {
        Self::of_file(name, bytes, read_pdf).await.map_err(|error| error.to_string())
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The same for as long as the name and the text are.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// A warning for a PDF of which only some pages have text.
    pub fn caveat(&self) -> Option<String> {
        let pages = self.text.strip_suffix('\u{c}')?.split('\u{c}');
        let (all, blank) = (pages.clone().count(), pages.filter(|page| page.trim().is_empty()).count());
        (blank > 0).then(|| format!("`{}` has no text on {blank} of its {all} pages. Are they scans?", self.name))
    }

    /// As the index takes it.
    pub(crate) fn content(&self) -> Result<Content, SourceError> {
        Ok(match ending(&self.name).as_str() {
            "csv" | "tsv" => Content::Rows(
                table::rows(&self.text).map_err(|cause| SourceError::Unreadable(self.name().into(), cause))?,
            ),
            "html" | "htm" | "xhtml" => Content::Html(self.text().into()),
            _ => Content::Text(self.text().into()),
        })
    }
}

fn ending(name: &str) -> String {
    name.rsplit_once('.').unwrap_or_default().1.to_ascii_lowercase()
}

/// The texts that travel with the document.
pub fn own(document: &Document) -> Vec<Source> {
    let Some(field) = document.shared_field(KEY) else { return Vec::new() };
    OWN.with_borrow_mut(|known| {
        known.retain(|(field, _)| field.strong_count() > 0);
        if let Some((_, sources)) = known.iter().find(|(other, _)| other.as_ptr() == Arc::as_ptr(field)) {
            return sources.clone();
        }
        let texts = entries(document).iter().filter_map(Text::of);
        let sources = Vec::from_iter(texts.map(|Text { name, text }| Source::new(name, text)));
        known.push((Arc::downgrade(field), sources.clone()));
        sources
    })
}

// The sources of each document's field that still exists, so that a search need not copy and hash their texts again.
thread_local!(static OWN: RefCell<Vec<(Weak<Value>, Vec<Source>)>> = RefCell::default());

/// Puts the source into the document, or takes it out.
pub fn own_edit(document: &Document, source: &Source, is_included: bool) -> Edit {
    let is_other = |entry: &&Value| Text::of(entry) != Some(Text { name: source.name(), text: source.text() });
    let mut kept: Vec<Value> = entries(document).iter().filter(is_other).cloned().collect();
    kept.extend(is_included.then(|| json!({"name": source.name(), "text": source.text()})));
    Edit::SetField { key: KEY.to_owned(), value: (!kept.is_empty()).then(|| kept.into()) }
}
