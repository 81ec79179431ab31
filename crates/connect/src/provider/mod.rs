//! The kinds of model server. Each is a module that implements `Protocol`.

mod chat;
mod concessions;
mod error;
mod frame;
mod ollama;
mod openai;
mod preset;
mod protocol;
mod settings;

use serde::{Deserialize, Serialize};

pub use self::chat::{Chat, Finish, Message, Progress, Reply, Role, Usage};
pub(crate) use self::concessions::{Complaint, Concessions, Forcing, give_up};
pub use self::error::ModelError;
pub(crate) use self::frame::{Ending, Frame, REASONING_KEYS};
pub(crate) use self::preset::KeyHeader;
pub use self::preset::{Address, PRESETS, Preset};
use self::protocol::{Facts, Protocol};
pub use self::settings::ModelSettings;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    #[default]
    Ollama,
    OpenAi,
}

impl Provider {
    pub(crate) fn protocol(self) -> &'static dyn Protocol {
        match self {
            Self::Ollama => &ollama::Ollama,
            Self::OpenAi => &openai::OpenAi,
        }
    }

    pub(crate) fn facts(self) -> Facts {
        self.protocol().facts()
    }

    pub fn label(self) -> &'static str {
        self.facts().label
    }

    pub fn default_url(self) -> &'static str {
        self.facts().default_url
    }
}
