//! Each preset against a server that answers as its provider's documents say. The samples are written from those
//! documents and from public reports, and are no recordings.

use planwire_connect::provider::{PRESETS, Preset};
use planwire_engine::{
    host::Request,
    model::{Chat, Client, Message, ModelSettings, Role},
    run::Run,
};
use serde_json::{Value, json};

use crate::{
    fake_host::{Reply, json_body},
    images::{image_reply, run_saving},
    model_server::{choice, delta, events, serving},
    running::{options, tool, workflow},
    thinking::{Session, finder},
};

const KEY: &str = "made-up-key";
const BEARER: (&str, &str) = ("authorization", "Bearer made-up-key");

struct Contract {
    preset: &'static str,
    typed_url: &'static str,
    base: &'static str,
    /// All but the content type.
    headers: Vec<(&'static str, &'static str)>,
    /// Where they differ.
    list_headers: Option<Vec<(&'static str, &'static str)>>,
    /// The pages of a list of `a` and `b`.
    list: Vec<Value>,
    /// Beside `model`, `messages`, `stream` and `temperature`.
    fields: Vec<&'static str>,
    /// Says "Hello", in 3 tokens for 9.
    answer: Vec<Value>,
    /// Calls `find` with the id 1.
    call: Vec<Value>,
    /// How that turn is sent back, beside its role and its call's id, type and function.
    turn_back: Value,
    call_back: Value,
    errors: Vec<(Reply, &'static str)>,
}

fn usage() -> Value {
    json!({"prompt_tokens": 9, "completion_tokens": 3, "total_tokens": 12})
}

fn whole_call() -> Value {
    json!({"index": 0, "id": "c1", "type": "function", "function": {"name": "find", "arguments": r#"{"id":1}"#}})
}

fn error(status: u16, error: Value) -> Reply {
    Reply::json(json!({"error": error})).status(status)
}

/// What OpenAI does, and the others unless they say otherwise.
fn usual(preset: &'static str, base: &'static str) -> Contract {
    let opening = json!({"index": 0, "id": "c1", "type": "function", "function": {"name": "find", "arguments": ""}});
    Contract {
        preset,
        typed_url: "",
        base,
        headers: vec![BEARER],
        list_headers: None,
        list: vec![json!({"object": "list", "data": [{"id": "b", "object": "model"}, {"id": "a", "object": "model"}]})],
        fields: vec!["stream_options", "max_tokens", "response_format"],
        answer: vec![
            delta(json!({"role": "assistant", "content": "", "refusal": null})),
            delta(json!({"content": "Hel"})),
            delta(json!({"content": "lo"})),
            choice(json!({}), "stop"),
            json!({"choices": [], "usage": usage()}),
        ],
        call: vec![
            delta(json!({"role": "assistant", "content": null, "tool_calls": [opening], "refusal": null})),
            delta(json!({"tool_calls": [{"index": 0, "function": {"arguments": r#"{"id""#}}]})),
            delta(json!({"tool_calls": [{"index": 0, "function": {"arguments": ":1}"}}]})),
            choice(json!({}), "tool_calls"),
        ],
        turn_back: json!({}),
        call_back: json!({}),
        errors: Vec::new(),
    }
}

fn with(mut object: Value, more: &Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

fn keyed(preset: &str, typed_url: &str) -> ModelSettings {
    let server = ModelSettings::of_preset(Preset::named(preset).unwrap(), typed_url).unwrap();
    ModelSettings { model: "some-model".into(), api_key: Some(KEY.into()), ..server }
}

fn headers_of(request: &Request) -> Vec<(&str, &str)> {
    let all = request.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    all.filter(|(name, _)| *name != "content-type").collect()
}

fn hold(contract: Contract) {
    let settings = keyed(contract.preset, contract.typed_url);
    assert_eq!(settings.preset().name, contract.preset);

    let host = serving(contract.list.iter().cloned().map(Reply::json));
    assert_eq!(host.block_on(Client::new(&host, &settings).models()).unwrap(), ["a", "b"]);
    let request = &host.requests()[0];
    assert_eq!((request.method.as_str(), &request.url), ("GET", &format!("{}/models", contract.base)));
    assert_eq!(&headers_of(request), contract.list_headers.as_ref().unwrap_or(&contract.headers));

    let (messages, schema) = ([Message::new(Role::User, "Hi")], json!({"type": "object"}));
    let chat = Chat { messages: &messages, schema: Some(&schema), max_tokens: 100, temperature: 0.5 };
    let ask = |reply: Reply| {
        let host = serving([reply]);
        (host.block_on(Client::new(&host, &settings).chat(&chat, &mut drop)), host.requests())
    };
    let (reply, requests) = ask(events(&contract.answer));
    let (reply, request) = (reply.unwrap(), &requests[0]);
    assert_eq!(json!([reply.text, reply.usage]), json!(["Hello", {"input": 9, "output": 3}]));
    assert_eq!((&request.url, headers_of(request)), (&format!("{}/chat/completions", contract.base), contract.headers));
    let mut sent = Vec::from_iter(json_body(request).as_object().unwrap().keys().cloned());
    sent.retain(|key| !["model", "messages", "stream", "temperature"].contains(&key.as_str()));
    assert_eq!(sent, contract.fields);

    let ran = Session::with(settings.clone()).run(
        &finder(),
        json!({}),
        vec![events(&contract.call), events(&contract.answer)],
    );
    assert_eq!((&ran.result()["a"]["text"], ran.tool_calls()), (&json!("Hello"), json!([{"id": 1}])));
    let mut call = with(whole_call(), &contract.call_back);
    call.as_object_mut().unwrap().remove("index");
    let turn = with(json!({"role": "assistant", "content": "", "tool_calls": [call]}), &contract.turn_back);
    assert_eq!(ran.chats()[1]["messages"][1], turn);

    assert!(!contract.errors.is_empty());
    for (reply, words) in contract.errors {
        let message = ask(reply).0.unwrap_err().to_string();
        assert!(message.contains(words), "{words:?} is not in {message:?}");
    }
}

#[test]
fn openai() {
    let unknown = json!({"message": "The model `some-model` does not exist", "code": "model_not_found"});
    let spent = json!({"message": "You exceeded your current quota", "type": "insufficient_quota"});
    hold(Contract {
        fields: vec!["stream_options", "max_completion_tokens", "response_format"],
        errors: vec![(error(404, unknown), "no model `some-model`"), (error(429, spent), "run out of quota")],
        ..usual("openai", "https://api.openai.com/v1")
    });
    let drawing = workflow(json!([]), json!([{"name": "create_image", "args": {"prompt": "A wren"}}]));
    let host = serving([image_reply()]).with_model(keyed("openai", ""));
    let (ran, _) = run_saving(Run::prepare(&drawing, options()).unwrap(), host);
    assert_eq!(json_body(&ran.host.requests()[0])["model"], "gpt-image-2");
}

#[test]
fn anthropic() {
    let own = [("anthropic-version", "2023-06-01"), ("anthropic-dangerous-direct-browser-access", "true")];
    let page = |id, has_more| json!({"data": [{"id": id, "type": "model"}], "has_more": has_more, "last_id": id});
    let fault = |status, kind, message| error(status, json!({"type": kind, "message": message}));
    hold(Contract {
        headers: [&own[..], &[BEARER]].concat(),
        list_headers: Some([&own[..], &[("x-api-key", KEY)]].concat()),
        list: vec![page("b", true), page("a", false)],
        fields: vec!["stream_options", "max_tokens"],
        errors: vec![
            (fault(404, "not_found_error", "model: some-model"), "no model `some-model`"),
            (fault(400, "invalid_request_error", "Your credit balance is too low"), "quota or credit"),
            (fault(400, "invalid_request_error", "prompt is too long: 210000 tokens > 200000 maximum"), "fewer tools"),
            (fault(529, "overloaded_error", "Overloaded"), "failed (HTTP 529)"),
        ],
        ..usual("anthropic", "https://api.anthropic.com/v1")
    });
}

#[test]
fn gemini() {
    let signed = json!({"extra_content": {"google": {"thought_signature": "c2ln"}}});
    let mut call = with(whole_call(), &signed);
    call.as_object_mut().unwrap().remove("index");
    let listed = |status, message| Reply::json(json!([{"error": {"code": status, "message": message}}])).status(status);
    let counted = json!({"usage": {"prompt_tokens": 9, "completion_tokens": 1, "total_tokens": 12}});
    hold(Contract {
        answer: vec![with(choice(json!({"role": "assistant", "content": "Hello"}), "stop"), &counted)],
        call: vec![choice(json!({"role": "assistant", "tool_calls": [call]}), "stop")],
        call_back: signed,
        errors: vec![
            (listed(400, "API key not valid. Please pass a valid API key."), "refused the API key (HTTP 400)"),
            (listed(429, "You exceeded your current quota"), "try again. It said: You exceeded your current quota"),
            (listed(404, "models/some-model is not found for API version v1main"), "no model `some-model`"),
            (events(&[choice(json!({}), "content_filter: PROHIBITED_CONTENT")]), "declined"),
        ],
        ..usual("gemini", "https://generativelanguage.googleapis.com/v1beta/openai")
    });
}

#[test]
fn openrouter() {
    let detail = |more| with(json!({"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}), &more);
    let thought = |text| delta(json!({"reasoning": text, "reasoning_details": [detail(json!({"text": text}))]}));
    let sealed = json!({"type": "reasoning.encrypted", "data": "AAAA", "id": "c1", "index": 1});
    let upstream = json!({"raw": r#"{"error":{"message":"No capacity"}}"#, "provider_name": "Some"});
    let broke = json!({"error": {"code": "server_error", "message": "Provider disconnected"}});
    hold(Contract {
        call: vec![
            thought("Look"),
            thought(" it up."),
            delta(json!({"reasoning": null, "reasoning_details": [detail(json!({"signature": "c2ln"}))]})),
            delta(json!({"reasoning_details": [sealed], "tool_calls": [whole_call()]})),
            choice(json!({"reasoning_details": []}), "tool_calls"),
        ],
        turn_back: json!({
            "reasoning": "Look it up.",
            "reasoning_details": [detail(json!({"text": "Look it up.", "signature": "c2ln"})), sealed],
        }),
        errors: vec![
            (
                error(404, json!({"code": 404, "message": "No endpoints found matching your data policy"})),
                "request (HTTP 404)",
            ),
            (error(200, json!({"code": 402, "message": "Insufficient credits"})), "quota or credit"),
            (error(403, json!({"code": 403, "message": "Your input was flagged for violence"})), "declined"),
            (error(500, json!({"message": "Provider returned error", "metadata": upstream})), "error: No capacity"),
            (events(&[delta(json!({"content": "So"})), with(choice(json!({}), "error"), &broke)]), "disconnected"),
        ],
        ..usual("openrouter", "https://openrouter.ai/api/v1")
    });
}

#[test]
fn azure() {
    let usual = usual("azure", "https://mine.openai.azure.com/openai/v1");
    let screened = json!({"id": "", "choices": [], "prompt_filter_results": [{"prompt_index": 0}]});
    let absent =
        json!({"code": "DeploymentNotFound", "message": "The API deployment for this resource does not exist."});
    hold(Contract {
        typed_url: "mine.openai.azure.com/",
        headers: vec![("api-key", KEY)],
        fields: vec!["stream_options", "max_completion_tokens", "response_format"],
        answer: [vec![screened], usual.answer.clone()].concat(),
        errors: vec![
            (error(404, absent), "the name of a deployment"),
            (error(404, json!({"code": "404", "message": "Resource not found"})), "Check the provider and the address"),
            (error(400, json!({"code": "content_filter", "message": "The response was filtered"})), "declined"),
        ],
        ..usual
    });
    let dated = "https://mine.cognitiveservices.azure.com/openai/deployments/d/chat/completions?api-version=2024-10-21";
    let settings = ModelSettings { api_key: Some("an.entra.token".into()), ..keyed("azure", dated) };
    let ran =
        Session::with(settings).run(&finder(), json!({}), vec![events(&[choice(json!({"content": "Hi"}), "stop")])]);
    let request = &ran.host.requests()[0];
    assert_eq!((request.url.as_str(), headers_of(request)), (dated, vec![("authorization", "Bearer an.entra.token")]));
}

#[test]
fn deepseek() {
    let usual = usual("deepseek", "https://api.deepseek.com/v1");
    let thoughts = ["", "Hm", "Hm", "."].map(|text| delta(json!({"content": null, "reasoning_content": text})));
    hold(Contract {
        fields: vec!["stream_options", "max_tokens"],
        call: [&thoughts[..], &usual.call].concat(),
        turn_back: json!({"reasoning_content": "HmHm."}),
        errors: vec![
            (error(402, json!({"message": "Insufficient Balance"})), "quota or credit"),
            (
                events(&[choice(json!({"content": "So"}), "insufficient_system_resource")]),
                "insufficient_system_resource",
            ),
        ],
        ..usual
    });
}

#[test]
fn mistral() {
    let thinking = |text| json!({"type": "thinking", "thinking": [{"type": "text", "text": text}]});
    let faults = json!({"detail": [{"type": "missing", "loc": ["body", "messages", 0], "msg": "Field required"}]});
    hold(Contract {
        fields: vec!["max_tokens", "response_format"],
        answer: vec![
            delta(json!({"content": [thinking("Hm."), {"type": "text", "text": "Hel"}]})),
            with(choice(json!({"content": "lo"}), "stop"), &json!({"usage": usage()})),
        ],
        call: vec![
            delta(json!({"content": [thinking("Look")]})),
            delta(json!({"content": [thinking(" it up.")]})),
            choice(json!({"content": "", "tool_calls": [whole_call()]}), "tool_calls"),
        ],
        turn_back: json!({"content": [thinking("Look it up.")]}),
        errors: vec![
            (Reply::json(json!({"detail": "Unauthorized"})).status(401), "It said: Unauthorized"),
            (Reply::json(json!({"object": "error", "message": faults})).status(422), "body.messages.0: Field required"),
        ],
        ..usual("mistral", "https://api.mistral.ai/v1")
    });
}

#[test]
fn groq() {
    let too_large = json!({"message": "Request too large on tokens per minute (TPM)", "code": "rate_limit_exceeded"});
    hold(Contract {
        fields: vec!["stream_options", "max_completion_tokens", "response_format"],
        answer: vec![with(choice(json!({"content": "Hello"}), "stop"), &json!({"x_groq": {"usage": usage()}}))],
        call: vec![
            delta(json!({"reasoning": "Look", "channel": "analysis"})),
            delta(json!({"reasoning": " it up.", "channel": "analysis"})),
            choice(json!({"tool_calls": [whole_call()]}), "tool_calls"),
        ],
        turn_back: json!({"reasoning": "Look it up."}),
        errors: vec![(error(413, too_large), "The prompt is too long")],
        ..usual("groq", "https://api.groq.com/openai/v1")
    });
}

#[test]
fn lm_studio() {
    let said = "The number of tokens to keep from the initial prompt is greater than the context length";
    let event = format!("event: error\ndata: {}\n\n", json!({"error": {"message": said}, "message": said}));
    hold(Contract {
        errors: vec![(Reply::chunks([event]), "The prompt is too long")],
        ..usual("lmstudio", "http://localhost:1234/v1")
    });
}

#[test]
fn llama_cpp() {
    let too_long = json!({"code": 400, "type": "exceed_context_size_error", "message": "the request is too large"});
    hold(Contract {
        errors: vec![
            (error(400, too_long), "The prompt is too long"),
            (
                error(503, json!({"code": 503, "type": "unavailable_error", "message": "Loading model"})),
                "Loading model",
            ),
        ],
        ..usual("llamacpp", "http://localhost:8080/v1")
    });
}

#[test]
fn the_local_servers_are_told_to_call_a_tool_in_the_form_that_they_know() {
    let step = json!({"name": "llm", "args": {"prompt": "Find 1", "arguments_for": "find"}});
    let document = workflow(json!([tool("find", "POST", json!({}))]), json!([step]));
    for (preset, url) in [("lmstudio", ""), ("llamacpp", "127.0.0.1:8080")] {
        let ran = Session::with(keyed(preset, url)).run(&document, json!({}), vec![events(&usual("", "").call)]);
        assert_eq!((&ran.chats()[0]["tool_choice"], &ran.result()["llm"]), (&json!("required"), &json!({"id": 1})));
    }
}

#[test]
fn a_preset_is_known_by_its_address_alone() {
    for preset in PRESETS {
        let stored = json!({"provider": preset.provider, "url": preset.example_url(), "model": "m"});
        assert_eq!(serde_json::from_value::<ModelSettings>(stored).unwrap().preset(), preset);
        // An empty address stands for OpenAI's, which must not get another provider's key.
        let blank = ModelSettings::of_preset(preset, " ").map(|settings| settings.url);
        assert_eq!(blank.unwrap_or_default(), preset.usual_url());
    }
    assert_eq!(keyed("compatible", "api.groq.com").base_url().unwrap().as_str(), "https://api.groq.com/openai/v1");
    for lookalike in ["api.anthropic.com.example.org", "notopenai.azure.com", "localhost:1235"] {
        assert_eq!(keyed("anthropic", lookalike).preset().name, "compatible");
    }
}

#[test]
fn the_manual_has_each_presets_name_address_and_variable() {
    let manual = include_str!("../../../../docs/models.md");
    for preset in PRESETS {
        let row = manual.lines().find(|line| line.starts_with(&format!("| {} |", preset.label))).unwrap();
        for cell in [preset.name, preset.example_url()].into_iter().chain(preset.key_variable) {
            assert!(row.contains(&format!("`{cell}`")), "{cell} is not in {row}");
        }
    }
}
