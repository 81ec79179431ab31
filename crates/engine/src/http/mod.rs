//! The `http` binding: arguments to a request, and a response to a value.

mod binary;
mod binding;
mod body;
mod fixed;
mod layout;
mod mask;
mod next_link;
mod parameter;
mod request;
mod response;
mod secrets;

pub use binary::Binary;
pub use binding::Binding;
pub(crate) use layout::Layout;
pub use mask::Mask;
pub(crate) use next_link::{HIDDEN_LINK, link_from, link_to, next_link};
pub(crate) use parameter::is_open_header;
pub use request::ShownRequest;
pub use response::{ShownResponse, read_response};
pub(crate) use response::{quote, read_page};
pub use secrets::{SecretName, Secrets};
pub use url::Url;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// `text` as data in any part of a URL.
pub(crate) fn percent_encoded(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

/// A string as it is, and any other value as compact JSON.
pub fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
