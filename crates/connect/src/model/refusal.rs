//! What a server's error means, and what to leave out of the request so that it passes.

use std::time::Duration;

use planwire_language::json::received;
use serde_json::Value;

use super::attached;
use super::error_body::{clues_in, describe, error_in, message_in, status_in, wait_in};
use crate::exchange::Headers;
use crate::provider::{Complaint, Concessions, ModelError, ModelSettings, Provider, give_up};

/// Most limits are counted by the minute.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const MOST_PAUSES: u32 = 3;

pub(super) struct Refusal {
    /// Below 300 for an error inside a success that names no status of its own.
    status: u16,
    body: String,
    message: Option<String>,
    clues: String,
    retry_after: Option<Duration>,
}

impl Refusal {
    pub fn new(status: u16, headers: &Headers, body: String) -> Self {
        let json: Option<Value> = received(&body).ok().filter(|json: &Value| !json.is_string());
        let clues = json.as_ref().map_or_else(|| body.to_lowercase(), |json| clues_in(error_in(json).unwrap_or(json)));
        let json = json.unwrap_or_default();
        let header = |name: &str, per_second: f64| {
            let (_, value) = headers.iter().find(|(known, _)| known == name)?;
            Duration::try_from_secs_f64(value.trim().parse::<f64>().ok()? / per_second).ok()
        };
        let retry_after = header("retry-after-ms", 1000.0).or(header("retry-after", 1.0)).or(wait_in(&json, &clues));
        let status = status_in(&json).filter(|_| status < 300).unwrap_or(status);
        Self { status, message: message_in(&json), body, clues, retry_after }
    }

    fn mentions(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.clues.contains(word))
    }

    /// As whole words, so that `reasoning` is not found in `reasoning_effort`.
    fn names(&self, words: &[&str]) -> bool {
        let goes_on = |next: char| next.is_alphanumeric() || next == '_';
        words.iter().map(|word| word.to_lowercase()).any(|word| {
            self.clues.match_indices(&word).any(|(at, _)| {
                !self.clues[..at].ends_with(goes_on) && !self.clues[at + word.len()..].starts_with(goes_on)
            })
        })
    }

    fn is_quota(&self) -> bool {
        // Rate limit messages link to billing pages too, so the word "billing" alone says nothing.
        let words = ["insufficient_quota", "billing_hard_limit", "billing_not_active", "credit balance"];
        self.status == 402 || self.mentions(&words)
    }

    fn is_too_long(&self) -> bool {
        let of_context = ["context length", "context_length", "context size", "context_size", "context window"];
        let of_prompt = ["prompt is too long", "input token count", "n_ctx"];
        self.status == 413 || (self.status != 429 && (self.mentions(&of_context) || self.mentions(&of_prompt)))
    }

    fn is_about_key(&self) -> bool {
        // Gemini answers a wrong key with 400.
        matches!(self.status, 401 | 403) || self.mentions(&["api_key_invalid", "valid api key", "api key not valid"])
    }

    fn is_filtered(&self) -> bool {
        self.status < 500 && self.names(&["content_filter", "content_policy_violation", "flagged"])
    }

    /// Whether another form of the request might pass.
    fn is_invalid(&self) -> bool {
        let has_other_cause = self.is_quota() || self.is_about_key() || self.is_filtered();
        matches!(self.status, ..300 | 400 | 404 | 422) && !has_other_cause
    }

    /// Gives up one thing that the server names, and says which.
    pub fn concede(&self, made: &mut Concessions, provider: Provider, sent: &Value) -> Option<String> {
        let (is_invalid, is_too_long) = (self.is_invalid(), self.is_too_long());
        let complaint = Complaint { sent, is_invalid, is_too_long, names: &|words| self.names(words) };
        provider.protocol().concede(&complaint, made).or_else(|| {
            let may_be_unwanted = is_invalid && !is_too_long && !self.names(&["missing", "passed back"]);
            let mut fields = attached::fields_in(sent).into_iter();
            let field = fields.find(|field| may_be_unwanted && self.names(&[field]) && made.leave_out(field))?;
            Some(format!("The server does not take its own `{field}` back, so it is left out."))
        })
    }

    /// Gives up one thing that servers often refuse without naming it, and says which.
    pub fn guess(&self, made: &mut Concessions, has_schema: bool, sent: &Value) -> Option<String> {
        let is_unexplained = self.is_invalid() && matches!(self.status, 400 | 422);
        let is_about_schema =
            self.mentions(&["schema", "format", "grammar", "runner"]) && (self.is_invalid() || self.status >= 500);
        let reason = if self.is_too_long() {
            return None;
        } else if has_schema && (is_unexplained || is_about_schema) && give_up(&mut made.no_schema) {
            "The server did not take the reply's schema, so the model is asked without it."
        } else if is_unexplained && attached::is_in(sent) && give_up(&mut made.no_attached) {
            "The server refused the request, so it is sent without what was attached to earlier turns."
        } else {
            return None;
        };
        Some(reason.to_owned())
    }

    /// How long to wait before sending the same request again, if that may help.
    pub fn pause(&self, earlier_pauses: u32) -> Option<Duration> {
        let is_passing = matches!(self.status, 408 | 429 | 502 | 503 | 504 | 529) && !self.is_quota();
        let pause = self.retry_after.unwrap_or(Duration::from_secs(1 << earlier_pauses));
        (is_passing && pause <= LONGEST_PAUSE && earlier_pauses < MOST_PAUSES).then_some(pause)
    }

    pub fn status(&self) -> u16 {
        self.status
    }

    pub fn is_about(&self, field: &str) -> bool {
        self.status == 400 && self.names(&[field])
    }

    /// For an error that came after a part of the reply.
    pub fn into_late_error(self, settings: &ModelSettings) -> ModelError {
        Self { status: if self.status == 402 { 402 } else { 200 }, ..self }.into_error(settings)
    }

    pub fn into_error(self, settings: &ModelSettings) -> ModelError {
        let (status, provider, model) = (self.status, settings.provider, settings.model.trim());
        let said = self.message.as_ref().map_or_else(|| describe(&self.body, settings), |it| settings.quote(it));
        let is_missing = self.mentions(&["not found", "not_found", "not exist"]);
        let is_about_model = self.names(&["model"]) || (!model.is_empty() && self.names(&[model]));
        // A 404 in the API's own words shows that the address is right.
        let is_understood = |is_so: bool| status == 404 && self.message.is_some() && is_so;
        match status {
            _ if self.is_quota() => ModelError::Quota(said),
            _ if self.is_filtered() => ModelError::Declined(said),
            _ if self.is_about_key() && settings.key().is_some() => ModelError::KeyRefused { status, said },
            _ if self.is_about_key() && status != 403 => ModelError::KeyMissing { status, said },
            429 => ModelError::RateLimited(said),
            _ if self.is_too_long() => ModelError::PromptTooLong(said),
            ..300 => ModelError::MidStream(said),
            _ if is_understood(
                is_about_model && is_missing || self.names(&["model_not_found", "deploymentnotfound"]),
            ) =>
            {
                ModelError::UnknownModel { provider, model: model.to_owned() }
            }
            _ if is_understood(is_about_model || self.names(&["endpoints", "providers", "tool", "tools"])) => {
                ModelError::Server { status, said }
            }
            404 | 405 => ModelError::WrongServer { provider, got: format!("HTTP {status} ({said})") },
            _ => ModelError::Server { status, said },
        }
    }
}
