//! A response to a tool's output, or to the reason that it is none.

use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use mime::Mime;
use planwire_language::json::is_too_deep;
use planwire_value::binary::Binary;
use planwire_value::schema::{Kind, Schema};
use planwire_value::text::as_text;
use serde_json::Value;

use super::{Mask, ReplyError};
use crate::exchange::{Response, ShownResponse};

/// How many characters of a server's own words a message quotes.
const LONGEST_QUOTE: usize = 300;

/// Where APIs put the text of an error, most specific first.
const ERROR_PLACES: [&str; 8] =
    ["/error/message", "/errors/0/message", "/error_description", "/message", "/detail", "/reason", "/error", "/title"];

/// Decodes a response whose body is `bytes`. The second value says why it is a failure, if it is one.
pub fn read_response(
    response: &Response,
    bytes: &[u8],
    promised: Schema<'_>,
    mask: &Mask,
) -> (ShownResponse, Option<ReplyError>) {
    let media = media_of(response);
    let (text, encoding, is_malformed) = charset_of(media.as_ref()).decode(bytes);
    let is_html = media.as_ref().is_some_and(|media| media.subtype() == mime::HTML);
    let claims_json =
        media.as_ref().is_some_and(|media| media.subtype() == mime::JSON || media.suffix() == Some(mime::JSON));
    let claims_text = claims_json || media.as_ref().is_some_and(|media| media.type_() == mime::TEXT);
    let is_refusal = response.status >= 400;
    let is_file = media.as_ref().is_some_and(is_file_format) || (is_malformed && !claims_text);
    let is_binary = match Binary::is_promised_by(promised) {
        true => is_file || !(is_refusal || claims_json || is_html),
        false => is_file && promised.kinds().is_empty(),
    };

    let (body, problem) = if is_binary && !bytes.is_empty() {
        let content_type = mask.text(media.as_ref().unwrap_or(&mime::APPLICATION_OCTET_STREAM).essence_str());
        let problem = is_refusal.then(|| refusal(response.status, &Value::Null, false));
        (Binary::value(&content_type, &mask.bytes(bytes)), problem)
    } else {
        let (body, fault) = match decode(&text, claims_json, &promised.kinds()) {
            Ok(value) => (mask.value(value), None),
            Err(error) => (mask.text(&text).into(), Some(error)),
        };
        let problem = if is_refusal {
            Some(refusal(response.status, &body, is_html))
        } else if is_malformed {
            Some(if is_file { ReplyError::UnwantedFile(encoding.name()) } else { ReplyError::NotText(encoding.name()) })
        } else {
            fault.map(|error| not_json(&error, &body, is_html))
        };
        (body, problem)
    };
    let headers = response.headers.iter().map(|(name, value)| (mask.text(name), mask.text(value))).collect();
    (ShownResponse { status: response.status, headers, body: Arc::new(body) }, problem)
}

/// Decodes a response as text, whatever its type. The second value says whether it is HTML, or why it is a failure.
pub fn read_page(response: &Response, bytes: &[u8]) -> (ShownResponse, Result<bool, ReplyError>) {
    let (media, status) = (media_of(response), response.status);
    let (text, encoding, is_malformed) = charset_of(media.as_ref()).decode(bytes);
    let is_html = media.as_ref().is_some_and(|media| matches!(media.subtype().as_str(), "html" | "xhtml"));
    let verdict = if !(200..300).contains(&status) {
        Err(ReplyError::NoPage(status))
    } else if let Some(media) = media.filter(is_file_format) {
        Err(ReplyError::PageIsFile(media.essence_str().into()))
    } else if is_malformed {
        Err(ReplyError::PageNotText(encoding.name()))
    } else {
        Ok(is_html)
    };
    (ShownResponse { status, headers: response.headers.clone(), body: Arc::new(text.into()) }, verdict)
}

fn media_of(response: &Response) -> Option<Mime> {
    response.header("content-type")?.parse().ok()
}

fn charset_of(media: Option<&Mime>) -> &'static Encoding {
    media.and_then(|media| Encoding::for_label(media.get_param(mime::CHARSET)?.as_str().as_bytes())).unwrap_or(UTF_8)
}

/// Formats that are files even when their bytes happen to be valid text. SVG is text.
fn is_file_format(media: &Mime) -> bool {
    matches!(media.type_().as_str(), "image" | "audio" | "video" | "font") && media.suffix().is_none()
        || matches!(media.subtype().as_str(), "pdf" | "zip" | "gzip" | "x-tar" | "wasm" | "protobuf" | "x-protobuf")
}

fn decode(text: &str, claims_json: bool, promised: &[Kind]) -> Result<Value, serde_json::Error> {
    let takes_text = promised.contains(&Kind::String);
    if text.trim().is_empty() {
        return Ok(if takes_text { text.into() } else { Value::Null });
    }
    if claims_json || !(takes_text || promised.is_empty()) {
        return serde_json::from_str(text);
    }
    // File hosts serve JSON as plain text. But text such as `42` or `true` stays text.
    let structured = serde_json::from_str(text).ok().filter(|value: &Value| value.is_object() || value.is_array());
    Ok(structured.filter(|_| promised != [Kind::String]).unwrap_or_else(|| text.into()))
}

fn not_json(error: &serde_json::Error, body: &Value, is_html: bool) -> ReplyError {
    match is_html {
        _ if is_too_deep(error) => ReplyError::TooDeep,
        true => ReplyError::WebPage,
        false => ReplyError::NotJson { cause: error.to_string(), start: quote(body) },
    }
}

fn refusal(status: u16, body: &Value, is_html: bool) -> ReplyError {
    let said = ERROR_PLACES.iter().find_map(|place| body.pointer(place).filter(|said| said.is_string()));
    let is_page = is_html && body.is_string();
    ReplyError::Refused { status, said: said.or((!is_page && !body.is_null()).then_some(body)).map(quote), is_page }
}

/// The start of a value, on one line and without the control characters that could steer a terminal.
pub fn quote(value: &Value) -> String {
    let text = as_text(value);
    // A colour code goes whole: the escape and its bracket, any numbers, and the letter that ends it.
    let mut parts = text.trim().split("\u{1b}[");
    let plain = parts.next().unwrap_or_default().chars();
    let coded = parts.flat_map(|part| part.trim_start_matches(|next| matches!(next, '0'..='?')).chars().skip(1));
    let mut characters = plain.chain(coded).map(|character| if character.is_control() { ' ' } else { character });
    let start: String = characters.by_ref().take(LONGEST_QUOTE).collect();
    format!("“{start}{}”", if characters.next().is_some() { "…" } else { "" })
}
