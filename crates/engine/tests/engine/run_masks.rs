//! A secret is masked whichever step fetches it, and the mask is not sent on.

use base64::{Engine, engine::general_purpose::STANDARD};
use planwire_connect::redirect::FINAL_URL;
use planwire_engine::{
    host::Request,
    model::Provider,
    run::{Run, RunOptions},
};
use serde_json::{Value, json};

use crate::{
    fake_host::{FakeHost, Reply, json_body},
    model_server::says,
    run_writes::warnings,
    running::{API, Ran, options, run_with, tool, workflow},
    thinking::Session,
};

const SECRET: &str = "made-up-secret-42";

fn holding(secret: &str) -> RunOptions {
    let mut options = options();
    options.secrets.bind("K", API, secret).unwrap();
    options
}

fn tools() -> Value {
    let elsewhere = json!({"name": "post", "http": {"method": "POST", "url": "https://other.test/"}});
    json!([tool("read", "GET", json!({})), elsewhere])
}

fn ran(steps: Value, reply: Reply) -> Ran {
    run_with(&workflow(tools(), steps), holding(SECRET), move |_| reply.clone())
}

fn telling() -> Reply {
    Reply::json(json!({"key": SECRET, "n": 1})).header("x-key", SECRET)
}

#[test]
fn every_step_that_reaches_the_origin_gets_a_masked_reply() {
    for name in ["http_get", "get_url"] {
        let redirected = telling().header(FINAL_URL, &format!("{API}/log"));
        for (url, reply) in [(format!("{API}/log?key={SECRET}"), telling()), ("https://other.test/".into(), redirected)]
        {
            let ran = ran(json!([{"name": name, "args": {"url": url}}]), reply);
            assert!(ran.result().to_string().contains("••••••") && !json!(ran.events).to_string().contains(SECRET));
        }
    }
    let split = Reply::text("text/html", "<p>made-up-<b>secret</b>-42</p>");
    assert_eq!(ran(json!([{"name": "get_url", "args": {"url": API}}]), split).result()["get_url"], "••••••");
}

#[test]
fn a_secret_that_is_an_ordinary_word_gives_one_warning() {
    let steps =
        json!([{"name": "set", "args": {"all": [1, 2]}}, {"name": "read", "for_each": "source: set.output.all"}]);
    let reading = |word: &'static str| {
        run_with(&workflow(tools(), steps.clone()), holding("demo"), move |_| Reply::json(word.into()))
    };
    let masked = reading("democracy");
    assert!(matches!(warnings(&masked)[..], [warning] if warning.contains("ordinary word")));
    assert!(warnings(&reading("monarchy")).is_empty());
}

#[test]
fn the_mask_is_not_sent_in_any_form() {
    let encoded = json!({"name": "to_base64", "args": {"text": "a {source: read.output.key}"}});
    let senders = [
        json!({"name": "post", "args": {"v": "source: read.output"}}),
        json!({"name": "post", "args": {"v": "Bearer {source: read.headers[\"x-key\"]}"}}),
        json!({"name": "post", "args": {"v": "source: to_base64.output"}}),
        json!({"name": "get_url", "args": {"url": "https://other.test/?k={source: read.output.key}"}}),
    ];
    for sender in senders {
        let ran = ran(json!([{"name": "read"}, encoded, sender]), telling());
        ran.assert_fails_with("holds ••••••");
        assert_eq!((ran.host.requests().len(), ran.failure().outcome_unknown), (1, false));
    }
    let file = Reply::chunks([[b"\xff\x00", SECRET.as_bytes()].concat()]).header("content-type", "image/png");
    ran(json!([{"name": "read"}, {"name": "post", "args": {"v": "source: read.output"}}]), file)
        .assert_fails_with("holds");
    let rest = ran(json!([{"name": "read"}, {"name": "post", "args": {"v": "source: read.output.n"}}]), telling());
    assert_eq!(json_body(&rest.host.requests()[1]), json!({"v": 1}));
}

#[test]
fn a_mask_from_an_earlier_run_is_not_sent_either() {
    let document = workflow(tools(), json!([{"name": "read"}, {"name": "post", "args": {"v": "source: read.output"}}]));
    let pinned = [("read".to_owned(), json!("••••••").into())];
    let (run, host) =
        (Run::prepare(&document, holding(SECRET)).unwrap().given(pinned), FakeHost::new(|_: &Request| telling()));
    let outcome = host.block_on(run.execute(&host, std::future::pending(), drop));
    assert!(host.requests().is_empty() && json!(outcome).to_string().contains("`v` holds"));
}

#[test]
fn the_users_own_bullets_are_sent() {
    let args = json!({"v": "••••••••", "encoded": STANDARD.encode("••••••")});
    let ran = ran(json!([{"name": "read"}, {"name": "post", "args": args, "after": ["read"]}]), Reply::json(json!(1)));
    assert_eq!(json_body(&ran.host.requests()[1]), args);
}

#[test]
fn a_long_secret_is_hidden_in_its_spellings() {
    let secret = "ab/c+d%25e&f\\".repeat(150) + "z";
    let mask = holding(&secret).secrets.mask_for(API);
    let in_json = json!(secret).to_string().trim_matches('"').to_owned();
    for echo in [secret.clone(), in_json, planwire_connect::http::percent_encoded(&secret), STANDARD.encode(&secret)] {
        assert_eq!(mask.text(&format!("<{echo}>")), "<••••••>");
    }
    assert_eq!(mask.text(&secret[1..]), secret[1..]);
}

#[test]
fn a_models_reply_from_a_secrets_origin_is_masked() {
    let settings = Session::new(Provider::Ollama).settings;
    let mut options = options();
    options.secrets.bind("K", &settings.origin().unwrap(), SECRET).unwrap();
    let host = FakeHost::new(|_| says(Provider::Ollama, &format!("It is {SECRET}"))).with_model(settings);
    let run = Run::prepare(&workflow(tools(), json!([{"name": "llm", "args": {"prompt": "Hi"}}])), options).unwrap();
    let mut events = Vec::new();
    host.block_on(run.execute(&host, std::future::pending(), |event| events.push(event)));
    let told = json!(events).to_string();
    assert!(told.contains("It is ••••••") && !told.contains(SECRET), "{told}");
}

#[test]
fn a_link_gets_its_secret_back_or_is_not_followed() {
    let paged = |link: String| {
        let list = json!({"name": "list", "http": {"method": "GET", "url": format!("{API}/bot{{secret:K}}/list")}});
        let document = workflow(json!([list]), json!([{"name": "list", "repeat": {"max": 3, "link": true}}]));
        run_with(&document, holding(SECRET), move |request| match request.url.contains('?') {
            true => Reply::json(json!([])),
            false => Reply::json(json!([1])).header("link", &format!("<{link}>; rel=next")),
        })
    };
    let next = format!("{API}/bot{SECRET}/list?page=2");
    assert_eq!(paged(next.clone()).host.requests()[1].url, next);
    let elsewhere = paged(format!("{API}/list?auth={SECRET}"));
    assert!(elsewhere.failure().message.contains("has a secret") && elsewhere.host.requests().len() == 1);
}
