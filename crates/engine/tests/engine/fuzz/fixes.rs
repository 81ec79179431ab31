//! Whatever has gone wrong, no fix makes a new error, drops a guard, or takes another step for a deleted one.

use fastrand::Rng;
use planwire_check::{Checker, Code, error_count};
use planwire_document::deletion::deleting;
use planwire_engine::{Diagnostic, Document, Edit, Path, Step, check::check, history::History};
use serde_json::{Value, json};

use super::{campaign, faults::causing, mutate, pick, workflows};
use crate::support::document;

#[test]
fn each_code_that_has_fixes_can_be_brought_about() {
    let input = json!({"type": "object", "properties": {"status": {"type": "string"}}, "required": ["status"]});
    let empty = document(json!({"planwire": 1, "input_schema": input, "steps": []}));
    let is_missed = |code: &&Code| {
        causing(**code, &empty).is_some_and(|edit| {
            let mut faulty = empty.clone();
            faulty.apply(&edit).unwrap();
            !Checker::default().check_unvetted(&faulty).iter().any(|found| found.is(**code) && !found.fixes.is_empty())
        })
    };
    assert_eq!(Vec::from_iter(Code::ALL.iter().filter(is_missed)), [&Code::Cycle; 0]);
}

fn damage(random: &mut Rng, document: &Document) -> Option<Edit> {
    let key = random.choice(Vec::from_iter(document.keyed_steps()))?.0.to_string();
    let step = document.step(&key)?;
    match random.u8(..8) {
        0..3 => Some(deleting(document, vec![key])),
        3 => Some(Edit::RenameStep { step: key, id: pick(random, &["first", "orders_4", "mail"]).into() }),
        // As in a file that is edited by hand, where the readers do not follow.
        4 => Some(Edit::SetValue { step: key, at: Path::key("id"), value: Some(format!("{}s", step.id()).into()) }),
        5 => {
            let mutated =
                |other: &Step| if other == &**step { mutate::json(random, step.json()) } else { other.json().clone() };
            Some(Edit::ReplaceSteps { steps: document.steps().iter().map(AsRef::as_ref).map(mutated).collect() })
        }
        _ => causing(pick(random, Code::ALL), document),
    }
}

/// What says whether the step runs: each such key, with the number of references in it.
fn guards(step: &Step) -> Vec<(&'static str, usize)> {
    let keys: &[&str] = if step.construct().is_some() { &["inside"] } else { &["when", "unless", "approve", "inside"] };
    let held = keys.iter().filter(|key| step.has(key) && !step.is_output());
    held.map(|key| (*key, step.references().filter(|(at, _)| at.is_under(key)).count())).collect()
}

fn assert_harmless(before: &Document, found: &[Diagnostic], after: &Document, about: &str) {
    let left = Checker::default().check_unvetted(after);
    for code in Code::ALL {
        let count = |all: &[Diagnostic]| error_count(&Vec::from_iter(all.iter().filter(|it| it.is(*code)).cloned()));
        assert!(count(&left) <= count(found), "{about} makes a new {code:?}: {left:#?}");
    }
    let deleted = before.deleted_ids();
    let is_in_step = before.steps().len() == after.steps().len();
    for (index, (key, step)) in before.keyed_steps().enumerate() {
        let Some(now) = (if is_in_step { after.steps().get(index) } else { after.step(key) }) else { continue };
        if !is_in_step && before.step(&format!("{key}#2")).is_some() {
            continue;
        }
        for (guard, wires) in guards(step) {
            assert!(
                guards(now).iter().any(|kept| kept.0 == guard && kept.1 >= wires),
                "{about} drops `{guard}` of `{key}`"
            );
        }
        for (at, wire) in step.references().filter(|(_, wire)| deleted.contains(wire.step.as_str())) {
            let was_there = |id: &str| step.dependencies().any(|read| read == id) || before.step(id).is_none();
            let guess = now.references().find(|(place, read)| *place == at && !was_there(&read.step));
            assert!(guess.is_none(), "{about} takes {guess:?} for `{wire}`");
        }
    }
    assert!(deleted.iter().all(|id| after.step(id).is_none()), "{about} gives a deleted step's id to another");
}

#[test]
fn no_fix_does_harm() {
    campaign(200, |random| {
        let mut history = History::new(workflows::any(random));
        for _ in 0..random.usize(1..4) {
            damage(random, history.document()).into_iter().for_each(|edit| _ = history.apply(&edit, None));
        }
        let (faulty, mut has_fixes) = (history.document(), false);
        let found = check(faulty);
        for (problem, fix) in found.iter().flat_map(|problem| problem.fixes.iter().map(move |fix| (problem, fix))) {
            let code = Code::ALL.iter().find(|code| problem.is(**code)).unwrap();
            assert!(
                causing(*code, &Document::default()).is_some(),
                "{code:?} has fixes now, and needs a case in `causing`"
            );
            let mut fixed = History::new(faulty.clone());
            let steps = Value::from_iter(faulty.steps().iter().map(|step| step.json().clone()));
            let about = format!("In {steps}, “{}” for “{}”", fix.label, problem.message);
            assert!(fixed.apply(&fix.edit, None).is_ok(), "{about} is refused");
            assert_harmless(faulty, &found, fixed.document(), &about);
            has_fixes = true;
        }
        has_fixes
    });
}
