//! Descriptions of APIs, in other people's formats, as tools.

mod auth;
pub(crate) mod curl;
mod functions;
mod on_demand;
mod openapi;

use std::fmt;

use serde_json::{Map, Value};
use url::Url;

pub use self::{
    auth::{AND, AuthWay, Credential},
    on_demand::serve,
};
use crate::{
    limits::MAX_BYTES,
    load::{self, LoadError},
};

/// The extension in which the loader tells the OpenAPI importer what it could not read of a description.
pub(crate) const READING_NOTES: &str = "x-planwire-reading-notes";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Options {
    /// Where the API is. It is the user's choice, and wins over what the description says.
    pub base_url: Option<String>,
    /// Where the description was fetched from, which its relative servers are relative to.
    pub source_url: Option<String>,
}

impl Options {
    fn base(&self) -> Result<Option<Url>, String> {
        let Some(text) = self.base_url.as_deref().filter(|text| !text.trim().is_empty()) else { return Ok(None) };
        let mut url = web_address(text).ok_or("The base URL should begin with http:// or https://.")?;
        if url.query().is_some() || !url.username().is_empty() || url.password().is_some() {
            return Err("The base URL should have no query, user name or password. Keep keys in secrets.".into());
        }
        url.set_fragment(None);
        Ok(Some(url))
    }
}

fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Imported {
    pub title: String,
    pub tools: Vec<Value>,
    /// The schemas that the tools share, as `planwire:definitions/NAME`.
    pub definitions: Map<String, Value>,
    pub skipped: Vec<Skipped>,
    /// Sentences about what was imported only in part, or needs the user's attention.
    pub notes: Vec<String>,
    /// Whether some tool's URL is still relative. Import again with a `base_url` to settle it.
    pub needs_base_url: bool,
    pub secrets: Vec<LiftedSecret>,
}

/// Something that did not become a tool.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Skipped {
    pub what: String,
    pub reason: String,
}

/// A credential found in the text. The tools name it, and never hold its value.
#[derive(Clone, PartialEq, Eq)]
pub struct LiftedSecret {
    pub name: String,
    pub origin: String,
    pub value: String,
}

impl fmt::Debug for LiftedSecret {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}@{}", self.name, self.origin)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ImportError {
    #[error("This describes no tools. Planwire imports OpenAPI documents, cURL commands and lists of functions.")]
    Unrecognised,
    /// The format is known, but this text cannot be imported. It holds sentences that say why, and what to do.
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Unreadable(LoadError),
}

/// Imports `text`, whichever of the formats it is in. In the page, [`load::prepare`] comes first.
pub fn import(text: &str, options: &Options) -> Result<Imported, ImportError> {
    import_as(text, options, None).map(|(imported, _)| imported)
}

/// An import, with the ways to authenticate that its description offers.
pub type WithWays<T> = (T, Vec<AuthWay>);

/// As [`import`]. `auth` names the way to authenticate, or several joined by [`AND`], for the operations that offer it.
pub fn import_as(text: &str, options: &Options, auth: Option<&str>) -> Result<WithWays<Imported>, ImportError> {
    from_text(text, options).unwrap_or_else(|| match load::read_json(text.as_bytes()) {
        Ok(json) => from_json(&json, options, auth).unwrap_or(Err(ImportError::Unrecognised)),
        Err(LoadError::Unrecognised) => Err(ImportError::Unrecognised),
        Err(error) => Err(ImportError::Unreadable(error)),
    })
}

/// The formats that are neither JSON nor YAML. `None` if `text` is in none of them.
pub(crate) fn from_text(text: &str, options: &Options) -> Option<Result<WithWays<Imported>, ImportError>> {
    curl::recognises(text).then(|| match text.len() > MAX_BYTES {
        true => Err(ImportError::Unreadable(LoadError::TooLarge)),
        false => on_demand::run(on_demand::CURL, &text.into(), options, None).map_err(ImportError::Invalid),
    })
}

/// The formats written as JSON or YAML. `None` if `json` is in none of them.
pub(crate) fn from_json(
    json: &Value,
    options: &Options,
    auth: Option<&str>,
) -> Option<Result<WithWays<Imported>, ImportError>> {
    Some(on_demand::run(importer_of(json)?, json, options, auth).map_err(ImportError::Invalid))
}

/// Whether reading `text` runs an importer.
pub(crate) fn recognises(text: &str) -> bool {
    curl::recognises(text) || load::read_json(text.as_bytes()).is_ok_and(|json| importer_of(&json).is_some())
}

pub(crate) fn is_openapi(json: &Value) -> bool {
    openapi::version(json).is_some()
}

fn importer_of(json: &Value) -> Option<&'static str> {
    if is_openapi(json) { Some(on_demand::OPENAPI) } else { functions::list(json).map(|_| on_demand::FUNCTIONS) }
}
