//! How the planner finds its tools, and what it tells the model of them.

use std::time::Duration;

use futures::future::LocalBoxFuture;
use planwire_engine::{
    Document,
    catalog::{source_from, with_every_tool},
    host::{Host, HostError, Request, Response},
    load::load,
    model::Provider::Ollama,
    plan::{Event, Options, Outcome, PlanError, Sought, Syntax, plan_with},
};
use serde_json::{Value, json};

use crate::{
    fake_host::{FakeHost, Reply, json_body},
    model_server::{says, serving, settings, stream},
    support::{document, shared_data},
};

const ORDERS: &str = "orders = listOrders()";

fn operation(name: &str, method: &str, path: &str, description: &str, result: Value) -> Value {
    let ids: Vec<&str> = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}')).collect();
    let properties: serde_json::Map<_, _> =
        ids.iter().map(|id| ((*id).to_owned(), json!({"type": "integer"}))).collect();
    json!({
        "name": name, "description": description, "output_schema": result,
        "input_schema": {"type": "object", "properties": properties, "required": ids},
        "http": {"method": method, "url": format!("https://shop.test{path}")},
    })
}

/// A few tools that tasks need, among 600 that none does.
fn shop() -> Document {
    let order = json!({"$ref": "planwire:definitions/Order"});
    let orders = json!({"type": "array", "items": order});
    let mut tools = vec![
        operation("listOrders", "GET", "/orders", "List orders", orders.clone()),
        operation("getOrder", "GET", "/orders/{id}", "Get an order", order.clone()),
        operation("deleteOrder", "DELETE", "/orders/{id}", "Delete an order", order),
        operation("op17", "GET", "/depots/{id}/parcels", "What is waiting there", orders),
        operation("op18", "GET", "/depots", "All of them", json!({})),
        operation("quoteDuty", "POST", "/customs/duty", "Estimate the tariff", json!({})),
    ];
    for n in 0..600 {
        let thing = format!("gadget{}", char::from(b'a' + (n % 26) as u8));
        tools.push(operation(
            &format!("read_{thing}_{n}"),
            "GET",
            &format!("/{thing}"),
            "Reads one of those",
            json!({}),
        ));
    }
    let fields = json!({"id": {"type": "integer"}, "courier": {"type": "string"}, "wait": {"type": "integer", "description": "Time in minutes"}});
    let definitions = json!({"Order": {"type": "object", "properties": fields}});
    document(json!({"planwire": 1, "tools": tools, "definitions": definitions, "steps": []}))
}

fn replying(texts: &[&str]) -> FakeHost {
    serving(texts.iter().map(|text| says(Ollama, text)))
}

/// The outcome, and each search with what it found.
fn planned_with(
    host: &FakeHost,
    through: &dyn Host,
    options: &Options,
    task: &str,
    catalog: &Document,
) -> (Outcome, Vec<(String, String)>) {
    let mut searches = Vec::new();
    let on_event = |event| match event {
        Event::LookedUp { call, result } if Sought::by(&call) == Sought::Tools => searches.push((call, result)),
        _ => {}
    };
    (host.block_on(plan_with(through, &settings(Ollama), options, task, catalog, on_event)), searches)
}

fn planned(replies: &[&str], task: &str) -> (Outcome, Vec<(String, String)>) {
    let host = replying(replies);
    planned_with(&host, &host, &Options::default(), task, &shop())
}

fn prompt(outcome: &Outcome, attempt: usize) -> String {
    outcome.attempts[attempt].prompt.iter().map(|message| message.content.as_str()).collect::<Vec<_>>().join("\n")
}

fn has_signature(prompt: &str, name: &str) -> bool {
    prompt.contains(&format!("\n{name}("))
}

#[test]
fn a_tool_is_found_by_its_path_and_brings_the_one_that_supplies_its_id() {
    let first = prompt(&planned(&[ORDERS], "Count the parcels in Leeds.").0, 0);
    assert!(has_signature(&first, "op17") && has_signature(&first, "op18"), "{first}");
    assert!(!has_signature(&first, "quoteDuty") && !first.contains("shop.test"));
    assert!(first.contains("some of 606 tools") && first.contains("duty"), "the overview names what else there is");
}

/// What a search for `query` finds in the shop with these tools added, best first.
fn found_with(tools: impl IntoIterator<Item = Value>, query: &str) -> Vec<String> {
    let mut catalog = shop().to_json();
    catalog["tools"].as_array_mut().unwrap().extend(tools);
    let host = replying(&[&format!("search_tools(query=\"{query}\")"), ORDERS]);
    let (_, searches) = planned_with(&host, &host, &Options::default(), "Do it.", &document(catalog));
    searches[0].1.split(", ").map(str::to_owned).collect()
}

#[test]
fn initials_stand_for_the_words_that_the_tools_use() {
    let tools =
        [("op1", "/a", "List credit notes"), ("op2", "/b", "Void a credit note"), ("op3", "/c", "Credit limit")];
    let tools = tools.map(|(name, path, summary)| operation(name, "GET", path, summary, json!({})));
    assert_eq!(found_with(tools.clone(), "CNs")[..2], ["op1", "op2"]);
    assert_eq!(found_with(tools, "cns"), [""]);
}

#[test]
fn a_task_that_names_an_api_gets_the_tools_of_that_one_first() {
    let at = |server: &str| {
        let mut tool = operation(&format!("op_{}", server.len()), "GET", "", "List them", json!({}));
        tool["http"]["url"] = format!("https://api.{server}.test/invoices").into();
        tool
    };
    for (query, first) in [("invoices in Tallyho", "op_7"), ("invoices in Ledgerly", "op_8")] {
        assert_eq!(found_with([at("tallyho"), at("ledgerly")], query)[0], first);
    }
}

#[test]
fn an_argument_whose_note_calls_it_an_id_brings_the_tool_that_lists_such_things() {
    let mut post = operation("announce", "POST", "/announce", "Announce it", json!({}));
    post["input_schema"] = json!({"properties": {"room": {"description": "The room's ID"}}, "required": ["room"]});
    let rooms = json!({"properties": {"rooms": {"type": "array", "items": {"type": "object"}}}});
    assert_eq!(found_with([post, operation("op9", "GET", "/places", "", rooms)], "announce"), ["announce", "op9"]);
}

#[test]
fn a_thing_brings_the_tools_for_its_parts() {
    let tools = [("/carts/{id}", "Get a trolley"), ("/carts/{id}/lines", ""), ("/carts/{id}/lines/{n}/tax", "")];
    let tools = tools.iter().zip(["op1", "op2", "op3"]).map(|(it, name)| operation(name, "GET", it.0, it.1, json!({})));
    assert_eq!(found_with(tools, "trolley"), ["op1", "op2"]);
}

#[test]
fn a_type_is_written_once_with_its_units() {
    let first = prompt(&planned(&[ORDERS], "Delete the oldest order.").0, 0);
    assert!(first.contains("listOrders() -> [Order]") && first.contains("deleteOrder(id: integer) -> Order"));
    assert_eq!(first.matches("courier").count(), 1);
    assert!(first.contains("Order = {id: integer, courier, wait: integer /* Time in minutes */}"), "{first}");
}

#[test]
fn a_result_that_tools_repeat_is_given_a_name() {
    let fields: serde_json::Map<_, _> = (0..20).map(|n| (format!("field_{n}"), json!({"type": "number"}))).collect();
    let tools = ["one", "two"].map(|name| json!({"name": name, "output_schema": {"properties": fields}}));
    let (host, catalog) = (replying(&["one()"]), document(json!({"planwire": 1, "tools": tools, "steps": []})));
    let first = prompt(&planned_with(&host, &host, &Options::default(), "Do it.", &catalog).0, 0);
    assert!(first.contains("two() -> one_result") && first.matches("field_19").count() == 1, "{first}");
}

#[test]
fn a_search_in_either_syntax_brings_signatures_and_is_no_repair() {
    let json = r#"{"steps": [{"name": "search_tools", "args": {"query": "tariff"}}]}"#;
    for search in ["search_tools(query=\"tariff\")", "found = search_tools('tariff')", json] {
        let (outcome, searches) = planned(&[search, "quoteDuty()"], "What will the order cost at the border?");
        assert_eq!(searches, [("search_tools(query=\"tariff\")".to_owned(), "quoteDuty".to_owned())]);
        assert!(!has_signature(&prompt(&outcome, 0), "quoteDuty") && has_signature(&prompt(&outcome, 1), "quoteDuty"));
        assert_eq!(outcome.attempts[0].prompt, outcome.attempts[1].prompt[..2], "a server can reuse its work");
        assert_eq!((&outcome.failure, &outcome.attempts[0].failure, outcome.remarks()), (&None, &None, vec![]));
    }
}

#[test]
fn a_schema_for_the_reply_lets_the_model_search_and_call_what_it_found() {
    let host = replying(&["search_tools(query=\"tariff\")", "quoteDuty()"]);
    planned_with(&host, &host, &Options { syntax: Syntax::Json, ..Options::default() }, "Price the order.", &shop());
    let [before, after] = [0, 1].map(|turn| json_body(&host.requests()[turn])["format"].to_string());
    assert!(before.contains("\"search_tools\"") && !before.contains("quoteDuty") && after.contains("\"quoteDuty\""));
}

#[test]
fn details_are_given_of_tools_types_and_built_ins_by_name() {
    let (outcome, _) = planned(&["describe(names=[\"quoteDuty\", \"add_to_date\", Nonesuch])", ORDERS], "List orders.");
    let answer = &outcome.attempts[1].prompt[3].content;
    assert!(has_signature(answer, "quoteDuty") && answer.contains("\"weeks\""), "{answer}");
    assert!(answer.contains("no tool or type of these names: Nonesuch"), "{answer}");
}

#[test]
fn a_refusal_is_believed_only_after_a_search() {
    let refusal = "impossible(missing=\"a tool that estimates a tariff\")";
    let (outcome, searches) = planned(&[refusal, "quoteDuty()"], "What will the order cost at the border?");
    assert_eq!((outcome.failure, searches[0].1.as_str()), (None, "quoteDuty"));
    let idle = "search_tools(query=\"zzzz\")";
    assert_eq!(planned(&[idle, refusal, "quoteDuty()"], "What will the order cost?").0.failure, None);
    for (first, searches) in [(refusal, 1), ("search_tools(query=\"tariff\")", 2)] {
        let (outcome, made) = planned(&[first, refusal], "Is the order too dear?");
        assert!(matches!(outcome.failure, Some(PlanError::Impossible(_))));
        assert_eq!((outcome.attempts.len(), made.len()), (2, searches));
    }
}

#[test]
fn a_reply_that_is_too_long_to_quote_or_to_finish_still_gets_its_repair() {
    let options = Options { context_tokens: Some(4096), ..Options::default() };
    let host = replying(&[&format!("o = getOrder(id=\"{}\"", "long ".repeat(1600)), ORDERS]);
    assert_eq!(planned_with(&host, &host, &options, "List orders.", &shop()).0.failure, None);

    let host = serving([Reply::chunks([stream(Ollama, "Let me think", Some("length"))]), says(Ollama, ORDERS)]);
    assert_eq!(planned_with(&host, &host, &options, "Read those.", &shop()).0.failure, None);
    assert!(json_body(&host.requests()[1])["options"]["num_predict"].as_u64() >= Some(2048));
}

#[test]
fn a_model_that_only_searches_is_stopped() {
    let (outcome, searches) = planned(&["search_tools(query=\"order\")"], "List orders.");
    assert!(matches!(outcome.failure, Some(PlanError::NoPlan(_))));
    assert_eq!(searches.len(), 4);
}

#[test]
fn a_repair_shows_the_tools_that_a_made_up_name_may_mean() {
    let (outcome, _) = planned(&["estimate_tariff()", "quoteDuty()"], "What will the order cost?");
    assert!(has_signature(&outcome.attempts[1].prompt[3].content, "quoteDuty"));
}

#[test]
fn searches_and_repairs_all_stay_within_the_context() {
    let searches = "search_tools(query=\"gadgeta\")\nsearch_tools(query=\"gadgetb\")\nsearch_tools(query=\"tariff\")";
    for tokens in [4096, 8192] {
        let host = replying(&[searches, searches, "getOrder()", ORDERS]);
        let options = Options { context_tokens: Some(tokens), ..Options::default() };
        let (outcome, _) = planned_with(&host, &host, &options, "Read those orders.", &shop());
        assert_eq!((&outcome.failure, outcome.attempts.len()), (&None, 4));
        for (turn, request) in host.requests().iter().enumerate() {
            let room = json_body(request)["options"]["num_predict"].as_u64().unwrap() as usize;
            assert!(room >= tokens / 8 && prompt(&outcome, turn).len() / 3 + room <= tokens, "turn {turn} of {tokens}");
        }
        assert!(has_signature(&prompt(&outcome, 3), "quoteDuty"));
    }
}

#[test]
fn a_small_context_has_its_examples_as_turns_and_keeps_its_tools_through_a_repair() {
    let options = Options { context_tokens: Some(4096), ..Options::default() };
    let host = replying(&["getOrder()", ORDERS]);
    let (outcome, _) = planned_with(&host, &host, &options, "Read those orders.", &shop());
    let [first, second] = [0, 1].map(|turn| &outcome.attempts[turn].prompt);
    assert!(first[2].content.starts_with("customer = find_customer("), "{first:?}");
    assert_eq!(first[..], second[..first.len()]);
}

struct WithEmbedder<'a>(&'a FakeHost);

impl Host for WithEmbedder<'_> {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, HostError>> {
        self.0.send(request)
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'_, ()> {
        self.0.sleep(duration)
    }

    fn now_ms(&self) -> u64 {
        self.0.now_ms()
    }

    fn embedding_model(&self) -> Option<String> {
        Some("vectors".into())
    }
}

#[test]
fn embeddings_find_a_tool_with_no_word_in_common_and_are_made_once() {
    let host = FakeHost::new(|request| {
        let Some(texts) = json_body(request)["input"].as_array().cloned() else { return says(Ollama, ORDERS) };
        let is_about_customs = |text: &Value| ["tariff", "border"].iter().any(|it| text.to_string().contains(it));
        let vectors: Value =
            texts.iter().map(|text| json!(if is_about_customs(text) { [1, 0] } else { [0, 1] })).collect();
        Reply::json(json!({"embeddings": vectors}))
    });
    let task = "What will the order cost at the border?";
    let plan = || planned_with(&host, &WithEmbedder(&host), &Options::default(), task, &shop()).0;
    assert!(has_signature(&prompt(&plan(), 0), "quoteDuty"));
    let sent = host.requests().len();
    plan();
    assert_eq!(host.requests().len(), sent + 2, "the task's vector, and the chat");
}

#[test]
fn a_failing_embedding_model_is_named_and_words_are_used() {
    let host = serving([Reply::json(json!({"error": "model 'vectors' not found"})).status(404), says(Ollama, ORDERS)]);
    let (outcome, _) = planned_with(&host, &WithEmbedder(&host), &Options::default(), "List orders.", &shop());
    assert_eq!(outcome.failure, None);
    assert!(outcome.attempts[0].retries[0].contains("no model `vectors`"));
}

/// Every second task, those on which the weights were not set, among two large APIs of other kinds.
#[test]
fn restbench_gold_paths_are_in_a_small_first_prompt() {
    let Some(data) = shared_data("data") else { return };
    let read = |file: &str| std::fs::read(data.join(file)).unwrap();
    let source = |file: &str| {
        let api = load(&read(file), None).unwrap().to_json();
        source_from(file, api["tools"].as_array().unwrap(), api.get("definitions").cloned().unwrap_or(json!({})))
            .unwrap()
    };
    let files = [
        "apps/slack/openapi.json",
        "openapi/discord/openapi.json",
        "restbench/tmdb_oas.json",
        "restbench/spotify_oas.json",
    ];
    let catalog = with_every_tool(&Document::default(), &files.map(source));
    let (mut tasks, mut covered) = (0, 0);
    for api in ["tmdb", "spotify"] {
        let name_of = |call: &Value| {
            let (method, path) = call.as_str()?.trim().split_once(' ')?;
            let mut tools =
                catalog.tools().iter().filter(|tool| tool.json()["catalog"]["source"].to_string().contains(api));
            tools.find_map(|tool| {
                let url = tool.json()["http"]["url"].as_str()?.split('?').next()?;
                let own = url.splitn(5, '/').nth(4)?;
                (tool.http_method()? == method && own == &path[1..]).then(|| tool.name())
            })
        };
        let records: Vec<Value> = serde_json::from_slice(&read(&format!("restbench/{api}.json"))).unwrap();
        for record in records.iter().skip(1).step_by(2) {
            let host = serving([Reply::json(json!({"error": "Only the prompt is wanted."})).status(400)]);
            let (outcome, _) =
                planned_with(&host, &host, &Options::default(), record["query"].as_str().unwrap(), &catalog);
            let first = prompt(&outcome, 0);
            assert!(first.len() <= 24_000);
            let path = record["solution"].as_array().unwrap();
            tasks += 1;
            covered +=
                usize::from(path.iter().all(|call| name_of(call).is_some_and(|name| has_signature(&first, name))));
        }
    }
    assert!(covered * 5 >= tasks * 4, "{covered} of {tasks}");
}
