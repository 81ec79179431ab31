//! The options that give a workflow files to search, and an embedding model for them.

use std::{
    cell::Cell,
    fs,
    future::ready,
    panic,
    path::{Path, PathBuf},
};

use futures::{executor::block_on, future::LocalBoxFuture};
use planwire_connect::host::Host;
use planwire_connect::knowledge;
use planwire_connect::library::{Holdings, Library, Source, SourceError};
use planwire_document::{Document, knowledge::is_searched};
use planwire_pdf::PdfError;
use planwire_value::encoding::Encoding;
use serde_json::Value;

use crate::input;
use crate::terminal::{Failure, count, note};

/// What is taken from a folder. A file that is named itself may have any ending.
const ENDINGS: [&str; 10] = ["txt", "text", "md", "markdown", "html", "htm", "xhtml", "csv", "tsv", "pdf"];

#[derive(clap::Args)]
pub struct KnowledgeArgs {
    /// A text, Markdown, HTML, CSV or PDF file for `search_knowledge`, or a folder of them. May be repeated
    #[arg(long, value_name = "FILE|DIR")]
    knowledge: Vec<PathBuf>,
    /// The encoding of the --knowledge files, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME", requires = "knowledge")]
    knowledge_encoding: Option<Encoding>,
    /// Search by meaning too, with this model of the model server, which is sent the knowledge's text
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    embedding_model: Option<String>,
    /// Keep the embedding model's vectors in this folder, so that later runs need not make them again
    #[arg(long, value_name = "DIR", requires = "embedding_model")]
    vectors: Option<PathBuf>,
}

#[derive(Default)]
pub struct Shelf {
    holdings: Holdings,
    folder: Option<PathBuf>,
    /// How many tenths of the embedding have been announced.
    tenths: Cell<Option<u64>>,
}

impl Shelf {
    pub fn embedding_model(&self) -> Option<String> {
        self.holdings.embedding_model.clone()
    }
}

impl KnowledgeArgs {
    pub fn read(&self) -> Result<Shelf, Failure> {
        let mut files = Vec::new();
        for path in &self.knowledge {
            for (name, path) in files_at(path)? {
                let bytes = input::read(&path).map_err(|error| Failure::unreadable(&path, error))?;
                let encoding = self.knowledge_encoding.unwrap_or_default();
                let source = block_on(Source::of_file_in(&name, &bytes, encoding, async |bytes| read_pdf(bytes)));
                let source = source.map_err(|cause| match cause {
                    SourceError::NotText(_) => {
                        Failure::usage(format!("{cause} Or name its encoding with --knowledge-encoding."))
                    }
                    _ => Failure::usage(cause),
                })?;
                if let Some(caveat) = source.caveat() {
                    note(&caveat);
                }
                files.push(source);
            }
        }
        let holdings = Holdings { files, embedding_model: self.embedding_model.clone() };
        Ok(Shelf { holdings, folder: self.vectors.clone(), tenths: Cell::default() })
    }

    /// Embeds before the run, so that no step's time limit has to cover that, and a failure leaves nothing half done.
    pub async fn prepare(&self, host: &dyn Host, document: &Document) -> Result<(), Failure> {
        if !is_searched(document) {
            if !self.knowledge.is_empty() {
                note("No step of this workflow calls `search_knowledge`, so --knowledge has no effect.");
            }
            return Ok(());
        }
        let origin = host.model().and_then(|server| server.origin().ok());
        note(&knowledge::notice(self.embedding_model.as_deref().zip(origin.as_deref())));
        if self.embedding_model.is_some() {
            let found = knowledge::search(host, document, knowledge::PROBE, 1).await.map_err(Failure::failed)?;
            note(&format!("Ready to search {}.", count(found.among as usize, "passage")));
        }
        Ok(())
    }

    /// For a server, whose first calls would otherwise all wait for the index, each within its time limit.
    pub async fn index_ahead(&self, host: &dyn Host, document: &Document) {
        if self.embedding_model.is_none() && is_searched(document) {
            // A failure comes again at the step that searches, which reports it.
            _ = knowledge::search(host, document, knowledge::PROBE, 1).await;
        }
    }
}

/// The reader is a library that faces any bytes, so a panic in it is the file's failure and not the program's.
fn read_pdf(bytes: &[u8]) -> Result<String, PdfError> {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let read = panic::catch_unwind(|| planwire_pdf::read(bytes.to_vec()));
    panic::set_hook(hook);
    read.unwrap_or(Err(PdfError::Crashed))
}

/// Each under its name as a source, which for a folder's files is the path within it.
fn files_at(root: &Path) -> Result<Vec<(String, PathBuf)>, Failure> {
    let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    if !root.is_dir() {
        return Ok(vec![(name_of(root), root.to_owned())]);
    }
    let (mut files, mut folders, mut others) = (Vec::new(), vec![(String::new(), root.to_owned())], 0);
    while let Some((within, folder)) = folders.pop() {
        for entry in fs::read_dir(&folder).map_err(|error| Failure::unreadable(&folder, error))? {
            let path = entry.map_err(|error| Failure::unreadable(&folder, error))?.path();
            let (name, ending) = (name_of(&path), path.extension().unwrap_or_default());
            if name.starts_with('.') {
                continue;
            }
            // A link to a folder could lead in a circle.
            if path.is_dir() && !path.is_symlink() {
                folders.push((format!("{within}{name}/"), path));
            } else if path.is_file()
                && ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known))
                && path.metadata().is_ok_and(|file| file.len() > 0)
            {
                files.push((format!("{within}{name}"), path));
            } else {
                others += 1;
            }
        }
    }
    if files.is_empty() {
        return Err(Failure::usage(format!("{} has no text, Markdown, HTML, CSV or PDF file.", root.display())));
    }
    if others > 0 {
        note(&format!("{}: left out {}, empty or of another kind.", root.display(), count(others, "file")));
    }
    files.sort();
    Ok(files)
}

impl Shelf {
    fn record(&self, key: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("{key}.json")))
    }
}

impl Library for Shelf {
    fn holdings(&self) -> LocalBoxFuture<'_, Result<Holdings, String>> {
        Box::pin(ready(Ok(self.holdings.clone())))
    }

    fn vectors<'a>(&'a self, key: &'a str) -> LocalBoxFuture<'a, Option<Value>> {
        Box::pin(ready(self.record(key).and_then(|path| serde_json::from_slice(&fs::read(path).ok()?).ok())))
    }

    fn keep_vectors<'a>(&'a self, key: &'a str, record: &'a Value) -> LocalBoxFuture<'a, Result<(), String>> {
        let kept = self.folder.as_ref().zip(self.record(key)).map_or(Ok(()), |(folder, path)| {
            let written = fs::create_dir_all(folder).and_then(|()| fs::write(&path, record.to_string()));
            written.map_err(|error| format!("Cannot write {}: {error}.", path.display()))
        });
        Box::pin(ready(kept))
    }

    fn embedding(&self, done: u64, total: u64) {
        let tenths = (done * 10).checked_div(total);
        if self.tenths.replace(tenths) != tenths {
            note(&format!("Embedding: {done} of {total} passages"));
        }
    }
}
