//! Code from strangers ends, within the page's stack.

use planwire_python_syntax::tree::Form;

use crate::{infer_with, variables};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|at| line(at) + "\n").collect()
}

#[test]
fn work_depth_and_output_are_bounded() {
    let programs = [
        lines(60, |at| format!("def f{at}(x): return [f{0}(x), f{0}([x])]", at + 1)) + "f0(1)",
        lines(3000, |at| format!("def f{at}(x): return f{}(x)", at + 1)) + "f0(1)",
        lines(3000, |at| format!("def f{at}(x): return sorted(x, key=f{})", at + 1)) + "f0(text)",
        lines(40, |at| format!("{0}x = issue\n{0}while x:\n{0} x = x.parent", " ".repeat(at))),
        "x = 1\n".to_owned() + &lines(200, |_| "x = {'a': x, 'b': [x, x]}".to_owned()),
        "x = []\nx.append(x)\ny = {}\ny[text] = y\nf = lambda g: g(g)\nf(f)".to_owned(),
        lines(5000, |_| "issue = issue.parent".to_owned()),
        lines(5000, |at| format!("a{} = a{at} and a{at}", at + 1)) + "if a5000: pass",
        lines(20_000, |at| format!("v{at} = issue.nothing")),
        format!("x = {}1{}", "sorted(".repeat(95), ")".repeat(95)),
        format!("x = {}text{}", "map(map, ".repeat(90), ")".repeat(90)),
    ];
    let check = move || {
        for code in programs {
            let inference = infer_with(&code, Form::Lines, &variables());
            assert!(inference.schema.to_string().len() < 1 << 20 && inference.findings.len() <= 100, "{}", &code[..40]);
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(check).unwrap().join().unwrap();
}
