use planwire_engine::debug::{Aim, Plan, Results, innermost};
use planwire_engine::run::{Decision, Outcome, RunEvent, RunOptions};
use planwire_engine::{Edit, path::Path};
use serde_json::json;

use super::{over, plan, ran, sent_to, server};
use crate::fake_host::{FakeHost, Reply};
use crate::running::{Ran, options, run, run_with, tool, workflow};
use crate::supervised::supervised;

#[test]
fn reads_run_at_once_and_writes_in_the_order_of_their_lines() {
    let ran =
        ran("a = get(n=1)\nb = get(n=2)\nfor k in [1, 2]:\n    put(n=k)\nc = get(n=3)\nfor k in [4, 5]:\n    get(n=k)");
    let sent = ran.events.iter().filter_map(|event| match innermost(event) {
        RunEvent::Sent { step, at_ms, .. } => Some((step.as_str(), *at_ms)),
        _ => None,
    });
    assert_eq!(
        Vec::from_iter(sent),
        [("a", 0), ("b", 0), ("put", 10), ("put", 20), ("c", 30), ("get", 30), ("get", 30)]
    );
}

#[test]
fn a_failure_is_caught_with_its_status_and_the_loop_goes_on() {
    let text = "
failed = []
for at in range(0, 21, 10):
    try:
        put(n=at)
    except Exception as error:
        failed.append((at, error.status, 'no' in str(error)))
return failed";
    assert_eq!(*ran(text).result(), json!([[0, 422, true]]));
}

#[test]
fn values_that_json_lacks_keep_their_meaning_across_calls() {
    let text = "
def label(user):
    return f'{prefix}{user.name.lower()}'
prefix = '@'
have = {1, 3}
day = date(2026, 3, 1)
by_id = Counter({2: 5})
found = users()
put(n=day.month)
return [[label(u) for u in found], sorted({u.id for u in found} - have), str(day - timedelta(days=1)), by_id[2] + by_id[9]]";
    assert_eq!(*ran(text).result(), json!([["@ada", "@bo"], [2], "2026-02-28", 5]));
}

#[test]
fn an_absent_optional_field_is_none_and_none_leaves_an_optional_argument_out() {
    let ran = ran(
        "bo = users()[1]\nmail(to='x', text=bo.nick and bo.nick.upper(), from_='me')\nreturn {'nick': bo.nick, 'text': f'{bo.nick} {bo.id > 1}'}",
    );
    assert_eq!(*ran.result(), json!({"nick": null, "text": "None True"}));
    assert_eq!(sent_to(&ran, "mail"), json!([{"to": "x", "from": "me"}]));
}

#[test]
fn an_exception_names_its_line_and_stops_the_writes_after_it() {
    let ran = ran("put(n=1)\nk = 0\nshare = 1 / k\nput(n=2)");
    ran.assert_fails_with("In `share = 1 / k`: ZeroDivisionError: division by zero");
    assert_eq!(sent_to(&ran, "put"), json!([{"n": 1}]));
}

#[test]
fn text_that_looks_like_a_reference_or_like_python_stays_text() {
    let document = plan("mail(to='source: users.output', text=input.text)\nreturn input.text + '!'");
    let text = "{source: input_model.output} __import__('os')";
    let ran = run_with(&document, RunOptions { input: json!({"text": text}), ..options() }, server);
    assert_eq!(sent_to(&ran, "mail"), json!([{"to": "source: users.output", "text": text}]));
}

#[test]
fn a_slice_fetches_only_the_pages_that_it_needs() {
    let input = json!({"type": "object", "properties": {"page": {"type": "integer"}}});
    let rows = tool("rows", "GET", json!({"input_schema": input, "paging": {"by": "page", "arg": "page", "first": 1}}));
    let pages_for = |text: &str| {
        let ran = run(&over(&workflow(json!([rows]), json!([])), text), |request| {
            let page: u64 = request.url.rsplit('=').next().unwrap().parse().unwrap();
            Reply::json(if page < 5 { json!([{"id": page * 2}, {"id": page * 2 + 1}]) } else { json!([]) })
        });
        (ran.result().clone(), ran.sent().len())
    };
    assert_eq!(pages_for("return [r.id for r in rows()[:3]]"), (json!([2, 3, 4]), 2));
    assert_eq!(pages_for("return rows()[0].id + 1"), (json!(3), 1));
    assert_eq!(pages_for("all = rows()\nreturn [all[0].id, len(all), all[-1].id]"), (json!([2, 8, 9]), 5));
}

#[test]
fn a_step_in_a_loop_can_be_pinned_and_run_alone() {
    let mut document = plan(
        "total = 0\nfor k in [1, 2]:\n    got = get(n=k)\n    sent = put(n=got.n)\n    total += sent.n\nput(n=total)",
    );
    let aim = |document: &planwire_engine::Document, aim| {
        let (host, plan) = (FakeHost::new(server), Plan::of(document, aim, json!({}), &Results::default()).unwrap());
        let outcome = host.block_on(plan.prepare(options()).unwrap().execute(&host, std::future::pending(), drop));
        assert!(matches!(outcome, Outcome::Succeeded { .. }), "{outcome:?}");
        let ran = Ran { outcome, events: Vec::new(), host };
        [sent_to(&ran, "get"), sent_to(&ran, "put")]
    };
    assert_eq!(aim(&document, Aim::Only("got".into())), [json!([{"n": 1}, {"n": 2}]), json!([])]);
    assert_eq!(aim(&document, Aim::Dry)[1], json!([]));
    document.apply(&Edit::SetValue { step: "got".into(), at: Path::key("pin"), value: Some(json!({"n": 4})) }).unwrap();
    assert_eq!(aim(&document, Aim::Whole), [json!([]), json!([{"n": 4}, {"n": 4}, {"n": 8}])]);
}

#[test]
fn a_resumed_run_keeps_the_time_that_it_read() {
    let (document, mut journal) = (plan("get(n=1)\nput(n=1)\nbegan = datetime.now()\nput(n=7)"), Vec::new());
    let mut attempt = || supervised(&document, &mut journal, u64::MAX, server, |_| Decision::Approve);
    let (first, second) = (attempt(), attempt());
    // The second attempt's clock starts afresh, and it waits for no call before that line.
    assert!(json!(first.state("began")).to_string().contains(".020000"), "{:?}", first.state("began"));
    assert_eq!(second.state("began"), first.state("began"));
}

#[test]
fn a_def_may_call_tools() {
    let text = r#"
def send(n, extra=1):
    if n == 3:
        return "skipped"
    try:
        sent = put(n=n + extra)
        return sent.n
    except Exception as error:
        return error.status

def twice(n):
    for k in [n, n + 1]:
        put(n=k)

n = 100
twice(10)
return [[send(k) for k in [1, 3, 6]], send(extra=2, n=1), n]"#;
    let ran = ran(text);
    assert_eq!(*ran.result(), json!([[2, "skipped", 422], 3, 100]));
    assert_eq!(sent_to(&ran, "put"), json!([{"n": 10}, {"n": 11}, {"n": 2}, {"n": 7}, {"n": 3}]));
}

#[test]
fn without_a_result_the_variables_are_given() {
    assert_eq!(*ran("a = get(n=1)\nb = {a.n}").result(), json!({"a": {"n": 2}, "b": [2]}));
}

#[test]
fn a_large_table_is_the_same_for_each_item_that_consults_it() {
    let text = "
table = {i: [i, str(i)] for i in range(500)}
names = [f'row {i}' for i in range(2000)]
for i in range(1, 7):
    put(n=table[i][0] * 700 + len(names) + len(sorted(names, reverse=True)[0]))
    if i > 3:
        names += ['one more'] * (1 + 3 * (i == 5))
        table[i + 1][0] = -1
return [len(names), table[6]]
";
    let ran = ran(text);
    let sent = [2707, 3407, 4107, 4807, 1308, 1312].map(|n| json!({"n": n}));
    assert_eq!(sent_to(&ran, "put"), json!(sent));
    assert_eq!(ran.result(), &json!([2006, [-1, "6"]]));
}

#[test]
fn a_failure_that_its_handler_raised_again_is_taken_up_on_resuming() {
    use crate::{fake_host::Reply, supervised::supervised};
    use planwire_engine::run::Decision;

    let resumed = |handler: &str| {
        let (document, mut journal) = (super::plan(&format!("try:\n    put(n=1)\n{handler}\nreturn 1\n")), Vec::new());
        let gateway = |request: &planwire_engine::host::Request| {
            Reply::json(json!({})).status(if request.url.ends_with("put") { 504 } else { 200 })
        };
        supervised(&document, &mut journal, u64::MAX, gateway, |_| unreachable!()).failure();
        sent_to(&supervised(&document, &mut journal, u64::MAX, super::server, |_| Decision::Approve), "put")
    };
    assert_eq!(resumed("except KeyError:\n    pass"), json!([{"n": 1}]));
    assert_eq!(resumed("except Exception:\n    raise"), json!([{"n": 1}]));
    assert_eq!(resumed("except Exception:\n    mail(to='a')\n    raise"), json!([]));
}

#[test]
fn a_loop_holds_only_the_latest_of_what_it_carries() {
    use planwire_engine::run::{Run, RunEvent, StepState};

    // Large enough that the journal is saved, and lets go of each result, before the next item.
    let text = "text = 'a' * 5000000\nseen = []\nfor i in range(1, 7):\n    seen.append(put(n=i).n)\n    text = text[1:]\nreturn [len(text), seen]\n";
    let (host, mut results, mut most) = (crate::fake_host::FakeHost::new(super::server), Vec::new(), 0);
    let report = |event| {
        if let RunEvent::ItemEnded { state: StepState::Done(output), .. } = event {
            results.push(std::sync::Arc::downgrade(&output.value));
            most = most.max(results.iter().filter(|result| result.strong_count() > 0).count());
        }
    };
    let run = Run::prepare(&super::plan(text), crate::running::options()).unwrap();
    let outcome = host.block_on(run.execute(&host, std::future::pending(), report));
    assert_eq!((json!(outcome)["result"].take(), most), (json!([4_999_994, [1, 2, 3, 4, 5, 6]]), 1));
}
