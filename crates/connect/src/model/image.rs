//! Making an image through the images endpoint of OpenAI's API, which Ollama has under `/v1` too.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use super::refusal::{Refusal, describe};
use super::transport::Transport;
use crate::host::Host;
use crate::provider::{ModelError, ModelSettings};

/// The step's own time limit comes first, unless it is raised beyond this.
const PATIENCE: Duration = Duration::from_secs(3600);

/// Some models always answer in base64, and refuse to be asked to.
const FORMAT_KEY: &str = "response_format";

pub struct ImageRequest {
    settings: ModelSettings,
    pub url: String,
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
        if let Some(model) = model.or(settings.provider.facts().needs_image_model.then_some(&settings.model)) {
            body["model"] = model.trim().into();
        }
        settings.model = body["model"].as_str().unwrap_or("for images").to_owned();
        Ok(Self { url: settings.endpoint(settings.provider.facts().image_path)?, settings, body })
    }

    /// The image, and the tokens that the server reports for it.
    pub async fn send(&self, host: &dyn Host) -> Result<(Image, Value), ModelError> {
        let (settings, mut body) = (&self.settings, self.body.clone());
        let transport = Transport { host, settings, patience: PATIENCE };
        let text = loop {
            let mut response = transport.send(settings.provider.facts().image_path, Some(&body)).await?;
            let text = transport.text(&mut response).await?;
            let is_about_format = response.status == 400 && text.contains(FORMAT_KEY);
            if response.status < 400 {
                break text;
            } else if !(is_about_format && body.as_object_mut().and_then(|body| body.remove(FORMAT_KEY)).is_some()) {
                return Err(Refusal::new(&response, text).into_error(settings));
            }
        };
        let mut reply: Value = serde_json::from_str(&text).unwrap_or_default();
        let [encoded, url] = ["b64_json", "url"].map(|key| reply["data"][0][key].as_str().filter(|it| !it.is_empty()));
        let image = match encoded.or_else(|| Some(url?.strip_prefix("data:")?.split_once(";base64,")?.1)) {
            Some(encoded) => STANDARD.decode(encoded.trim()).ok().map(Image::Bytes),
            None => url.map(|url| Image::At(url.to_owned())),
        };
        let wrong = || ModelError::WrongServer { provider: settings.provider, got: describe(&text, settings) };
        Ok((image.ok_or_else(wrong)?, reply.get_mut("usage").map(Value::take).unwrap_or_default()))
    }
}
