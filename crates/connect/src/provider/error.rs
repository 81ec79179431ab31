//! Why a model gave no reply. Each message names the cause and what to do, and none holds the key.

use super::Provider;
use crate::exchange::HostError;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ModelError {
    #[error("The model's address is missing, or is not a web address. It should look like {0}")]
    BadUrl(&'static str),
    #[error("The model's address holds a user name or password. Take it out, and give the API key on its own.")]
    PasswordInUrl,
    #[error("The API key holds a space or a character that keys do not have. Copy it again.")]
    BadKey,
    #[error("No model is chosen. Choose one of the server's models.")]
    NoModel,
    #[error("{error}{}", .provider.protocol().connection_advice(.error.kind))]
    Connection { provider: Provider, error: HostError },
    #[error("The model server sent nothing for {0} seconds. It may be overloaded: try again, or use a smaller model.")]
    Silent(u64),
    #[error("The model was still answering after {0} minutes. Use a faster model, or a shorter task.")]
    TooSlow(u64),
    #[error("The model server wants an API key (HTTP {status}). Give one and try again. It said: {said}")]
    KeyMissing { status: u16, said: String },
    #[error("The model server refused the API key (HTTP {status}). Check that it is for this server. It said: {said}")]
    KeyRefused { status: u16, said: String },
    #[error("The server has no model `{model}`. {}", .provider.protocol().model_advice(.model))]
    UnknownModel { provider: Provider, model: String },
    #[error("The model server is limiting requests (HTTP 429). Wait a little and try again. It said: {0}")]
    RateLimited(String),
    #[error(
        "The account has run out of quota or credit. Check its billing, or use another model. The server said: {0}"
    )]
    Quota(String),
    #[error("The prompt is too long for this model. Use fewer tools, or a model with a larger context. It said: {0}")]
    PromptTooLong(String),
    #[error("The address answered with {got}, not as an {} API does. Check the provider and the address, which should look like {}", .provider.label(), .provider.default_url())]
    WrongServer { provider: Provider, got: String },
    #[error("The model server {} It said: {said}", what_befell(*.status))]
    Server { status: u16, said: String },
    #[error("The model failed while answering. Try again, or look at the server's log. It said: {0}")]
    MidStream(String),
    #[error("The model declined to answer. Reword the request, or use another model. It said: {0}")]
    Declined(String),
}

impl ModelError {
    /// Whether another attempt at a chat may fare better.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Connection { error, .. } => error.is_transient(),
            Self::Server { status, .. } => matches!(status, 408 | 500..=599),
            other => matches!(other, Self::Silent(_) | Self::RateLimited(_) | Self::MidStream(_)),
        }
    }
}

fn what_befell(status: u16) -> String {
    match status {
        408 | 500.. => format!("failed (HTTP {status}). Try again, or look at its log."),
        _ => format!("refused the request (HTTP {status})."),
    }
}
