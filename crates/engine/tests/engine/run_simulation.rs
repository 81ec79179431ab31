//! Random graphs against a slow and flaky server behind a gateway that redirects, with a crash at every point, held up
//! against a plain serial run.

use std::{
    cell::{Cell, RefCell},
    collections::{HashMap, HashSet},
    future::poll_fn,
    pin::pin,
    rc::Rc,
    task::Poll,
};

use fastrand::Rng;
use planwire_engine::{
    Document,
    host::Request,
    run::{CallId, Decision, Entry, Outcome, Question, QuestionKind, Run, RunOptions},
};
use serde_json::{Map, Value, json};

use crate::{
    fake_host::{FakeHost, Reply, json_body},
    running::{API, options},
    supervised::{Person, flow},
};

const PAGES: u64 = 3;

/// A step as the serial run understands it. Sources are earlier steps that make one call.
struct Plan {
    writes: bool,
    source: Option<usize>,
    has_fallback: bool,
    when: Option<usize>,
    shape: Shape,
    is_tolerant: bool,
    retries: bool,
    asks: bool,
    /// Its call is made from inside this many `workflow` tools, which do the retrying and asking.
    depth: usize,
}

#[derive(Clone, Copy)]
enum Shape {
    Once,
    Each(usize),
    Paged,
}

fn plans(random: &mut Rng) -> Vec<Plan> {
    let mut plans: Vec<Plan> = Vec::new();
    for _ in 0..random.usize(4..9) {
        let plain: Vec<usize> = (0..plans.len()).filter(|at| matches!(plans[*at].shape, Shape::Once)).collect();
        let mut earlier = |chance| random.choice(&plain).copied().filter(|_| random.u8(..4) < chance);
        let (source, when, list) = (earlier(3), earlier(1), earlier(2));
        let shape = list.map_or_else(|| if random.u8(..5) == 0 { Shape::Paged } else { Shape::Once }, Shape::Each);
        let [writes, has_fallback, is_tolerant, retries, asks] = std::array::from_fn(|_| random.bool());
        let depth = random.usize(..4).saturating_sub(1);
        plans.push(Plan { writes, source, has_fallback, when, shape, is_tolerant, retries, asks, depth });
    }
    plans
}

fn document(plans: &[Plan]) -> Document {
    let mut bodies = Vec::new();
    let step = |(at, plan): (usize, &Plan)| {
        let name = if plan.writes { "write" } else { "read" };
        let mut step = json!({"id": format!("s{at}"), "name": name, "approve": plan.asks, "args": {"step": at}});
        if let Some(source) = plan.source {
            let fallback = if plan.has_fallback { " ?? 0" } else { "" };
            step["args"]["from"] = format!("{{source: s{source}.output.n{fallback}}}").into();
        }
        if let Some(source) = plan.when {
            step["when"] = json!({"left": format!("source: s{source}.output.n"), "op": "<", "right": 60});
        }
        match plan.shape {
            Shape::Once => {}
            Shape::Each(list) => {
                step["for_each"] = format!("source: s{list}.output.list").into();
                (step["args"]["item"], step["concurrency"]) = ("source: item.output".into(), (1 + at % 3).into());
            }
            Shape::Paged => {
                let cursor = json!({"arg": "item", "from": format!("source: s{at}.output.next")});
                (step["args"]["item"], step["repeat"]) = (0.into(), json!({"max": PAGES, "cursor": cursor}));
            }
        }
        if plan.is_tolerant {
            step["on_error"] = "continue".into();
        }
        if plan.retries {
            step["retry"] = json!({"attempts": 3, "delay_ms": 7});
        }
        for level in 0..plan.depth {
            let passed_on = step["args"].as_object().unwrap().keys();
            let args: Map<_, _> =
                passed_on.map(|key| (key.clone(), format!("source: input_model.output.{key}").into())).collect();
            let mut inner = json!({"id": "call", "name": step["name"], "args": args});
            // An odd step keeps these, so that a whole body is approved or tried again.
            for key in ["approve", "retry"].into_iter().filter(|_| at % 2 == 0) {
                inner[key] = step[key].take();
            }
            let field = |name| format!("source: call.output.{name}");
            let result = json!({"n": field("n"), "list": field("list"), "next": field("next")});
            let steps = json!([inner, {"name": "output_model", "args": result}]);
            step["name"] = format!("body_{at}_{level}").into();
            bodies.push(json!({"name": step["name"], "workflow": {"steps": steps}}));
        }
        step
    };
    let mut json = flow(plans.iter().enumerate().map(step).collect()).to_json();
    json["tools"].as_array_mut().unwrap().extend(bodies);
    Document::from_json(json).unwrap()
}

/// A call's step and item.
type Key = (usize, u64);

/// What the server finally says to a call. Only a tolerant step is refused for good.
fn truth(plans: &[Plan], (at, item): Key, from: u64) -> Option<Value> {
    let n = (at as u64 * 37 + item * 11 + from * 7 + 3) % 100;
    let reply = json!({"n": n, "list": (0..n % 5).collect::<Vec<_>>(), "next": (item + 1 < PAGES).then_some(item + 1)});
    (!plans[at].is_tolerant || !n.is_multiple_of(4)).then_some(reply)
}

/// The result, and the calls that succeed, one after another and with no scheduler.
fn serial(plans: &[Plan]) -> (Value, HashSet<Key>) {
    let (mut outputs, mut calls) = (Map::new(), HashSet::new());
    for (at, plan) in plans.iter().enumerate() {
        let read = |source: usize| outputs.get(&format!("s{source}"));
        let n = |source| read(source).and_then(|output| output["n"].as_u64());
        let from = plan.source.map_or(Some(0), n).or(plan.has_fallback.then_some(0));
        let Some(from) = from.filter(|_| plan.when.is_none_or(|it| n(it).is_some_and(|n| n < 60))) else { continue };
        let mut call = |item| truth(plans, (at, item), from).inspect(|_| _ = calls.insert((at, item)));
        let output = match plan.shape {
            Shape::Once => call(0),
            Shape::Each(list) => n(list).map(|n| (0..n % 5).map(|item| call(item).unwrap_or_default()).collect()),
            Shape::Paged => (0..PAGES).map(call).collect(),
        };
        outputs.extend(output.map(|output| (format!("s{at}"), output)));
    }
    (outputs.into(), calls)
}

/// What happens to a call once, in place of a plain answer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mishap {
    /// This status, and the call has no effect.
    Stopped(u16),
    /// This status, though the call has taken effect.
    Landed(u16),
}

const MISHAPS: [Mishap; 10] = {
    use Mishap::{Landed, Stopped};
    [
        Stopped(503),
        Stopped(502),
        Stopped(504),
        Landed(502),
        Landed(504),
        Stopped(301),
        Landed(302),
        Landed(303),
        Stopped(307),
        Stopped(308),
    ]
};

impl Mishap {
    /// Whether the run can still come to the serial run's result, with no write made twice.
    fn suits(self, plan: &Plan) -> bool {
        match self {
            Self::Stopped(307 | 308) | Self::Landed(303) => true,
            Self::Stopped(301) | Self::Landed(302) => !plan.is_tolerant,
            Self::Stopped(_) => plan.retries || !plan.is_tolerant,
            // With `retry` the user has allowed a second write.
            Self::Landed(_) => !plan.retries && !plan.is_tolerant,
        }
    }
}

/// All that outlives a crash.
struct World {
    plans: Rc<Vec<Plan>>,
    random: Rng,
    journal: Vec<Entry>,
    mishaps: HashMap<Key, Mishap>,
    /// What the address of each 303 gives.
    results: HashMap<String, Value>,
    /// The calls that took effect.
    served: HashSet<Key>,
}

impl World {
    fn serve(&mut self, request: &Request) -> Reply {
        if request.method == "GET" {
            return Reply::json(self.results[&request.url].clone()).after_ms(self.random.u64(..40));
        }
        let args = json_body(request);
        let key = (args["step"].as_u64().unwrap() as usize, args["item"].as_u64().unwrap_or(0));
        let is_finished = |entry: &Entry| matches!(entry, Entry::Done { call, .. } if key_of(call) == key);
        assert!(!self.journal.iter().any(is_finished), "{key:?} had finished");
        let truth = truth(&self.plans, key, args["from"].as_u64().unwrap_or(0));
        let drawn = MISHAPS.get(self.random.usize(..2 * MISHAPS.len())).copied();
        let mishap =
            drawn.filter(|it| it.suits(&self.plans[key.0]) && truth.is_some() && !self.mishaps.contains_key(&key));
        self.mishaps.extend(mishap.map(|mishap| (key, mishap)));
        if truth.is_some() && !matches!(mishap, Some(Mishap::Stopped(_))) {
            let is_again = !self.served.insert(key);
            assert!(!(is_again && self.plans[key.0].writes), "{key:?} was written twice");
        }
        let reply = match (mishap, truth) {
            (_, None) => Reply::json(json!("no")).status(400),
            (None, Some(reply)) => Reply::json(reply),
            (Some(Mishap::Stopped(status) | Mishap::Landed(status)), Some(reply)) => {
                let elsewhere = format!("{API}/elsewhere/{}/{}", key.0, key.1);
                self.results.insert(elsewhere.clone(), reply);
                Reply::json(json!("not here")).status(status).header("location", &elsewhere)
            }
        };
        reply.after_ms(self.random.u64(..40))
    }
}

/// Inside a body, the item is in the path: `s2 #3/call`.
fn key_of(call: &CallId) -> Key {
    let outermost = call.step.split('/').next().unwrap();
    let item = outermost.split_once(" #").map(|(_, number)| number.parse::<usize>().unwrap() - 1);
    (call.outermost_step()[1..].parse().unwrap(), item.or(call.item).unwrap_or(0) as u64)
}

/// One life of the process. It dies at save number `fatal / 2`, which gets through only if `fatal` is odd.
fn live(document: &Document, world: &Rc<RefCell<World>>, fatal: usize, saves: &Cell<usize>) -> Option<Outcome> {
    let server = world.clone();
    let is_dead = Rc::new(Cell::new(false));
    let unplugged = is_dead.clone();
    let host = FakeHost::new(move |request| match unplugged.get() {
        true => Reply::json(Value::Null).after_ms(1),
        false => server.borrow_mut().serve(request),
    });
    let store = |entries: &[Entry]| {
        let number = saves.replace(saves.get() + 1);
        if number < fatal.div_ceil(2) {
            world.borrow_mut().journal.extend_from_slice(entries);
        }
        is_dead.set(number >= fatal / 2);
        Ok(())
    };
    // A write may go out again only on a person's word. The server catches any that the run repeats by itself.
    let answer = |question: &Question| {
        if question.kind == QuestionKind::OutcomeUnknown && !is_dead.get() {
            world.borrow_mut().served.remove(&key_of(&question.call));
        }
        Decision::Approve
    };
    let journal = world.borrow().journal.clone();
    let run = Run::prepare(document, RunOptions { journal, ..options() }).unwrap();
    let person = Person { host: &host, answer: &answer, store: &store };
    let mut running = pin!(run.execute_with(&host, &person, std::future::pending(), drop));
    host.block_on(poll_fn(|context| match running.as_mut().poll(context) {
        _ if is_dead.get() => Poll::Ready(None),
        polled => polled.map(Some),
    }))
}

#[test]
fn a_crash_at_any_point_repeats_nothing_doubles_no_write_and_changes_no_result() {
    let (mut crashes, mut met_by_writes) = (0, HashSet::<Mishap>::new());
    for seed in 0..12 {
        let plans = Rc::new(plans(&mut Rng::with_seed(seed)));
        let (document, (expected, calls)) = (document(&plans), serial(&plans));
        for fatal in 0.. {
            let (journal, mishaps, results, served) = Default::default();
            let world = World { plans: plans.clone(), random: Rng::with_seed(seed), journal, mishaps, results, served };
            let world = Rc::new(RefCell::new(world));
            let (mut has_crashed, saves) = (false, Cell::new(0));
            let result = (0..40).find_map(|_| {
                match live(&document, &world, if has_crashed { usize::MAX } else { fatal }, &saves) {
                    Some(Outcome::Succeeded { result }) => return Some(result),
                    Some(_) => {}
                    None => has_crashed = true,
                }
                None
            });
            assert_eq!(result.as_deref(), Some(&expected), "seed {seed}, crash {fatal}");
            assert_eq!(world.borrow().served, calls, "seed {seed}");
            met_by_writes
                .extend(world.borrow().mishaps.iter().filter(|(key, _)| plans[key.0].writes).map(|(_, it)| *it));
            if !has_crashed {
                break;
            }
            crashes += 1;
        }
    }
    assert!(crashes > 100, "only {crashes} crashes");
    assert_eq!(met_by_writes.len(), MISHAPS.len());
}
