//! The texts and files of a form, from either of its two encodings.

use axum::body::Bytes;
use axum::http::HeaderMap;
use mime::Mime;
use percent_encoding::percent_decode;
use planwire_value::binary::Binary;
use planwire_value::encoding::Encoding;
use serde_json::Value;

use crate::door::headers::text;
use crate::door::refusal::{Cause, Refusal};

const MOST_PARTS: usize = 10_000;

pub enum Part {
    Text(String),
    File(Upload),
}

pub struct Upload {
    pub name: Option<String>,
    pub media: Option<Mime>,
    pub bytes: Bytes,
}

impl Upload {
    /// As steps take a file. It always has a name.
    pub fn value(&self) -> Value {
        let mut file = Binary::named(self.name.as_deref().unwrap_or_default(), &self.bytes);
        // Clients send this type for whatever they do not know, and then the name's ending tells more.
        if let Some(media) = self.media.as_ref().filter(|media| **media != mime::APPLICATION_OCTET_STREAM) {
            file["content_type"] = media.essence_str().into();
        }
        if let Some(name) = Binary::within(&file).map(|file| file.name_or("upload")) {
            Binary::set_name(&mut file, &name);
        }
        file
    }

    pub fn is_said_to_be_text(&self) -> bool {
        let is_xml = |media: &Mime| media.subtype() == mime::XML || media.suffix() == Some(mime::XML);
        self.media.as_ref().is_none_or(|media| media.type_() == mime::TEXT || is_xml(media))
    }

    pub fn text(&self, field: &str) -> Result<String, Refusal> {
        let encoding = charset_of(self.media.as_ref())?.unwrap_or_else(|| Encoding::of_file(&self.bytes));
        decoded(&self.bytes, encoding, field)
    }
}

pub fn charset_of(media: Option<&Mime>) -> Result<Option<Encoding>, Refusal> {
    let named = media.and_then(|media| media.get_param(mime::CHARSET)).map(|name| name.as_str().parse::<Encoding>());
    named.transpose().map_err(|unknown| Cause::UnsupportedType.saying(unknown.to_string()))
}

/// Of a `Content-Disposition` header, whose parameters are written as those of a media type.
pub fn filename_in(disposition: &str) -> Option<String> {
    let media: Mime = format!("file/{disposition}").parse().ok()?;
    Some(media.get_param("filename")?.as_str().to_owned())
}

pub fn url_decoded(encoded: &[u8]) -> Vec<u8> {
    let spaced: Vec<u8> = encoded.iter().map(|byte| if *byte == b'+' { b' ' } else { *byte }).collect();
    percent_decode(&spaced).collect()
}

/// The `url` crate would silently replace what is not UTF-8.
pub fn of_url_encoded(bytes: &[u8], encoding: Encoding) -> Result<Vec<(String, Part)>, Refusal> {
    let mut parts = Vec::new();
    for pair in bytes.trim_ascii().split(|byte| *byte == b'&').filter(|pair| !pair.is_empty()) {
        let mut halves = pair.splitn(2, |byte| *byte == b'=').map(url_decoded);
        let name = halves.next().unwrap_or_default();
        let name = decoded(&name, encoding, &String::from_utf8_lossy(&name))?;
        let text = decoded(&halves.next().unwrap_or_default(), encoding, &name)?;
        add(&mut parts, name, Part::Text(text))?;
    }
    Ok(parts)
}

pub async fn of_multipart(headers: &HeaderMap, bytes: &Bytes) -> Result<Vec<(String, Part)>, Refusal> {
    let broken = |error: multer::Error| Cause::Unreadable.saying(format!("The multipart body is broken: {error}."));
    let boundary = multer::parse_boundary(text(headers, "content-type").unwrap_or_default()).map_err(broken)?;
    let chunks = futures::stream::iter([Ok::<_, std::convert::Infallible>(bytes.clone())]);
    let (mut reader, mut parts) = (multer::Multipart::new(chunks, boundary), Vec::new());
    while let Some(field) = reader.next_field().await.map_err(broken)? {
        let name = field.name().unwrap_or("file").to_owned();
        let (filename, media) = (field.file_name().map(str::to_owned), field.content_type().cloned());
        let upload = Upload { name: filename, media, bytes: field.bytes().await.map_err(broken)? };
        let is_json = upload.media.as_ref().is_some_and(|media| media.subtype() == mime::JSON);
        let part = match upload.name.as_deref() {
            // A browser sends this for a control in which no file was chosen.
            Some("") if upload.bytes.is_empty() => continue,
            None if is_json || upload.is_said_to_be_text() => Part::Text(upload.text(&name)?),
            _ => Part::File(upload),
        };
        add(&mut parts, name, part)?;
    }
    Ok(parts)
}

fn add(parts: &mut Vec<(String, Part)>, name: String, part: Part) -> Result<(), Refusal> {
    if parts.len() == MOST_PARTS {
        return Err(Cause::TooLarge.saying("This form has more than 10,000 fields."));
    }
    parts.push((name, part));
    Ok(())
}

fn decoded(bytes: &[u8], encoding: Encoding, field: &str) -> Result<String, Refusal> {
    encoding.decode(bytes).map(String::from).map_err(|cause| {
        Cause::Unreadable.at(field, &format!("cannot be read: {cause}. Name its `charset` in `Content-Type`"))
    })
}
