//! One turn of a conversation that may hold tool calls: natively where the model has them, and as JSON where not.
//!
//! A message is `{role, content}`. An assistant's may have `tool_calls`, each `{id, name, arguments}`, and the result
//! of one has the role `tool`, with `tool_call_id` and `name`. An assistant's may also have `attached`.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use serde::{Deserialize, Serialize};
use serde_json::{Number, Value, json};

use super::call_pieces::calls_from;
use super::client::Hooks;
use super::portable::constraint;
use super::reasoning::REASONING_TOKENS;
use super::received::Received;
use super::reply_text::{opens_with_reasoning, prose_without_reasoning};
use super::turn::{MOST_CALLS, SAMPLING, Talk, Tuning, refuse_cut_prompt, tokens_in};
use super::{Client, attached, calls_as_json, native_calls};
use crate::exchange::ShownRequest;
use crate::host::Host;
use crate::provider::{
    Chat, Concessions, Finish, Forcing, Message, ModelError, ModelSettings, Progress, Provider, Reply, Role, Usage,
};

/// Ollama needs a limit, or a model that never stops would run until its context is full.
const DEFAULT_MAX_TOKENS: u32 = 4096;

#[derive(Serialize, Deserialize)]
pub struct Said {
    pub text: String,
    pub calls: Vec<Value>,
    /// What the server added, to be kept under this name in the message that holds the reply.
    pub attached: Option<Value>,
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
#[derive(Default, Serialize, Deserialize)]
pub struct Talker(Mutex<HashMap<String, Concessions>>);

impl Clone for Talker {
    fn clone(&self) -> Self {
        Self(self.known().clone().into())
    }
}

impl Talker {
    /// Takes in what a copy of it has found out.
    pub fn learn_from(&self, copy: Self) {
        self.known().extend(copy.known().drain());
    }

    fn known(&self) -> MutexGuard<'_, HashMap<String, Concessions>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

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
        if let Some(known) = self.known().get(&settings.model) {
            client.concessions.replace(known.clone());
        }
        let is_steerable = settings.provider.facts().steers_calls || !(talk.must_call || talk.tools.is_empty());
        let said = loop {
            let is_native = is_steerable && !client.concessions.borrow().no_tools && !talk.tuning.calls_as_json;
            let before = client.concessions.borrow().clone();
            let reason = match ask(&client, &settings, talk, is_native, hear).await {
                Err(ModelError::Server { said, .. }) if is_native && refuses_tools(&said) => {
                    client.concessions.borrow_mut().no_tools = true;
                    "The model has no tool calls of its own, so it is asked for JSON."
                }
                Ok(said) if said.finish == Finish::Length && !before.reasons && client.concessions.borrow().reasons => {
                    client.waste(Some(said.usage));
                    "The model reasons before it answers, so it is asked again with room for that."
                }
                Ok(said) if said.finish == Finish::Length && before.forcing < client.concessions.borrow().forcing => {
                    client.waste(Some(said.usage));
                    "The server did not force the call, so it is asked in another way."
                }
                said => break said?,
            };
            hear(Heard::Progress(Progress::Retry(reason.to_owned())));
        };
        self.known().insert(settings.model.clone(), client.concessions.take());
        Ok(Said { usage: said.usage.plus(client.wasted.take()), ..said })
    }
}

fn refuses_tools(said: &str) -> bool {
    let said = said.to_lowercase();
    ["tool", "function call", "reasoning_effort"].iter().any(|word| said.contains(word))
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
    // The tools and what was attached are sent in another form, and stand here only for the size of the prompt.
    plain.extend(is_native.then(|| Message::new(Role::System, tools.to_string())));
    let prompt_tokens = plain.iter().map(|message| tokens_in(&message.content)).sum();
    let attachments = messages.iter().filter_map(|message| message.get("attached"));
    plain.extend(attachments.map(|attached| Message::new(Role::System, attached.to_string())));
    let schema = match as_json {
        true => Some(calls_as_json::schema(talk)),
        false => talk.schema.filter(|_| talk.tools.is_empty()).cloned(),
    };
    let schema = schema.map(constraint);

    let room = if client.concessions.borrow().reasons { REASONING_TOKENS } else { 0 };
    let chat = Chat {
        messages: &plain,
        schema: schema.as_ref(),
        max_tokens: talk.tuning.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS + room),
        temperature: talk.tuning.sampling[0].and_then(Number::as_f64).unwrap_or(1.0),
    };
    let preset = settings.preset();
    let amend = |url: &str, body: &mut Value, made: &Concessions| {
        if is_native {
            body["messages"] = native_calls::messages(&messages, provider);
            native_calls::offer(body, &tools, talk.must_call, made);
        } else {
            body["messages"] = json!(plain[..messages.len()]);
        }
        attached::restore(body, &messages, preset.name, made);
        tune(body, provider, talk.tuning, made);
        let (method, headers, body) = ("POST".to_owned(), Vec::new(), Some(body.clone()));
        hear(Heard::Sent(ShownRequest { method, url: url.to_owned(), headers, body }));
    };
    let hooks = Hooks { has_enough: &|_| false, gives_up: &|| false, amend: &amend };
    // What is written as JSON is no text for people.
    let mut on_progress = |progress| match progress {
        Progress::Text(_) if as_json => {}
        progress => hear(Heard::Progress(progress)),
    };
    let received = client.stream(&chat, &mut on_progress, &hooks).await?;
    let Reply { text, usage, .. } = &received.reply;
    if let Some(usage) = usage.filter(|_| !preset.needs_key) {
        refuse_cut_prompt(usage.input, prompt_tokens)?;
    }
    let usage = usage.unwrap_or_else(|| Usage { input: prompt_tokens, output: tokens_in(text) });
    let has_reasoned = received.has_reasoned || opens_with_reasoning(text);
    let said = Said { usage, ..read(received, talk, as_json, preset.name) };

    let mut made = client.concessions.borrow_mut();
    // Only Ollama is sent a limit that the author did not set.
    made.reasons |= has_reasoned && provider == Provider::Ollama && talk.tuning.max_tokens.is_none();
    if is_native && talk.must_call && said.calls.is_empty() {
        made.forcing = made.forcing.max(Forcing::AnyTool);
    }
    Ok(said)
}

/// With no usage yet.
fn read(received: Received, talk: Talk<'_>, as_json: bool, by: &str) -> Said {
    let Received { reply: Reply { text, finish, .. }, call_pieces, attached, announces_calls, .. } = received;
    let (native, attached_to_calls) = calls_from(&call_pieces);
    let read = match finish {
        Finish::Complete if as_json => calls_as_json::read(&text, talk),
        _ if announces_calls && native.is_empty() && !talk.tools.is_empty() && !talk.must_call => {
            Err("It ends as a tool call does, but holds none.".to_owned())
        }
        _ => Ok((prose_without_reasoning(&text).to_owned(), native)),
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
    Said { text, calls, attached: attached.with_calls(attached_to_calls, by), flaw, finish, usage: Usage::default() }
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
fn tune(body: &mut Value, provider: Provider, tuning: Tuning<'_>, made: &Concessions) {
    let Some(fields) = provider.protocol().sampling(body).as_object_mut() else { return };
    for (key, value) in SAMPLING.into_iter().zip(tuning.sampling) {
        match value.filter(|_| made.sends(key)) {
            None => _ = fields.shift_remove(key),
            // The temperature is there already.
            _ if key == "temperature" => {}
            Some(value) => _ = fields.insert(key.to_owned(), value.clone().into()),
        }
    }
    if tuning.max_tokens.is_none() {
        fields.retain(|key, _| key != "max_tokens" && key != "max_completion_tokens");
    }
}
