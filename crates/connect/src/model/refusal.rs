//! What an error status means, and what to leave out of the request so that it passes.

use std::time::Duration;

use planwire_value::text::start_of;
use serde_json::Value;

use crate::exchange::Response;
use crate::provider::{Complaint, Concessions, ModelError, ModelSettings, Provider, give_up};

const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub(super) struct Refusal {
    status: u16,
    body: String,
    /// The body in lower case, where servers name the cause in a message, a code or a parameter.
    clues: String,
    retry_after: Option<Duration>,
}

/// The message in the error shapes that servers use.
pub(super) fn error_message(json: &Value) -> Option<String> {
    let error = json.get("error").filter(|error| !error.is_null())?;
    Some(error.as_str().or(error["message"].as_str()).map_or_else(|| error.to_string(), str::to_owned))
}

/// How a message names a body that is not the API's.
pub(super) fn describe(body: &str, settings: &ModelSettings) -> String {
    match body.trim() {
        "" => "nothing".to_owned(),
        page if page.starts_with('<') => "a web page".to_owned(),
        other => format!("“{}”", start_of(&settings.quote(other), 80)),
    }
}

impl Refusal {
    pub fn new(response: &Response, body: String) -> Self {
        let header = |name: &str, per_second: f64| {
            Duration::try_from_secs_f64(response.header(name)?.trim().parse::<f64>().ok()? / per_second).ok()
        };
        let retry_after = header("retry-after-ms", 1000.0).or(header("retry-after", 1.0));
        Self { status: response.status, clues: body.to_lowercase(), body, retry_after }
    }

    fn mentions(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.clues.contains(word))
    }

    fn is_quota(&self) -> bool {
        // Rate limit messages link to billing pages too, so the word "billing" alone says nothing.
        self.status == 402 || self.mentions(&["insufficient_quota", "billing_hard_limit", "billing_not_active"])
    }

    fn is_too_long(&self) -> bool {
        self.status == 413 || self.mentions(&["context length", "context_length", "context size", "context window"])
    }

    /// Gives up one thing that the server objects to, and says which.
    pub fn concede(&self, made: &mut Concessions, provider: Provider, has_schema: bool) -> Option<&'static str> {
        let (is_invalid, is_too_long) = (matches!(self.status, 400 | 422) && !self.is_quota(), self.is_too_long());
        let complaint = Complaint { is_invalid, is_too_long, mentions: &|words| self.mentions(words) };
        let broke_on_schema = self.status >= 500 && self.mentions(&["schema", "format", "grammar", "runner"]);
        provider.protocol().concede(&complaint, made).or_else(|| {
            (has_schema && !is_too_long && (is_invalid || broke_on_schema) && give_up(&mut made.no_schema))
                .then_some("The server did not take the reply's schema, so the model is asked without it.")
        })
    }

    /// How long to wait before sending the same request again, if that may help.
    pub fn pause(&self, earlier_pauses: u32) -> Option<Duration> {
        let is_passing = matches!(self.status, 408 | 429 | 502 | 503 | 504 | 529) && !self.is_quota();
        let pause = self.retry_after.unwrap_or(Duration::from_secs(1 << earlier_pauses));
        (is_passing && pause <= LONGEST_PAUSE).then_some(pause)
    }

    pub fn into_error(self, settings: &ModelSettings) -> ModelError {
        let (status, provider) = (self.status, settings.provider);
        let json: Value = serde_json::from_str(&self.body).unwrap_or_default();
        let message = error_message(&json).or_else(|| Some(json["message"].as_str()?.to_owned()));
        let said = message.map_or_else(|| describe(&self.body, settings), |message| settings.quote(&message));
        match status {
            _ if self.is_quota() => ModelError::Quota(said),
            401 | 403 if settings.key().is_some() => ModelError::KeyRefused { status, said },
            401 => ModelError::KeyMissing { status, said },
            429 => ModelError::RateLimited(said),
            _ if self.is_too_long() => ModelError::PromptTooLong(said),
            404 if json.is_object() && self.mentions(&["model '", "model `", "model \\\"", "model_not_found"]) => {
                ModelError::UnknownModel { provider, model: settings.model.trim().to_owned() }
            }
            404 | 405 => ModelError::WrongServer { provider, got: format!("HTTP {status} ({said})") },
            _ => ModelError::Server { status, said },
        }
    }
}
