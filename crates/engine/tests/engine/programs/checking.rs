use planwire_engine::check::check;
use planwire_program::read;

use super::{catalog, plan, text_of};
use crate::running::workflow;

fn errors(text: &str) -> Vec<(usize, &'static str)> {
    let (document, lines) = (plan(text), read(text, &catalog()).unwrap().lines);
    let errors = check(&document).into_iter().filter(|found| found.is_error());
    errors.map(|found| (found.line(&document, &lines).unwrap(), found.code)).collect()
}

#[test]
fn faults_are_found_on_their_lines_and_the_first_fix_mends_them() {
    for (text, line, code, mended) in [
        ("all = users()\nk = 1\nreturn [u.nmae for u in all]", 3, "unknown_field", "u.name for"),
        ("for u in users():\n    mail(to=u.nmae)", 2, "unknown_field", "to=u.name"),
        (
            "all = users()\nsome = [u for u in all if u.tags]\nfor u in some:\n    put(n=1)\n    mail(to=u.email)",
            5,
            "may_be_none",
            "u.email",
        ),
        ("a = get(n=1)\nmail(to='n: ' + a.n)", 2, "type_mismatch", "str(a.n)"),
        (
            "out = []\nfor u in users():\n    got = get(n=u.id)\n    out.append({'total': got.n})\nreturn [o.totl for o in out]",
            5,
            "unknown_field",
            "o.total",
        ),
        ("for u in users():\n    mail(to=u.name, txet='a')", 2, "unknown_argument", "text="),
    ] {
        assert_eq!(errors(text), [(line, code)], "{text}");
        let mut document = plan(text);
        let fault = check(&document).into_iter().find(|found| found.is_error()).unwrap();
        document.apply(&fault.fixes[0].edit).unwrap();
        assert!(text_of(&document).contains(mended), "{}", text_of(&document));
        assert_eq!(errors(&text_of(&document)), [], "{}", text_of(&document));
    }
    assert_eq!(errors("if users():\n    mail(text='a')"), [(2, "missing_argument")]);
    assert_eq!(errors("put(n=', '.join(u.name for u in users()))"), [(1, "type_mismatch")]);
}

#[test]
fn a_guard_against_none_reaches_across_steps() {
    for body in [
        "    if u.email:\n        mail(to=u.email, text=u.email.lower())",
        "    if u.email is None:\n        continue\n    mail(to=u.email)",
        "    if not u.email:\n        put(n=1)\n    else:\n        mail(to=u.email.lower())",
        "    to = u.email\n    if to is None:\n        raise ValueError('none')\n    mail(to=to)",
        "    to = u.email\n    if not to:\n        to = str(get(n=1).n)\n    mail(to=to.lower())",
        "    mail(to=u.email or 'nobody', text=u.nick)",
    ] {
        assert_eq!(errors(&format!("for u in users():\n{body}")), [], "{body}");
    }
    assert_eq!(errors("for u in [u for u in users() if u.email]:\n    mail(to=u.email)"), []);
}

#[test]
fn what_cannot_keep_its_meaning_is_refused_by_line() {
    for (text, line, advice) in [
        ("total = 1\nput(n=totl)", 2, "Did you mean `total`?"),
        ("x = 1\nwhile get(n=x).n < 5:\n    x += 1", 2, "for attempt in range"),
        ("all = users()\nfor u in all:\n    got = get(n=1)\n    u['n'] = got.n\nreturn all", 4, "Build a new value"),
        ("xs = [1]\nput(n=xs.pop())", 2, "line of its own"),
        ("x = 1\nopen('notes.txt')", 2, ""),
        ("x = 1\nimport os", 2, ""),
    ] {
        let faults = read(text, &catalog()).unwrap_err();
        assert!(faults[0].line == line && faults[0].message.contains(advice), "{faults:?} for\n{text}");
    }
}

#[test]
fn a_loops_item_cannot_be_read_from_outside_it() {
    let mut json = plan("for k in [1, 2]:\n    put(n=k)\nlast = put(n=3)").to_json();
    let reference = format!("source: {}.output.k", json["steps"][0]["id"].as_str().unwrap());
    json["steps"].as_array_mut().unwrap().last_mut().unwrap()["args"]["n"] = reference.into();
    let document = workflow(json["tools"].clone(), json["steps"].clone());
    assert!(check(&document).iter().any(|found| found.message.contains("a value for each item")));
}
