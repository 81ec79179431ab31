use std::fs;

use fastrand::Rng;
use planwire_engine::{Document, Edit, load::load, path::Path};
use planwire_program::{Reading, added, moved, read, with_code, with_expression};
use serde_json::{Value, json};

use super::{catalog, over, plan, text_of};
use crate::calls::random_step;
use crate::support::document;

const WORDED: &str = r#"# Everyone with an address
import re
found = users()  # all pages

note = """Dear
  reader"""
known = [u for u in found
         if u.email]  # the rest have none
for user in known:
    # One mail each
    if user.tags:
        reply = mail(to=user.email, text=f"{note} {user.name}")
    elif user.id > 5:
        continue
    else:  # no tags
        reply = mail(to=user.email.lower())
        body = """a
  b"""
try:
    put(n=len(found))
except Exception as error:
    return {"failed": str(error)}
return len(known)
# That is all
"#;

#[test]
fn comments_names_and_blank_lines_come_back() {
    assert_eq!(text_of(&plan(WORDED)), WORDED);
    let saved = load(plan(WORDED).export().as_bytes(), None).unwrap();
    assert_eq!(text_of(&saved), WORDED);
    assert_eq!(text_of(&load(WORDED.replace('\n', "\r\n").as_bytes(), Some(&catalog())).unwrap()), WORDED);
}

#[test]
fn only_a_workflow_with_python_is_format_2() {
    let plain = plan("# Plain\na = get(n=1)\na = get(n=a.n)\nmail(to=f'No. {a.n}')\nreturn {'n': a.n}");
    assert_eq!(plain.to_json()["planwire"], 1);
    let with_python = over(&plain, "a = get(n=1)\nput(n=a.n + 1)");
    assert_eq!(with_python.to_json()["planwire"], 2);
    let reopened = load(with_python.export().as_bytes(), None).unwrap();
    assert_eq!(over(&reopened, "a = get(n=1)").to_json()["planwire"], 1);
}

#[test]
fn every_example_goes_to_text_and_back_unchanged() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../public/examples");
    let examples =
        fs::read_dir(folder).unwrap().filter_map(|entry| load(&fs::read(entry.unwrap().path()).ok()?, None).ok());
    let with_bodies = |example: Document| {
        let bodies = Vec::from_iter(example.tools().iter().filter_map(|tool| example.body_of(tool)));
        bodies.into_iter().chain([example])
    };
    let all = Vec::from_iter(examples.flat_map(with_bodies));
    assert!(all.len() > 10);
    for example in all {
        let text = text_of(&example);
        assert_eq!(over(&example, &text).steps(), example.steps(), "{text}");
        assert!(!text.contains("wire.raw") && !text.contains("wire.step"), "{text}");
    }
}

#[test]
fn any_steps_of_format_1_go_to_text_and_back_unchanged() {
    let mut random = Rng::with_seed(6);
    for _ in 0..1500 {
        let steps: Vec<Value> = (0..3).map(|_| random_step(&mut random)).collect();
        let workflow = document(json!({"planwire": 1, "steps": steps}));
        let text = text_of(&workflow);
        assert_eq!(
            read(&text, &workflow).map(|back| json!(back.steps).to_string()),
            Ok(json!(steps).to_string()),
            "{text}"
        );
    }
}

#[test]
fn the_call_syntax_of_the_first_release_is_still_read() {
    let old = plan("a = get(n=1) with retry={\"attempts\": 2}\nput(n=a@status ?? 1) if a.n > 1\nreturn(n=a.n)");
    let python = r#"a = get(n=1, _step={"retry": {"attempts": 2}})
put(n=wire.first(wire.status(a), 1), _step={"when": {"left": a.n, "op": ">", "right": 1}})
return {"n": a.n}
"#;
    assert_eq!(text_of(&old), python);
    assert_eq!(plan(python).to_json()["steps"], old.to_json()["steps"]);
}

#[test]
fn renaming_a_step_rewrites_the_expressions_that_read_it() {
    let mut document =
        plan("found = users()  # all\nnames = [u.found for u in [] if found]\nput(n=len(found) + len('found'))\n");
    document.apply(&Edit::RenameStep { step: "found".into(), id: "people".into() }).unwrap();
    assert_eq!(
        text_of(&document),
        "people = users()  # all\nnames = [u.found for u in [] if people]\nput(n=len(people) + len('found'))\n"
    );
    // Where the new name would be caught by another, the old one stays, and is introduced.
    document.apply(&Edit::RenameStep { step: "people".into(), id: "u".into() }).unwrap();
    assert_eq!(
        text_of(&document),
        "u = users()  # all\npeople = u\nnames = [u.found for u in [] if people]\nput(n=len(u) + len('found'))\n"
    );
}

#[test]
fn edits_to_one_step_go_through_the_text() {
    let document = plan("for k in [1, 2]:\n    put(n=k)\nlast = get(n=1)\n");
    let text = |reading: Result<Reading, _>| {
        let mut edited = document.clone();
        edited.apply(&reading.unwrap().edit_for(&document)).unwrap();
        text_of(&edited)
    };
    let expression = |code| with_expression(&document, "put", &Path::arg("n"), code);
    assert_eq!(text(expression("k * 2")), "for k in [1, 2]:\n    put(n=k * 2)\nlast = get(n=1)\n");
    assert_eq!(text(expression("k + last.n")), "last = get(n=1)\nfor k in [1, 2]:\n    put(n=k + last.n)\n");
    assert!(expression("k +").is_err() && expression("nothing").is_err());
    assert_eq!(
        text(with_code(&document, "for_k", "k in range(3)")),
        "for k in range(3):\n    put(n=k)\nlast = get(n=1)\n"
    );
    assert_eq!(
        text(added(&document, "if k:\n    pass", Some("for_k"))),
        "for k in [1, 2]:\n    put(n=k)\n    if k:\n        pass\nlast = get(n=1)\n"
    );
    assert_eq!(
        text(moved(&document, &["last".into()], Some("for_k"))),
        "for k in [1, 2]:\n    put(n=k)\n    last = get(n=1)\n"
    );
}

#[test]
fn removing_a_frame_or_a_call_takes_along_what_belongs_to_it() {
    let mut document = plan("a = get(n=1)\nif a.n:\n    put(n=a.n + 1)\nelse:\n    put(n=2)\nmail(to=str(a.n))\n");
    document.apply(&Edit::RemoveSteps { steps: vec!["if".into(), "mail".into()] }).unwrap();
    assert_eq!(text_of(&document), "a = get(n=1)\n");
}
