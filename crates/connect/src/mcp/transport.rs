//! One JSON-RPC message posted, and its answer read from JSON or from a stream of events.

use futures::StreamExt;
use planwire_language::json::received;
use planwire_value::{limits::MAX_BYTES, schema::Schema};
use serde_json::Value;

use super::McpError;
use super::result::grounds_with_data;
use crate::events::Events;
use crate::exchange::{HostError, HostErrorKind, Request, Response, ShownResponse};
use crate::host::Host;
use crate::http::{Mask, ReplyError, read_response, text_of};

const SESSION_HEADER: &str = "mcp-session-id";

pub struct Reply {
    pub shown: ShownResponse,
    pub size: usize,
    pub(super) session: Option<String>,
    /// The JSON-RPC message, not masked, or `null`.
    pub(super) message: Value,
    /// Why there is no result, masked.
    pub(super) problem: Option<McpError>,
}

impl Reply {
    /// The result, which is not masked, or the reason that there is none.
    pub fn result(&self) -> Result<&Value, McpError> {
        self.problem.clone().map_or(Ok(&self.message["result"]), Err)
    }

    /// Whether the server said no, as opposed to saying something that cannot be read.
    pub fn is_refusal(&self) -> bool {
        self.shown.status >= 400 || self.message["error"].is_object()
    }

    /// Whether this may be how a server misses the session's id, which a browser hides unless told otherwise.
    /// It then hides `Date` too, which the relay does not.
    pub(super) fn may_miss_hidden_session(&self) -> bool {
        let lacks_date = self.shown.headers.iter().all(|(name, _)| name != "date");
        let faults_the_call = matches!(self.message["error"]["code"].as_i64(), Some(-32602 | -32601));
        cfg!(target_arch = "wasm32") && lacks_date && matches!(self.shown.status, 400 | 404 | 422) && !faults_the_call
    }

    /// The specification asks for 404, but servers built on its own examples answer 400.
    pub(super) fn rejects_session(&self) -> bool {
        let mentions_it = |said: &str| said.to_lowercase().contains("session");
        match &self.problem {
            Some(McpError::Reply(ReplyError::Refused { status: 400, said: Some(said), .. })) => mentions_it(said),
            _ => self.shown.status == 404,
        }
    }
}

/// `id` is that of the message in `request`.
pub(super) async fn post(host: &dyn Host, request: Request, id: u64, mask: &Mask) -> Result<Reply, HostError> {
    let mut response = crate::redirect::send(host, request).await?;
    let is_stream =
        response.header("content-type").is_some_and(|media| media.to_lowercase().starts_with("text/event-stream"));
    let bytes =
        if is_stream && response.status < 400 { answer_in(&mut response, id).await? } else { response.bytes().await? };
    let session = response.header(SESSION_HEADER).map(str::to_owned);
    // Whoever has a session's id can act in it.
    response.headers.retain(|(name, _)| name != SESSION_HEADER);
    let (shown, refusal) = read_response(&response, &bytes, Schema::ANY, mask);
    let message = received(&text_of(&response, &bytes)).unwrap_or_default();
    let problem = refusal.map(McpError::from).or_else(|| match &message["error"] {
        Value::Null if message["id"] == id && message["result"].is_object() => None,
        Value::Null => Some(McpError::NotMcp),
        error => Some(McpError::Refused(grounds_with_data(mask.value(error.clone())))),
    });
    Ok(Reply { shown, size: bytes.len(), session, message, problem })
}

/// The data of the event that answers `id`. Others may come first, and the stream may stay open after it.
async fn answer_in(response: &mut Response, id: u64) -> Result<Vec<u8>, HostError> {
    let is_answer = |data: &Vec<u8>| {
        received(&String::from_utf8_lossy(data)).is_ok_and(|message| {
            message["method"].is_null()
                && (message["id"] == id || message["id"].is_null() && message["error"].is_object())
        })
    };
    let (mut events, mut size) = (Events::default(), 0);
    while let Some(chunk) = response.body.next().await.transpose()? {
        size += chunk.len();
        if size > MAX_BYTES {
            return Err(HostError::too_large());
        }
        if let Some(answer) = chunk.into_iter().filter_map(|byte| events.push(byte)).find(is_answer) {
            return Ok(answer);
        }
    }
    let unfinished = b"\n\n".iter().filter_map(|byte| events.push(*byte)).find(is_answer);
    unfinished.ok_or_else(|| HostError::new(HostErrorKind::Interrupted, "The MCP server's reply ended with no answer."))
}
