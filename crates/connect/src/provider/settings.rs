//! Which model to talk to, and addresses and keys as people type them.

use std::fmt;

use planwire_value::text::start_of;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use super::{ModelError, Preset, Provider};

/// The key is left out of both the serialised and the debug form.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelSettings {
    pub provider: Provider,
    /// As typed. Empty means the provider's default.
    pub url: String,
    pub model: String,
    #[serde(skip)]
    pub api_key: Option<String>,
}

impl fmt::Debug for ModelSettings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("ModelSettings");
        fields.field("provider", &self.provider).field("model", &self.model).finish_non_exhaustive()
    }
}

impl ModelSettings {
    /// With no model or key. The address is never left empty, as that would stand for another provider's server.
    pub fn of_preset(preset: &Preset, typed_url: &str) -> Result<Self, ModelError> {
        let bad = ModelError::BadUrl(preset.example_url());
        let url = [typed_url.trim(), preset.usual_url()].into_iter().find(|url| !url.is_empty()).ok_or(bad.clone())?;
        let settings = Self { provider: preset.provider, url: url.to_owned(), ..Self::default() };
        match settings.base_url() {
            Err(ModelError::BadUrl(_)) => Err(bad),
            checked => checked.map(|_| settings),
        }
    }

    pub fn preset(&self) -> &'static Preset {
        Preset::at(self.provider, self.base_url().ok().as_ref())
    }

    /// The server's root for Ollama, and the base (usually ending in `/v1`) for OpenAI.
    pub fn base_url(&self) -> Result<Url, ModelError> {
        let facts = self.provider.facts();
        let typed = Some(self.url.trim()).filter(|url| !url.is_empty()).unwrap_or(self.provider.default_url());
        let bad = || ModelError::BadUrl(self.provider.default_url());
        let has_scheme = typed.contains("://");
        let mut url =
            Url::parse(&if has_scheme { typed.to_owned() } else { format!("http://{typed}") }).or(Err(bad()))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(bad());
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err(ModelError::PasswordInUrl);
        }
        if !has_scheme {
            let is_public = matches!(url.host(), Some(Host::Domain(name)) if is_public_name(name));
            match url.port() {
                None | Some(443) if is_public => url.set_scheme("https").or(Err(bad()))?,
                None => url.set_port(facts.default_port).or(Err(bad()))?,
                _ => {}
            }
        }
        // Servers print the address that they listen on, which browsers refuse to call.
        if url.host_str() == Some("0.0.0.0") {
            url.set_host(Some("127.0.0.1")).or(Err(bad()))?;
        }
        let path = url.path().trim_end_matches('/');
        let base = match facts.pasted_endpoints.iter().find_map(|endpoint| path.strip_suffix(endpoint)) {
            None if path.is_empty() => Preset::at(self.provider, Some(&url)).usual_path(),
            base => base.unwrap_or(path).to_owned(),
        };
        url.set_path(&base);
        url.set_fragment(None);
        Ok(url)
    }

    /// The scheme, host and port that requests, and so the key, go to.
    pub fn origin(&self) -> Result<String, ModelError> {
        Ok(self.base_url()?.origin().ascii_serialization())
    }

    pub(crate) fn endpoint(&self, path: &str) -> Result<Url, ModelError> {
        let mut url = self.base_url()?;
        url.set_path(&format!("{}/{path}", url.path().trim_end_matches('/')));
        Ok(url)
    }

    pub(crate) fn key(&self) -> Option<&str> {
        let key = self.api_key.as_deref()?.trim();
        Some(key.strip_prefix("Bearer ").unwrap_or(key).trim()).filter(|key| !key.is_empty())
    }

    /// A server's words made fit for a message: short, on one line, and without the key, which some servers echo.
    pub(crate) fn quote(&self, said: &str) -> String {
        let masked = self.key().map_or_else(|| said.to_owned(), |key| said.replace(key, "[key]"));
        start_of(&masked.split_whitespace().collect::<Vec<_>>().join(" "), 400)
    }
}

fn is_public_name(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, last)| !["local", "localhost", "lan", "internal", "home"].contains(&last))
}
