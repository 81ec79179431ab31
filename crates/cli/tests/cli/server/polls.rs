//! Which items of a list start a run.

use std::{
    collections::HashMap,
    fs,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use axum::{Json, Router, extract::Query, http::StatusCode, routing::get};
use jiff::Timestamp;
use planwire_server::clock::news::{Item, News, pause, since_ms};
use serde_json::{Value, json};

use super::harness::{Api, Backing, Server, on_both_back_ends, until};
use crate::support::{mock, scratch};

on_both_back_ends! { TemporalInPostgres:
    another_list_or_unpublishing_starts_afresh,
    an_item_that_does_not_fit_or_lacks_its_key_shows_and_holds_up_no_other,
}

/// An API that lists items, newest first and two on a page.
#[derive(Clone, Default)]
struct Shop {
    origin: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    items: Vec<Value>,
    failing_page: Option<usize>,
    hangs: bool,
    /// The query of each request for a first page.
    looks: Vec<HashMap<String, String>>,
}

impl Shop {
    fn with(ids: &[&str]) -> Self {
        let shop = Self::default();
        shop.add(ids);
        let shared = shop.clone();
        let list = async move |Query(query): Query<HashMap<String, String>>| {
            let page: usize = query["page"].parse().unwrap();
            shared.state().looks.extend((page == 1).then_some(query));
            while shared.state().hangs {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
            let state = shared.state();
            if state.failing_page == Some(page) {
                return Err(StatusCode::BAD_GATEWAY);
            }
            Ok(Json(Value::from_iter(state.items.iter().skip(2 * (page - 1)).take(2).cloned())))
        };
        Self { origin: mock(Router::new().route("/list", get(list))), ..shop }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// The last is the newest.
    fn add(&self, ids: &[&str]) {
        self.state().items.splice(..0, ids.iter().rev().map(|id| json!({"id": id})));
    }

    fn workflow(&self) -> Value {
        let http = json!({"method": "GET", "url": format!("{}/list", self.origin), "defaults": {"page": 1}});
        json!({
            "planwire": 2,
            "triggers": [{"type": "poll", "every_ms": 100, "tool": "list", "key": "id"}],
            "tools": [{"name": "list", "http": http, "paging": {"by": "page", "arg": "page", "first": 1}}],
            "steps": [{"name": "output_model", "args": {"item": "source: input_model.output"}}],
        })
    }

    /// Waits until a look that began after this call has been dealt with.
    fn looked_at(&self) {
        let before = self.state().looks.len();
        until(|| self.state().looks.len(), |looks| *looks > before + 1);
    }

    /// The ids of the items that have started a run by then, in the order of those runs.
    fn started(&self, server: &Server) -> Vec<Value> {
        self.looked_at();
        let input = |run: &Value| server.get(&format!("runs/{}", run["id"].as_str().unwrap()))["input"]["id"].clone();
        server.runs().iter().map(input).collect()
    }
}

fn order(list: Value, known: &[&str]) -> Vec<String> {
    let item = |value: &Value| {
        let key = value["id"].as_str().unwrap().to_owned();
        Item { mark: key.clone(), key, value: value.clone() }
    };
    let marks = known.iter().map(|mark| (mark.to_string(), true)).collect();
    News::of(list.as_array().unwrap().iter().map(item).collect(), &marks).new.into_iter().map(|item| item.key).collect()
}

#[test]
fn new_items_are_ordered_by_their_time_their_number_or_their_side_of_the_list() {
    let ids = |ids: &[&str]| Value::from_iter(ids.iter().map(|id| json!({"id": id})));
    assert_eq!(order(ids(&["x", "b", "old"]), &["old"]), ["b", "x"]);
    assert_eq!(order(ids(&["old", "x", "b", "x"]), &["old"]), ["x", "b"]);
    assert_eq!(order(ids(&["10", "9", "11"]), &[]), ["9", "10", "11"]);
    let timed = json!([
        {"id": "1", "created_by": 1, "createdAt": "2030-01-01T09:00:00Z"},
        {"id": "2", "created_by": 2, "createdAt": "2030-01-01T10:00:00+02:00"},
    ]);
    assert_eq!(order(timed, &[]), ["2", "1"]);
}

#[test]
fn failures_lengthen_the_pause_within_bounds() {
    let seconds = |interval, failures, asked: Option<u64>| {
        pause(Duration::from_secs(interval), failures, asked.map(Duration::from_secs)).as_secs()
    };
    assert_eq!([0, 1, 2, 3, 4, u32::MAX].map(|failures| seconds(60, failures, None)), [60, 120, 240, 480, 480, 480]);
    assert_eq!([seconds(300, 9, None), seconds(7200, 9, None)], [600, 7200]);
    assert_eq!([seconds(1, 1, Some(90)), seconds(1, 1, Some(u64::MAX))], [90, 3600]);
}

#[test]
fn since_follows_the_last_look_and_never_goes_behind_the_first() {
    let minutes = |reached: u64, now: u64| since_ms(100 * 60_000, reached * 60_000, now * 60_000) / 60_000;
    assert_eq!([minutes(200, 9000), minutes(9000, 200), minutes(200, 0)], [185, 185, 85]);
}

#[test]
fn each_new_item_runs_once_across_restarts_versions_and_pauses() {
    let (shop, mut server) = (Shop::with(&["p", "q", "r"]), Server::new("poll-once", &[]));
    server.publish("shop", shop.workflow());
    shop.add(&["z", "a", "m"]);
    assert_eq!(shop.started(&server), ["z", "a", "m"]);

    server.kill();
    shop.add(&["down"]);
    server.restart();
    server.ok("PUT", "workflows/shop/standing", "paused".into());
    shop.add(&["paused"]);
    let mut edited = shop.workflow();
    edited["triggers"][0]["every_ms"] = 120.into();
    edited["tools"][0]["description"] = "Lists things.".into();
    server.publish("shop", edited);
    assert!(server.runs().len() < 5);
    server.ok("PUT", "workflows/shop/standing", "live".into());
    assert_eq!(shop.started(&server), ["z", "a", "m", "down", "paused"]);

    let all = std::mem::take(&mut shop.state().items);
    shop.looked_at();
    let expiring = || {
        let sql = "SELECT count(*) FROM deliveries WHERE expires_ms IS NOT NULL";
        server.database().query_row(sql, [], |row| row.get::<_, u32>(0)).unwrap()
    };
    assert_eq!(expiring(), 8);
    shop.state().items = all;
    assert_eq!((shop.started(&server).len(), expiring()), (5, 0));
}

fn another_list_or_unpublishing_starts_afresh(backing: Backing) {
    let (shop, other, server) = (Shop::with(&["a"]), Shop::with(&["b"]), Server::on(backing, "poll-afresh", &[]));
    server.publish("shop", shop.workflow());
    server.publish("shop", other.workflow());
    other.looked_at();
    shop.add(&["while replaced"]);
    server.ok("PUT", "workflows/shop/version", 1.into());
    shop.looked_at();
    server.ok("PUT", "workflows/shop/standing", "unpublished".into());
    shop.add(&["while unpublished"]);
    server.publish("shop", shop.workflow());
    shop.add(&["new"]);
    assert_eq!(shop.started(&server), ["new"]);
}

#[test]
fn a_list_that_cannot_be_read_refuses_the_publishing() {
    let (shop, server) = (Shop::with(&["a", "b", "c"]), Server::new("poll-refused", &[]));
    let refusal = |document: Value| {
        let (status, reply) =
            server.call("POST", "workflows", json!({"id": "shop", "name": "shop", "document": document}));
        assert_eq!(status, 422, "{reply}");
        reply["error"].to_string()
    };
    let mut misspelt = shop.workflow();
    misspelt["triggers"][0]["key"] = "uid".into();
    assert!(refusal(misspelt).contains("has no `uid`"));
    shop.state().failing_page = Some(2);
    assert!(refusal(shop.workflow()).contains("502"));
    assert_eq!(server.get("workflows"), json!([]));
}

#[test]
fn a_file_whose_api_is_down_takes_its_first_list_later() {
    let (shop, folder) = (Shop::with(&["a", "b", "c"]), scratch("server-poll-file"));
    shop.state().failing_page = Some(2);
    fs::write(folder.join("shop.json"), shop.workflow().to_string()).unwrap();
    let server = Server::in_folder(folder, &["shop.json"], |_| {});
    server.trouble_when("shop.json", "502");
    until(|| server.log(), |log| log.contains("502"));
    shop.state().failing_page = None;
    shop.looked_at();
    shop.add(&["new"]);
    assert_eq!(shop.started(&server), ["new"]);
}

#[test]
fn a_file_keeps_its_marks_while_it_is_left_out_and_starts_afresh_on_another_base() {
    let (staging, real, folder) = (Shop::with(&["a"]), Shop::with(&["b"]), scratch("server-poll-base"));
    let mut relative = staging.workflow();
    relative["tools"][0]["http"]["url"] = "list".into();
    fs::write(folder.join("shop.json"), relative.to_string()).unwrap();
    let serve = |arguments: &[&str]| Server::in_folder(folder.clone(), arguments, |_| {});
    drop(serve(&["shop.json", "--base-url", &staging.origin]));
    staging.add(&["meanwhile"]);
    drop(serve(&[]));
    assert_eq!(staging.started(&serve(&["shop.json", "--base-url", &staging.origin])), ["meanwhile"]);
    let moved = serve(&["shop.json", "--base-url", &real.origin]);
    real.add(&["new"]);
    assert_eq!(real.started(&moved), ["meanwhile", "new"]);
}

#[test]
fn a_failed_page_or_a_full_queue_only_delays_items() {
    let (shop, mut server) =
        (Shop::with(&["old"]), Server::new("poll-delays", &["--concurrency", "1", "--queue", "1"]));
    let (api, mut document) = (Api::start(), shop.workflow());
    let writing = api.workflow("", &["take"], json!([]));
    document["tools"].as_array_mut().unwrap().push(writing["tools"][0].clone());
    document["steps"] = json!([{"name": "take", "args": {"id": "source: input_model.output.id"}}]);
    server.publish("shop", document);
    shop.state().failing_page = Some(2);
    shop.looked_at();
    shop.add(&["a", "b", "c", "d"]);
    server.trouble_when("shop", "502");
    assert_eq!(shop.started(&server), [""; 0]);

    api.answer("take", 0);
    shop.state().failing_page = None;
    until(|| api.received("take"), |received| !received.is_empty());
    until(|| server.runs().len(), |runs| *runs == 2);
    server.trouble_when("shop", "queue");
    // Between two items of one list.
    server.kill();
    api.answer("take", 200);
    server.restart();
    assert_eq!(shop.started(&server), ["a", "b", "c", "d"]);
    assert_eq!(server.get("workflows")[0]["triggers"][0]["trouble"], Value::Null);
}

fn an_item_that_does_not_fit_or_lacks_its_key_shows_and_holds_up_no_other(backing: Backing) {
    let (shop, server) = (Shop::with(&[]), Server::on(backing, "poll-misfit", &[]));
    let mut document = shop.workflow();
    document["input_schema"] = json!({"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]});
    server.publish("shop", document);
    shop.state().items = vec![json!({"id": [1]}), json!({"name": "keyless"}), json!({"id": "fine"})];
    server.trouble_when("shop", "has no `id`");
    let runs = until(|| server.runs(), |runs| runs.len() == 2 && runs.iter().all(|run| !run["ended_ms"].is_null()));
    let failed = Vec::from_iter(runs.iter().filter(|run| run["status"] == "failed"));
    assert!(failed.len() == 1 && failed[0]["error"].to_string().contains("id"), "{runs:?}");
}

#[test]
fn an_api_that_hangs_holds_up_nothing_else() {
    let (slow, quick, server) = (Shop::with(&[]), Shop::with(&[]), Server::new("poll-hangs", &[]));
    server.publish("slow", slow.workflow());
    slow.state().hangs = true;
    let mut further = slow.workflow();
    further["triggers"][0]["args"] = json!({"further": true});
    std::thread::scope(|threads| {
        let publishing = threads.spawn(|| server.publish("further", further));
        until(|| slow.state().looks.iter().any(|query| query.contains_key("further")), |is_asked| *is_asked);
        server.publish("quick", quick.workflow());
        quick.add(&["a"]);
        assert_eq!(quick.started(&server), ["a"]);
        assert!(!publishing.is_finished());
        slow.state().hangs = false;
    });
}

#[test]
fn since_is_given_as_its_argument_takes_it() {
    let server = Server::new("poll-since", &[]);
    for kind in ["string", "integer"] {
        let (shop, before) = (Shop::with(&[]), Timestamp::now().as_second());
        let mut document = shop.workflow();
        document["tools"][0]["input_schema"] =
            json!({"type": "object", "properties": {"from": {"type": kind}, "page": {}}});
        document["triggers"][0]["since"] = "from".into();
        server.publish(kind, document);
        let given = shop.state().looks[0]["from"].clone();
        let seconds =
            if kind == "string" { given.parse::<Timestamp>().unwrap().as_second() } else { given.parse().unwrap() };
        assert!((before..=Timestamp::now().as_second()).contains(&(seconds + 15 * 60)), "{given}");
    }
}
