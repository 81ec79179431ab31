//! Programs that ask for too much.

use std::{sync::atomic::AtomicBool, thread};

use planwire_python_eval::{Job, Outcome, Stop, run_stoppable};
use planwire_python_syntax::tree::Form;
use serde_json::json;

use super::{job, plain, run};

/// No limit may be caught.
fn attempt(code: &str, most_steps: u64) -> Outcome {
    let code = format!("try:\n    {}\nexcept:\n    result = 'caught'", code.replace('\n', "\n    "));
    // The page has 1 MB for optimised code. Unoptimised code has larger frames.
    let thread = thread::Builder::new().stack_size(if cfg!(debug_assertions) { 2 << 20 } else { 512 << 10 });
    thread.spawn(move || run(&Job { most_steps, ..job(Form::Lines, &code) })).unwrap().join().unwrap()
}

fn assert_over(limit: &str, cases: &[&str]) {
    for code in cases {
        let outcome = attempt(code, u64::MAX);
        assert!(matches!(&outcome, Err(Stop::OverLimit(why)) if why.contains(limit)), "{code}: {:?}", outcome.err());
    }
}

#[test]
fn library_work_is_paid_for_in_steps() {
    let cases = [
        "while True: pass",
        "sum(range(10**12))",
        "0.5 in range(10**12)",
        "xs = [0] * 10**4\nfor n in range(1000): 1 in xs",
        "xs = list(range(10**4))\nfor n in range(20): sorted(xs)",
        "t = 'a' * 10**6\nfor n in range(100): t.upper()",
        "t = 'é' * 10**5\nfor n in range(1000): t[-1]",
        "n = 7**10000\nfor k in range(100): n // 3**5000",
        "pow(3, 7**5000, 11**5000)",
        "t = 'a' * 10**4\nfor n in range(1000): re.search('b', t)",
        "re.search('(a+)+b', 'a' * 40)",
        "re.search('((a{100}){100}){100}b', 'a' * 10**6)",
        "re.search('(?=.*b)', 'a' * 10**5)",
        "a = b = ()\nfor n in range(60): a, b = (a, a), (b, b)\na == b",
        "a = ()\nfor n in range(60): a = (a, a)\n{a}",
        "a = []\nfor n in range(60): a = [a, a]\njson.dumps(a)",
        "a = []\nfor n in range(60): a = [a, a]\nstr(a)",
        "result = []\nfor n in range(60): result = [result, result]",
    ];
    for code in cases {
        assert_eq!(attempt(code, 1_000_000).err(), Some(Stop::OutOfSteps(1_000_000)), "{code}");
    }
}

#[test]
fn only_input_that_is_named_is_converted_and_paid_for() {
    let rows = json!(vec![0; 10_000]);
    let within = |code| run(&Job { variables: vec![plain("rows", &rows)], most_steps: 5000, ..job(Form::Value, code) });
    assert_eq!(within("len(rows)"), Err(Stop::OutOfSteps(5000)));
    assert_eq!(within("len('rows')"), Ok(json!(4)));
}

#[test]
fn memory_is_checked_before_it_is_taken() {
    assert_over(
        "memory",
        &[
            "'a' * 10**10",
            "[0] * 10**10",
            "list(range(10**10))",
            "bytes(10**10)",
            "f'{1:{10**10}}'",
            "f'{1:0{10**10},}'",
            "'%.*d' % (10**10, 1)",
            "'a'.center(10**10)",
            "json.dumps([1], indent=10**10)",
            "t = 'a'\nwhile True: t = t + t",
            "xs = []\nwhile True: xs.append('a' * 10**8)",
            "result = ['a' * 10**8] * 100",
        ],
    );
    assert_eq!(attempt("for n in range(30): result = len('a' * 10**8)", u64::MAX).unwrap()["result"], 100_000_000);
}

#[test]
fn integers_and_patterns_are_bounded() {
    assert_over("bits", &["10**10**9", "1 << 10**9", "n = 2\nwhile True: n *= n", "math.factorial(10**6)"]);
    assert_over(
        "regular expression",
        &["re.compile('a' * 10**5)", "re.compile('(' * 100 + ')' * 100)", "re.compile('a{999999999}')"],
    );
}

#[test]
fn depth_is_bounded() {
    const DEEP: &str = "a = b = ()\nfor n in range(1000): a, b = (a,), (b,)\n";
    let uses = ["a == b", "a < b", "{a}", "repr(a)", "json.dumps(a)", "result = a", "isinstance(1, a)", "b''.join(a)"];
    assert_over("nested", &uses.map(|code| format!("{DEEP}{code}")).each_ref().map(String::as_str));
    assert_over(
        "nested",
        &[
            "result = []\nresult.append(result)",
            "json.loads('[' * 10**5)",
            "json.dumps({1}, default=lambda x: x)",
            "f = lambda g: g(g)\nf(f)",
            "f = lambda g: sorted([g], key=g)\nf(f)",
            "f = lambda g: [[f'{x}' for x in [g(g)]] for y in [1]]\nf(f)",
            "f = lambda g: re.sub('a', lambda m: g(g), 'a')\nf(f)",
            "d = defaultdict(lambda: d['a'])\nd['a']",
            "g = [1]\nfor n in range(1000): g = (x for x in g)\nlist(g)",
            "g = ['a']\nfor n in range(1000): g = csv.DictReader(g)\nlist(g)",
            "e = 1\nfor n in range(1000): e = ValueError(e)\nstr(e)",
        ],
    );
}

#[test]
fn what_is_nested_deeply_can_be_dropped() {
    let wrappers = [
        "[a]",
        "{'k': a}",
        "map(len, [a])",
        "enumerate(a)",
        "(x for x in a)",
        "lambda x=a: x",
        "ValueError(a)",
        "[a].copy",
        "(lambda x: lambda: x)(a)",
    ];
    for wrapper in wrappers {
        let code = format!("a = []\nfor n in range(30000): a = {wrapper}\nresult = n");
        assert_eq!(attempt(&code, u64::MAX).unwrap()["result"], 29_999, "{wrapper}");
    }
}

#[test]
fn code_that_runs_within_a_read_may_change_what_is_read() {
    let code = "
d = defaultdict(lambda: next(g))
g = ((lambda: x.field) for x in [d, d, d])
result = [len(next(g)().__name__)]";
    assert_eq!(attempt(code, u64::MAX).unwrap()["result"], json!([8]));
}

#[test]
fn a_job_stops_when_it_is_told_to() {
    let (stop, endless) =
        (AtomicBool::new(false), Job { most_steps: u64::MAX, ..job(Form::Lines, "while True: pass") });
    thread::scope(|scope| {
        let running = scope.spawn(|| run_stoppable(&endless, &stop));
        stop.store(true, std::sync::atomic::Ordering::Relaxed);
        assert_eq!(running.join().unwrap(), Err(Stop::OutOfSteps(u64::MAX)));
    });
}

#[test]
fn a_jobs_steps_do_not_depend_on_which_patterns_its_thread_has_compiled() {
    for (patterns, fits) in [(1, true), (16, false)] {
        let code = format!(r"result = [re.search(r'\w+ \w+@\w+\.\w+ ' + str(n), 'café') for n in range({patterns})]");
        let is_done = || run(&Job { most_steps: 100_000, ..job(Form::Lines, &code) }).is_ok();
        let cold = is_done();
        run(&Job { most_steps: u64::MAX, ..job(Form::Lines, &code) }).unwrap();
        assert_eq!([cold, is_done()], [fits; 2], "{patterns} patterns");
    }
}
