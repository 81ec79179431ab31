//! Lists a server's models and streams chats from it.

use std::{cell::Cell, pin::Pin, time::Duration};

use futures::{
    StreamExt, TryStreamExt,
    future::ready,
    stream::{self, LocalBoxStream},
};
use serde_json::Value;

use super::refusal::{Refusal, describe, error_message};
use super::transport::{DONE, Transport, events};
use crate::exchange::Response;
use crate::host::Host;
use crate::provider::{Chat, Concessions, Finish, ModelError, ModelSettings, Progress, Reply};

const LIST_PATIENCE: Duration = Duration::from_secs(20);
/// Loading a model and reading a prompt on a CPU takes minutes, during which a server says nothing.
const CHAT_PATIENCE: Duration = Duration::from_secs(300);
const MAX_PAUSES: u32 = 3;

/// Remembers what the server refuses, so keep one for a whole conversation. Dropping a future aborts its request.
pub struct Client<'a> {
    host: &'a dyn Host,
    pub(super) settings: &'a ModelSettings,
    pub(super) concessions: Cell<Concessions>,
}

/// The ways in which a caller takes part in a chat.
pub(super) struct Hooks<'h> {
    pub has_enough: &'h dyn Fn(&str) -> bool,
    /// Asked after each piece of the reply, reasoning included.
    pub gives_up: &'h dyn Fn() -> bool,
    /// Sees the address and the body of each request, and may change the body.
    pub amend: &'h dyn Fn(String, &mut Value),
    pub on_calls: &'h dyn Fn(&Value),
}

impl<'a> Client<'a> {
    pub fn new(host: &'a dyn Host, settings: &'a ModelSettings) -> Self {
        let concessions = settings.provider.protocol().concessions_for(&settings.origin().unwrap_or_default());
        Self { host, settings, concessions: Cell::new(concessions) }
    }

    /// The names of the server's models, sorted.
    pub async fn models(&self) -> Result<Vec<String>, ModelError> {
        let transport = self.transport(LIST_PATIENCE);
        let mut response = transport.send(self.settings.provider.facts().models_path, None).await?;
        let body = transport.text(&mut response).await?;
        if response.status >= 300 {
            return Err(Refusal::new(&response, body).into_error(self.settings));
        }
        let json: Value = serde_json::from_str(&body).unwrap_or_default();
        let names = self.settings.provider.protocol().model_names(&json);
        let mut names = Vec::from_iter(names.ok_or_else(|| self.wrong_server(&body))?);
        names.sort();
        names.dedup();
        Ok(names.into_iter().map(str::to_owned).collect())
    }

    /// Streams one reply. A reply that is cut short is not an error: see [`Reply::finish`].
    pub async fn chat(&self, chat: &Chat<'_>, on_progress: &mut dyn FnMut(Progress)) -> Result<Reply, ModelError> {
        self.chat_until(chat, on_progress, &|_| false).await
    }

    /// As [`Self::chat`], but cuts the reply short once `has_enough` holds for its text at the end of a line.
    pub async fn chat_until(
        &self,
        chat: &Chat<'_>,
        on_progress: &mut dyn FnMut(Progress),
        has_enough: &dyn Fn(&str) -> bool,
    ) -> Result<Reply, ModelError> {
        self.stream(chat, on_progress, &Hooks { has_enough, gives_up: &|| false, amend: &|_, _| {}, on_calls: &|_| {} })
            .await
    }

    pub(super) async fn stream(
        &self,
        chat: &Chat<'_>,
        on_progress: &mut dyn FnMut(Progress),
        hooks: &Hooks<'_>,
    ) -> Result<Reply, ModelError> {
        let Hooks { has_enough, gives_up, on_calls, .. } = hooks;
        let response = self.open(chat, on_progress, hooks).await?;
        let mut payloads = self.payloads(response).await?;
        let (mut reply, mut declined, mut has_begun) = (Reply::default(), String::new(), false);
        while let Some(payload) = payloads.try_next().await? {
            if payload.trim() == DONE {
                reply.finish = if reply.finish == Finish::Length { Finish::Length } else { Finish::Complete };
                has_begun = true;
                break;
            }
            let json: Value = match serde_json::from_str(&payload) {
                Ok(json) => json,
                // Going on past a damaged piece would leave a gap in the text.
                Err(_) if has_begun => break,
                Err(_) => return Err(self.wrong_server(&payload)),
            };
            if let Some(message) = error_message(&json) {
                return Err(ModelError::MidStream(self.settings.quote(&message)));
            }
            let Some(frame) = self.settings.provider.protocol().frame(&json) else { continue };
            has_begun = true;
            on_calls(frame.calls);
            declined.extend(frame.declined);
            if let Some(thinking) = frame.thinking.filter(|text| !text.is_empty()) {
                on_progress(Progress::Thinking(thinking.to_owned()));
            }
            if let Some(text) = frame.text.filter(|text| !text.is_empty()) {
                reply.text.push_str(text);
                on_progress(Progress::Text(text.to_owned()));
            }
            let ends_line = frame.text.is_some_and(|text| text.contains('\n'));
            if frame.finish.is_none() && (gives_up() || (ends_line && has_enough(&reply.text))) {
                break;
            }
            reply.finish = frame.finish.unwrap_or(reply.finish);
            reply.usage = frame.usage.or(reply.usage);
            if frame.finish.is_some() && self.settings.provider.facts().streams_lines {
                break;
            }
        }
        if !declined.is_empty() {
            return Err(ModelError::Declined(self.settings.quote(&declined)));
        }
        if !has_begun {
            return Err(ModelError::WrongServer { provider: self.settings.provider, got: "no chat reply".to_owned() });
        }
        Ok(reply)
    }

    /// Sends the chat until the server accepts it, or nothing more can be tried.
    async fn open(
        &self,
        chat: &Chat<'_>,
        on_progress: &mut dyn FnMut(Progress),
        hooks: &Hooks<'_>,
    ) -> Result<Response, ModelError> {
        let (transport, provider, model) =
            (self.transport(CHAT_PATIENCE), self.settings.provider, self.settings.model.trim());
        if model.is_empty() {
            return Err(ModelError::NoModel);
        }
        let mut pauses = 0;
        loop {
            let mut concessions = self.concessions.get();
            let (path, mut body) = (provider.facts().chat_path, provider.protocol().body(model, chat, concessions));
            (hooks.amend)(self.settings.endpoint(path)?, &mut body);
            let mut response = transport.send(path, Some(&body)).await?;
            if response.status < 300 {
                return Ok(response);
            }
            let said = transport.text(&mut response).await?;
            let refusal = Refusal::new(&response, said);
            if let Some(reason) = refusal.concede(&mut concessions, provider, chat.schema.is_some()) {
                self.concessions.set(concessions);
                on_progress(Progress::Retry(reason.to_owned()));
            } else if let Some(pause) = refusal.pause(pauses).filter(|_| pauses < MAX_PAUSES) {
                pauses += 1;
                let (status, seconds) = (response.status, pause.as_millis().div_ceil(1000));
                on_progress(Progress::Retry(format!("The server is busy (HTTP {status}). Waiting {seconds} s.")));
                self.host.sleep(pause).await;
            } else {
                return Err(refusal.into_error(self.settings));
            }
        }
    }

    /// The JSON texts in a body: its lines, its events, or all of it where the server does not stream.
    async fn payloads(&self, response: Response) -> Result<LocalBoxStream<'a, Result<String, ModelError>>, ModelError> {
        let is_blank = |text: &String| text.trim().is_empty();
        let lines = self.transport(CHAT_PATIENCE).lines(response);
        let mut lines = lines.try_skip_while(move |line| ready(Ok(is_blank(line)))).peekable();
        let first = Pin::new(&mut lines).peek().await.cloned().transpose()?.unwrap_or_default();
        let payloads = match (self.settings.provider.facts().streams_lines, first.trim()) {
            (_, page) if page.starts_with('<') => return Err(self.wrong_server(page)),
            (true, line) if line != "{" => lines.boxed_local(),
            (_, json) if json.starts_with('{') => stream::once(lines.try_collect()).boxed_local(),
            _ => events(lines.boxed_local()),
        };
        Ok(payloads.try_filter(move |payload| ready(!is_blank(payload))).boxed_local())
    }

    fn transport(&self, patience: Duration) -> Transport<'a> {
        Transport { host: self.host, settings: self.settings, patience }
    }

    fn wrong_server(&self, body: &str) -> ModelError {
        ModelError::WrongServer { provider: self.settings.provider, got: describe(body, self.settings) }
    }
}
