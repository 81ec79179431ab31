//! A text that was typed while the steps changed elsewhere.

use fastrand::Rng;
use planwire_document::rename::{self, Holder};
use planwire_document::{Document, Edit};
use planwire_program::merge::{Conflict, Side, merge, merge_plan};
use planwire_value::{Path, merge::merged};
use serde_json::json;

use super::{over, plan, text_of};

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

/// With each side as the winner.
fn outcomes(base: &str, typed: &str, current: &str) -> [String; 2] {
    let merged = merge(base, typed, current).unwrap();
    [Side::Typed, Side::Current].map(|winner| merged.text(winner))
}

fn edited(mut document: Document, edit: &Edit) -> Document {
    document.apply(edit).unwrap();
    document
}

fn step_renamed(text: &str, step: &str, id: &str) -> Document {
    edited(plan(text), &Edit::RenameStep { step: step.into(), id: id.into() })
}

#[test]
fn a_moved_line_takes_the_other_sides_edit_or_deletion() {
    for seed in 0..2000 {
        let mut random = Rng::with_seed(seed);
        let old = Vec::from_iter((0..random.usize(2..7)).map(|at| format!("s{at} = put(n={at})\n")));
        let change = |line: &String| match random.u8(..4) {
            0 => String::new(),
            1 => line.replace(')', "00)"),
            _ => line.clone(),
        };
        let new = Vec::from_iter(old.iter().map(change));
        let mut order = Vec::from_iter(0..old.len());
        random.shuffle(&mut order);
        let [moved, wanted] = [&old, &new].map(|lines| String::from_iter(order.iter().map(|at| &*lines[*at])));
        assert_eq!(outcomes(&old.concat(), &moved, &new.concat()), [&*wanted; 2], "seed {seed}");
        assert_eq!(outcomes(&old.concat(), &new.concat(), &moved), [&*wanted; 2], "seed {seed}");
    }
}

#[test]
fn lines_that_both_sides_move_are_there_once() {
    for seed in 0..2000 {
        let mut random = Rng::with_seed(seed);
        let lines = Vec::from_iter((0..random.usize(2..7)).map(|at| format!("put(n={at})\n")));
        let [typed, current] = [(); 2].map(|()| {
            let mut lines = lines.clone();
            random.shuffle(&mut lines);
            lines.concat()
        });
        assert_eq!(outcomes(&lines.concat(), &typed, &typed), [&*typed; 2], "seed {seed}");
        for text in outcomes(&lines.concat(), &typed, &current) {
            let mut found = Vec::from_iter(text.split_inclusive('\n'));
            found.sort_unstable();
            assert_eq!(found, lines, "seed {seed}");
        }
    }
}

#[test]
fn a_line_that_is_moved_and_edited_is_still_one_line() {
    let (rest, mail) = BASE.split_at(BASE.find("mail").unwrap());
    let first = |mail: &str| format!("{mail}{rest}");
    let typed = first(&mail.replace("hi", "ho"));
    let both = typed.replace("ada", "bo");
    assert_eq!(outcomes(BASE, &typed, &BASE.replace("ada", "bo")), [&*both; 2]);
    assert_eq!(outcomes(BASE, &typed, &BASE.replace("hi", "hu")), [typed.clone(), typed.replace("ho", "hu")]);
    assert_eq!(outcomes(BASE, &typed, rest), [&typed, rest]);
}

#[test]
fn moves_into_and_of_blocks_keep_the_other_sides_changes() {
    let (block, calls) = ("if input.x:\n    put(n=1)\n", "a = get(n=2)\nb = get(n=3)\nc = get(n=4)\n");
    let (base, longer) = (format!("{block}{calls}"), format!("{block}    users()\n"));
    let wanted = format!("{calls}{longer}");
    assert_eq!(outcomes(&base, &format!("{calls}{block}"), &format!("{longer}{calls}")), [&*wanted; 2]);

    let typed = format!("{block}    c = get(n=4)\na = get(n=2)\nb = get(n=3)\n");
    let wanted = typed.replace('4', "5");
    assert_eq!(outcomes(&base, &typed, &base.replace('4', "5")), [&*wanted; 2]);

    let typed = base.replace("c = get(n=4)\n", "").replace("    put", "    c = get(n=4)\n    put");
    assert_eq!(outcomes(&base, &typed, calls)[1], calls);

    let guarded = calls.replace("c = ", "if input.x:\n    c = ");
    assert_eq!(outcomes(calls, "c = get(n=4)\na = get(n=2)\nb = get(n=3)\n", &guarded)[1], guarded);
}

#[test]
fn a_line_keeps_its_place_among_many_that_were_indented() {
    let base = String::from_iter((0..40).map(|at| format!("put(n={at})\n")));
    let typed = format!("if input.x:\n{}", base.replace("put", "    put"));
    for text in outcomes(&base, &typed, &base.replace("put(n=20)", "users()\nput(n=20)")) {
        assert!(text.contains("users()\n    put(n=20)"), "{text}");
    }
}

#[test]
fn a_name_that_both_sides_give_stays_two_variables() {
    let base = "w = get(n=1)\nput(n=0)\n";
    let added = |w: &str, c: &str| format!("{c} = get(n=2)\nmail(to=f\"{{{w}.n}} {{{c}.n}}\")\n");
    let merged = merge_plan(base, &format!("{base}{}", added("w", "c")), &step_renamed(base, "w", "c")).unwrap();
    assert_eq!(merged.text(Side::Current), format!("c = get(n=1)\nput(n=0)\n{}", added("c", "c_2")));

    let [one, other] = ["c = get(n=8)\n", "c = get(n=9)\n"].map(|line| format!("{BASE}{line}"));
    assert_eq!(both(&format!("{one}put(n=c.n)\n"), &other), format!("{other}c_2 = get(n=8)\nput(n=c_2.n)\n"));
    assert_eq!(both(&one, &one), one);
    let renamed = BASE.replace("a = ", "c = ");
    assert_eq!(both(&renamed.replace("n=1", "n=5"), &renamed), renamed.replace("n=1", "n=5"));
}

#[test]
fn typed_lines_follow_a_renamed_tool_and_argument() {
    let spelt = "for r in users():\n    mail(r[\"name\"], text=r[\"name\"] + \"!\")\n";
    let before = plan(spelt);
    let after = edited(before.clone(), &Edit::RenameTool { name: "mail".into(), to: "publish".into() });
    let holder = Holder::Tool("publish".into(), rename::Side::Input);
    let after = edited(after.clone(), &rename::field(&after, &holder, &Path::default(), "to", "whom").unwrap());
    let merged = merge_plan(&text_of(&before), &format!("{spelt}mail(to=\"mail\")\n"), &after).unwrap();
    assert_eq!(merged.conflicts().next(), None);
    let text = text_of(&over(&after, &merged.text(Side::Typed)));
    assert!(text.starts_with(&text_of(&after)) && text.ends_with("publish(whom=\"mail\")\n"), "{text}");
}

#[test]
fn the_readers_of_a_deleted_step_go_to_text_and_back() {
    for readers in [
        "if w.n == 1:\n    return {\"sent\": False}\nput(n=1)\n",
        "put(n=w.n + 1)\nx = w.n * 2\nput(n=x)\n",
        "for i in range(w.n):\n    put(n=i + w.n)\n",
    ] {
        let broken = edited(plan(&format!("w = get(n=1)\n{readers}")), &Edit::RemoveSteps { steps: vec!["w".into()] });
        let text = format!("{}# note\n", text_of(&broken));
        let reread = over(&broken, &text);
        assert_eq!(text_of(&reread), text);
        assert!(reread.steps().iter().map(|it| it.json()).eq(broken.steps().iter().map(|it| it.json())), "{text}");
        assert!(over(&broken, &format!("{text}w = 1\n")).step("w").is_none());
        assert!(over(&broken, &format!("w = get(n=2)\n{text}")).step("w").is_some());
    }
}

#[test]
fn a_step_that_is_renamed_to_a_function_in_use_does_not_hide_it() {
    let text = "w = get(n=1)\nc = users()\nif w.n:\n    put(n=len(c) + w.n)\n";
    let renamed = step_renamed(text, "w", "len");
    assert_eq!(text_of(&renamed), text.replace('w', "len_"));
    let reread = over(&renamed, &text_of(&renamed));
    assert!(reread.steps().iter().map(|it| it.json()).eq(renamed.steps().iter().map(|it| it.json())));
    assert_eq!(text_of(&step_renamed(text, "w", "max")), text.replace('w', "max"));
}

#[test]
fn json_is_merged_by_place() {
    let base = json!({"to": "source: a.output", "tags": ["source: a.output", "x"], "n": 1, "gone": 0});
    let typed = json!({"to": "source: a.output", "tags": ["new", "source: a.output"], "n": 2, "gone": 0, "mine": 1});
    let current = json!({"to": "source: b.output", "tags": ["source: b.output", "x"], "n": 3, "theirs": 1});
    let wanted = json!({"to": "source: b.output", "tags": ["new", "source: b.output"], "n": 2, "mine": 1, "theirs": 1});
    assert_eq!(merged(Some(&base), Some(&typed), Some(&current)), Some(wanted));
}
