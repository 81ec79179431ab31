//! Texts to vectors, by Ollama's `/api/embed` or OpenAI's `/embeddings`.

use std::time::Duration;

use serde_json::{Value, json};

use super::received::wrong_server;
use super::transport::Transport;
use crate::host::Host;
use crate::provider::{ModelError, ModelSettings};

/// A server says nothing while it loads the model.
const PATIENCE: Duration = Duration::from_secs(300);

/// A list of numbers for each text, in their order.
pub async fn embed(host: &dyn Host, settings: &ModelSettings, texts: &[Value]) -> Result<Vec<Value>, ModelError> {
    let transport = Transport { host, settings, patience: PATIENCE };
    let url = settings.endpoint(settings.provider.facts().embed_path)?;
    let (body, mut pauses) = (json!({"model": settings.model.trim(), "input": texts}), 0);
    loop {
        let refusal = match transport.ask(&url, Some(&body)).await? {
            Ok((json, text)) => return read(json, texts.len()).ok_or_else(|| wrong_server(&text, settings)),
            Err(refusal) => refusal,
        };
        let Some(pause) = refusal.pause(pauses) else {
            return Err(refusal.into_error(settings));
        };
        pauses += 1;
        host.sleep(pause).await;
    }
}

fn read(mut reply: Value, count: usize) -> Option<Vec<Value>> {
    let vectors = match reply.get_mut("embeddings") {
        Some(listed) => std::mem::take(listed.as_array_mut()?),
        None => {
            let entries = reply.get_mut("data")?.as_array_mut()?;
            let mut vectors = vec![Value::Null; entries.len()];
            for (position, entry) in entries.iter_mut().enumerate() {
                let index = entry["index"].as_u64().map_or(position, |index| index as usize);
                *vectors.get_mut(index)? = entry.get_mut("embedding")?.take();
            }
            vectors
        }
    };
    // A vector of zeros points nowhere, and would make a keyword search look hybrid.
    let is_vector = |vector: &Value| {
        vector.as_array().is_some_and(|all| all.iter().all(Value::is_number) && all.iter().any(|it| *it != 0.0))
    };
    (vectors.len() == count && vectors.iter().all(is_vector)).then_some(vectors)
}
