//! Random plans that fail, are stopped and are edited, again and again, held up against a fresh run of the last plan.

use std::collections::HashMap;

use fastrand::Rng;
use planwire_engine::run::{Decision, Outcome, QuestionKind};
use planwire_run::Pass;

use super::{Desk, calls};
use crate::fuzz::campaign;
use crate::programs::plan;

/// A line of a plan. Each write sends its line's `tag` and its item, by which a repeat is known, and then what it reads.
#[derive(Clone)]
struct Statement {
    tag: usize,
    shape: u8,
    source: Option<usize>,
    value: usize,
    items: Vec<usize>,
}

fn statement(tag: usize, random: &mut Rng) -> Statement {
    let source = random.usize(..=tag).checked_sub(1).filter(|_| random.bool());
    Statement { tag, shape: random.u8(..4), source, value: random.usize(1..4), items: vec![1, 2, 3] }
}

fn text(statements: &[Statement]) -> String {
    let line = |(at, Statement { tag, shape, source, value, items }): (usize, &Statement)| {
        let source = source.filter(|source| statements[..at].iter().any(|earlier| earlier.tag == *source));
        let read = source.map_or(value.to_string(), |source| format!("{value} + v{source}"));
        match shape {
            0 => format!("v{tag} = get(n={read}).n"),
            1 => format!("w{tag} = mail(to='{tag}', text=str({read}))\nv{tag} = {read}"),
            2 => format!(
                "v{tag} = 0\nfor k in {items:?}:\n    w{tag} = mail(to=f'{tag}.{{k}}', text=str({read}))\n    v{tag} += k"
            ),
            _ => format!(
                "v{tag} = 0\nfor k in {items:?}:\n    try:\n        g = get(n=100 * {tag} + k)\n        \
                 w{tag} = mail(to=f'{tag}.{{k}}', text=str({read}))\n        v{tag} += g.n\n    except Exception:\n        pass"
            ),
        }
    };
    let result = Vec::from_iter(statements.iter().map(|it| format!("v{}", it.tag))).join(", ");
    format!("{}\nreturn [{result}]", Vec::from_iter(statements.iter().enumerate().map(line)).join("\n"))
}

fn edit(statements: &mut Vec<Statement>, tag: usize, random: &mut Rng) {
    let at = random.usize(..statements.len());
    match random.u8(..6) {
        0 => statements[at].value += 1,
        1 => random.shuffle(&mut statements[at].items),
        2 => statements[at].items.insert(0, tag + 3),
        3 => statements.insert(at, statement(tag, random)),
        4 if statements.len() > 1 => _ = statements.remove(at),
        _ => {}
    }
}

#[test]
fn no_write_is_made_twice_none_is_repeated_unnamed_and_the_result_is_a_fresh_runs() {
    let (mut repeated, mut spared) = (0, 0);
    campaign(40, |random| {
        let mut statements = Vec::from_iter((0..random.usize(2..5)).map(|tag| statement(tag, random)));
        let mut desk = Desk { decision: Decision::TakeAsDone, ..Desk::refusing(&[]) };
        // By tag and item, the calls that took effect and the paths that they had.
        let mut made = HashMap::<String, Vec<String>>::new();
        for round in 0..6 {
            let is_last = round == 5;
            if round > 0 {
                edit(&mut statements, 4 + round, random);
            }
            let (text, fresh) = (text(&statements), Desk::refusing(&[]));
            let (document, expected) = (plan(&text), fresh.run(&plan(&text)));
            desk.stop_ms = if !is_last && random.u8(..4) == 0 { random.u64(..100) } else { u64::MAX };
            // What is refused while the run is stopped stays in doubt, and would be taken as done.
            let is_refused = |_: &String| !is_last && desk.stop_ms == u64::MAX && random.u8(..6) == 0;
            desk.refused.replace(calls(&expected).into_iter().filter(is_refused).collect());
            let ran = desk.go(&document, (round > 0).then(|| Pass::retrying(is_last || random.bool())));
            let asked = desk.asked.borrow();
            assert!(asked.iter().all(|it| it.kind == QuestionKind::OutcomeUnknown), "{asked:?}\n{text}");
            let writes = calls(&ran)
                .into_iter()
                .filter(|call| call.starts_with("mail") && !desk.refused.borrow().contains(call));
            for call in writes {
                let key = call.split(' ').nth(1).unwrap().to_owned();
                let (step, earlier) = (format!("w{}", key.split('.').next().unwrap()), made.entry(key).or_default());
                assert!(!earlier.contains(&call), "{call} was made twice\n{text}");
                let is_named = desk.repeats.borrow().iter().any(|repeat| repeat.step.ends_with(&step));
                assert!(earlier.is_empty() || is_named, "{call} was not named\n{text}");
                repeated += earlier.len().min(1);
                earlier.push(call);
            }
            if is_last {
                assert!(matches!(ran.outcome, Outcome::Succeeded { .. }), "{:?}", ran.outcome);
                assert_eq!(ran.result(), expected.result(), "{text}");
                let is_made = |call: &String| made.values().flatten().any(|it| it == call);
                assert!(calls(&expected).iter().filter(|call| call.starts_with("mail")).all(is_made), "{text}");
                spared += calls(&expected).len() - calls(&ran).len();
            }
        }
        true
    });
    assert!(repeated > 20 && spared > 100, "{repeated} writes were repeated, and {spared} calls spared");
}
