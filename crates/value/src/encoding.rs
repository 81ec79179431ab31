//! The character encoding that a user names for a file.

use std::{borrow::Cow, str::FromStr};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "`{0}` is not among the encodings that can be read. Use a name such as `utf-8`, `windows-1252`, `shift_jis` or `utf-16le`."
)]
pub struct UnknownEncoding(String);

/// A clause that names the encoding which the bytes are not in.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("it is not {0} text")]
pub struct NotText(&'static str);

impl Default for Encoding {
    fn default() -> Self {
        Self(encoding_rs::UTF_8)
    }
}

impl FromStr for Encoding {
    type Err = UnknownEncoding;

    /// The names of the WHATWG's Encoding Standard, also as Python spells them: `latin-1`, `utf_8_sig`, `cp932`.
    fn from_str(name: &str) -> Result<Self, UnknownEncoding> {
        let dashed = name.to_lowercase().replace(['_', ' '], "-");
        let dashed = dashed.trim_end_matches("-sig");
        let joined = dashed.replace('-', "");
        let code_page = match joined.trim_start_matches("cp").trim_start_matches("windows") {
            "874" => "windows-874",
            "932" => "shift_jis",
            "936" => "gbk",
            "949" => "euc-kr",
            "950" => "big5",
            _ => &joined,
        };
        let spellings = [name, dashed, code_page, &dashed.replace("16-", "16")];
        let found =
            spellings.iter().find_map(|label| encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()));
        found.map(Self).ok_or_else(|| UnknownEncoding(crate::text::start_of(name, 40)))
    }
}

impl Encoding {
    /// A byte order mark overrules the choice. Most encodings take any bytes, so NUL is refused too.
    pub fn decode(self, bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
        let (text, used, is_malformed) = self.0.decode(bytes);
        if is_malformed || begins_as_binary(&text) { Err(NotText(used.name())) } else { Ok(text) }
    }
}

/// A binary file, or UTF-16 that is read as another encoding, has NUL in its first line. An export may pad later ones.
pub fn begins_as_binary(text: &str) -> bool {
    text.lines().next().is_some_and(|first| first.contains('\0'))
}

impl From<Encoding> for &'static encoding_rs::Encoding {
    fn from(encoding: Encoding) -> Self {
        encoding.0
    }
}
