//! The servers that can be chosen by name, and how each departs from its protocol.
//!
//! Settings hold only a protocol and an address. A preset is found again from those, so an address that was typed by
//! hand, or stored before its preset existed, is treated alike.

use url::Url;

use super::{Concessions, Forcing, Provider};

#[derive(Debug, PartialEq, Eq)]
pub struct Preset {
    /// For `--provider`, and to mark what a server attached to a turn.
    pub name: &'static str,
    pub label: &'static str,
    pub provider: Provider,
    pub address: Address,
    /// Whether it is a service that takes no request without a key.
    pub needs_key: bool,
    /// Where the binary looks for the key.
    pub key_variable: Option<&'static str>,
    /// What someone who connects to it has to know.
    pub hint: &'static str,
    pub(crate) key_header: KeyHeader,
    pub(crate) headers: &'static [(&'static str, &'static str)],
    /// For an image, where the server's own default does not work.
    pub(crate) image_model: Option<&'static str>,
    /// The fields that are known to be refused, which saves a request to find that out.
    refuses: &'static [&'static str],
    forcing: Forcing,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Address {
    Usual(&'static str),
    /// Each user has another, under one of these domains if any are given.
    Own {
        example: &'static str,
        domains: &'static [&'static str],
    },
}

/// Where the key goes, if not in `Authorization`.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum KeyHeader {
    Bearer,
    /// The list of models belongs to the provider's own API, which reads another header.
    ForListing(&'static str),
    /// An access token, which unlike a key has dots, is still a bearer's.
    UnlessToken(&'static str),
}

const COMPATIBLE: Preset = Preset {
    name: "compatible",
    label: "OpenAI-compatible",
    provider: Provider::OpenAi,
    address: Address::Own { example: "http://localhost:8000/v1", domains: &[] },
    needs_key: false,
    key_variable: Some("MODEL_API_KEY"),
    hint: "Any server with OpenAI's chat API, such as vLLM or a gateway. Its address usually ends in /v1.",
    key_header: KeyHeader::Bearer,
    headers: &[],
    image_model: None,
    refuses: &[],
    forcing: Forcing::ByName,
};

const SERVICE: Preset = Preset { needs_key: true, hint: "", ..COMPATIBLE };

const OLLAMA: Preset = Preset {
    name: "ollama",
    label: "Ollama",
    provider: Provider::Ollama,
    address: Address::Usual("http://localhost:11434"),
    key_variable: None,
    hint: "",
    ..COMPATIBLE
};

pub static PRESETS: &[Preset] = &[
    OLLAMA,
    Preset {
        name: "lmstudio",
        label: "LM Studio",
        address: Address::Usual("http://localhost:1234/v1"),
        key_variable: Some("LM_API_TOKEN"),
        hint: "Start its server with CORS turned on.",
        forcing: Forcing::AnyTool,
        ..COMPATIBLE
    },
    Preset {
        name: "llamacpp",
        label: "llama.cpp",
        address: Address::Usual("http://localhost:8080/v1"),
        key_variable: Some("LLAMA_API_KEY"),
        hint: "If Planwire itself is served on port 8080, give llama-server another.",
        forcing: Forcing::AnyTool,
        ..COMPATIBLE
    },
    COMPATIBLE,
    Preset {
        name: "openai",
        label: "OpenAI",
        address: Address::Usual("https://api.openai.com/v1"),
        key_variable: Some("OPENAI_API_KEY"),
        image_model: Some("gpt-image-2"),
        refuses: &["max_tokens"],
        ..SERVICE
    },
    Preset {
        name: "anthropic",
        label: "Anthropic",
        address: Address::Usual("https://api.anthropic.com/v1"),
        key_variable: Some("ANTHROPIC_API_KEY"),
        key_header: KeyHeader::ForListing("x-api-key"),
        headers: &[("anthropic-version", "2023-06-01"), ("anthropic-dangerous-direct-browser-access", "true")],
        // It takes only strict schemas.
        refuses: &["response_format"],
        ..SERVICE
    },
    Preset {
        name: "gemini",
        label: "Gemini",
        address: Address::Usual("https://generativelanguage.googleapis.com/v1beta/openai"),
        key_variable: Some("GEMINI_API_KEY"),
        ..SERVICE
    },
    Preset {
        name: "openrouter",
        label: "OpenRouter",
        address: Address::Usual("https://openrouter.ai/api/v1"),
        key_variable: Some("OPENROUTER_API_KEY"),
        ..SERVICE
    },
    Preset {
        name: "azure",
        label: "Azure",
        address: Address::Own {
            example: "https://RESOURCE.openai.azure.com/openai/v1",
            domains: &[".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com"],
        },
        key_variable: Some("AZURE_OPENAI_API_KEY"),
        hint: "Your resource's endpoint. As the model, type the name of your deployment.",
        key_header: KeyHeader::UnlessToken("api-key"),
        refuses: &["max_tokens"],
        ..SERVICE
    },
    Preset {
        name: "deepseek",
        label: "DeepSeek",
        address: Address::Usual("https://api.deepseek.com/v1"),
        key_variable: Some("DEEPSEEK_API_KEY"),
        refuses: &["response_format"],
        ..SERVICE
    },
    Preset {
        name: "mistral",
        label: "Mistral",
        address: Address::Usual("https://api.mistral.ai/v1"),
        key_variable: Some("MISTRAL_API_KEY"),
        refuses: &["stream_options"],
        ..SERVICE
    },
    Preset {
        name: "groq",
        label: "Groq",
        address: Address::Usual("https://api.groq.com/openai/v1"),
        key_variable: Some("GROQ_API_KEY"),
        // It marks each piece of a stream with `channel`, which is no field of a message.
        refuses: &["max_tokens", "channel"],
        ..SERVICE
    },
];

impl Preset {
    pub fn named(name: &str) -> Option<&'static Self> {
        PRESETS.iter().find(|preset| preset.name == name)
    }

    /// The one whose server this is, or else the general one of the protocol.
    pub(super) fn at(provider: Provider, url: Option<&Url>) -> &'static Self {
        let own = PRESETS.iter().find(|preset| preset.provider == provider && url.is_some_and(|url| preset.is_at(url)));
        own.unwrap_or(match provider {
            Provider::Ollama => &OLLAMA,
            Provider::OpenAi => &COMPATIBLE,
        })
    }

    fn is_at(&self, url: &Url) -> bool {
        let host = url.host_str().map(|host| if host == "127.0.0.1" { "localhost" } else { host });
        match self.address {
            Address::Usual(usual) => {
                Url::parse(usual).is_ok_and(|usual| (usual.host_str(), usual.port()) == (host, url.port()))
            }
            Address::Own { domains, .. } => domains.iter().any(|domain| host.is_some_and(|it| it.ends_with(domain))),
        }
    }

    /// Empty where the user has to give it.
    pub fn usual_url(&self) -> &'static str {
        if let Address::Usual(url) = self.address { url } else { "" }
    }

    pub fn example_url(&self) -> &'static str {
        let (Address::Usual(url) | Address::Own { example: url, .. }) = self.address;
        url
    }

    /// For an address that is typed without a path.
    pub(super) fn usual_path(&self) -> String {
        Url::parse(self.example_url()).map(|url| url.path().trim_end_matches('/').to_owned()).unwrap_or_default()
    }

    pub(crate) fn concessions(&self) -> Concessions {
        Concessions {
            left_out: self.refuses.iter().map(|field| (*field).to_owned()).collect(),
            no_schema: self.refuses.contains(&"response_format"),
            forcing: self.forcing,
            ..Concessions::default()
        }
    }
}
