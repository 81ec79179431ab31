//! The one loader for files, pasted text, links and storage.
//!
//! Bytes become text, text (JSON, Python or YAML) becomes a value, that is recognised as a [`Source`], and that becomes a document.

mod flow;
pub(crate) mod json;
mod python;
mod source;
mod unreadable_keywords;
mod wide_numbers;
mod yaml;

use serde_json::Value;

pub use flow::{Flow, IMPORT_NOTES, import_notes};
pub use source::Source;

use crate::{
    document::{Document, DocumentError},
    formats,
    import::{self, ImportError, Imported, Options, WithWays},
    limits::MAX_BYTES,
    link::{self, LinkError},
};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    #[error("This is over the limit of 32 MB.")]
    TooLarge,
    #[error("This nests lists and objects too deeply; the limit is 128 levels.")]
    TooDeep,
    #[error("This is not UTF-8 text. Save it as UTF-8, and open it again.")]
    NotText,
    #[error("This is empty.")]
    Empty,
    #[error("The JSON is broken at line {line}, column {column}: {cause}.")]
    Syntax { line: usize, column: usize, cause: String },
    #[error("The YAML is broken at line {line}, column {column}: {cause}.")]
    YamlSyntax { line: usize, column: usize, cause: String },
    #[error("The YAML's aliases expand past the limit of 1,000,000 values or 32 MB.")]
    EndlessAliases,
    /// The part of the page that reads YAML and imports tools is not there, and why.
    #[error("{0}")]
    Unavailable(String),
    /// A description of an API, or another program's workflow, that cannot be imported, and why.
    #[error("{0}")]
    Import(String),
    #[error(
        "This is not a workflow. Planwire opens its own files and links, lists of steps, tools or functions, \
         OpenAPI documents, cURL commands, and the workflows of Agentflow and Aglet."
    )]
    Unrecognised,
    #[error("This holds several lists of steps, such as `{0}` and `{1}`. Open one of them at a time.")]
    SeveralLists(String, String),
    #[error(transparent)]
    Link(#[from] LinkError),
    #[error(transparent)]
    Document(#[from] DocumentError),
}

/// Fetches what reading `bytes` needs. In the page, this comes before the functions below for text from outside.
pub async fn prepare(bytes: &[u8]) -> Result<(), LoadError> {
    let holds_yaml =
        |text: &str| !is_json(text) && (yaml::is_yaml(text) || fenced(text).is_some_and(|(_, block)| !is_json(block)));
    let is_flow = || matches!(identify(bytes, &Options::default()), Ok(Identified::Flow(_)));
    if !formats::is_ready()
        && decode(bytes).is_ok_and(|text| holds_yaml(&text) || import::recognises(&text) || is_flow())
    {
        formats::fetch().await.map_err(LoadError::Unavailable)?;
    }
    Ok(())
}

/// Opens any supported format. `catalog` supplies the tools, definitions and schemas that the workflow lacks.
pub fn load(bytes: &[u8], catalog: Option<&Document>) -> Result<Document, LoadError> {
    identify(bytes, &Options::default())?.into_document(catalog)
}

/// The first half of [`load`], for callers that choose a catalog by what they were given.
pub fn read(bytes: &[u8]) -> Result<Source, LoadError> {
    read_with(bytes, &Options::default())
}

/// As [`read`], with what importing a description of an API may need to be told.
pub fn read_with(bytes: &[u8], options: &Options) -> Result<Source, LoadError> {
    match identify(bytes, options)? {
        Identified::Source(source) => Ok(source),
        Identified::Flow(flow) => flow.into_document(&[]).map(Source::Document),
    }
}

/// What [`identify`] finds.
#[non_exhaustive]
pub enum Identified {
    Source(Source),
    /// How its references are written depends on the tools that it finds, so it is not converted yet.
    Flow(Flow),
}

impl Identified {
    pub fn into_document(self, catalog: Option<&Document>) -> Result<Document, LoadError> {
        match self {
            Self::Source(source) => source.into_document(catalog),
            Self::Flow(flow) => flow.into_document(catalog.map_or(&[], std::slice::from_ref)),
        }
    }
}

/// As [`read_with`], for callers that have tools to offer to another program's workflow.
pub fn identify(bytes: &[u8], options: &Options) -> Result<Identified, LoadError> {
    identify_as(bytes, options, None).map(|(identified, _)| identified)
}

/// As [`identify`], with the choice of [`import::import_as`] for a description of an API.
pub fn identify_as(bytes: &[u8], options: &Options, auth: Option<&str>) -> Result<WithWays<Identified>, LoadError> {
    let text = decode(bytes)?;
    if let Some(outcome) = import::from_text(&text, options) {
        return imported(outcome);
    }
    if let Some(flow) = Flow::in_yaml(&text) {
        return Ok((Identified::Flow(flow), Vec::new()));
    }
    let json = read_json(bytes)?;
    if !source::is_workflow(&json) {
        if let Some(flow) = Flow::in_json(&json) {
            return Ok((Identified::Flow(flow), Vec::new()));
        }
        if let Some(outcome) = import::from_json(&json, options, auth) {
            return imported(outcome);
        }
    }
    Ok((Identified::Source(Source::recognise(json)?), Vec::new()))
}

fn imported(outcome: Result<WithWays<Imported>, ImportError>) -> Result<WithWays<Identified>, LoadError> {
    let (imported, ways) = outcome.map_err(|error| LoadError::Import(error.to_string()))?;
    Ok((Identified::Source(Source::Imported(imported)), ways))
}

/// The JSON that `bytes` hold: as it stands, as YAML, in a Markdown fence, or in a share link.
pub fn read_json(bytes: &[u8]) -> Result<Value, LoadError> {
    let text = decode(bytes)?;
    if text.trim().is_empty() {
        return Err(LoadError::Empty);
    }
    if is_json(&text) {
        // In a description, such a number is one keyword's fault. In a workflow it would be wrong data.
        let description = || json::strictly(&wide_numbers::quoted(&text)?).ok().filter(import::is_openapi);
        return json::parse(&text, 0).or_else(|error| description().ok_or(error));
    }
    if yaml::is_yaml(&text) {
        return yaml::parse(&text, 0).or_else(|error| unreadable_keywords::read_without(&text, &error).ok_or(error));
    }
    if let Some((lines_before, block)) = fenced(&text) {
        return if is_json(block) { json::parse(block, lines_before) } else { yaml::parse(block, lines_before) };
    }
    match link::unpack(&text) {
        Some(unpacked) => json::parse(&decode(&unpacked?)?, 0),
        // JSON behind a comment or a title is better told by its place than called unknown.
        None if text.trim_end().ends_with(['}', ']']) => json::parse(&text, 0),
        None => Err(LoadError::Unrecognised),
    }
}

/// A value that a person or a model wrote: JSON, or what Python prints, bare or in a Markdown fence. It needs no
/// [`prepare`].
pub fn read_value(text: &str) -> Result<Value, LoadError> {
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Err(LoadError::Empty);
    }
    let (lines_before, text) = if is_json(text) { None } else { fenced(text) }.unwrap_or((0, text));
    json::parse(text, lines_before)
}

pub fn decode(bytes: &[u8]) -> Result<std::borrow::Cow<'_, str>, LoadError> {
    if bytes.len() > MAX_BYTES {
        return Err(LoadError::TooLarge);
    }
    crate::text::decode(bytes).ok_or(LoadError::NotText)
}

fn is_json(text: &str) -> bool {
    let text = text.trim_start();
    // Prose can start with a bracket too, as a Markdown link and a mail's subject do.
    let label = text.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    let is_prose = label.is_some_and(|(label, rest)| !label.contains(['[', '{', '"']) && !rest.trim().is_empty());
    text.starts_with(['{', '[']) && !is_prose
        || text.strip_prefix('(').is_some_and(|it| it.trim_start().starts_with('{'))
}

pub(crate) fn is_fence(line: &str) -> bool {
    line.starts_with("```") || line.starts_with("~~~")
}

/// The first fenced block that looks like JSON or YAML, and the number of lines before it.
fn fenced(text: &str) -> Option<(usize, &str)> {
    // JSON strings hold no line breaks, so a line that starts with a fence is never inside one.
    let mut opened: Option<(usize, usize)> = None;
    let mut offset = 0;
    let block = |(lines_before, start): (usize, usize), end: usize| {
        let body = text.get(start..end)?;
        (is_json(body) || yaml::is_yaml(body) || flow::is_aglet(body)).then_some((lines_before, body))
    };
    for (index, line) in text.split_inclusive('\n').enumerate() {
        if is_fence(line.trim_start()) {
            match opened.take().map(|opened| block(opened, offset)) {
                Some(Some(found)) => return Some(found),
                Some(None) => {}
                None => opened = Some((index + 1, offset + line.len())),
            }
        }
        offset += line.len();
    }
    block(opened?, text.len())
}
