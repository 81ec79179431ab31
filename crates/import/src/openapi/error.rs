//! What can be wrong with a description.

use planwire_value::limits::MAX_DEPTH;
use serde::{Deserialize, Serialize};

use super::MOST_ENDLESS;
use crate::imported::BaseUrlError;

/// Why the whole import fails, or an operation or a part of one is left out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum OpenApiError {
    #[error("No operation could be imported. {what}: {reason}")]
    NoneImported { what: String, reason: String },
    #[error("This OpenAPI document has no operations under `paths`.")]
    NoOperations,
    #[error("Over {MOST_ENDLESS} operations have faulty schemas. {what}: {reason}")]
    ManyFaulty { what: String, reason: String },
    #[error("This description's `$ref`s expand past the limit of 64 MB. Import a part of it.")]
    TooLarge,
    #[error("This API has no way to authenticate named `{unknown}` that Planwire can send. {offer}")]
    NoSuchWay { unknown: String, offer: String },
    #[error("`{one_name}` and `{other_name}` go in the same header. Choose one of them.")]
    SameHeader { one_name: String, other_name: String },
    #[error("The security scheme `{name}` {why}. The tools that need it send no credentials.")]
    Scheme { name: String, why: String },
    #[error("This is OpenAPI version `{0}`. Planwire imports 2.0, 3.0 and 3.1.")]
    Version(String),
    #[error("The `$ref` to `{0}` is in another file. Bundle the description into one.")]
    OtherFile(String),
    #[error("The `$ref` to `{0}` leads to nothing.")]
    Dangling(String),
    #[error("Its `$ref`s go round in a circle, or chain past the limit of {MAX_DEPTH}.")]
    Circular,
    #[error("It needs a body, and {0}.")]
    BodyNotAllowed(String),
    #[error("The `$ref`s of its whole body go round in a circle, so nothing says what to send.")]
    CircularBody,
    #[error("Its body is {0}, which Planwire cannot write.")]
    MediaType(String),
    #[error("{0} Give a base URL with the API's whole path.")]
    Server(String),
    #[error("A browser does not let a page send a TRACE request.")]
    Trace,
    #[error("It is not written out as an operation. If it is in another file, bundle them into one.")]
    NotWritten,
    #[error("It needs the {place} `{name}`, which a browser does not let a page set.")]
    Forbidden { place: String, name: String },
    #[error("Its path has a `{{` that does not enclose a name.")]
    Brace,
    #[error("It lacks `name` or `in`.")]
    Unnamed,
    #[error("`{name}` is in `{place}`, which is none of {known}.")]
    Place { name: String, place: String, known: String },
    /// The binding that it would get is faulty.
    #[error("{0}")]
    Binding(String),
    #[error(transparent)]
    Base(#[from] BaseUrlError),
}
