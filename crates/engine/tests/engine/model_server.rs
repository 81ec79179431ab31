//! Scripted model servers, for tests of the chat client and the planner.

use planwire_engine::model::{ModelSettings, Provider};
use serde_json::{Value, json};

use crate::fake_host::{FakeHost, Reply};

pub const PROVIDERS: [Provider; 2] = [Provider::Ollama, Provider::OpenAi];

pub fn settings(provider: Provider) -> ModelSettings {
    ModelSettings { provider, url: "http://model.test".into(), model: "tiny".into(), api_key: None }
}

/// Gives these replies in turn, and then the last one for ever.
pub fn serving(replies: impl IntoIterator<Item = Reply>) -> FakeHost {
    let mut replies: Vec<Reply> = replies.into_iter().collect();
    FakeHost::new(move |_| if replies.len() > 1 { replies.remove(0) } else { replies[0].clone() })
}

/// A streamed body that says `text`, and ends for this reason or, with none, just stops.
pub fn stream(provider: Provider, text: &str, reason: Option<&str>) -> String {
    let pieces = text.split_inclusive(' ');
    match provider {
        Provider::Ollama => {
            let end =
                reason.map(|why| json!({"done": true, "done_reason": why, "prompt_eval_count": 11, "eval_count": 7}));
            let frames = pieces.map(|piece| json!({"message": {"content": piece}, "done": false})).chain(end);
            frames.map(|frame| format!("{frame}\n")).collect()
        }
        Provider::OpenAi => {
            let choice = |choice: Value| json!({"choices": [choice]}).to_string();
            let usage = json!({"choices": [], "usage": {"prompt_tokens": 11, "completion_tokens": 7}}).to_string();
            let end = reason.map(|why| [choice(json!({"delta": {}, "finish_reason": why})), usage, "[DONE]".into()]);
            let frames = pieces.map(|piece| choice(json!({"delta": {"content": piece}})));
            frames.chain(end.into_iter().flatten()).map(|frame| format!("data: {frame}\n\n")).collect()
        }
    }
}

pub fn says(provider: Provider, text: &str) -> Reply {
    Reply::chunks([stream(provider, text, Some("stop"))])
}

/// A piece of an OpenAI stream that goes on.
pub fn delta(delta: Value) -> Value {
    json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]})
}

/// A piece of an OpenAI stream that ends it for this reason.
pub fn choice(delta: Value, reason: &str) -> Value {
    json!({"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]})
}

pub fn events(frames: &[Value]) -> Reply {
    Reply::chunks(frames.iter().map(|frame| format!("data: {frame}\n\n")).chain(["data: [DONE]\n\n".to_owned()]))
}
