//! The step `create_image`: the model server makes the image, and the supervisor saves it.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use planwire_builtin::{AddressError, address};
use planwire_connect::call::{CallError, CallErrorKind, Output, Performed};
use planwire_connect::exchange::{HostError, ShownResponse};
use planwire_connect::host::Host;
use planwire_connect::model::{Image, ImageRequest};
use planwire_connect::provider::{ModelError, Provider};
use planwire_connect::redirect::transfer;
use serde_json::json;

use super::get;
use crate::{Supervisor, state::is_gateway_error};

/// How each kind of file begins. A server may ignore that PNG is the default.
const KINDS: [(&[u8], &str); 3] = [(b"\x89PNG", "png"), (b"\xff\xd8\xff", "jpg"), (b"RIFF", "webp")];

pub(super) async fn create(request: &ImageRequest, host: &dyn Host, supervisor: &dyn Supervisor) -> Performed {
    let (image, usage) = match request.send(host).await {
        Ok(made) => made,
        Err(error) => return (None, Err(failure(error))),
    };
    // The image itself would swell the run's record.
    let shown = ShownResponse { status: 200, headers: Vec::new(), body: Arc::new(json!({"usage": usage})) };
    let saved = save(image, host, supervisor).await;
    (Some(shown), saved.map(|path| Output::from(json!(path))).map_err(|cause| CallErrorKind::Refused.because(cause)))
}

#[derive(Debug, thiserror::Error)]
enum ImageError {
    #[error("No image was made. It takes a server and a `model` that make images. {0}")]
    Unmade(ModelError),
    #[error("No image was made. Ollama has made none since version 0.32.6, so choose another server. {0}")]
    NotByOllama(ModelError),
    #[error(transparent)]
    Address(#[from] AddressError),
    #[error("The image was made, but could not be fetched from {0}. {1}")]
    Unfetched(String, HostError),
    #[error("The image was made, but could not be fetched from {0}. The status was {1}.")]
    Refused(String, u16),
    #[error("What the model server sent is no PNG, JPEG or WebP image. Nothing was saved.")]
    OtherKind,
    /// In the supervisor's words.
    #[error("{0}")]
    Unsaved(String),
}

fn failure(error: ModelError) -> CallError {
    match &error {
        ModelError::Connection { error: broken, .. } if broken.may_have_arrived => {
            CallErrorKind::Unusable.because(error)
        }
        ModelError::Server { status, .. } if is_gateway_error(Some(*status)) => {
            CallErrorKind::Unanswered.because(error)
        }
        ModelError::Connection { .. } | ModelError::RateLimited(_) | ModelError::Server { status: 408 | 503, .. } => {
            CallErrorKind::Unavailable.because(error)
        }
        ModelError::WrongServer { provider: Provider::Ollama, .. } => {
            CallErrorKind::Refused.because(ImageError::NotByOllama(error))
        }
        _ => CallErrorKind::Refused.because(ImageError::Unmade(error)),
    }
}

async fn save(image: Image, host: &dyn Host, supervisor: &dyn Supervisor) -> Result<String, ImageError> {
    let bytes = match image {
        Image::Bytes(bytes) => bytes,
        Image::At(url) => match transfer(host, get(&address(&url, None)?)).await {
            Err(error) => return Err(ImageError::Unfetched(url, error)),
            Ok((response, _)) if response.status >= 400 => return Err(ImageError::Refused(url, response.status)),
            Ok((_, bytes)) => bytes,
        },
    };
    let kind = KINDS.iter().find(|(start, _)| bytes.starts_with(start));
    let (_, extension) = kind.ok_or(ImageError::OtherKind)?;
    let mut name = DefaultHasher::new();
    (&bytes, host.now_ms()).hash(&mut name);
    supervisor
        .save_bytes(format!("image-{:08x}.{extension}", name.finish() as u32), bytes)
        .await
        .map_err(ImageError::Unsaved)
}
