//! One turn of a conversation that may hold tool calls: natively where the model has them, and as JSON where not.
//!
//! A message is `{role, content}`. An assistant's may have `tool_calls`, each `{id, name, arguments}`, and the result
//! of one has the role `tool`, with `tool_call_id` and `name`.

use std::{cell::RefCell, collections::HashMap};

use serde_json::{Number, Value, json};

use super::client::Hooks;
use super::native_calls::{self, Gathered};
use super::portable::constraint;
use super::turn::{MOST_CALLS, SAMPLING, Talk, Tuning, tokens_in};
use super::{Client, calls_as_json, without_reasoning};
use crate::exchange::ShownRequest;
use crate::host::Host;
use crate::provider::{
    Chat, Concessions, Finish, Message, ModelError, ModelSettings, Progress, Provider, Reply, Role, Usage,
};

/// Ollama needs a limit, or a model that never stops would run until its context is full.
const DEFAULT_MAX_TOKENS: u32 = 4096;

pub struct Said {
    pub text: String,
    pub calls: Vec<Value>,
    /// Why it cannot be read as either words or calls.
    pub flaw: Option<String>,
    pub finish: Finish,
    /// Estimated where the server does not count.
    pub usage: Usage,
}

pub enum Heard {
    Sent(ShownRequest),
    Progress(Progress),
}

/// What each model has been found not to take, so that a run finds out once.
#[derive(Default)]
pub struct Talker(RefCell<HashMap<String, Concessions>>);

impl Talker {
    pub async fn talk(
        &self,
        host: &dyn Host,
        chosen: &ModelSettings,
        talk: Talk<'_>,
        hear: &dyn Fn(Heard),
    ) -> Result<Said, ModelError> {
        let named = talk.tuning.model.filter(|name| !name.trim().is_empty());
        let mut settings = ModelSettings { model: named.unwrap_or(&chosen.model).to_owned(), ..chosen.clone() };
        if settings.model.trim().is_empty()
            && let [only] = &Client::new(host, chosen).models().await?[..]
        {
            settings.model.clone_from(only);
        }
        let client = Client::new(host, &settings);
        if let Some(known) = self.0.borrow().get(&settings.model) {
            client.concessions.set(*known);
        }
        let is_steerable = settings.provider.facts().steers_calls || !(talk.must_call || talk.tools.is_empty());
        let said = loop {
            let is_native = is_steerable && !client.concessions.get().no_tools && !talk.tuning.calls_as_json;
            match ask(&client, &settings, talk, is_native, hear).await {
                Err(ModelError::Server { said, .. }) if is_native && refuses_tools(&said) => {
                    client.concessions.set(Concessions { no_tools: true, ..client.concessions.get() });
                    let reason = "The model has no tool calls of its own, so it is asked for JSON.";
                    hear(Heard::Progress(Progress::Retry(reason.to_owned())));
                }
                said => break said,
            }
        };
        self.0.borrow_mut().insert(settings.model.clone(), client.concessions.get());
        said
    }
}

fn refuses_tools(said: &str) -> bool {
    let said = said.to_lowercase();
    said.contains("tool") || said.contains("function call")
}

async fn ask(
    client: &Client<'_>,
    settings: &ModelSettings,
    talk: Talk<'_>,
    is_native: bool,
    hear: &dyn Fn(Heard),
) -> Result<Said, ModelError> {
    let (provider, as_json) = (settings.provider, !is_native && !talk.tools.is_empty());
    let guidance = match talk.schema {
        _ if as_json => Some(calls_as_json::guidance(talk)),
        Some(schema) => Some(format!("Give your final answer as one JSON object that fits this schema: {schema}")),
        None => None,
    };
    let messages = with_guidance(talk.messages, guidance);
    let mut plain: Vec<Message> = messages.iter().map(calls_as_json::plain).collect();
    let tools = native_calls::tools(talk.tools);
    if is_native {
        // These are sent in another form, and stand here only for the size of the prompt.
        plain.push(Message::new(Role::System, tools.to_string()));
    }
    let schema = match as_json {
        true => Some(calls_as_json::schema(talk)),
        false => talk.schema.filter(|_| talk.tools.is_empty()).cloned(),
    };
    let schema = schema.map(constraint);

    let chat = Chat {
        messages: &plain,
        schema: schema.as_ref(),
        max_tokens: talk.tuning.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS),
        temperature: talk.tuning.sampling[0].and_then(Number::as_f64).unwrap_or(1.0),
    };
    let amend = |url: String, body: &mut Value| {
        if is_native {
            native_calls::amend(body, provider, &messages, &tools, talk.must_call);
        }
        tune(body, provider, talk.tuning);
        let (method, headers, body) = ("POST".to_owned(), Vec::new(), Some(body.clone()));
        hear(Heard::Sent(ShownRequest { method, url, headers, body }));
    };
    let gathered = RefCell::new(Gathered::default());
    let hooks = Hooks {
        has_enough: &|_| false,
        gives_up: &|| false,
        amend: &amend,
        on_calls: &|json| gathered.borrow_mut().take_in(json),
    };
    // What is written as JSON is no text for people.
    let mut on_progress = |progress| match progress {
        Progress::Text(_) if as_json => {}
        progress => hear(Heard::Progress(progress)),
    };
    let Reply { text, finish, usage } = client.stream(&chat, &mut on_progress, &hooks).await?;
    let usage = usage.unwrap_or_else(|| Usage {
        input: plain.iter().map(|message| tokens_in(&message.content)).sum(),
        output: tokens_in(&text),
    });
    let read = match as_json && finish == Finish::Complete {
        true => calls_as_json::read(&text, talk),
        false => Ok((answer_in(&text).to_owned(), gathered.into_inner().into_calls())),
    };
    let read = read.and_then(|(text, calls)| match calls.len() > MOST_CALLS {
        true => Err("It makes more than the limit of 1,000 tool calls.".to_owned()),
        false => Ok((text, calls)),
    });
    let flaw = read.as_ref().err().cloned();
    let (text, mut calls) = read.unwrap_or((text, Vec::new()));
    for (index, call) in calls.iter_mut().enumerate().filter(|(_, call)| call["id"].as_str().is_none_or(str::is_empty))
    {
        call["id"] = format!("call_{}_{index}", talk.messages.len()).into();
    }
    Ok(Said { text, calls, flaw, finish, usage })
}

/// Only a reply that opens with its reasoning loses it, since prose may well quote the closing tag.
fn answer_in(text: &str) -> &str {
    if text.trim_start().starts_with("<think") { without_reasoning(text) } else { text }
}

fn with_guidance(messages: &[Value], guidance: Option<String>) -> Vec<Value> {
    let mut messages = messages.to_vec();
    match (guidance, messages.first_mut().filter(|first| first["role"] == "system")) {
        (None, _) => {}
        (Some(guidance), Some(system)) => {
            system["content"] = format!("{}\n\n{guidance}", system["content"].as_str().unwrap_or_default()).into();
        }
        (Some(guidance), None) => messages.insert(0, json!({"role": "system", "content": guidance})),
    }
    messages
}

/// What the author did not set is left to the server.
fn tune(body: &mut Value, provider: Provider, tuning: Tuning<'_>) {
    let Some(fields) = provider.protocol().sampling(body).as_object_mut() else { return };
    for (key, value) in SAMPLING.into_iter().zip(tuning.sampling) {
        match value {
            None => _ = fields.shift_remove(key),
            // The temperature is there already, unless the server has refused it.
            _ if key == "temperature" => {}
            Some(value) => _ = fields.insert(key.to_owned(), value.clone().into()),
        }
    }
    if tuning.max_tokens.is_none() {
        fields.retain(|key, _| key != "max_tokens" && key != "max_completion_tokens");
    }
}
