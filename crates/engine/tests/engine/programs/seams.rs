//! Python whose meaning could change where a plan is cut into steps: it is kept, or the plan is refused.

use planwire_engine::run::Outcome;
use planwire_program::read;
use serde_json::json;

use super::{catalog, ran, sent_to};

#[test]
fn these_give_what_cpython_gives() {
    for (text, result, written) in [
        ("return any(put(n=k).n > 1 for k in [1, 2, 3])", json!(true), vec![1, 2]),
        ("return all(put(n=k).n > 1 for k in [2, 1, 3])", json!(false), vec![2, 1]),
        ("return next((k for k in [1, 2, 3] if put(n=k).n == 2), None)", json!(2), vec![1, 2]),
        ("try:\n    x = {}[put(n=1).n]\nexcept KeyError:\n    x = 'absent'\nreturn x", json!("absent"), vec![1]),
        (
            "x = [0]\ntry:\n    x = [put(n=k).n + 1 for k in [1, 7]]\nexcept Exception:\n    pass\nreturn x",
            json!([0]),
            vec![1, 7],
        ),
        (
            "d = {}\nfor k in [1, 2]:\n    d.setdefault('a', []).append(put(n=k).n)\nreturn d",
            json!({"a": [1, 2]}),
            vec![1, 2],
        ),
        (
            "seen = []\ndef note(k):\n    seen.append(k)\nfor k in [1, 2]:\n    put(n=k)\n    note(k)\nreturn seen",
            json!([1, 2]),
            vec![1, 2],
        ),
        ("start = 1\nend = start\nput(n=1)\nend += get(n=1).n\nreturn [start, end]", json!([1, 3]), vec![1]),
        ("xs = []\nxs.append(put(n=len(xs) + 1).n)\nreturn xs", json!([1]), vec![1]),
    ] {
        let ran = ran(text);
        let written = json!(Vec::from_iter(written.iter().map(|n| json!({"n": n}))));
        assert_eq!(
            (&ran.outcome, sent_to(&ran, "put")),
            (&Outcome::Succeeded { result: result.into() }, written),
            "{text}"
        );
    }
}

#[test]
fn a_failed_call_passes_an_except_of_another_kind() {
    let ran = ran("try:\n    put(n=7)\nexcept KeyError:\n    pass\nput(n=1)");
    assert!(matches!(ran.outcome, Outcome::Failed { .. }));
    assert_eq!(sent_to(&ran, "put"), json!([{"n": 7}]));
}

#[test]
fn these_are_refused() {
    for (text, line, advice) in [
        ("xs = [1, 2]\nr = [xs.pop(), get(n=len(xs)).n]", 2, "order is clear"),
        ("xs = [1]\ndef add():\n    xs.append(get(n=1).n)\n    return 0\nreturn [len(xs), add()]", 5, "order is clear"),
        ("t = {'n': 0}\ndef bump():\n    t['n'] += 1\n    return put(n=1).n\nt['n'] += bump()", 5, "order is clear"),
        ("def f(k):\n    if k:\n        n = 1\n    put(n=n)\nfor k in [1, 0]:\n    f(k)", 4, "no value here"),
        ("def f(k, all=[]):\n    all.append(k)\n    return len(all)\nput(n=f(1))\nreturn f(2)", 1, "default"),
        ("all = users()\nbest = all[0]\nput(n=1)\nreturn [u for u in all if u is not best]", 4, "`==`"),
        ("all = users()\ntags = all[0].tags\nput(n=1)\ntags += all[1].tags\nreturn all", 4, "new value"),
        ("row = []\ngrid = [row, row]\nput(n=1)\ngrid[0].append(1)\nreturn grid", 4, "new value"),
        ("ks = (k for k in [1, 2])\nput(n=sum(ks))\nreturn sum(ks)", 1, "`list(…)`"),
        ("sent = (put(n=k) for k in [1, 2])", 1, "generator"),
        ("return 3 < 2 < put(n=1).n", 1, "`and`"),
    ] {
        let faults = read(text, &catalog()).err().unwrap_or_else(|| panic!("Not refused:\n{text}"));
        assert!(faults[0].line == line && faults[0].message.contains(advice), "{faults:?} for\n{text}");
    }
}
