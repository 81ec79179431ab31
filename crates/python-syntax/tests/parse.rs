//! What is read, what is refused, and that no text overflows the page's stack.

use planwire_python_syntax::tree::{Expr, Form, Kind, Piece, Program, Refusal, Statement};

fn parse(text: &str, form: Form) -> Result<Program, Vec<Refusal>> {
    planwire_python_syntax::parse(text, &form).unwrap()
}

fn value(text: &str) -> Expr {
    match parse(text, Form::Value).unwrap().body.remove(0).statement {
        Statement::Expression(value) => value,
        other => panic!("{other:?}"),
    }
}

#[test]
fn what_a_plan_lacks_is_refused_with_advice() {
    for (text, advice) in [
        ("class A: pass", "dict"),
        ("with a as b: pass", "Assign"),
        ("async def f(): pass", "plainly"),
        ("x = await f()", "plainly"),
        ("def f(): yield 1", "Append"),
        ("def f():\n global x", "`return`"),
        ("if (n := 1): pass", "line of its own"),
        ("match x:\n case 1: pass", "`elif`"),
        ("@d\ndef f(): pass", "decorators"),
        ("def f(*a): pass", "Name each"),
        ("f = lambda a, *, b: 1", "Remove"),
        ("try: pass\nfinally: pass", "after the `try`"),
        ("for x in y: pass\nelse: pass", "flag"),
        ("del x", "only a key"),
        ("a @ b", "zip"),
        ("1j", "complex"),
        ("1e999", "math.inf"),
        ("0x1_0000_0000_0000_0000_0000_0000_0000_0000", "128 bits"),
        ("'\\ud83d'", "half"),
        ("from math import *", "`import math`"),
        ("import os.path", "Call a tool"),
        ("from re import purge", "`findall`"),
        ("for x in y:\n def f(): break", "inside a loop"),
        ("def f(): return f()", "calls itself"),
        ("def f(x): return g(x)\ndef g(x): return map(f, x)", "calls itself"),
        ("x.__class__", "[\"__class__\"]"),
        ("x[1:, 2]", "whole index"),
    ] {
        let refusals = parse(text, Form::Lines).expect_err(text);
        assert!(matches!(&refusals[..], [it] if it.message.contains(advice) && !it.is_syntax), "{text}: {refusals:?}");
    }
    assert_eq!(parse("del a\nb = 1\nimport os", Form::Lines).unwrap_err().len(), 2);
}

#[test]
fn only_the_first_syntax_error_is_given() {
    for (text, words) in [
        ("import os\nif x\n  y = (", "expects `:` here, not the end of the line"),
        ("x = 'a", "closing quote"),
        ("x = $a", "no `$`"),
        ("f(a=1, a=2)", "twice"),
        ("def f(a, a): pass", "Rename"),
        ("*a, *b = c", "Only one"),
        ("if a:\n \t  if b:\n        c", "tabs"),
        ("if a:\n\tb\n        c", "tabs"),
    ] {
        let refusals = parse(text, Form::Lines).expect_err(text);
        assert!(matches!(&refusals[..], [it] if it.message.contains(words) && it.is_syntax), "{text}: {refusals:?}");
    }
}

#[test]
fn harmless_python_is_read() {
    let text = "'''Doc.'''\nfrom typing import Any\nimport json as j\nx: int\ny: Any = type(x).__name__\n\
                def total(xs: list) -> int:\n    total = sum(xs)\n    return round(total)\n\
                try: ...\nexcept (j.JSONDecodeError, KeyError) as e: raise ValueError('no') from e\nreturn y";
    let body = parse(text, Form::Lines).unwrap().body;
    assert_eq!(body[1].statement, Statement::Import(Vec::new()));
    assert!(matches!(&body[2].statement, Statement::Import(all) if all[0].0.text == "j" && all[0].1 == "json"));
    assert_eq!(body[3].statement, Statement::Pass);
    assert!(parse(&format!("[{}]", "{'a': f(-1), 'b': lambda a, b: a}, ".repeat(5000)), Form::Value).is_ok());
}

#[test]
fn spans_are_bytes_of_the_given_text() {
    let text = "\u{feff}a = '''é\r\n''' # one\r\nif a:\r\n\tb\r\nelif c:\r\n\td\r\n";
    let Program { body, comments } = parse(text, Form::Lines).unwrap();
    assert_eq!(&text[comments[0].clone()], "# one");
    assert!(matches!(&body[0].statement, Statement::Assign { value, .. } if value.kind == Kind::Text("é\n".into())));
    assert_eq!(&text[body[1].blocks()[1][0].span.clone()], "elif c:\r\n\td");
}

#[test]
fn each_form_is_read() {
    assert_eq!(value("  (a\n.b) # c").span, 3..7);
    assert_eq!(value("a\n+ 1").span, 0..5);
    assert_eq!(value("18_446_744_073_709_551_616").kind, Kind::Int(1 << 64));
    let Kind::Format(pieces) = value("'a' f'{x = }'").kind else { panic!() };
    assert!(matches!(&pieces[..], [Piece::Text(text), Piece::Field { conversion: Some('r'), .. }] if text == "ax = "));
    let text = "k, (v, *w) in a if b\n else c";
    let header = parse(text, Form::Loop).unwrap().body.remove(0);
    let parts: Vec<_> = header.expressions().iter().map(|part| &text[part.span.clone()]).collect();
    assert_eq!(parts, ["a if b\n else c", "k, (v, *w)"]);
    for (text, form) in [("a) + (b", Form::Value), ("a = 1", Form::Test), ("f() in x", Form::Loop), ("x", Form::Loop)] {
        assert!(parse(text, form).unwrap_err()[0].is_syntax, "{text}");
    }
}

#[test]
fn deep_texts_are_refused_within_a_small_stack() {
    let check = || {
        for count in [110, 190, 900, 50_000] {
            let blocks: String = (0..count.min(2000)).map(|depth| " ".repeat(depth) + "if a:\n").collect();
            let mut texts = vec![
                format!("{}1{}", "[".repeat(count), "]".repeat(count)),
                format!("{}1{}", "f'{".repeat(count), "}'".repeat(count)),
                format!("if a: b\n{}", "elif a: b\n".repeat(count)),
                format!("[a {}]", "for a in b ".repeat(count)),
                format!("{blocks}{}b", " ".repeat(count.min(2000))),
                format!("(\n{}", blocks.replace(':', ",:")),
            ];
            let links =
                ["-", "not ", "a+", "a**", "a.", "a().", "a if a else ", "lambda a, b: ", "yield a, ", "(]", "*"];
            texts.extend(links.map(|link| link.repeat(count) + "a"));
            for text in texts {
                assert!(parse(&text, Form::Lines).is_err(), "{}", &text[..40]);
            }
        }
        assert!(parse(&format!("{}1{}", "f(".repeat(95), ")".repeat(95)), Form::Lines).is_ok());
        assert!(parse(&"a\n".repeat(3 << 20), Form::Lines).unwrap_err()[0].message.contains("4 MB"));
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(check).unwrap().join().unwrap();
}
