//! What servers make of a reply: its parts, its reasoning, the pieces of its calls, and how it ends.

use planwire_engine::{
    Document,
    model::Provider::{self, Ollama, OpenAi},
    plan::{Options, Outcome, Syntax, plan_with},
};
use serde_json::{Value, json};

use crate::{
    fake_host::{Reply, json_body},
    model_server::{PROVIDERS, choice, delta, events, says, serving, settings, stream},
    running::{Ran, workflow},
    thinking::{Session, finder},
};

const PLAN: &str = r#"[{"name": "find", "args": {"id": 1}}]"#;

fn llm(args: Value) -> Document {
    workflow(json!([]), json!([{"name": "llm", "args": args}]))
}

fn asked(provider: Provider, replies: Vec<Reply>) -> Ran {
    Session::new(provider).run(&llm(json!({"prompt": "Greet me"})), json!({}), replies)
}

fn planned(provider: Provider, replies: Vec<Reply>) -> Outcome {
    let (host, options) = (serving(replies), Options { syntax: Syntax::Json, ..Options::default() });
    let catalog = workflow(json!([{"name": "find", "http": {"method": "GET", "url": "https://api.test/"}}]), json!([]));
    host.block_on(plan_with(&host, &settings(provider), &options, "Find 1", &catalog, drop))
}

#[test]
fn content_is_read_in_parts_whether_streamed_or_not() {
    for content in [
        json!([{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Hel"}, {"type": "text", "text": "lo"}]),
        json!([{"type": "reasoning", "text": "Hm."}, {"type": "output_text", "text": "Hello"}]),
        json!([{"text": "Hm.", "thought": true}, "Hel", {"type": "reference", "reference_ids": [1]}, {"text": "lo"}]),
        json!({"type": "text", "text": "Hello"}),
    ] {
        let message = json!({"content": content});
        for (provider, reply) in [
            (OpenAi, events(&[choice(message.clone(), "stop")])),
            (OpenAi, Reply::json(json!({"choices": [{"message": message, "finish_reason": "stop"}]}))),
            (Ollama, Reply::json(json!({"message": message, "done": true}))),
        ] {
            assert_eq!(asked(provider, vec![reply]).result()["llm"], json!({"text": "Hello"}), "{content}");
        }
    }
    let refusal = json!({"content": [{"type": "text", "text": "Well"}, {"type": "refusal", "refusal": "No."}]});
    asked(OpenAi, vec![events(&[choice(refusal, "stop")])]).assert_fails_with("declined");
}

#[test]
fn reasoning_is_taken_off_but_words_about_its_tags_are_not() {
    let text_of = |said| asked(OpenAi, vec![says(OpenAi, said)]).result()["llm"]["text"].clone();
    for said in [
        "They want a greeting.\n</think>\n\nHello",
        "a greeting</think>Hello",
        "A greeting. </think> Hello",
        "</think>\nHello",
        "[1] is a `greeting`, 5\" long\n</thinking>Hello",
        "<think>I end with `</think>`.</think>Hello",
        "<think>A greeting.</think>\n<think>A short one.</think>Hello",
        "[THINK]A greeting[/THINK]Hello",
    ] {
        assert_eq!(text_of(said), "Hello", "{said}");
    }
    for said in [
        "The tag </think> ends the reasoning.",
        "End it with `</think>`, or with '</think>'.",
        "</think> is the closing tag.",
        "Write <think>this</think> first.",
        "So:\n```\nreasoning\n</think>\n```",
        r#"{"tag": "a\"b</think>c"}"#,
        "<thinker>Plato</thinker>",
    ] {
        assert_eq!(text_of(said), said);
    }
    asked(OpenAi, vec![says(OpenAi, "Only thoughts.\n</think>")]).assert_fails_with("It is empty");
    let rated = llm(json!({"prompt": "Rate", "output_schema": {"type": "object", "properties": {"n": {}}}}));
    let reply = says(OpenAi, "{\"n\": 1} is too low.\n</think>\n{\"n\": 2}");
    assert_eq!(Session::new(OpenAi).run(&rated, json!({}), vec![reply]).result()["llm"], json!({"n": 2}));
}

/// Each piece is an index, an id, whether it has the name, and arguments.
type Pieces<'a> = &'a [(Option<u64>, &'a str, bool, &'a str)];

fn called(pieces: Pieces<'_>) -> Ran {
    let piece = |(index, id, is_named, arguments): &(_, _, bool, _)| {
        let function = json!({"name": is_named.then_some("find"), "arguments": arguments});
        delta(json!({"tool_calls": [{"index": index, "id": id, "function": function}]}))
    };
    let frames = Vec::from_iter(pieces.iter().map(piece).chain([choice(json!({}), "tool_calls")]));
    Session::new(OpenAi).run(&finder(), json!({}), vec![events(&frames), says(OpenAi, "Done")])
}

#[test]
fn calls_are_put_together_however_their_pieces_are_numbered() {
    let (one, two, start) = (r#"{"id":1}"#, r#"{"id":2}"#, r#"{"id""#);
    let [i0, i1, i2, i3] = [0, 1, 2, 3].map(Some);
    let single: &[Pieces<'_>] = &[
        &[(i0, "a", true, ""), (i1, "", false, start), (i2, "", false, ":1}")],
        &[(i0, "a", true, ""), (i1, "a", true, start), (i2, "a", true, ":1}")],
        &[(i0, "", true, ""), (i1, "", true, start), (i2, "", true, ":1}")],
        &[(i0, "a", true, ""), (i0, "b", false, start), (i0, "c", false, ":1}")],
        &[(i0, "a", true, start), (None, "", false, ":1}"), (i3, "", false, "")],
        &[(i1, "a", true, ""), (i0, "", false, one)],
        &[(i0, "a", false, ""), (i0, "", true, one)],
        &[(i0, "a", true, "{}"), (i0, "", false, start), (i0, "", false, ":1}")],
        &[(i0, "a", true, start), (i0, "", false, one)],
        &[(i0, "a", true, one), (i0, "", false, r#"{"id": 1}"#)],
        &[(i0, "a", true, one), (i0, "a", true, one), (i0, "", true, "")],
        &[(i0, "a", true, "{}"), (i0, "", true, start), (i0, "", true, ":1}")],
        &[(None, "a", true, "{}"), (None, "", true, one)],
        &[(i0, "a", true, r#""{\"id\":1}""#)],
    ];
    let double: &[Pieces<'_>] = &[
        &[(i0, "a", true, one), (i0, "b", true, ""), (i1, "", false, two)],
        &[(i0, "a", true, ""), (i0, "b", true, ""), (i0, "", false, one), (i1, "", false, two)],
        &[(i0, "a", true, ""), (i0, "", false, one), (i0, "b", true, ""), (i0, "", false, two)],
        &[(i0, "a", true, ""), (i0, "", false, one), (i1, "b", true, ""), (i0, "", false, two)],
        &[(i0, "a", true, ""), (i1, "", false, one), (i1, "b", true, start), (i2, "", false, ":2}")],
        &[(i0, "a", true, start), (i0, "b", true, start), (i0, "a", false, ":1}"), (i0, "b", false, ":2}")],
        &[(i0, "a", true, ""), (i1, "a", true, ""), (i0, "a", false, one), (i1, "a", false, two)],
        &[(i0, "a", true, one), (i0, "a", true, two)],
        &[(i0, "", true, one), (i0, "", true, start), (i0, "", false, ":2}")],
        &[(None, "", true, one), (None, "", true, two)],
        &[
            (i0, "a", true, ""),
            (i0, "b", true, ""),
            (i0, "", false, start),
            (i0, "", false, ":1}"),
            (i0, "", false, two),
        ],
    ];
    for (all, expected) in [(single, json!([{"id": 1}])), (double, json!([{"id": 1}, {"id": 2}]))] {
        for pieces in all {
            let ran = called(pieces);
            assert_eq!(ran.tool_calls(), expected, "{pieces:?}");
            let back = &ran.chats()[1]["messages"][1]["tool_calls"];
            assert_ne!(back[0]["id"], back[1]["id"], "{pieces:?}");
        }
    }
    assert_eq!(called(&[(i0, "a", true, one), (i1, "b", true, one)]).tool_calls(), json!([{"id": 1}, {"id": 1}]));
    for broken in [&[(i0, "a", true, start)][..], &[(i0, "a", true, one), (i0, "", false, two)]] {
        assert_eq!(called(broken).trace(), ["model_1", "find_2!", "model_3"]);
    }
}

#[test]
fn words_that_announce_a_call_which_never_came_are_no_answer() {
    let lost = events(&[choice(json!({"content": "Let me look."}), "tool_calls")]);
    let ran = Session::new(OpenAi).run(&finder(), json!({}), vec![lost, says(OpenAi, "Done")]);
    assert_eq!(ran.result()["a"]["text"], "Done");
}

#[test]
fn only_a_clean_finish_is_a_whole_answer_for_a_step_an_agent_or_the_planner() {
    let call = json!({"index": 0, "id": "a", "function": {"name": "find", "arguments": r#"{"id":1}"#}});
    let message = json!({"content": PLAN, "tool_calls": [call]});
    let ending = |reason| events(&[choice(message.clone(), reason)]);
    let passed_on = json!({"delta": message, "finish_reason": "tool_calls", "native_finish_reason": "max_tokens"});
    for (provider, reply, words) in [
        (OpenAi, ending("length"), "cut off"),
        (OpenAi, ending("model_length"), "cut off"),
        (OpenAi, ending("content_filter"), "declined"),
        (OpenAi, ending("error"), "the reason `error`"),
        (OpenAi, ending("something_new"), "the reason `something_new`"),
        (OpenAi, events(&[delta(message.clone())]), "cut off"),
        (OpenAi, events(&[json!({"choices": [{"delta": message, "message": message}]})]), "cut off"),
        (OpenAi, events(&[choice(message.clone(), "length"), choice(json!({}), "stop")]), "cut off"),
        (OpenAi, events(&[json!({"choices": [passed_on]})]), "cut off"),
        (OpenAi, Reply::json(json!({"choices": [{"message": message, "finish_reason": null}]})), "cut off"),
        (Ollama, Reply::chunks([stream(Ollama, PLAN, None)]), "cut off"),
        (Ollama, Reply::chunks([stream(Ollama, PLAN, Some("unload"))]), "the reason `unload`"),
    ] {
        asked(provider, vec![reply.clone()]).assert_fails_with(words);
        let agent = Session::new(provider).run(&finder(), json!({}), vec![reply.clone()]);
        agent.assert_fails_with(words);
        assert_eq!(agent.tool_calls(), json!([]));
        let Outcome { plan, failure, .. } = planned(provider, vec![reply]);
        assert!(plan.is_none() && failure.as_ref().unwrap().to_string().contains(words), "{failure:?}");
    }
    for reason in ["stop", "STOP", "eos", "eos_token", "end_turn", "stop_sequence"] {
        let reply = events(&[choice(json!({"content": "Hi"}), ""), choice(json!({}), reason)]);
        assert_eq!(asked(OpenAi, vec![reply]).result()["llm"]["text"], "Hi");
    }
}

#[test]
fn a_model_that_is_blank_under_a_schema_is_asked_without_it() {
    let rated = llm(json!({"prompt": "Rate", "output_schema": {"type": "object", "properties": {"n": {}}}}));
    let is_forced = |body: &Value| body.get("format").or(body.get("response_format")).is_some();
    for provider in PROVIDERS {
        for (text, reason) in
            [("", Some("stop")), ("<think>Hm.</think>", Some("stop")), (" \n ", Some("length")), ("\n\n", None)]
        {
            let blank = Reply::chunks([stream(provider, text, reason)]);
            let ran = Session::new(provider).run(&rated, json!({}), vec![blank.clone(), says(provider, r#"{"n": 1}"#)]);
            assert_eq!(ran.result()["llm"], json!({"n": 1}));
            assert_eq!(Vec::from_iter(ran.chats().iter().map(is_forced)), [true, false]);
            let outcome = planned(provider, vec![blank, says(provider, PLAN)]);
            assert_eq!((outcome.attempts[0].retries.len(), &outcome.attempts[0].failure), (1, &None));
        }
    }
    let ran = Session::new(Ollama).run(&rated, json!({}), vec![says(Ollama, ""), says(Ollama, r#"{"n": 1}"#)]);
    assert!(json!(ran.events).to_string().contains(r#""tokens":{"input":22,"output":14}"#));
}

#[test]
fn thinking_that_uses_up_ollamas_room_gets_more_unless_the_author_set_it() {
    let spent = Reply::json(json!({"message": {"thinking": "Hm"}, "done": true, "done_reason": "length"}));
    let ran = asked(Ollama, vec![spent.clone(), says(Ollama, "Hello")]);
    let limits = ran.host.requests().into_iter().map(|request| json_body(&request)["options"]["num_predict"].take());
    assert_eq!((&ran.result()["llm"]["text"], Value::from_iter(limits)), (&json!("Hello"), json!([4096, 16_384])));
    assert_eq!(asked(Ollama, vec![spent.clone()]).chats().len(), 2);
    let ran = Session::new(Ollama).run(&llm(json!({"prompt": "Hi", "max_tokens": 9})), json!({}), vec![spent]);
    assert_eq!(ran.chats().len(), 1);
}

#[test]
fn a_prompt_that_the_server_cut_fails_the_step() {
    let counted = |tokens| json!({"choices": [], "usage": {"prompt_tokens": tokens, "completion_tokens": 1}});
    let reply = |tokens: u32| vec![events(&[choice(json!({"content": "Hi"}), "stop"), counted(tokens)])];
    let long = llm(json!({"prompt": "word ".repeat(5000)}));
    Session::new(OpenAi).run(&long, json!({}), reply(2051)).assert_fails_with("it read only 2051 tokens");
    Session::new(OpenAi).run(&long, json!({}), reply(5010)).result();
}

#[test]
fn half_an_emoji_does_not_end_a_stream() {
    let piece = |text: &str| format!("data: {{\"choices\": [{{\"delta\": {{\"content\": \"{text}\"}}}}]}}\n\n");
    let pieces = [r"Hi \ud83d", r"\ude00 and \ude00"].map(piece).concat();
    let reply = Reply::text("text/event-stream", &format!("{pieces}data: {}\n\n", choice(json!({}), "stop")));
    assert_eq!(asked(OpenAi, vec![reply]).result()["llm"]["text"], "Hi 😀 and \u{fffd}");
}

#[test]
fn a_blank_call_is_not_sent_if_its_arguments_may_be_among_broken_ones() {
    let i0 = Some(0);
    let ran = called(&[(i0, "a", true, ""), (i0, "b", true, ""), (i0, "", false, r#"{"id":1}{"id""#)]);
    assert_eq!(ran.trace(), ["model_1", "find_2!", "find_3!", "model_4"]);
}

#[test]
fn an_index_may_be_text() {
    let piece = |index: &str, id: &str, name: &str, arguments: &str| {
        delta(json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]}))
    };
    let reply = events(&[
        piece("0", "a", "find", ""),
        piece("1", "b", "find", ""),
        piece("1", "", "", r#"{"id":2}"#),
        piece("0", "", "", r#"{"id":1}"#),
        choice(json!({}), "tool_calls"),
    ]);
    let ran = Session::new(OpenAi).run(&finder(), json!({}), vec![reply, says(OpenAi, "Done")]);
    assert_eq!(ran.tool_calls(), json!([{"id": 1}, {"id": 2}]));
}

#[test]
fn a_whole_message_after_its_pieces_is_not_read_twice() {
    let whole = |message: &Value, reason: &str| json!({"choices": [{"message": message, "finish_reason": reason}]});
    for streamed in ["Hello", "Hel", ""] {
        let reply = events(&[delta(json!({"content": streamed})), whole(&json!({"content": "Hello"}), "stop")]);
        assert_eq!(asked(OpenAi, vec![reply]).result()["llm"]["text"], "Hello");
    }
    let ha = json!({"content": "ha"});
    assert_eq!(asked(OpenAi, vec![events(&[whole(&ha, ""), whole(&ha, "stop")])]).result()["llm"]["text"], "haha");
    let call = json!({"function": {"name": "find", "arguments": r#"{"id":1}"#}});
    let message = json!({"reasoning_content": "Hm.", "tool_calls": [call]});
    let reply = events(&[delta(message.clone()), whole(&message, "tool_calls")]);
    let ran = Session::new(OpenAi).run(&finder(), json!({}), vec![reply, says(OpenAi, "Done")]);
    assert_eq!(ran.tool_calls(), json!([{"id": 1}]));
    assert_eq!(ran.chats()[1]["messages"][1]["reasoning_content"], "Hm.");
}
