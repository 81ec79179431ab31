//! Getting an exact answer from a model that may reason first.
//!
//! Reasoning counts against the limit on a reply, and at a low temperature it tends to repeat itself without end.

use std::cell::Cell;

use serde_json::Value;

use super::{Client, client::Hooks, reply_text::opens_with_reasoning, without_reasoning};
use crate::provider::{Chat, Concessions, Finish, ModelError, Progress, Reply};

/// What the makers of reasoning models advise.
pub const REASONING_TEMPERATURE: f64 = 0.6;
pub(super) const REASONING_TOKENS: u32 = 12_288;
/// Reasoning that is shorter than this is let finish, though it was not asked for.
const PATIENCE_BYTES: usize = 3000;

impl Client<'_> {
    /// As [`Self::chat_until`]. Ollama is asked not to reason. A model that does so all the same gets a higher temperature,
    /// and room for it beyond the reply's, up to `most_tokens` in all.
    pub async fn chat_past_reasoning(
        &self,
        chat: &Chat<'_>,
        most_tokens: u32,
        on_progress: &mut dyn FnMut(Progress),
        has_enough: &dyn Fn(&str) -> bool,
    ) -> Result<Reply, ModelError> {
        let amend =
            |_: &str, body: &mut Value, _: &Concessions| self.settings.provider.protocol().ask_not_to_reason(body);
        // A plan that is drafted within the reasoning may well say one call several times.
        let has_enough = |text: &str| !without_reasoning(text).is_empty() && has_enough(text);
        let hooks = Hooks { has_enough: &has_enough, gives_up: &|| false, amend: &amend };
        if !self.concessions.borrow().reasons {
            let (reasoned, mut text) = (Cell::new(0), String::new());
            let mut watch = |progress: Progress| {
                let (more, is_reasoning) = match &progress {
                    Progress::Thinking(more) => (more, true),
                    Progress::Text(more) => {
                        text.push_str(more);
                        (more, opens_with_reasoning(&text) && without_reasoning(&text).is_empty())
                    }
                    Progress::Retry(reason) => {
                        text.clear();
                        (reason, false)
                    }
                };
                reasoned.set(reasoned.get() + if is_reasoning { more.len() } else { 0 });
                on_progress(progress);
            };
            let gives_up = || reasoned.get() > PATIENCE_BYTES;
            let reply = self.stream(chat, &mut watch, &Hooks { gives_up: &gives_up, ..hooks }).await?.reply;
            // Some servers show no reasoning, and only leave the reply empty.
            let has_run_out = reply.finish == Finish::Length && (reasoned.get() > 0 || reply.text.trim().is_empty());
            self.concessions.borrow_mut().reasons = has_run_out || reasoned.get() > 0;
            let was_broken_off = gives_up() && reply.finish == Finish::Abrupt;
            if !has_run_out && !was_broken_off {
                return Ok(reply);
            }
            on_progress(Progress::Retry(
                "The model reasons before it answers, so it is asked again with room for that.".into(),
            ));
        }
        let max_tokens = chat.max_tokens.saturating_add(REASONING_TOKENS).min(most_tokens);
        let chat = Chat { max_tokens, temperature: chat.temperature.max(REASONING_TEMPERATURE), ..*chat };
        Ok(self.stream(&chat, on_progress, &hooks).await?.reply)
    }
}
