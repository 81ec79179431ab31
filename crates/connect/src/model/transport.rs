//! HTTP for the chat client: the key, time limits, and a body read as lines however it was cut into chunks.

use std::time::Duration;

use futures::{
    StreamExt,
    future::{Either, select},
    stream::LocalBoxStream,
};
use planwire_language::json::received;
use planwire_value::limits::MAX_BYTES;
use serde_json::Value;
use url::Url;

use super::error_body::error_in;
use super::refusal::Refusal;
use crate::exchange::{HostError, HostErrorKind, Request, Response};
use crate::host::Host;
use crate::provider::{KeyHeader, ModelError, ModelSettings};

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
    pub async fn send(self, url: &Url, body: Option<&Value>) -> Result<Response, ModelError> {
        // No other header: Ollama's CORS preflight allows few.
        let preset = self.settings.preset();
        let headers = body.map(|_| &("content-type", "application/json")).into_iter().chain(preset.headers);
        let mut headers = Vec::from_iter(headers.map(|(name, value)| ((*name).to_owned(), (*value).to_owned())));
        if let Some(key) = self.settings.key() {
            if !key.chars().all(|character| character.is_ascii_graphic()) {
                return Err(ModelError::BadKey);
            }
            headers.push(match preset.key_header {
                KeyHeader::ForListing(name) if body.is_none() => (name.to_owned(), key.to_owned()),
                KeyHeader::UnlessToken(name) if !key.contains('.') => (name.to_owned(), key.to_owned()),
                _ => ("authorization".to_owned(), format!("Bearer {key}")),
            });
        }
        let request = Request {
            method: if body.is_some() { "POST" } else { "GET" }.to_owned(),
            url: url.to_string(),
            headers,
            body: body.map(|body| body.to_string().into_bytes()),
            follow_redirects: self.settings.key().is_none(),
        };
        self.wait(crate::redirect::send(self.host, request)).await
    }

    /// For a reply that is not streamed: its JSON, or null, and its text.
    pub async fn ask(self, url: &Url, body: Option<&Value>) -> Result<Result<(Value, String), Refusal>, ModelError> {
        let mut response = self.send(url, body).await?;
        let text = self.text(&mut response).await?;
        let json: Value = received(&text).unwrap_or_default();
        let is_refused = response.status >= 300 || error_in(&json).is_some();
        Ok(if is_refused { Err(Refusal::new(response.status, &response.headers, text)) } else { Ok((json, text)) })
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
