//! Making an image through the images endpoint of OpenAI's API, which Ollama has under `/v1` too.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use url::Url;

use super::received::wrong_server;
use super::transport::Transport;
use crate::host::Host;
use crate::provider::{ModelError, ModelSettings};

/// The step's own time limit comes first, unless it is raised beyond this.
const PATIENCE: Duration = Duration::from_secs(3600);

/// Some models always answer in base64, and refuse to be asked to.
const FORMAT_KEY: &str = "response_format";

pub struct ImageRequest {
    settings: ModelSettings,
    pub url: Url,
    pub body: Value,
}

pub enum Image {
    Bytes(Vec<u8>),
    At(String),
}

impl ImageRequest {
    pub fn new(
        mut settings: ModelSettings,
        prompt: &str,
        model: Option<&str>,
        size: Option<&str>,
    ) -> Result<Self, ModelError> {
        let mut body = json!({"prompt": prompt, "size": size.unwrap_or("1024x1024"), FORMAT_KEY: "b64_json"});
        // The user's model is one that chats, so the server chooses if it can.
        let chosen = settings.provider.facts().needs_image_model.then_some(settings.model.as_str());
        if let Some(model) = model.or(settings.preset().image_model).or(chosen) {
            body["model"] = model.trim().into();
        }
        settings.model = body["model"].as_str().unwrap_or("for images").to_owned();
        Ok(Self { url: settings.endpoint(settings.provider.facts().image_path)?, settings, body })
    }

    /// The image, and the tokens that the server reports for it.
    pub async fn send(&self, host: &dyn Host) -> Result<(Image, Value), ModelError> {
        let (settings, mut body) = (&self.settings, self.body.clone());
        let transport = Transport { host, settings, patience: PATIENCE };
        let (mut reply, text) = loop {
            let refusal = match transport.ask(&self.url, Some(&body)).await? {
                Ok(reply) => break reply,
                Err(refusal) => refusal,
            };
            if !(refusal.is_about(FORMAT_KEY) && body.as_object_mut().and_then(|it| it.remove(FORMAT_KEY)).is_some()) {
                return Err(refusal.into_error(settings));
            }
        };
        let [encoded, url] = ["b64_json", "url"].map(|key| reply["data"][0][key].as_str().filter(|it| !it.is_empty()));
        let image = match encoded.or_else(|| Some(url?.strip_prefix("data:")?.split_once(";base64,")?.1)) {
            Some(encoded) => STANDARD.decode(encoded.trim()).ok().map(Image::Bytes),
            None => url.map(|url| Image::At(url.to_owned())),
        };
        Ok((
            image.ok_or_else(|| wrong_server(&text, settings))?,
            reply.get_mut("usage").map(Value::take).unwrap_or_default(),
        ))
    }
}
