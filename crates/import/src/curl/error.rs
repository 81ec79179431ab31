//! Why pasted commands cannot be imported.

use serde::{Deserialize, Serialize};

use super::{MOST_COMMANDS, lift::MOST_SECRETS};
use crate::imported::BaseUrlError;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum CurlError {
    #[error("A quote in this command is never closed. Check that all of it was copied.")]
    OpenQuote,
    #[error(
        "This command holds bytes that are not UTF-8 text. Write `@file` in place of that value, and give the content in the step."
    )]
    NotText,
    #[error("`--{0}` has no value. Check that all of the command was copied.")]
    NoValue(String),
    #[error("This cURL command has no URL. Check that all of it was copied.")]
    NoUrl,
    #[error("This command's URL should begin with http:// or https://.")]
    NotWeb,
    #[error("This command's URL is not valid: {0}.")]
    InvalidUrl(String),
    #[error("Paste from 1 to {MOST_COMMANDS} cURL commands, each starting on a line of its own.")]
    Count,
    #[error("This holds over {MOST_SECRETS} credentials. Paste less at a time.")]
    Credentials,
    #[error(transparent)]
    Base(#[from] BaseUrlError),
}
