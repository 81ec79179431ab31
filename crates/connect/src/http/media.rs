//! What a response's `content-type` says.

use encoding_rs::{Encoding, UTF_8};
use mime::Mime;

use crate::exchange::Response;

/// A browser joins repeated headers with commas. `Mime` refuses that, and a space before a semicolon, whole.
fn parts(response: &Response) -> impl Iterator<Item = &str> {
    let values = response.headers.iter().filter(|(name, _)| name == "content-type");
    values.flat_map(|(_, value)| value.split([';', ','])).map(str::trim)
}

/// Without its parameters.
pub(super) fn media_of(response: &Response) -> Option<Mime> {
    parts(response).next()?.parse().ok()
}

pub(super) fn charset_of(response: &Response) -> &'static Encoding {
    let named = parts(response).filter_map(|part| part.split_once('=')).find_map(|(name, label)| {
        let label = name.trim().eq_ignore_ascii_case("charset").then(|| label.trim_matches(['"', '\'', ' ']))?;
        Some(label.parse::<planwire_value::encoding::Encoding>().ok()?.into())
    });
    named.unwrap_or(UTF_8)
}

/// Formats that are files even when their bytes happen to be valid text. SVG is text.
pub(super) fn is_file_format(media: &Mime) -> bool {
    matches!(media.type_().as_str(), "image" | "audio" | "video" | "font") && media.suffix().is_none()
        || matches!(media.subtype().as_str(), "pdf" | "zip" | "gzip" | "x-tar" | "wasm" | "protobuf" | "x-protobuf")
}

/// Spreadsheets save these in the encoding of their country, and servers pass them on without naming it.
pub(super) fn is_table(media: &Mime) -> bool {
    matches!(media.subtype().as_str(), "csv" | "x-csv" | "comma-separated-values" | "tab-separated-values")
}
