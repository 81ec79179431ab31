//! A text that was typed while the steps changed elsewhere.

use fastrand::Rng;
use planwire_program::merge::{Conflict, Side, merge, merge_plan};
use planwire_value::merge::merged;
use serde_json::json;

use super::plan;

const BASE: &str = "a = get(n=1)\nb = get(n=2)\nmail(to=\"ada\", text=\"hi\")\n";

fn both(typed: &str, current: &str) -> String {
    let merged = merge_plan(BASE, typed, &plan(current)).unwrap();
    assert_eq!(merged.conflicts().next(), None);
    merged.text(Side::Typed)
}

#[test]
fn edits_to_neighbouring_lines_and_to_one_call_are_both_kept() {
    for [(old, new), (other_old, other_new)] in [
        [("n=1", "n=5"), ("n=2", "n=6")],
        [("\"ada\"", "\"bo\""), ("\"hi\"", "\"ho\"")],
        [("n=1", "n=5"), ("b = get(n=2)\n", "")],
        [("b = get(n=2)\n", "# b = get(n=2)\n"), ("n=1", "n=5")],
        [("n=2)\n", "n=3)\nc = get(n=9)\n"), ("b = ", "second = ")],
    ] {
        let (typed, current) = (BASE.replace(old, new), BASE.replace(other_old, other_new));
        assert_eq!(both(&typed, &current), typed.replace(other_old, other_new));
    }
}

#[test]
fn what_both_add_is_kept_with_the_result_last() {
    let (call, result) = ("put(n=3)\n", "return {\"n\": a.n}\n");
    for (typed, current) in [(call, result), (result, call)] {
        assert_eq!(
            both(&format!("{BASE}{}", typed.trim()), &format!("{BASE}{current}")),
            format!("{BASE}{call}{result}")
        );
    }
}

#[test]
fn a_new_line_follows_a_rename() {
    let current = BASE.replace("a = ", "first = ");
    assert_eq!(
        both(&format!("{BASE}mail(to=f\"a {{a.n}}\")\n"), &current),
        format!("{current}mail(to=f\"a {{first.n}}\")\n")
    );
}

#[test]
fn another_spelling_is_no_conflict() {
    let typed = BASE.replace("\"ada\"", "'ada'").replace("n=1", "n=5");
    let current = BASE.replace("ada", "bo");
    assert_eq!(both(&typed, &current), current.replace("n=1", "n=5"));
}

#[test]
fn a_conflict_has_both_sides_and_spares_the_rest() {
    let typed = BASE.replace("n=1", "n=5").replace("\"hi\"", "\"oh hi\"");
    let current = BASE.replace("n=2", "n=6").replace("\"hi\"", "\"hi there\"");
    let merged = merge(BASE, &typed, &current).unwrap();
    let line = |text: &str| format!("mail(to=\"ada\", text=\"{text}\")\n");
    assert!(merged.conflicts().eq([&Conflict { typed: line("oh hi"), current: line("hi there") }]));
    assert_eq!(merged.text(Side::Typed), typed.replace("n=2", "n=6"));
    assert_eq!(merged.text(Side::Current), current.replace("n=1", "n=5"));

    let merged = merge(BASE, &BASE.replace("n=2", "n=3"), &BASE.replace("b = get(n=2)\n", "")).unwrap();
    assert!(merged.conflicts().eq([&Conflict { typed: "b = get(n=3)\n".into(), current: String::new() }]));
}

#[test]
fn edits_to_different_steps_never_conflict() {
    for seed in 0..500 {
        let mut random = Rng::with_seed(seed);
        let mut texts: [String; 4] = Default::default();
        for index in 0..random.usize(1..12) {
            let old = format!("s{index} = get(n={index})\n");
            let new = match random.u8(..3) {
                0 => String::new(),
                1 => format!("s{index} = get(n={})\n", random.u16(100..)),
                _ => old.clone(),
            };
            let (typed, current) = if random.bool() { (&new, &old) } else { (&old, &new) };
            texts.iter_mut().zip([&old, typed, current, &new]).for_each(|(text, line)| text.push_str(line));
        }
        let [base, typed, current, wanted] = texts;
        let merged = merge(&base, &typed, &current).unwrap();
        assert_eq!([merged.text(Side::Typed), merged.text(Side::Current)], [wanted.clone(), wanted], "seed {seed}");
    }
}

#[test]
fn any_text_merges_with_no_change_as_itself() {
    for seed in 0..500 {
        let mut random = Rng::with_seed(seed);
        let mut text = || {
            let pieces = ["a", " = ", "f(", ")", "\n", "\n", "\"", "\\", "é", ",", "# ", "    ", "1", "\u{a0}"];
            String::from_iter((0..random.usize(..30)).map(|_| random.choice(pieces).unwrap())) + "\n"
        };
        let (base, one, other) = (text(), text(), text());
        assert_eq!(merge(&base, &one, &base).unwrap().text(Side::Current), one, "seed {seed}");
        assert!(merge(&base, &one, &other).unwrap().conflicts().all(|it| it.typed != it.current), "seed {seed}");
    }
}

#[test]
fn json_is_merged_by_place() {
    let base = json!({"to": "source: a.output", "tags": ["source: a.output", "x"], "n": 1, "gone": 0});
    let typed = json!({"to": "source: a.output", "tags": ["new", "source: a.output"], "n": 2, "gone": 0, "mine": 1});
    let current = json!({"to": "source: b.output", "tags": ["source: b.output", "x"], "n": 3, "theirs": 1});
    let wanted = json!({"to": "source: b.output", "tags": ["new", "source: b.output"], "n": 2, "mine": 1, "theirs": 1});
    assert_eq!(merged(Some(&base), Some(&typed), Some(&current)), Some(wanted));
}
