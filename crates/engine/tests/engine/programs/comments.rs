//! A comment stays in the text, wherever it stands and whatever happens to the steps.

use planwire_engine::Edit;

use super::{plan, text_of};

const BUSY: &str = r#"import re
def send(n):
    reply = put(n=n)
    return reply.n
found = users()
ids = [get(n=user.id) for user in found]
total = get(n=get(n=1).n).n + 1
for user in found:
    if user.tags:
        mail(
            to=user.name,
            text=re.sub("a", "b", user.name),
        )
    elif user.id > 5:
        continue
    else:
        send(user.id)
try:
    put(n=total)
except Exception:
    pass
best = put(n=1) if total else put(n=2)
return {
    "total": total,
    "best": best,
}
"#;

#[test]
fn a_comment_above_or_beside_any_line_comes_back() {
    let rows = Vec::from_iter(BUSY.lines());
    let mut lost = Vec::new();
    for index in 0..rows.len() {
        for marked in [format!("# mark\n{}", rows[index]), format!("{}  # mark", rows[index])] {
            let mut rows = rows.clone();
            rows[index] = &marked;
            if !text_of(&plan(&rows.join("\n"))).contains("# mark") {
                lost.push(marked.clone());
            }
        }
    }
    assert_eq!(lost, [""; 0]);
}

#[test]
fn removing_a_step_leaves_its_comments() {
    let mut document = plan("a = get(n=1)\n# b = get(n=2)\nc = get(n=3)  # three\n\nd = get(n=4)\n# end\n");
    document.apply(&Edit::RemoveSteps { steps: vec!["c".into()] }).unwrap();
    assert_eq!(text_of(&document), "a = get(n=1)\n# b = get(n=2)\n# three\n\nd = get(n=4)\n# end\n");
    document.apply(&Edit::RemoveSteps { steps: vec!["a".into(), "d".into()] }).unwrap();
    assert_eq!(text_of(&document), "# b = get(n=2)\n# three\n\n# end\n");
}

#[test]
fn the_call_syntax_keeps_its_comments_too() {
    let text = text_of(&plan("a = mail(to=\"#1\")  # first\n// b = get(n=2)\nc = get(n=3) after a\n# end"));
    assert_eq!(text, "a = mail(to=\"#1\")  # first\n# b = get(n=2)\nc = get(n=3)\n# end\n");
}
