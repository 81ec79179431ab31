//! Bytes to text. A page leaves this to the browser, which spares it 0.1 MB of tables for East Asian charsets.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

/// The text, the encoding that it was read in, and whether some bytes did not belong. A byte order mark overrides
/// `assumed`.
pub fn decode_as<'a>(assumed: &'static Encoding, bytes: &'a [u8]) -> (Cow<'a, str>, &'static Encoding, bool) {
    #[cfg(not(target_arch = "wasm32"))]
    return assumed.decode(bytes);
    #[cfg(target_arch = "wasm32")]
    {
        let encoding = Encoding::for_bom(bytes).map_or(assumed, |(marked, _)| marked);
        let (text, is_malformed) = crate::formats::decode(encoding.name(), bytes);
        (text.into(), encoding, is_malformed)
    }
}

/// A file's text: UTF-8, or UTF-16 with a byte order mark.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, is_malformed) = decode_as(UTF_8, bytes);
    (!is_malformed).then_some(text)
}
