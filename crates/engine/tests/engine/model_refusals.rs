//! Servers' errors in all their shapes, and what is changed so that a request passes.

use planwire_engine::{
    Document,
    host::Host,
    model::Provider::{Ollama, OpenAi},
};
use serde_json::{Value, json};

use crate::{
    fake_host::Reply,
    model_server::{says, stream},
    running::{Ran, tool, workflow},
    thinking::{Session, calls, finder},
};

fn llm(args: Value) -> Document {
    workflow(json!([tool("find", "POST", json!({}))]), json!([{"name": "llm", "args": args}]))
}

fn asked(replies: Vec<Reply>) -> Ran {
    Session::new(OpenAi).run(&llm(json!({"prompt": "Hi"})), json!({}), replies)
}

fn refusal(status: u16, message: &str) -> Reply {
    Reply::json(json!({"error": {"message": message}})).status(status)
}

fn sent(ran: &Ran, field: &str) -> Value {
    ran.chats().iter().map(|chat| chat[field].clone()).collect()
}

#[test]
fn an_error_inside_a_200_is_read_in_any_shape_before_or_after_some_text() {
    let bodies = [
        json!({"error": "It broke"}),
        json!([{"error": {"message": "It broke"}}]),
        json!({"errors": [{"message": "It broke"}]}),
        json!({"object": "error", "message": "It broke"}),
        json!({"choices": [{"error": {"message": "It broke"}, "finish_reason": "stop"}]}),
    ];
    let marked = [
        "event: error\ndata: {\"message\": \"It broke\"}\n\n",
        "event: error\ndata: It broke\n\n",
        "error: {\"message\": \"It broke\"}\n\n",
    ];
    for event in bodies.iter().map(|body| format!("data: {body}\n\n")).chain(marked.map(str::to_owned)) {
        for before in ["", "So far"] {
            let body = stream(OpenAi, before, None) + &event + &stream(OpenAi, "", Some("stop"));
            asked(vec![Reply::chunks([body])]).assert_fails_with("It said: It broke");
        }
    }
    for body in bodies.into_iter().chain([json!({"detail": "It broke"})]) {
        asked(vec![Reply::chunks([format!("{body:#}")])]).assert_fails_with("It said: It broke");
    }
    for nothing in [json!(null), json!(""), json!(false), json!({}), json!({"code": 0, "message": ""})] {
        let reply = json!({"error": nothing, "choices": [{"message": {"content": "Hi"}}]});
        assert_eq!(asked(vec![Reply::json(reply)]).result()["llm"]["text"], "Hi");
    }
}

#[test]
fn a_wait_is_taken_from_the_body() {
    let details = json!([{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "41s"}]);
    for (reply, ms) in [
        (Reply::json(json!([{"error": {"code": 429, "message": "Slow", "details": details}}])).status(429), 41_000),
        (refusal(429, "Limit reached. Please try again in 4.5s. Need more?"), 4500),
        (refusal(429, "Please try again in 0m2s500ms."), 2500),
        (refusal(429, "Please retry after 7 seconds."), 7000),
        (refusal(429, "Please try again in 9s").header("retry-after", "3"), 3000),
        (refusal(429, "Please try again in a while"), 1000),
        (Reply::json(json!({"error": {"code": 429, "message": "Retry in 5s"}})), 5000),
    ] {
        let ran = asked(vec![reply, says(OpenAi, "Hi")]);
        assert_eq!((&ran.result()["llm"]["text"], ran.host.now_ms()), (&json!("Hi"), ms));
    }
    let ran = asked(vec![refusal(429, "Please try again in 2h3m")]);
    ran.assert_fails_with("2h3m");
    assert_eq!(ran.chats().len(), 1);
}

#[test]
fn a_refused_setting_is_left_out_and_no_other() {
    let document = llm(json!({"prompt": "Hi", "temperature": 0.5, "top_p": 0.5, "presence_penalty": 1}));
    let echo = json!({"loc": ["body", "presence_penalty"], "msg": "Not permitted", "input": "the temperature"});
    for (reply, gone) in [
        (refusal(400, "Unsupported parameter: 'top_p' is not supported with this model."), "top_p"),
        (refusal(400, "`temperature` and `top_p` cannot both be specified"), "top_p"),
        (refusal(200, "Unsupported value: 'temperature'"), "temperature"),
        (refusal(400, "Penalty is not enabled for this model"), "presence_penalty"),
        (Reply::json(json!({"detail": [echo]})).status(422), "presence_penalty"),
    ] {
        let chats = Session::new(OpenAi).run(&document, json!({}), vec![reply, says(OpenAi, "Hi")]).chats();
        let lost = chats[0].as_object().unwrap().keys().filter(|key| chats[1].get(key).is_none());
        assert_eq!(Vec::from_iter(lost), [gone]);
    }
    assert_eq!(asked(vec![refusal(400, "Something about temperature")]).chats().len(), 1);
}

#[test]
fn a_model_that_takes_tools_only_without_reasoning_keeps_its_tools() {
    let no = refusal(400, "Function tools with reasoning_effort are not supported. Set reasoning_effort to 'none'.");
    let replies = vec![no, calls(OpenAi, &[("find", json!({"id": 1}))]), says(OpenAi, "Done")];
    let ran = Session::new(OpenAi).run(&finder(), json!({}), replies);
    assert_eq!((sent(&ran, "reasoning_effort"), ran.tool_calls()), (json!([null, "none", "none"]), json!([{"id": 1}])));
    assert!(ran.chats().iter().all(|chat| chat["tools"].is_array()));
}

#[test]
fn a_call_is_forced_in_another_way_where_the_first_is_refused_or_ignored() {
    let document = llm(json!({"prompt": "Find", "arguments_for": "find"}));
    let (no, call) =
        (refusal(400, "This mode does not support this tool_choice"), calls(OpenAi, &[("find", json!({}))]));
    let by_name = json!({"type": "function", "function": {"name": "find"}});
    for (replies, expected) in [
        (vec![no.clone(), no, call.clone()], json!([by_name, "required", null])),
        (
            vec![Reply::chunks([stream(OpenAi, "Once upon", Some("length"))]), call.clone()],
            json!([by_name, "required"]),
        ),
        (vec![says(OpenAi, "I would rather chat."), call], json!([by_name, "required"])),
    ] {
        let ran = Session::new(OpenAi).run(&document, json!({}), replies);
        assert_eq!((sent(&ran, "tool_choice"), &ran.result()["llm"]), (expected, &json!({})));
    }
}

#[test]
fn a_404_is_a_wrong_address_only_where_the_api_did_not_understand() {
    let replies = vec![refusal(404, "No endpoints found that support tool use."), says(OpenAi, r#"{"answer": "Hi"}"#)];
    let ran = Session::new(OpenAi).run(&finder(), json!({}), replies);
    assert_eq!((&ran.result()["a"]["text"], &sent(&ran, "tools")[1]), (&json!("Hi"), &Value::Null));
    for (said, words) in [
        ("This model is only supported in v1/responses", "refused the request (HTTP 404). It said: This model"),
        ("Route POST:/v2/chat/completions not found", "Check the provider and the address"),
        ("tiny was not found", "no model `tiny`"),
    ] {
        asked(vec![refusal(404, said)]).assert_fails_with(words);
    }
    let drawing = workflow(json!([]), json!([{"name": "create_image", "args": {"prompt": "A wren"}}]));
    let gone = Reply::text("text/plain", "404 page not found").status(404);
    Session::new(Ollama).run(&drawing, json!({}), vec![gone]).assert_fails_with("Ollama has made none since");
}
