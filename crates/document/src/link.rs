//! Share links: a whole document in the fragment of the page's address, which browsers send to no server.
//!
//! The fragment is `w`, the link format's version, a full stop, and the document as zlib in URL-safe Base64.
//! zlib's own end marker and checksum tell a cut link from a damaged one.

use base64::{
    Engine, alphabet,
    engine::{GeneralPurpose, general_purpose::NO_PAD},
};
use miniz_oxide::{
    deflate::compress_to_vec_zlib,
    inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit},
};
use percent_encoding::percent_decode_str;
use planwire_value::limits::MAX_BYTES;

use crate::Document;

const VERSION: &str = "1";
const BEST_COMPRESSION: u8 = 9;
/// Trailing bits are allowed because a link may be cut, or followed by words, at any character.
const BASE64: GeneralPurpose = GeneralPurpose::new(&alphabet::URL_SAFE, NO_PAD.with_decode_allow_trailing_bits(true));

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("This link is cut short, as chat and mail programs do to long links. Copy all of it, or ask for the file.")]
    Cut,
    #[error("This link is damaged: part of it is missing or changed. Copy it again, or ask for the file.")]
    Damaged,
    #[error("This link is in format {0}, from a newer Planwire. Update Planwire to open it.")]
    TooNew(String),
    #[error("This link unpacks to more than the limit of 32 MB.")]
    TooLarge,
}

/// The link that opens `document` in the page at `base`. A fragment that `base` already has is dropped.
pub fn create(base: &str, document: &Document) -> String {
    create_whole(base, &document.for_sharing())
}

/// As [`create`], with the tools that no step calls.
pub fn create_whole(base: &str, document: &Document) -> String {
    let page = base.split_once('#').map_or(base, |(page, _)| page);
    let mut packed = compress_to_vec_zlib(document.to_compact().as_bytes(), BEST_COMPRESSION);
    // Chat programs take a final `-` or `_` for punctuation. A spare zero byte makes the link end in a letter.
    packed.push(0);
    format!("{page}#w{VERSION}.{}", BASE64.encode(packed))
}

/// The JSON in the first share link of `text`, or `None` when `text` holds no link.
pub fn unpack(text: &str) -> Option<Result<Vec<u8>, LinkError>> {
    // Mail adds line breaks and `>` marks, and an address bar percent-encodes them.
    let is_kept = |byte: &u8| is_base64(*byte) || b"#.".contains(byte);
    let text: String = percent_decode_str(text).filter(is_kept).map(char::from).collect();
    let (version, payload) = text.split("#w").skip(1).find_map(|fragment| {
        let (version, payload) = fragment.split_once('.').unwrap_or((fragment, ""));
        (!version.is_empty() && version.bytes().all(|byte| byte.is_ascii_digit())).then_some((version, payload))
    })?;
    Some(if version == VERSION { inflate(payload) } else { Err(LinkError::TooNew(version.to_owned())) })
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_'
}

fn inflate(payload: &str) -> Result<Vec<u8>, LinkError> {
    let mut letters: Vec<u8> = payload.bytes().take_while(|byte| is_base64(*byte)).collect();
    // One letter alone does not make a byte.
    if letters.len() % 4 == 1 {
        letters.pop();
    }
    let packed = BASE64.decode(letters).map_err(|_| LinkError::Damaged)?;
    decompress_to_vec_zlib_with_limit(&packed, MAX_BYTES).map_err(|error| match error.status {
        TINFLStatus::FailedCannotMakeProgress | TINFLStatus::NeedsMoreInput => LinkError::Cut,
        TINFLStatus::HasMoreOutput => LinkError::TooLarge,
        _ => LinkError::Damaged,
    })
}
