//! The library file: all that a browser keeps, less its secrets. docs/saving.md has the format.
//!
//! What was stored travels as the text that it was, so a record may change its shape without a new format here.

mod arriving;
mod masking;

use planwire_connect::provider::ModelSettings;
use planwire_document::http::SecretName;
use planwire_language::json::read_value;
use planwire_value::text::decode;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::arriving::{is_well_known, name_beside, source_beside};
pub use self::masking::Exposure;
use crate::LoadError;

/// Format 1 held only each workflow's time and document.
const FORMAT: u64 = 2;
pub const MAX_BYTES: usize = 256 * 1024 * 1024;
const DAMAGED: &str = "This library file is damaged or cut short. Export it again.";

#[derive(Debug, thiserror::Error)]
pub enum LibraryFileError {
    #[error("A library file may hold up to 256 MB.")]
    TooLarge,
    #[error("{DAMAGED} {0}")]
    Damaged(#[from] LoadError),
    #[error("{DAMAGED} (`{0}`)")]
    Misshapen(#[from] serde_json::Error),
    #[error("This library file is from a newer Planwire. Update Planwire to open it.")]
    Newer,
}

#[derive(Serialize, Deserialize)]
pub struct LibraryFile {
    planwire_library: u64,
    pub workflows: Vec<Workflow>,
    /// Each source, as a document's text.
    #[serde(default)]
    pub catalog: Vec<String>,
    #[serde(default)]
    pub settings: Vec<Kept>,
    pub model: Option<Model>,
    /// Those that had a value.
    #[serde(default)]
    pub secrets: Vec<SecretName>,
}

/// It has no id and no claim to trust: both are for the browser that takes it in to give.
#[derive(Default, Serialize, Deserialize)]
pub struct Workflow {
    pub saved_ms: f64,
    pub document: String,
    #[serde(default)]
    pub is_deleted: bool,
    /// Newest first.
    #[serde(default)]
    pub versions: Vec<Version>,
    /// Newest first.
    #[serde(default)]
    pub runs: Vec<Run>,
    #[serde(default)]
    pub kept: Vec<Kept>,
}

#[derive(Serialize, Deserialize)]
pub struct Version {
    pub saved_ms: f64,
    pub title: String,
    pub steps: usize,
    pub document: String,
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    /// Its row in the list of past runs.
    pub summary: Value,
    pub text: String,
}

/// One record of one of the browser's stores.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Kept {
    pub store: String,
    /// The rest of its key, after the workflow's id: a text, a number or nothing.
    pub name: Value,
    pub text: String,
}

#[derive(Serialize, Deserialize)]
pub struct Model {
    pub settings: ModelSettings,
    pub had_key: bool,
    pub preferences: Value,
}

impl Model {
    /// An address's query may be a key, so that stays behind as well.
    pub fn without_key(settings: &ModelSettings, preferences: Value) -> Self {
        let url = settings.url.split(['?', '#']).next().unwrap_or_default().to_owned();
        let had_key = settings.api_key.is_some() || settings.url.contains('?');
        Self { settings: ModelSettings { url, api_key: None, ..settings.clone() }, had_key, preferences }
    }

    /// Keys aside.
    pub fn is_same_as(&self, settings: Option<&ModelSettings>) -> bool {
        settings.is_some_and(|settings| Self::without_key(settings, Value::Null).settings == self.settings)
    }
}

/// Judges by the first key, so that it works on the start of a file.
pub fn is_library_file(bytes: &[u8]) -> bool {
    let start = br#"{"planwire_library""#;
    bytes.iter().filter(|byte| byte.is_ascii_graphic()).take(start.len()).eq(start)
}

impl LibraryFile {
    pub fn of(workflows: Vec<Workflow>) -> Self {
        let (catalog, settings, secrets) = Default::default();
        Self { planwire_library: FORMAT, workflows, catalog, settings, model: None, secrets }
    }

    pub fn read(bytes: &[u8]) -> Result<Self, LibraryFileError> {
        if bytes.len() > MAX_BYTES {
            return Err(LibraryFileError::TooLarge);
        }
        let json = read_value(&decode(bytes).ok_or(LoadError::NotText)?).map_err(LoadError::from)?;
        if json["planwire_library"].as_u64().is_some_and(|format| format > FORMAT) {
            return Err(LibraryFileError::Newer);
        }
        Ok(Self { planwire_library: FORMAT, ..serde_json::from_value(json)? })
    }

    /// It refuses to write what [`Self::read`] would refuse.
    pub fn to_text(&self) -> Result<String, LibraryFileError> {
        let text = serde_json::to_string_pretty(self)? + "\n";
        if text.len() > MAX_BYTES { Err(LibraryFileError::TooLarge) } else { Ok(text) }
    }
}

impl Workflow {
    fn texts_mut(&mut self) -> Vec<&mut String> {
        let mut texts = vec![&mut self.document];
        texts.extend(self.versions.iter_mut().flat_map(|version| [&mut version.title, &mut version.document]));
        texts.extend(self.runs.iter_mut().map(|run| &mut run.text));
        texts.extend(self.kept.iter_mut().map(|kept| &mut kept.text));
        texts
    }
}
