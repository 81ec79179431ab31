//! Reads the body of a chat's response into a reply.

use std::pin::Pin;

use futures::{
    StreamExt, TryStreamExt,
    future::ready,
    stream::{self, LocalBoxStream},
};
use planwire_language::json::{self, Pieces};
use serde_json::{Value, json};

use super::attached::Attached;
use super::error_body::{describe, error_in, message_in};
use super::refusal::Refusal;
use super::transport::Transport;
use super::without_reasoning;
use crate::events::Events;
use crate::exchange::Response;
use crate::provider::{Ending, Finish, Frame, ModelError, ModelSettings, Progress, Reply};

/// The data of the event that ends a stream. It does not say that the reply is whole: proxies add it to any.
const DONE: &str = "[DONE]";

type Texts<'a> = LocalBoxStream<'a, Result<String, ModelError>>;

#[derive(Default)]
pub(super) struct Received {
    pub reply: Reply,
    pub call_pieces: Vec<Value>,
    pub attached: Attached,
    pub has_reasoned: bool,
    /// The server gave tool calls as its reason for ending.
    pub announces_calls: bool,
    declined: String,
    has_deltas: bool,
}

impl Received {
    /// Stops early once `has_enough` holds for the text, and for whether a line has just ended. An error that comes
    /// before any of the reply is a refusal, whatever the status.
    pub async fn read(
        transport: Transport<'_>,
        mut response: Response,
        on_progress: &mut dyn FnMut(Progress),
        has_enough: &dyn Fn(&str, bool) -> bool,
    ) -> Result<Result<Self, Refusal>, ModelError> {
        let (settings, status, headers) = (transport.settings, response.status, std::mem::take(&mut response.headers));
        if status >= 300 {
            return Ok(Err(Refusal::new(status, &headers, transport.text(&mut response).await?)));
        }
        let (mut payloads, is_whole) = payloads(transport, response).await?;
        let (mut received, mut pieces, mut has_begun) = (Self::default(), Pieces::default(), false);
        while let Some(payload) = payloads.try_next().await? {
            if payload.trim() == DONE {
                has_begun = true;
                break;
            }
            let json = match pieces.read(&payload) {
                Ok(json) => json,
                // Going on past a damaged piece would leave a gap in the text.
                Err(_) if has_begun => break,
                Err(_) => return Err(wrong_server(&payload, settings)),
            };
            let frame = settings.provider.protocol().frame(&json, is_whole);
            if error_in(&json).is_some() || (is_whole && frame.is_none() && message_in(&json).is_some()) {
                let refusal = Refusal::new(status, &headers, payload);
                let is_first = received.reply.text.is_empty() && received.call_pieces.is_empty();
                return if is_first { Ok(Err(refusal)) } else { Err(refusal.into_late_error(settings)) };
            }
            let Some(mut frame) = frame else { continue };
            has_begun = true;
            if received.has_deltas && !frame.is_delta {
                received.drop_repeats(&mut frame);
            }
            received.has_deltas |= frame.is_delta;
            received.take_in(&frame, on_progress);
            match frame.ending {
                None if has_enough(&received.reply.text, frame.text.contains('\n')) => break,
                None => continue,
                Some(ending) => received.end(ending, settings)?,
            }
            if settings.provider.facts().streams_lines {
                break;
            }
        }
        if !received.declined.is_empty() {
            return Err(ModelError::Declined(settings.quote(&received.declined)));
        }
        if !has_begun {
            return Err(ModelError::WrongServer { provider: settings.provider, got: "no chat reply".to_owned() });
        }
        Ok(Ok(received))
    }

    /// A whole message after its pieces says them again, and only the rest is new.
    fn drop_repeats(&mut self, whole: &mut Frame<'_>) {
        let streamed = &self.reply.text;
        if streamed.trim_end().ends_with(whole.text.trim()) {
            whole.text.clear();
        } else if let Some(rest) = whole.text.strip_prefix(streamed) {
            whole.text = rest.to_owned();
        }
        if self.has_reasoned {
            whole.thinking.clear();
        }
        if !whole.declined.is_empty() {
            self.declined.clear();
        }
        if whole.message["tool_calls"][0].is_object() {
            self.call_pieces.clear();
        }
        self.attached.make_way_for(whole);
    }

    fn take_in(&mut self, frame: &Frame<'_>, on_progress: &mut dyn FnMut(Progress)) {
        self.call_pieces.extend(frame.message["tool_calls"].as_array().into_iter().flatten().cloned());
        self.attached.take_in(frame);
        self.declined += &frame.declined;
        self.reply.usage = frame.usage.or(self.reply.usage);
        if !frame.thinking.is_empty() {
            self.has_reasoned = true;
            on_progress(Progress::Thinking(frame.thinking.clone()));
        }
        if !frame.text.is_empty() {
            self.reply.text += &frame.text;
            on_progress(Progress::Text(frame.text.clone()));
        }
    }

    fn end(&mut self, ending: Ending<'_>, settings: &ModelSettings) -> Result<(), ModelError> {
        match ending {
            Ending::Length => self.reply.finish = Finish::Length,
            // A gateway may close any stream with a `stop` of its own.
            Ending::Answered | Ending::Called if self.reply.finish == Finish::Length => {}
            Ending::Answered | Ending::Called => self.reply.finish = Finish::Complete,
            Ending::Filtered => self.declined += " (stopped by the provider's content filter)",
            Ending::Other(reason) => {
                return Err(ModelError::MidStream(settings.quote(&format!("(it ended for the reason `{reason}`)"))));
            }
        }
        self.announces_calls |= ending == Ending::Called;
        Ok(())
    }

    /// Whether the model chose to write nothing, or nothing but spaces until it was stopped.
    pub fn is_blank(&self) -> bool {
        let Reply { text, finish, .. } = &self.reply;
        let is_padding = !text.is_empty() && text.trim().is_empty() && !self.has_reasoned;
        self.call_pieces.is_empty() && (is_padding || *finish == Finish::Complete && without_reasoning(text).is_empty())
    }
}

pub(super) fn wrong_server(body: &str, settings: &ModelSettings) -> ModelError {
    ModelError::WrongServer { provider: settings.provider, got: describe(body, settings) }
}

/// The JSON texts in a body: its lines, its events, or all of it where the server does not stream, and whether it is so.
async fn payloads(transport: Transport<'_>, response: Response) -> Result<(Texts<'_>, bool), ModelError> {
    let is_blank = |text: &String| text.trim().is_empty();
    let mut lines = transport.lines(response).try_skip_while(move |line| ready(Ok(is_blank(line)))).peekable();
    let first = Pin::new(&mut lines).peek().await.cloned().transpose()?.unwrap_or_default();
    let (payloads, is_whole) = match (transport.settings.provider.facts().streams_lines, first.trim()) {
        (_, page) if page.starts_with('<') => return Err(wrong_server(page, transport.settings)),
        (true, line) if line != "{" => (lines.boxed_local(), false),
        (_, json) if json.starts_with(['{', '[']) => (stream::once(lines.try_collect()).boxed_local(), true),
        _ => (events(lines.boxed_local()), false),
    };
    Ok((payloads.try_filter(move |payload| ready(!is_blank(payload))).boxed_local(), is_whole))
}

/// The data of each event in a body's lines. However a server marks one as an error, it comes out as `{"error": …}`.
fn events(lines: Texts<'_>) -> Texts<'_> {
    let (mut events, mut is_error) = (Events::default(), false);
    let as_error = |data: &str| json!({"error": json::received(data).unwrap_or_else(|_| json!(data))});
    // A last event may have no blank line after it.
    let lines = lines.chain(stream::once(ready(Ok("\n\n".to_owned()))));
    let completed = move |line: String| {
        is_error |= line.strip_prefix("event:").is_some_and(|name| name.trim() == "error");
        // llama.cpp has had a field of its own for it, and a gateway may break into the stream with a plain body.
        let stray = line.strip_prefix("error:").map(|data| as_error(data.trim()).to_string());
        let mut all = Vec::from_iter(stray.or_else(|| line.starts_with("{\"error\"").then(|| line.clone())));
        for data in line.bytes().filter_map(|byte| events.push(byte)) {
            let data = String::from_utf8_lossy(data.trim_ascii()).into_owned();
            let is_unmarked = std::mem::take(&mut is_error)
                && !json::received(&data).is_ok_and(|json: Value| error_in(&json).is_some());
            all.push(if is_unmarked { as_error(&data).to_string() } else { data });
        }
        stream::iter(all).map(Ok)
    };
    lines.map_ok(completed).try_flatten().boxed_local()
}
