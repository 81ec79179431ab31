//! Lists a server's models and streams chats from it.

use std::{cell::RefCell, collections::BTreeSet, time::Duration};

use serde_json::Value;

use super::received::{Received, wrong_server};
use super::transport::Transport;
use crate::host::Host;
use crate::provider::{Chat, Concessions, ModelError, ModelSettings, Progress, Reply, Usage};

const LIST_PATIENCE: Duration = Duration::from_secs(20);
/// Loading a model and reading a prompt on a CPU takes minutes, during which a server says nothing.
const CHAT_PATIENCE: Duration = Duration::from_secs(300);
const MOST_LIST_PAGES: usize = 50;

/// Remembers what the server refuses, so keep one for a whole conversation. Dropping a future aborts its request.
pub struct Client<'a> {
    host: &'a dyn Host,
    pub(super) settings: &'a ModelSettings,
    pub(super) concessions: RefCell<Concessions>,
    /// The tokens of the replies that were thrown away, and asked for again.
    pub(super) wasted: RefCell<Usage>,
}

/// The ways in which a caller takes part in a chat.
pub(super) struct Hooks<'h> {
    pub has_enough: &'h dyn Fn(&str) -> bool,
    /// Asked after each piece of the reply, reasoning included.
    pub gives_up: &'h dyn Fn() -> bool,
    /// Sees the address and the body of each request, and may change the body.
    pub amend: &'h dyn Fn(&str, &mut Value, &Concessions),
}

impl<'a> Client<'a> {
    pub fn new(host: &'a dyn Host, settings: &'a ModelSettings) -> Self {
        Self { host, settings, concessions: RefCell::new(settings.preset().concessions()), wasted: RefCell::default() }
    }

    /// The names of the server's models, sorted.
    pub async fn models(&self) -> Result<Vec<String>, ModelError> {
        let (settings, mut names) = (self.settings, BTreeSet::new());
        let first = settings.endpoint(settings.provider.facts().models_path)?;
        let mut url = first.clone();
        for _ in 0..MOST_LIST_PAGES {
            let page = self.transport(LIST_PATIENCE).ask(&url, None).await?;
            let (json, text) = page.map_err(|refusal| refusal.into_error(settings))?;
            let listed =
                settings.provider.protocol().model_names(&json).ok_or_else(|| wrong_server(&text, settings))?;
            names.extend(listed.into_iter().map(str::to_owned));
            // Anthropic lists twenty at a time.
            let Some(last) = json["last_id"].as_str().filter(|_| json["has_more"] == true) else { break };
            url.clone_from(&first);
            url.query_pairs_mut().append_pair("after_id", last);
        }
        Ok(names.into_iter().collect())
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
        let hooks = Hooks { has_enough, gives_up: &|| false, amend: &|_, _, _| {} };
        Ok(self.stream(chat, on_progress, &hooks).await?.reply)
    }

    /// Sends the chat until the server answers it, or nothing more can be tried.
    pub(super) async fn stream(
        &self,
        chat: &Chat<'_>,
        on_progress: &mut dyn FnMut(Progress),
        hooks: &Hooks<'_>,
    ) -> Result<Received, ModelError> {
        let (transport, provider, model) =
            (self.transport(CHAT_PATIENCE), self.settings.provider, self.settings.model.trim());
        if model.is_empty() {
            return Err(ModelError::NoModel);
        }
        let url = self.settings.endpoint(provider.facts().chat_path)?;
        let has_enough = |text: &str, ends_line| (hooks.gives_up)() || (ends_line && (hooks.has_enough)(text));
        let (mut made, mut pauses, mut before_bare) = (self.concessions.borrow().clone(), 0, None);
        loop {
            let (mut body, has_schema) =
                (provider.protocol().body(model, chat, &made), chat.schema.is_some() && !made.no_schema);
            (hooks.amend)(url.as_str(), &mut body, &made);
            let response = transport.send(&url, Some(&body)).await?;
            let refusal = match Received::read(transport, response, on_progress, &has_enough).await? {
                Ok(received) if has_schema && received.is_blank() && !(hooks.gives_up)() => {
                    made.no_schema = true;
                    self.waste(received.reply.usage);
                    let reason = "The model wrote nothing under the reply's schema, so it is asked without it.";
                    on_progress(Progress::Retry(reason.to_owned()));
                    continue;
                }
                Ok(received) => {
                    // Only now is it known that what was given up was in the way.
                    self.concessions.replace(made);
                    return Ok(received);
                }
                Err(refusal) => refusal,
            };
            if let Some(reason) = refusal.concede(&mut made, provider, &body) {
                on_progress(Progress::Retry(reason));
            } else if let Some(reason) = refusal.guess(&mut made, has_schema, &body) {
                before_bare = before_bare.or(made.no_attached.then_some(refusal));
                on_progress(Progress::Retry(reason));
            } else if let Some(pause) = refusal.pause(pauses) {
                pauses += 1;
                let (status, seconds) = (refusal.status(), pause.as_millis().div_ceil(1000));
                on_progress(Progress::Retry(format!("The server is busy (HTTP {status}). Waiting {seconds} s.")));
                self.host.sleep(pause).await;
            } else {
                // A server that misses what was taken away on a guess no longer names the real cause.
                let cause = before_bare.filter(|first| first.status() == refusal.status()).unwrap_or(refusal);
                return Err(cause.into_error(self.settings));
            }
        }
    }

    pub(super) fn waste(&self, usage: Option<Usage>) {
        self.wasted.replace_with(|wasted| wasted.plus(usage.unwrap_or_default()));
    }

    fn transport(&self, patience: Duration) -> Transport<'a> {
        Transport { host: self.host, settings: self.settings, patience }
    }
}
