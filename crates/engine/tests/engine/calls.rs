//! The call syntax: that it loses nothing, what it makes of models' replies, and its faults.

use fastrand::Rng;
use planwire_engine::{
    Document,
    calls::{read, read_reply, read_with_lines, write, write_steps},
    reference::{Part, Template},
};
use serde_json::{Map, Value, json};

use crate::support::document;

fn catalog() -> Document {
    let object = |names: &[&str]| json!({"type": "object", "properties": names.iter().map(|name| ((*name).to_owned(), json!({}))).collect::<Map<_, _>>()});
    document(json!({"planwire": 1, "steps": [], "tools": [
        {"name": "weather", "input_schema": object(&["city", "day"]), "output_schema": object(&["heat", "sky"])},
        {"name": "sms.send", "input_schema": object(&["text"]), "output_schema": object(&["output"])},
    ]}))
}

#[test]
fn each_form_reads_as_its_step_and_is_written_the_same() {
    let text = r#"w = weather(city=input.city, "a b"=[1, {"k": w-2.rows[0]["x y"]}])
sms.send(text=f"{{It}} is {w.heat}°C, {w.wind}kmh") if w.heat >= 20 after w, "a b"
"my tool"(a=a.x ?? b ?? "n/a", b=w@status, c="source:w.output") for item in w.rows unless w.ok with approve=true
{"name":7}
return(big=18446744073709551615)
"#;
    let steps = json!([
        {"id": "w", "name": "weather", "args": {"city": "source: input_model.output.city", "a b": [1, {"k": "source: w-2.output.rows[0][\"x y\"]"}]}},
        {"name": "sms.send", "args": {"text": "{It} is source: w.output.heat°C, {source: w.output.wind}kmh"},
            "when": {"left": "source: w.output.heat", "op": ">=", "right": 20}, "after": ["w", "a b"]},
        {"name": "my tool", "args": {"a": "{source: a.output.x ?? source: b.output ?? \"n/a\"}", "b": "source: w.status", "c": "source:w.output"},
            "for_each": "source: w.output.rows", "unless": "source: w.output.ok", "approve": true},
        {"name": 7},
        {"name": "output_model", "args": {"big": u64::MAX}},
    ]);
    assert_eq!(json!(read(text, &catalog()).unwrap()), steps);
    assert_eq!(write_steps(steps.as_array().unwrap()), text);
}

#[rustfmt::skip]
const WORDS: [&str; 24] = [
    "w", "a-b", "input", "input_model", "item", "output_model", "return", "not", "if", "in", "with", "None", "true", "f",
    "a.b", "a b", "", "é", "1st", "str", "contains", "output", "a\"\n", "print",
];
#[rustfmt::skip]
const PIECES: [&str; 30] = [
    "source: w.output", "source: input.output", "source: input_model.output", "source:item.status", "source: not.output",
    "source: None.error", "{source: f.output ?? 1.50}", "{source: a-b.headers ?? \"}\"}", ".x", ".output", "[0]", "[\"k\"]",
    "[\"a b\"]", "{", "}", " ?? ", "\\", "\"", "'", " ", "\n", "\r", "é😀", "#", ".", "x", "\u{0}", "\u{2028}", "“", "source: ",
];

fn pick<'a>(random: &mut Rng, from: &[&'a str]) -> &'a str {
    from[random.usize(..from.len())]
}

fn random_text(random: &mut Rng) -> String {
    (0..random.usize(..5)).map(|_| pick(random, &PIECES)).collect()
}

fn random_value(random: &mut Rng, depth: usize) -> Value {
    match random.u8(..if depth == 0 { 7 } else { 10 }) {
        0 => json!([null, true, u64::MAX, i64::MIN, 1.0, -0.0, 1e300, 0.1, 5e-324])[random.usize(..9)].clone(),
        1 => pick(random, &WORDS).into(),
        2..7 => random_text(random).into(),
        7 => (0..random.usize(..3)).map(|_| random_value(random, depth - 1)).collect(),
        8 => {
            json!({"left": random_value(random, 0), "op": pick(random, &["<", "<=", "==", "contains", "~"]), "right": random_value(random, 0)})
        }
        _ => random_object(random, depth - 1),
    }
}

fn random_object(random: &mut Rng, depth: usize) -> Value {
    (0..random.usize(..4)).map(|_| (pick(random, &WORDS), random_value(random, depth))).collect()
}

pub fn random_step(random: &mut Rng) -> Value {
    let mut keys = vec!["name"];
    keys.extend(
        ["id", "args", "args", "when", "unless", "for_each", "after", "repeat", "pin", "a b"]
            .iter()
            .filter(|_| random.bool()),
    );
    random.shuffle(&mut keys);
    let mut value = |key: &str| match key {
        _ if random.u8(..20) == 0 => random_value(random, 2),
        "name" | "id" => pick(random, &WORDS).into(),
        "args" => random_object(random, 2),
        "after" => (0..random.usize(..3)).map(|_| pick(random, &WORDS)).collect(),
        _ => random_value(random, 2),
    };
    keys.into_iter().map(|key| (key, value(key))).collect()
}

#[test]
fn any_steps_read_back_byte_for_byte() {
    let mut random = Rng::with_seed(6);
    for _ in 0..1500 {
        let steps: Vec<Value> = (0..3).map(|_| random_step(&mut random)).collect();
        let workflow = document(json!({"planwire": 1, "steps": steps}));
        let text = write(&workflow);
        assert_eq!(text.lines().count(), 3);
        assert_eq!(read(&text, &workflow).map(|back| json!(back).to_string()), Ok(json!(steps).to_string()), "{text}");
        // With no document to lean on, only the order of a step's keys and an absent `args` may differ.
        for (back, step) in read(&text, &Document::default()).unwrap().iter().zip(&steps) {
            assert!(back == step || step.get("args").is_none(), "{text}");
        }
    }
}

#[test]
fn text_around_a_reference_stays_text() {
    let mut random = Rng::with_seed(7);
    for _ in 0..2000 {
        let [before, after] = [(); 2].map(|()| format!("-{}", random_text(&mut random)));
        let after = after[1..].to_owned() + "-";
        let [left, right] = [&before, &after].map(|text| json!(text.replace('{', "{{").replace('}', "}}")).to_string());
        let line = format!("t(a=f{}{{q.x}}{})", &left[..left.len() - 1], &right[1..]);
        let steps = read(&line, &catalog()).unwrap();
        let parts = Template::parse(steps[0]["args"]["a"].as_str().unwrap()).unwrap().parts;
        let [Part::Text(first), Part::Slot(slot), Part::Text(last)] = parts.as_slice() else { panic!("{line}") };
        assert_eq!((first, last), (&before, &after));
        assert_eq!(slot.references().map(ToString::to_string).collect::<Vec<_>>(), ["q.output.x"]);
    }
}

#[test]
fn no_text_panics_or_grows_without_bound() {
    let (mut random, catalog) = (Rng::with_seed(8), catalog());
    let marks = [
        "(", ")", "[", "]", "=", ",", "f\"", "\"\"\"", "```", "weather(", "w = ", " for ", " in ", "+", "\\u", "1",
        "@", "\n",
    ];
    for _ in 0..5000 {
        let mut piece = || {
            let from = [&marks[..], &marks, &PIECES, &WORDS][random.usize(..4)];
            pick(&mut random, from)
        };
        let text: String = (0..14).map(|_| piece()).collect();
        for fault in read(&text, &catalog).err().unwrap_or_default() {
            let line = text.split('\n').nth(fault.line - 1).unwrap();
            assert!(fault.column <= line.chars().count() + 1, "{text}");
        }
        assert_ne!(read_reply(&text, &catalog), Ok(Vec::new()));
    }
    for opening in ["[", "(", "{a:", "f\"{", "g(", "str("] {
        let text = format!("t(a={}", opening.repeat(50_000));
        assert!(read(&text, &catalog).is_err());
        assert!(read_reply(&text, &catalog).unwrap_err().contains("too deeply"));
    }
    assert!(read_reply(&format!("x = 'a'\n{}", "x = x + x\n".repeat(99)), &catalog).unwrap_err().contains("too large"));
    assert!(read_reply(&format!("x = 1\n{}", "x = [x]\n".repeat(999)), &catalog).unwrap_err().contains("too deeply"));
}

#[test]
fn each_broken_line_has_its_own_fault() {
    let text = "a = t(x=1\nb = t(é='é, y=2)\r\n\n# fine\nc = t(\n  x=1,\n  x=2,\n)\nd = t(x=g())\nhello\ne = t()";
    let faults = read(text, &catalog()).unwrap_err();
    assert_eq!(
        faults.iter().map(|fault| (fault.line, fault.column)).collect::<Vec<_>>(),
        [(1, 10), (2, 9), (7, 3), (9, 11), (10, 1)]
    );
    assert_eq!(faults[0].message, "The line ends where `,` or `)` should follow.");
    let placed = read_with_lines("\u{feff}# plan\r\nt(\r\n  x=1,\r\n)\r\n\r\nu()", &catalog()).unwrap();
    assert_eq!(placed.iter().map(|(line, _)| *line).collect::<Vec<_>>(), [2, 6]);
}

#[test]
fn replies_are_read_as_small_models_write_them() {
    let cases = [
        (
            "Sure! I use weather(city=\"x\").\n```python\nimport os\nw = weather(\n'Rome',  # where\nday=None)\nprint(w)\n```\nDone (really).",
            "w = weather(city=\"Rome\", day=null)",
        ),
        (
            "Plan (short):\n1. `weather(city='A')`\nStep 2: sms.send(weather.sky);",
            "weather(city=\"A\")\nsms.send(text=weather.sky)",
        ),
        (
            "w = weather()\ns = sms.send(w['sky'] + ' at ' + str(w.output.heat))\nreturn s.output",
            "w = weather()\ns = sms.send(text=f\"{w.sky} at {w.heat}\")\nreturn(result=s.output)",
        ),
        (
            "print(sms.send(weather('A').sky))",
            "weather_result = weather(city=\"A\")\nsms_send_result = sms.send(text=weather_result.sky)",
        ),
        (
            "c = 'Rome'\nt, s = weather(c)\nsms.send(f'{c}: {t:.1f} {s}')",
            "weather = weather(city=\"Rome\")\nsms.send(text=f\"Rome: {weather.heat} {weather.sky}\")",
        ),
        (
            "w = weather()\nw = weather(w.sky)\nsms.send('is {w.sky}') after w",
            "w = weather()\nw_2 = weather(city=w.sky)\nsms.send(text=f\"is {w_2.sky}\") after w_2",
        ),
        (
            "item = weather(Rome)\nsms.send(item.id) for item in item.sky",
            "item_2 = weather(city=Rome)\nsms.send(text=item.id) for item in item_2.sky",
        ),
        (
            "sms.send({'text': t.id}) for t in t.rows if not t.ok",
            "sms.send(text=item.id) for item in t.rows unless t.ok",
        ),
        ("```\nw = weather()\n```\nIn full:\n```\nw = weather()\nreturn {'a': w}\n```", "w = weather()\nreturn(a=w)"),
    ];
    for (reply, plan) in cases {
        assert_eq!(read_reply(reply, &catalog()).map(|steps| write_steps(&steps)), Ok(format!("{plan}\n")), "{reply}");
    }
}

#[test]
fn a_broken_call_in_a_reply_is_named_and_never_dropped() {
    let cases = [
        ("weather()\nw = weather(city='A'", "Line 2, `w = weather(city='A'`"),
        ("Hi\n```\nweather()\nw <- weather(x)\n```", "Line 4"),
        ("weather()\nThen call weather(city='B')", "Line 2"),
        ("w = weather()\nif w.heat > 2:\n  sms.send('hot')", "Blocks are not allowed"),
        ("w = weather()\nsms.send(w.heat + 1)", "calculate"),
        ("a, b, c = weather()", "no part left for `c`"),
        ("I cannot do that.", "no calls"),
    ];
    for (reply, error) in cases {
        assert!(read_reply(reply, &catalog()).unwrap_err().contains(error), "{reply}");
    }
}

#[test]
fn pasted_calls_may_have_a_fence_and_a_pasted_list_is_sent_to_the_canvas() {
    let pasted = read_with_lines("\u{feff}```python\r\nweather(city='Oslo', day=None)\r\n```\r\n", &catalog());
    assert_eq!(pasted, Ok(vec![(2, json!({"name": "weather", "args": {"city": "Oslo", "day": null}}))]));
    assert!(read("[{'name': 'weather'}]", &catalog()).unwrap_err()[0].message.contains("paste it on the canvas"));
}
