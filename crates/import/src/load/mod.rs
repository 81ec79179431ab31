//! The one loader for files, pasted text, links and storage.
//!
//! Bytes become text, text (JSON, Python or YAML) becomes a value, that is recognised as a [`Source`], and that becomes a document.

mod flow;
mod program;
mod source;

use planwire_document::Document;
use planwire_document::link;
use planwire_language::fence::is_json;

pub use self::flow::{Flow, IMPORT_NOTES, import_notes};
pub use self::program::Program;
pub use self::source::Source;
use crate::read::{decode, fenced, read_json, yaml};
use crate::{ImportError, Imported, LoadError, Options, WithWays, importers};

/// Fetches what reading `bytes` needs. In the page, this comes before the functions below for text from outside.
pub async fn prepare(bytes: &[u8]) -> Result<(), LoadError> {
    let holds_yaml =
        |text: &str| !is_json(text) && (yaml::is_yaml(text) || fenced(text).is_some_and(|(_, block)| !is_json(block)));
    let is_flow = || matches!(identify(bytes, &Options::default()), Ok(Identified::Flow(_) | Identified::Program(_)));
    if !planwire_on_demand::is_ready()
        && decode(bytes).is_ok_and(|text| holds_yaml(&text) || importers::recognises(&text) || is_flow())
    {
        planwire_on_demand::fetch().await?;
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
        other => other.into_document(None).map(Source::Document),
    }
}

/// What [`identify`] finds.
#[non_exhaustive]
pub enum Identified {
    Source(Source),
    /// How its references are written depends on the tools that it finds, so it is not converted yet.
    Flow(Flow),
    Program(Program),
}

impl Identified {
    pub fn into_document(self, catalog: Option<&Document>) -> Result<Document, LoadError> {
        match self {
            Self::Source(source) => source.into_document(catalog),
            Self::Program(program) => program.into_document(catalog).map(|(document, _)| document),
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
    if let Some(outcome) = importers::from_text(&text, options) {
        return imported(outcome);
    }
    let is_data = is_json(&text) || fenced(&text).is_some() || link::unpack(&text).is_some();
    if let Some(program) = Program::in_text(&text).filter(|_| !is_data) {
        return Ok((Identified::Program(program), Vec::new()));
    }
    if let Some(flow) = Flow::in_yaml(&text) {
        return Ok((Identified::Flow(flow), Vec::new()));
    }
    let json = read_json(bytes)?;
    if !source::is_workflow(&json) {
        if let Some(flow) = Flow::in_json(&json) {
            return Ok((Identified::Flow(flow), Vec::new()));
        }
        if let Some(outcome) = importers::from_json(&json, options, auth) {
            return imported(outcome);
        }
    }
    Ok((Identified::Source(Source::recognise(json)?), Vec::new()))
}

fn imported(outcome: Result<WithWays<Imported>, ImportError>) -> Result<WithWays<Identified>, LoadError> {
    let (imported, ways) = outcome.map_err(|error| LoadError::Import(error.to_string()))?;
    Ok((Identified::Source(Source::Imported(imported)), ways))
}
