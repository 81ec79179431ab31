//! The stateless form of the protocol, in which each request says all that a handshake used to.

use base64::{Engine, prelude::BASE64_STANDARD};
use planwire_value::text::as_text;
use serde_json::{Value, json};

use crate::exchange::Headers;

pub const VERSION: &str = "2026-07-28";

pub fn client_info() -> Value {
    json!({"name": "planwire", "version": env!("CARGO_PKG_VERSION")})
}

pub fn meta() -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": VERSION,
        "io.modelcontextprotocol/clientInfo": client_info(),
        "io.modelcontextprotocol/clientCapabilities": {},
    })
}

/// The parts of a request that are repeated in headers, for gateways to route by.
pub fn headers(method: &str, params: &Value, input_schema: &Value) -> Headers {
    let mut headers = vec![("mcp-protocol-version".into(), VERSION.into()), ("mcp-method".into(), method.into())];
    headers.extend(params["name"].as_str().map(|name| ("mcp-name".into(), header_text(name))));
    mirror(input_schema, &params["arguments"], &mut headers);
    headers
}

fn mirror(schema: &Value, arguments: &Value, headers: &mut Headers) {
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        match (&arguments[name], property["x-mcp-header"].as_str()) {
            (nested @ Value::Object(_), _) => mirror(property, nested, headers),
            (Value::Null | Value::Array(_), _) | (_, None) => {}
            (value, Some(header)) => headers.push((format!("mcp-param-{header}"), header_text(&as_text(value)))),
        }
    }
}

/// Text that a header would change or break on is wrapped, as is text that only looks wrapped.
fn header_text(text: &str) -> String {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~')) && text.trim() == text;
    if is_plain && !(text.starts_with("=?base64?") && text.ends_with("?=")) {
        text.to_owned()
    } else {
        format!("=?base64?{}?=", BASE64_STANDARD.encode(text))
    }
}
