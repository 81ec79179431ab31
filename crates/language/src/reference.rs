//! `source: STEP.output.field` references, and the strings that hold them.

use std::{fmt, ops::Range};

use planwire_value::Path;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Which of a step's results a reference reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    Output,
    Status,
    Headers,
    Error,
}

impl Channel {
    pub const ALL: [Self; 4] = [Self::Output, Self::Status, Self::Headers, Self::Error];

    pub fn word(self) -> &'static str {
        match self {
            Self::Output => "output",
            Self::Status => "status",
            Self::Headers => "headers",
            Self::Error => "error",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Reference {
    pub step: String,
    pub channel: Channel,
    pub path: Path,
}

impl Reference {
    pub fn output(step: &str, path: Path) -> Self {
        Self { step: step.to_owned(), channel: Channel::Output, path }
    }

    /// The reference as it is written in a document, with `source:` in front.
    pub fn source(&self) -> String {
        format!("source: {self}")
    }
}

/// The reference without `source:`, as messages name it.
impl fmt::Display for Reference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}", self.step, self.channel.word())?;
        self.path.0.iter().try_for_each(|segment| write!(out, "{segment}"))
    }
}

/// One way to fill a slot. Spans are byte ranges in the parsed string.
#[derive(Debug, Clone, PartialEq)]
pub enum Alternative {
    Reference { reference: Reference, span: Range<usize> },
    Literal { value: Value, span: Range<usize> },
}

impl Alternative {
    pub fn reference(&self) -> Option<&Reference> {
        match self {
            Self::Reference { reference, .. } => Some(reference),
            Self::Literal { .. } => None,
        }
    }

    pub fn span(&self) -> Range<usize> {
        let (Self::Reference { span, .. } | Self::Literal { span, .. }) = self;
        span.clone()
    }
}
