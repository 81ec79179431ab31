//! What a server attaches to a turn or a call goes back to it, and to no other.

use planwire_engine::{
    model::{
        ModelSettings,
        Provider::{Ollama, OpenAi},
    },
    run::Entry,
};
use serde_json::{Value, json};

use crate::{
    fake_host::Reply,
    model_server::{choice, delta, events, says, settings},
    running::{tool, workflow},
    thinking::{Session, calls, finder},
};

fn signed_call() -> Reply {
    let function = json!({"name": "find", "arguments": r#"{"id":1}"#, "seal": "f"});
    events(&[
        delta(json!({"reasoning_content": "Look", "lane": "x", "vendor": {"a": 1}, "annotations": []})),
        delta(json!({"reasoning_content": " it up.", "lane": "x", "vendor": {"b": 2}})),
        delta(json!({"tool_calls": [{"index": 0, "id": "c1", "function": function}]})),
        delta(json!({"tool_calls": [{"extra_content": {"google": {"thought_signature": "c2ln"}}}]})),
        choice(json!({"reasoning_content": null}), "tool_calls"),
    ])
}

fn signed_turn() -> Value {
    let function = json!({"name": "find", "arguments": r#"{"id":1}"#, "seal": "f"});
    let extra = json!({"google": {"thought_signature": "c2ln"}});
    json!({
        "role": "assistant", "content": "", "reasoning_content": "Look it up.", "lane": "x", "vendor": {"a": 1, "b": 2},
        "tool_calls": [{"id": "c1", "type": "function", "function": function, "extra_content": extra}],
    })
}

fn refusal(message: &str) -> Reply {
    Reply::json(json!({"error": {"message": message}})).status(400)
}

fn done() -> Reply {
    says(OpenAi, "Done")
}

#[test]
fn unknown_fields_go_back_too_and_outlast_a_resume_and_a_chats_turn() {
    let session = Session::new(OpenAi);
    let first = session.run(&finder(), json!({}), vec![signed_call(), refusal("Down").status(500)]);
    assert_eq!(first.chats()[1]["messages"][1], signed_turn());

    let stored: Vec<Entry> = serde_json::from_str(&json!(*session.journal.borrow()).to_string()).unwrap();
    session.journal.replace(stored);
    let answer = events(&[choice(json!({"content": "Done", "reasoning_content": "So."}), "stop")]);
    let resumed = session.resume(&finder(), json!({}), vec![answer]);
    assert_eq!((&resumed.chats()[0]["messages"][1], resumed.tool_calls()), (&signed_turn(), json!([])));
    assert_eq!(resumed.result()["a"], json!({"text": "Done", "agent": "a", "state": {}}));

    let next = session.run(&finder(), json!({}), vec![done()]).chats().remove(0);
    assert_eq!((&next["messages"][1], &next["messages"][3]["reasoning_content"]), (&signed_turn(), &json!("So.")));
}

#[test]
fn ollamas_thinking_goes_back_with_native_calls_and_with_calls_as_json() {
    let thought = |text| format!("{}\n", json!({"message": {"content": "", "thinking": text}, "done": false}));
    let native =
        json!({"content": "", "tool_calls": [{"function": {"index": 0, "name": "find", "arguments": {"id": 1}}}]});
    let written = json!({"content": r#"{"tool": "find", "arguments": {"id": 1}}"#});
    for (message, mut replies) in [(native, vec![]), (written, vec![refusal("tiny does not support tools")])] {
        let last = json!({"message": message, "done": true}).to_string();
        replies.extend([Reply::chunks([thought("Look"), thought(" it up."), last]), says(Ollama, "Done")]);
        let ran = Session::new(Ollama).run(&finder(), json!({}), replies);
        let messages = ran.chats().pop().unwrap()["messages"].take();
        let thoughts = messages.as_array().unwrap().iter().filter_map(|message| message["thinking"].as_str());
        assert_eq!((Vec::from_iter(thoughts), ran.tool_calls()), (vec!["Look it up."], json!([{"id": 1}])));
    }
}

#[test]
fn steps_pass_it_on_in_their_conversation() {
    let steps = json!([
        {"id": "a", "name": "llm", "args": {"prompt": "Find", "arguments_for": "find", "conversation": []}},
        {"id": "b", "name": "llm", "args": {"conversation": "source: a.output.conversation", "tool_result": "Found"}},
    ]);
    let document = workflow(json!([tool("find", "POST", json!({}))]), steps);
    let ran = Session::new(OpenAi).run(&document, json!({}), vec![signed_call(), done()]);
    assert_eq!(ran.chats()[1]["messages"][1], signed_turn());
}

#[test]
fn another_provider_is_sent_none_of_it() {
    let mut session = Session::new(OpenAi);
    session.run(&finder(), json!({}), vec![signed_call(), done()]);
    session.settings = ModelSettings { url: "api.groq.com".into(), ..settings(OpenAi) };
    let chat = session.run(&finder(), json!({}), vec![done()]).chats().remove(0).to_string();
    assert!(chat.contains("c1") && !["Look", "c2ln", "attached"].iter().any(|word| chat.contains(word)), "{chat}");
}

#[test]
fn a_server_that_does_not_take_its_own_fields_back_is_spared_them() {
    let turn_after = |said: &str| {
        let ran = Session::new(OpenAi).run(&finder(), json!({}), vec![signed_call(), refusal(said), done()]);
        ran.result();
        ran.chats()[2]["messages"][1].take()
    };
    let mut without_lane = signed_turn();
    without_lane.as_object_mut().unwrap().remove("lane");
    assert_eq!(turn_after("'messages.1': property 'lane' is unsupported"), without_lane);
    let bare = turn_after("Bad request");
    assert_eq!(Vec::from_iter(bare.as_object().unwrap().keys()), ["role", "content", "tool_calls"]);

    let replies = vec![signed_call(), refusal("The real cause"), refusal("A signature is absent")];
    Session::new(OpenAi).run(&finder(), json!({}), replies).assert_fails_with("The real cause");
}

#[test]
fn a_journal_with_nothing_attached_resumes_even_where_reasoning_is_demanded() {
    let session = Session::new(OpenAi);
    session.run(&finder(), json!({}), vec![calls(OpenAi, &[("find", json!({"id": 1}))]), refusal("Down").status(500)]);
    assert!(!json!(*session.journal.borrow()).to_string().contains("attached"));
    let demand = refusal("The `reasoning_content` in the thinking mode must be passed back to the API.");
    let ran = session.resume(&finder(), json!({}), vec![demand, done()]);
    assert_eq!((&ran.result()["a"]["text"], ran.tool_calls()), (&json!("Done"), json!([])));
    assert_eq!(ran.chats()[1]["messages"][1]["reasoning_content"], "");
}
