//! HTTP for the chat client: the key, time limits, and a body read as lines however it was cut into chunks.

use std::time::Duration;

use futures::{
    StreamExt, TryStreamExt,
    future::{Either, ready, select},
    stream::{self, LocalBoxStream},
};
use planwire_value::limits::MAX_BYTES;
use serde_json::Value;

use crate::events::Events;
use crate::exchange::{HostError, HostErrorKind, Request, Response};
use crate::host::Host;
use crate::provider::{ModelError, ModelSettings};

/// Ends a reply that drips, or that a proxy keeps alive with no content.
const LONGEST_REPLY_MINUTES: u64 = 30;

#[derive(Clone, Copy)]
pub(super) struct Transport<'a> {
    pub host: &'a dyn Host,
    pub settings: &'a ModelSettings,
    /// The longest silence.
    pub patience: Duration,
}

impl<'a> Transport<'a> {
    /// A POST of `body`, or a GET.
    pub async fn send(self, path: &str, body: Option<&Value>) -> Result<Response, ModelError> {
        // No other header: Ollama's CORS preflight allows few.
        let mut headers = Vec::from_iter(body.map(|_| ("content-type".to_owned(), "application/json".to_owned())));
        if let Some(key) = self.settings.key() {
            if !key.chars().all(|character| character.is_ascii_graphic()) {
                return Err(ModelError::BadKey);
            }
            headers.push(("authorization".to_owned(), format!("Bearer {key}")));
        }
        let request = Request {
            method: if body.is_some() { "POST" } else { "GET" }.to_owned(),
            url: self.settings.endpoint(path)?,
            headers,
            body: body.map(|body| body.to_string().into_bytes()),
            follow_redirects: self.settings.key().is_none(),
        };
        self.wait(self.host.send(request)).await
    }

    async fn wait<T>(self, work: impl Future<Output = Result<T, HostError>>) -> Result<T, ModelError> {
        match select(std::pin::pin!(work), self.host.sleep(self.patience)).await {
            Either::Left((result, _)) => result.map_err(|error| self.failure(&error)),
            Either::Right(_) => Err(ModelError::Silent(self.patience.as_secs())),
        }
    }

    fn failure(self, error: &HostError) -> ModelError {
        let error = HostError::new(error.kind, self.settings.quote(&error.message));
        ModelError::Connection { provider: self.settings.provider, error }
    }

    pub async fn text(self, response: &mut Response) -> Result<String, ModelError> {
        Ok(decode(&self.wait(response.bytes()).await?))
    }

    /// Each line with its ending. Whole lines are decoded, so a character split between two chunks survives.
    pub fn lines(self, response: Response) -> LocalBoxStream<'a, Result<String, ModelError>> {
        let deadline_ms = self.host.now_ms() + LONGEST_REPLY_MINUTES * 60_000;
        let reader = LineReader { transport: self, response, unfinished: Vec::new(), received: 0, deadline_ms };
        let batches = futures::stream::unfold(Some(reader), |reader| async {
            let mut reader = reader?;
            Some(match reader.next_lines().await {
                Ok(Some(lines)) => (lines.into_iter().map(Ok).collect(), Some(reader)),
                Ok(None) => (vec![Ok(decode(&reader.unfinished))], None),
                Err(error) => (vec![Err(error)], None),
            })
        });
        batches.flat_map(futures::stream::iter).fuse().boxed_local()
    }
}

struct LineReader<'a> {
    transport: Transport<'a>,
    response: Response,
    unfinished: Vec<u8>,
    received: usize,
    deadline_ms: u64,
}

impl LineReader<'_> {
    /// The lines that the next chunk completes, or `None` at the end of the body.
    async fn next_lines(&mut self) -> Result<Option<Vec<String>>, ModelError> {
        let Some(chunk) = self.transport.wait(async { self.response.body.next().await.transpose() }).await? else {
            return Ok(None);
        };
        self.received += chunk.len();
        if self.received > MAX_BYTES {
            let error = HostError::new(HostErrorKind::TooLarge, "The model's reply is over the limit of 32 MB.");
            return Err(self.transport.failure(&error));
        }
        if self.transport.host.now_ms() > self.deadline_ms {
            return Err(ModelError::TooSlow(LONGEST_REPLY_MINUTES));
        }
        let mut lines = Vec::new();
        for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
            self.unfinished.extend(piece);
            if piece.ends_with(b"\n") {
                lines.push(decode(&std::mem::take(&mut self.unfinished)));
            }
        }
        Ok(Some(lines))
    }
}

fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// The data of the event that ends a stream.
pub(super) const DONE: &str = "[DONE]";

/// The data of each event in a body's lines.
pub(super) fn events(
    lines: LocalBoxStream<'_, Result<String, ModelError>>,
) -> LocalBoxStream<'_, Result<String, ModelError>> {
    let mut events = Events::default();
    // A last event may have no blank line after it.
    let lines = lines.chain(stream::once(ready(Ok("\n\n".to_owned()))));
    let completed = move |line: String| {
        let all = Vec::from_iter(line.bytes().filter_map(|byte| events.push(byte)).filter(|data| !data.is_empty()));
        stream::iter(all).map(|data| Ok(String::from_utf8_lossy(data.trim_ascii()).into_owned()))
    };
    lines.map_ok(completed).try_flatten().boxed_local()
}
