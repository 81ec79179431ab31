//! Paged lists: what the importer records, which steps get all pages, and what a run makes of each kind of server.

use planwire_engine::{
    Document, Edit,
    bare::from_steps,
    calls,
    check::check,
    debug::{Results, Scope},
    host::Request,
    http::Url,
    import::{Options, import},
    paging::read_whole,
    run::{Decision, RunEvent},
};
use serde_json::{Value, json};

use crate::{
    fake_host::{Reply, json_body},
    running::{API, Ran, run, tool, workflow},
    supervised::supervised,
    support::shared_data,
};

fn query(request: &Request, name: &str) -> Option<String> {
    Url::parse(&request.url).unwrap().query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into())
}

fn number(request: &Request, name: &str) -> Option<usize> {
    query(request, name).map(|text| text.parse().unwrap())
}

/// Three of seven items.
fn from(start: usize) -> Value {
    (start..7).take(3).map(|id| json!({"id": id})).collect()
}

fn all() -> Value {
    (0..7).map(|id| json!({"id": id})).collect()
}

fn numbered(request: &Request) -> Reply {
    Reply::json(from((number(request, "page").unwrap_or(1).max(1) - 1) * 3))
}

fn by_page() -> Value {
    json!({"by": "page", "arg": "page", "first": 1, "size": "limit"})
}

fn paged(paging: Value, steps: Value) -> Document {
    workflow(json!([tool("list", "GET", json!({"paging": paging}))]), steps)
}

fn whole(paging: Value) -> Document {
    paged(paging, json!([{"name": "list", "pages": "all"}]))
}

fn warnings(ran: &Ran) -> Vec<&str> {
    let told = ran.events.iter().filter_map(|event| match event {
        RunEvent::Warning { message, .. } => Some(message.as_str()),
        _ => None,
    });
    told.collect()
}

#[track_caller]
fn assert_gives(ran: &Ran, list: Value, requests: usize) {
    assert_eq!((&ran.result()["list"], ran.host.requests().len(), warnings(ran)), (&list, requests, vec![]));
}

#[test]
fn pages_are_counted_to_an_empty_one_though_the_server_lowers_the_size() {
    let document = paged(by_page(), json!([{"name": "list", "args": {"limit": 50}, "pages": "all"}]));
    assert_gives(&run(&document, numbered), all(), 4);
    let totalled = run(&document, |request| numbered(request).header("x-total-count", "7"));
    assert_gives(&totalled, all(), 3);
    let page_length_as_total = run(&document, |request| numbered(request).header("x-total-count", "3"));
    assert_gives(&page_length_as_total, all(), 4);
    let not_found = run(&document, |it| numbered(it).status(if number(it, "page") == Some(4) { 404 } else { 200 }));
    assert_gives(&not_found, all(), 4);
}

#[test]
fn an_unknown_first_page_may_be_0_or_1() {
    let document = whole(json!({"by": "page", "arg": "page"}));
    assert_gives(&run(&document, numbered), all(), 5);
    assert_gives(&run(&document, |it| Reply::json(from(number(it, "page").unwrap_or(0) * 3))), all(), 4);
}

#[test]
fn a_server_that_ignores_the_page_gives_its_list_once_unless_it_counts_more() {
    assert_gives(&run(&whole(by_page()), |_| Reply::json(all())), all(), 2);
    run(&whole(by_page()), |_| Reply::json(from(0)).header("x-total-count", "7")).assert_fails_with("ignores `page`");
}

#[test]
fn offsets_give_the_shape_of_one_reply() {
    let ran = run(&whole(json!({"by": "offset", "arg": "start", "items": "mails"})), |request| {
        let start = number(request, "start").unwrap_or(0);
        let count = from(start).as_array().unwrap().len();
        Reply::json(json!({"total": 7, "count": count, "start": start, "tags": ["a"], "mails": from(start)}))
    });
    assert_gives(&ran, json!({"total": 7, "count": 7, "start": 0, "tags": ["a"], "mails": all()}), 3);
}

#[test]
fn a_cursor_in_the_body_is_found_in_a_reply_without_a_schema() {
    let list = tool("list", "POST", json!({"paging": {"by": "cursor", "arg": "start_cursor"}}));
    let ran = run(&workflow(json!([list]), json!([{"name": "list", "pages": "all"}])), |request| {
        let start: usize = json_body(request)["start_cursor"].as_str().map_or(0, |it| it.parse().unwrap());
        let next = (start < 6).then(|| (start + 3).to_string());
        Reply::json(json!({"results": from(start), "has_more": next.is_some(), "meta": {"next_cursor": next}}))
    });
    assert_gives(&ran, json!({"results": all(), "has_more": false, "meta": {"next_cursor": null}}), 3);
}

#[test]
fn the_last_item_leads_on_in_either_direction() {
    let ran = run(&whole(json!({"by": "last_item", "arg": "after"})), |request| {
        let start = number(request, "after").map_or(0, |id| id + 1);
        Reply::json(json!({"data": from(start), "has_more": start < 6}))
    });
    assert_gives(&ran, json!({"data": all(), "has_more": false}), 3);
    let down = |end: usize, count| -> Value { (0..end).rev().take(count).map(|id| json!({"id": id})).collect() };
    let document = whole(json!({"by": "last_item", "arg": "after", "descending_arg": "before"}));
    assert_gives(&run(&document, move |it| Reply::json(down(number(it, "before").unwrap_or(7), 3))), down(7, 7), 4);
}

#[test]
fn an_address_is_relative_to_the_page_that_gave_it() {
    let page = |request: &Request| match request.url.strip_prefix(API).unwrap() {
        "/list" => (from(0), Some("/scan/abc/1")),
        "/scan/abc/1" => (from(3), Some("2")),
        "/scan/abc/2" => (from(6), None),
        other => panic!("{other}"),
    };
    let linking = move |request: &Request| match page(request) {
        (items, Some(next)) => Reply::json(items).header("link", &format!("<{next}>; rel=next")),
        (items, None) => Reply::json(items),
    };
    assert_gives(&run(&whole(Value::Null), linking), all(), 3);
    let repeating = paged(Value::Null, json!([{"name": "list", "repeat": {"max": 9, "link": true}}]));
    assert_gives(&run(&repeating, linking), json!([from(0), from(3), from(6)]), 3);
    let ran = run(&whole(json!({"by": "next_url", "next": "next"})), move |request| {
        Reply::json(json!({"items": page(request).0, "next": page(request).1}))
    });
    assert_gives(&ran, json!({"items": all(), "next": null}), 3);
}

#[test]
fn a_list_that_is_cut_short_is_no_plain_success() {
    let by_cursor = json!({"by": "cursor", "arg": "cursor"});
    let circling = |request: &Request| {
        let at = number(request, "cursor").unwrap_or(0);
        Reply::json(json!({"items": from(at), "next_cursor": at % 2 + 1}))
    };
    run(&whole(by_cursor.clone()), circling).assert_fails_with("came round again");
    let repeat = json!({"max": 9, "cursor": {"arg": "cursor", "from": "source: list.output.next_cursor"}});
    let ran = run(&paged(Value::Null, json!([{"name": "list", "repeat": repeat}])), circling);
    assert!(warnings(&ran)[0].contains("came round again"));

    run(&paged(by_page(), json!([{"name": "list", "pages": {"max": 2}}])), numbered).assert_fails_with("`pages.max`");
    let lost = |_: &Request| Reply::json(json!({"items": from(0), "has_more": true}));
    run(&whole(by_cursor.clone()), lost).assert_fails_with("but not where");
    let refusing = |request: &Request| match query(request, "cursor") {
        None => Reply::json(json!({"ok": true, "items": from(0), "next_cursor": "a"})),
        Some(_) => Reply::json(json!({"ok": false, "error": "ratelimited"})),
    };
    run(&whole(by_cursor), refusing).assert_fails_with("ratelimited");
    let capped = run(&whole(by_page()), |request| numbered(request).header("x-total-count", "90"));
    assert!(warnings(&capped)[0].contains("counts 90"));
}

#[test]
fn no_more_pages_are_fetched_than_the_readers_need() {
    for (read, result, requests) in [("[0].id", json!(0), 1), ("[4].id", json!(4), 2), ("", all(), 4)] {
        let output = json!({"name": "output_model", "args": {"list": format!("source: list.output{read}")}});
        assert_gives(
            &run(&paged(by_page(), json!([{"name": "list", "pages": "all"}, output])), numbered),
            result,
            requests,
        );
    }
}

#[test]
fn each_item_of_a_loop_in_a_body_gets_all_pages_and_each_page_its_own_attempts() {
    let steps = json!([
        {"name": "set", "args": {"owners": ["a", "b"]}},
        {"name": "list", "args": {"owner": "source: item.output"}, "for_each": "source: set.output.owners",
         "pages": "all", "retry": {"attempts": 2}},
        {"name": "output_model", "args": {"lists": "source: list.output"}},
    ]);
    let tools =
        json!([tool("list", "GET", json!({"paging": by_page()})), {"name": "body", "workflow": {"steps": steps}}]);
    let mut asked = std::collections::HashSet::new();
    let ran = run(&workflow(tools, json!([{"name": "body"}])), move |request| {
        numbered(request).status(if asked.insert(request.url.clone()) { 503 } else { 200 })
    });
    assert_eq!((&ran.result()["body"]["lists"], ran.host.requests().len()), (&json!([all(), all()]), 16));
}

#[test]
fn a_step_that_reads_one_page_is_warned_of_and_can_be_fixed() {
    let arguments = json!({"input_schema": {"properties": {"page": {"type": "integer", "default": 1}}}});
    let stored = workflow(json!([tool("list", "GET", arguments)]), json!([{"name": "list"}]));
    let found = check(&stored);
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.code)), ["one_page"]);
    let linking = |request: &Request| numbered(request).header("link", "<?page=2>; rel=next");
    let ran = run(&stored, linking);
    assert_eq!((&ran.result()["list"], warnings(&ran).len()), (&from(0), 1));

    let fixed = |edit: &Edit| {
        let mut document = stored.clone();
        document.apply(edit).unwrap();
        assert_eq!(check(&document), []);
        document
    };
    assert_gives(&run(&fixed(&found[0].fixes[0].edit), numbered), all(), 4);
    assert_gives(&run(&fixed(&found[0].fixes[1].edit), linking), from(0), 1);

    let order =
        run(&paged(Value::Null, json!([{"name": "list"}])), |_| Reply::json(json!({"items": [1], "total": 25})));
    assert_eq!(warnings(&order), [""; 0]);
}

#[test]
fn counting_an_offset_by_one_is_warned_of_and_can_be_fixed() {
    let repeat = json!({"max": 9, "page": {"arg": "offset", "items": "source: list.output"}});
    let mut document = paged(Value::Null, json!([{"name": "list", "repeat": repeat}]));
    let found = check(&document).remove(0);
    assert_eq!(found.code, "page_is_offset");
    document.apply(&found.fixes[0].edit).unwrap();
    assert_eq!(check(&document), []);
    let ran = run(&document, |request| Reply::json(from(number(request, "offset").unwrap())));
    assert_gives(&ran, json!([from(0), from(3), from(6), []]), 4);
}

#[test]
fn new_calls_get_all_pages_and_stored_ones_keep_their_meaning() {
    let stored = paged(by_page(), json!([{"name": "list"}]));
    let pages = |steps: &[Value]| Value::from_iter(steps.iter().map(|step| step["pages"].clone()));
    let text = calls::write(&stored) + "a = list(limit=50)\nb = list(page=2)\nc = list() with pages=\"one\"\n";
    let mut typed = calls::read(&text, &stored).unwrap();
    assert_eq!(pages(&from_steps(typed.clone(), &stored).unwrap()), json!(["all", "all", null, "one"]));
    read_whole(&mut typed, &stored);
    assert_eq!(pages(&typed), json!([null, "all", null, "one"]));
    assert_eq!(calls::read(&calls::write_steps(&typed), &stored).unwrap(), typed);
}

#[test]
fn a_resumed_run_goes_on_at_the_page_that_failed() {
    let (document, mut journal) = (whole(by_page()), Vec::new());
    let failing = |it: &Request| numbered(it).status(if number(it, "page") == Some(3) { 500 } else { 200 });
    supervised(&document, &mut journal, u64::MAX, failing, |_| Decision::Reject).assert_fails_with("Page 3: ");
    assert_gives(&supervised(&document, &mut journal, u64::MAX, numbered, |_| Decision::Reject), all(), 2);
}

#[test]
fn the_importer_tells_paging_from_its_look_alikes() {
    let (whole, text, list) = (json!({"type": "integer"}), json!({"type": "string"}), json!({"type": "array"}));
    let of = |method: &str, path: &str, arguments: Value, reply: Value| {
        let parameter = |(name, schema)| json!({"in": "query", "name": name, "schema": schema});
        let parameters: Value = arguments.as_object().unwrap().iter().map(parameter).collect();
        let responses = json!({"200": {"content": {"application/json": {"schema": reply}}}});
        let paths = json!({path: {method: {"parameters": parameters, "responses": responses}}});
        let imported = import(&json!({"openapi": "3.0.3", "paths": paths}).to_string(), &Options::default());
        imported.unwrap().tools[0]["paging"].clone()
    };
    let counted = json!({"offset": whole, "limit": whole});
    let by_offset = json!({"by": "offset", "arg": "offset", "size": "limit", "items": []});
    assert_eq!(of("get", "/notes", counted.clone(), list.clone()), by_offset);
    assert_eq!(of("post", "/notes/search", counted.clone(), list.clone()), by_offset);
    assert_eq!(of("post", "/notes/move", counted.clone(), list.clone()), Value::Null);
    assert_eq!(of("delete", "/notes", counted.clone(), list.clone()), Value::Null);
    assert_eq!(of("get", "/log", counted, text.clone()), Value::Null);
    let time = json!({"type": "integer", "description": "A Unix timestamp."});
    assert_eq!(of("get", "/events", json!({"start": time, "limit": whole}), list.clone()), Value::Null);
    assert_eq!(of("get", "/book", json!({"page": whole}), json!({"properties": {"text": text}})), Value::Null);
    let nested = json!({"properties": {"nodes": list, "pageInfo": {"properties": {"endCursor": text}}}});
    assert_eq!(
        of("get", "/users", json!({"after": text}), nested),
        json!({"by": "cursor", "arg": "after", "items": "nodes", "next": ["pageInfo", "endCursor"]})
    );
}

#[test]
fn real_descriptions_are_recognised() {
    let Some(folder) = shared_data("data") else { return };
    for (file, expected) in [
        ("apps/notion/openapi.json", json!({"query-data-source": "cursor", "patch-block-children": null})),
        ("apps/slack/openapi.json", json!({"conversations_list": "cursor", "files_list": "page"})),
        ("apps/stripe/openapi.json", json!({"GetCustomers": "last_item", "GetSubscriptionsSearch": "cursor"})),
        ("apps/github/openapi.json", json!({"issues_list-for-repo": "page", "users_list": "link", "repos_get": null})),
        ("openapi/twilio/openapi.json", json!({"ListAccount": "next_url"})),
        ("openapi/qdrant/openapi.json", json!({"scroll_points": "cursor", "query_points": null})),
        ("restbench/spotify_oas.json", json!({"search": "offset", "get-followed": "cursor", "get-an-album": null})),
    ] {
        let tools = import(&std::fs::read_to_string(folder.join(file)).unwrap(), &Options::default()).unwrap().tools;
        for (name, by) in expected.as_object().unwrap() {
            assert_eq!(tools.iter().find(|tool| tool["name"] == *name).expect(name)["paging"]["by"], *by, "{name}");
        }
    }
}

#[test]
fn items_that_share_an_id_are_told_apart_by_another() {
    let members =
        |start: usize, count| -> Value { (start..7).take(count).map(|n| json!({"id": 99, "user_id": n})).collect() };
    let document = whole(json!({"by": "last_item", "arg": "after"}));
    let ran = run(&document, move |it| Reply::json(members(number(it, "after").map_or(0, |id| id + 1), 3)));
    assert_gives(&ran, members(0, 7), 4);
}

#[test]
fn a_result_that_stopped_early_is_stale_once_more_of_it_is_read() {
    let reading = |path: &str| {
        let reader = json!({"name": "set", "args": {"read": format!("source: list.output{path}")}});
        paged(by_page(), json!([{"name": "list", "pages": "all"}, reader]))
    };
    for (then, now, is_stale) in [("[0]", "", true), ("", "[0]", false), ("[0]", "[0]", false)] {
        let (ran, mut results) = (run(&reading(then), numbered), Results::default());
        results.keep(&reading(then), &Scope::default(), &|id| Some(ran.state(id).clone()));
        assert_eq!(results.stale(&reading(now)).contains_key("list"), is_stale);
    }
}

/// Ten of 25 items, which is a size that servers often choose.
fn ten_from(start: usize) -> Value {
    (start..25).take(10).map(|id| json!({"id": id})).collect()
}

fn page_of(request: &Request) -> usize {
    number(request, "page").unwrap_or(1)
}

#[test]
fn an_error_with_status_200_is_not_the_end_of_a_list() {
    for complaint in [
        json!({"status": "error", "reason": "Slow down"}),
        json!({"success": false, "data": []}),
        json!({"data": [], "errors": [{"message": "Slow down"}]}),
        json!("Slow down"),
    ] {
        let serve = move |it: &Request| {
            Reply::json(if page_of(it) == 1 { json!({"data": from(0)}) } else { complaint.clone() })
        };
        run(&whole(by_page()), serve).assert_fails_with("in place of page 2");
    }
    let strange = run(&whole(by_page()), |it| {
        Reply::json(if page_of(it) == 1 {
            json!({"code": 0, "data": from(0)})
        } else {
            json!({"code": 17, "data": []})
        })
    });
    assert!(warnings(&strange)[0].contains("may not be whole"));
}

#[test]
fn a_list_is_not_ended_by_an_emptied_page_a_last_page_of_0_or_a_total_of_one_page() {
    let filtered = run(&whole(by_page()), |it| {
        let items = [from(0), json!([]), from(3), from(6)][page_of(it) - 1].clone();
        Reply::json(json!({"items": items, "total_pages": 4}))
    });
    assert_gives(&filtered, json!({"items": all(), "total_pages": 4}), 4);
    let from_zero = run(&whole(json!({"by": "page", "arg": "page", "first": 0})), |it| {
        Reply::json(json!({"items": from(page_of(it) * 3), "last_page": 2}))
    });
    assert_gives(&from_zero, json!({"items": all(), "last_page": 2}), 3);
    let own_length = run(&whole(by_page()), |it| {
        let items = ten_from((page_of(it) - 1) * 10);
        Reply::json(json!({"total": items.as_array().unwrap().len(), "items": items}))
    });
    assert_eq!(own_length.result()["list"]["items"].as_array().unwrap().len(), 25);
}

#[test]
fn of_two_lists_the_one_that_goes_on_is_the_paged_one() {
    let facets: Value = (0..5).map(|n| json!({"facet": n})).collect();
    let expected = json!({"kinds": facets, "books": all()});
    let replies: Vec<Value> = (0..4).map(|page| json!({"kinds": facets, "books": from(page * 3)})).collect();
    assert_gives(&run(&whole(by_page()), move |it| Reply::json(replies[page_of(it) - 1].clone())), expected, 4);
}

#[test]
fn a_cursor_is_found_in_a_header_or_a_list_of_links_and_is_missed_aloud() {
    let by_cursor = || whole(json!({"by": "cursor", "arg": "cursor"}));
    let in_header = run(&by_cursor(), |it| match number(it, "cursor").unwrap_or(0) {
        6 => Reply::json(from(6)),
        start => Reply::json(from(start)).header("x-cursor", &(start + 3).to_string()),
    });
    assert_gives(&in_header, all(), 3);
    let in_links = run(&whole(json!({"by": "next_url"})), |it| {
        let start = number(it, "at").unwrap_or(0);
        let links = (start < 6).then(|| json!({"relation": "next", "url": format!("{API}/list?at={}", start + 3)}));
        Reply::json(json!({"entry": from(start), "link": Vec::from_iter(links)}))
    });
    assert_eq!(in_links.result()["list"]["entry"], all());
    let unnamed = run(&by_cursor(), |_| Reply::json(json!({"items": ten_from(0), "resume_from": "a"})));
    assert!(warnings(&unnamed)[0].contains("no cursor was found"));
    let by_key = run(&whole(by_page()), |_| Reply::json(json!({"a": {"n": 1}, "b": {"n": 2}})));
    assert!(warnings(&by_key)[0].contains("only its first page"));
}

#[test]
fn a_reply_that_shows_more_is_warned_of_though_nothing_says_that_the_tool_is_paged() {
    for reply in [
        json!({"count": 25, "results": ten_from(0)}),
        json!({"records": from(0), "nextRecordsUrl": "/query/2"}),
        json!({"Items": from(0), "LastEvaluatedKey": {"id": 2}}),
        json!({"Contents": from(0), "IsTruncated": true}),
    ] {
        let shown = reply.to_string();
        let ran = run(&paged(Value::Null, json!([{"name": "list"}])), move |_| Reply::json(reply.clone()));
        assert_eq!(warnings(&ran).len(), 1, "{shown}");
    }
}

#[test]
fn items_without_an_id_are_not_doubled_where_pages_overlap() {
    let named = |start: usize, count| -> Value { (start..7).take(count).map(|n| json!({"name": n})).collect() };
    let counted_from_one = run(&whole(json!({"by": "offset", "arg": "start"})), move |it| {
        Reply::json(named(number(it, "start").unwrap_or(1) - 1, 3))
    });
    assert_eq!(counted_from_one.result()["list"], named(0, 7));
}

#[test]
fn a_stored_list_of_steps_reads_the_one_page_that_it_always_did() {
    let catalog = paged(by_page(), json!([]));
    let opened = planwire_engine::load::load(br#"[{"name": "list", "args": {}}]"#, Some(&catalog)).unwrap();
    assert_eq!(opened.steps()[0].json()["pages"], Value::Null);
    assert_eq!(Vec::from_iter(check(&opened).iter().map(|it| it.code)), ["one_page"]);
}

#[test]
fn one_page_that_is_shorter_than_was_asked_for_is_warned_of_if_there_is_more() {
    for (limit, total, count) in [(5, "7", 1), (3, "7", 0), (5, "3", 0)] {
        let document = paged(by_page(), json!([{"name": "list", "args": {"limit": limit}, "pages": "one"}]));
        let ran = run(&document, move |request| numbered(request).header("x-total-count", total));
        assert_eq!(warnings(&ran).len(), count, "{limit} of {total}");
    }
}

#[test]
fn either_fix_settles_a_size_that_looks_like_a_limit() {
    let sized = paged(by_page(), json!([{"name": "list", "args": {"limit": 3}, "pages": "all"}]));
    let [found] = check(&sized).try_into().unwrap();
    assert_eq!(found.code, "size_is_no_limit");
    for (fix, expected) in found.fixes.iter().zip([from(0), all()]) {
        let mut fixed = sized.clone();
        fixed.apply(&fix.edit).unwrap();
        assert_eq!((check(&fixed), &run(&fixed, numbered).result()["list"]), (vec![], &expected));
    }
}

#[test]
fn a_reply_that_marks_nothing_as_required_raises_no_false_alarm() {
    let sending = |required: Option<&[&str]>| {
        let mut result = json!({"properties": {"id": {"type": "integer"}, "note": {"type": "string"}}});
        required.inspect(|names| result["required"] = json!(names));
        let tools = [
            tool("get", "GET", json!({"output_schema": result})),
            tool("put", "PUT", json!({"input_schema": {"properties": {"id": {}}, "required": ["id"]}})),
        ];
        workflow(json!(tools), json!([{"name": "get"}, {"name": "put", "args": {"id": "source: get.output.id"}}]))
    };
    for (document, alarms) in [(sending(None), 0), (sending(Some(&["note"])), 1)] {
        let ran = run(&document, |_| Reply::json(json!({"id": 1, "note": null})));
        assert_eq!((check(&document).len(), warnings(&ran).len()), (alarms, alarms));
    }
}
