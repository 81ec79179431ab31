//! A request's body as a run's input.

pub mod fields;
mod parts;
pub mod typing;

use axum::body::Bytes;
use axum::http::HeaderMap;
use mime::Mime;
use planwire_language::json;
use planwire_value::encoding::Encoding;
use planwire_value::schema::{Field, Kind, Schema};
use serde_json::{Value, json};

use self::fields::Node;
pub use self::parts::{Part, Upload, url_decoded};
use self::typing::is_file;
use super::headers::text;
use super::refusal::{Cause, Refusal};

/// In memory a value takes some forty times the two bytes that JSON needs for it.
const MOST_VALUES: usize = 500_000;

pub struct Payload<'a> {
    headers: &'a HeaderMap,
    bytes: &'a Bytes,
    media: Option<Mime>,
}

#[derive(PartialEq)]
enum Format {
    Json,
    UrlEncoded,
    Multipart,
    /// No type, or one that clients send when they were told none.
    Unsaid,
    Other,
}

impl<'a> Payload<'a> {
    pub fn new(headers: &'a HeaderMap, bytes: &'a Bytes) -> Result<Self, Refusal> {
        if text(headers, "content-encoding").is_some_and(|coding| !coding.eq_ignore_ascii_case("identity")) {
            return Err(Cause::UnsupportedType.saying("Send the body uncompressed, with no `Content-Encoding`."));
        }
        let media = text(headers, "content-type").and_then(|named| named.trim_end_matches([';', ' ']).parse().ok());
        Ok(Self { headers, bytes, media })
    }

    /// The input, in the types that `schema` asks for where the body has only text. It may still not fit.
    pub async fn input(&self, schema: Schema<'_>) -> Result<Value, Refusal> {
        if self.bytes.trim_ascii().is_empty() {
            return Ok(json!({}));
        }
        match self.format() {
            Format::Json => read_json(&self.text()?),
            // This is the type that `curl -d` gives to whatever it sends.
            Format::UrlEncoded if self.begins_as_json() => read_json(&self.text()?),
            Format::UrlEncoded if !self.is_shaped_as_form() => self.whole(schema),
            Format::UrlEncoded | Format::Multipart => of_parts(self.parts().await?, schema),
            Format::Unsaid if self.begins_as_json() && schema.kind() != Some(Kind::String) => {
                read_json(&self.text()?).or_else(|broken| self.whole(schema).map_err(|_| broken))
            }
            Format::Unsaid | Format::Other => self.whole(schema),
        }
    }

    /// The named parts of a form, in their order.
    pub async fn parts(&self) -> Result<Vec<(String, Part)>, Refusal> {
        match self.format() {
            Format::UrlEncoded => parts::of_url_encoded(self.bytes, self.encoding()?),
            Format::Multipart => parts::of_multipart(self.headers, self.bytes).await,
            _ if self.bytes.is_empty() => Ok(Vec::new()),
            _ => Err(Cause::UnsupportedType.saying("This takes a form, URL-encoded or as `multipart/form-data`.")),
        }
    }

    fn format(&self) -> Format {
        let Some(media) = &self.media else { return Format::Unsaid };
        match media.essence_str() {
            _ if media.subtype() == mime::JSON || media.suffix() == Some(mime::JSON) => Format::Json,
            "application/x-www-form-urlencoded" => Format::UrlEncoded,
            "multipart/form-data" => Format::Multipart,
            "text/plain" => Format::Unsaid,
            _ => Format::Other,
        }
    }

    fn encoding(&self) -> Result<Encoding, Refusal> {
        parts::charset_of(self.media.as_ref()).map(Option::unwrap_or_default)
    }

    fn text(&self) -> Result<std::borrow::Cow<'a, str>, Refusal> {
        self.encoding()?.decode(self.bytes).map_err(|cause| {
            Cause::Unreadable.saying(format!("The body cannot be read: {cause}. Name its `charset` in `Content-Type`."))
        })
    }

    fn begins_as_json(&self) -> bool {
        self.text().is_ok_and(|text| text.trim_start().starts_with(['{', '[']))
    }

    fn is_shaped_as_form(&self) -> bool {
        let first_name = self.bytes.iter().position(|byte| *byte == b'=').map(|end| &self.bytes[..end]);
        first_name.is_some_and(|name| !name.iter().any(|byte| byte.is_ascii_control() || b"<\"".contains(byte)))
    }

    /// A body that is one file or one text, in the place that the schema has for such a thing.
    fn whole(&self, schema: Schema<'_>) -> Result<Value, Refusal> {
        let media = self.media.clone().filter(|_| self.format() != Format::UrlEncoded);
        let name = text(self.headers, "content-disposition").and_then(parts::filename_in);
        let upload = Upload { name, media, bytes: self.bytes.clone() };
        if is_file(schema) {
            return Ok(upload.value());
        }
        let fields = schema.fields();
        if let Some(field) = file_field(&fields) {
            let file = upload.value();
            return Ok(json!({field.name: if is_file(field.schema) { file } else { json!([file]) }}));
        }
        if schema.kind() == Some(Kind::String) {
            return upload.text("body").map(Value::from);
        }
        match fields.as_slice() {
            [only] if only.schema.kind() == Some(Kind::String) => Ok(json!({only.name: upload.text(only.name)?})),
            [] => Ok(match upload.is_said_to_be_text().then(|| upload.text("text")) {
                Some(Ok(text)) => json!({"text": text}),
                _ => json!({"file": upload.value()}),
            }),
            _ => Err(Cause::UnsupportedType.saying("This takes JSON or a form. Its input has no place for this body.")),
        }
    }
}

/// The one field that takes a file, or a list of them.
fn file_field<'a>(fields: &[Field<'a>]) -> Option<Field<'a>> {
    let mut found = fields.iter().filter(|field| is_file(field.schema) || field.schema.items().is_some_and(is_file));
    found.next().copied().filter(|_| found.next().is_none())
}

fn of_parts(mut parts: Vec<(String, Part)>, schema: Schema<'_>) -> Result<Value, Refusal> {
    let fields = schema.fields();
    let is_declared = |name: &str| fields.iter().any(|field| field.name == name);
    match parts.as_slice() {
        // How GitHub, Gitea and Slack put JSON into a form.
        [(name, Part::Text(text))] if name == "payload" && !is_declared(name) && text.trim_start().starts_with('{') => {
            return read_json(text);
        }
        [(_, Part::File(upload))] if is_file(schema) => return Ok(upload.value()),
        _ => {}
    }
    let mut files = parts.iter_mut().filter(|(_, part)| matches!(part, Part::File(_))).map(|(name, _)| name);
    if let (Some(name), None, Some(field)) = (files.next(), files.next(), file_field(&fields))
        && !is_declared(name.split(['[', '.']).next().unwrap_or_default())
    {
        field.name.clone_into(name);
    }
    Ok(typing::value(&Node::of(parts, schema)?, schema, "")?.unwrap_or_else(|| json!({})))
}

fn read_json(text: &str) -> Result<Value, Refusal> {
    if has_too_many_values(text) {
        return Err(Cause::TooLarge.saying("This JSON has more than 500,000 values. Send it in parts."));
    }
    json::received(text).map_err(|error| Cause::Unreadable.saying(format!("The JSON is broken: {error}.")))
}

fn has_too_many_values(json: &str) -> bool {
    if json.len() < MOST_VALUES {
        return false;
    }
    let (mut values, mut is_in_string, mut bytes) = (0, false, json.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_in_string = !is_in_string,
            b',' | b'[' | b'{' if !is_in_string => values += 1,
            _ => {}
        }
    }
    values > MOST_VALUES
}
