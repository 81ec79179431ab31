//! The words of commands that curl takes, over its data, form, query and header options.

use fastrand::Rng;
use serde_json::json;

use crate::fuzz::{pick, string};

pub const FILES: [&str; 4] = ["cat.png", "notes.txt", "raw data.bin", "page.HTML"];
pub const FILE_CONTENT: &str = "content";

/// None makes a placeholder, which an import rightly asks to have filled.
#[rustfmt::skip]
const TEXT: [&str; 30] = [
    "a", "two words", "1", "007", "1.10", "true", " ", "=", "&", "+", "%", "%41", "'", "\"", "\\", "^", "!", "$5", "`", ":",
    ";", ",", "|", "#", "@", "é", "😀", "{1}", "[]", "> ",
];
const IN_URL: [&str; 16] =
    ["a", "1", "007", "true", "+", "%20", "%2F", "%26", "%C3%A9", "%25", ",", ":", "@", ";", "=", "'"];
const NAMES: [&str; 10] = ["a", "a", "b", "i[][sku]", "i[][n]", "list[]", "user.name", "token", "api_key", "body"];

fn text(random: &mut Rng) -> String {
    string(random, &TEXT, 4)
}

fn lines(random: &mut Rng) -> String {
    format!("{}{}{}", text(random), pick(random, &["", "", "", "\n"]), text(random))
}

/// A secret is one line, so only other fields get several.
fn field(random: &mut Rng) -> (&'static str, String) {
    let name = pick(random, &NAMES);
    (name, if matches!(name, "token" | "api_key") { text(random) } else { lines(random) })
}

fn encoded_pairs(random: &mut Rng) -> String {
    let pair = |random: &mut Rng| match random.u8(..12) {
        0 => "flag".to_owned(),
        1 => "raw=%ff".to_owned(),
        _ => format!("{}={}", pick(random, &NAMES), string(random, &IN_URL, 3)),
    };
    Vec::from_iter((0..random.usize(1..5)).map(|_| pair(random))).join("&")
}

fn json_text(random: &mut Rng) -> String {
    let (name, value) = field(random);
    let value = match random.u8(..3) {
        0 => json!({name: value, "n": random.i32(..), "none": null}),
        1 => json!({"outer": {name: value, "list": [1.5, false, text(random)]}, "a": text(random)}),
        _ => json!([{name: value}, 2]),
    };
    match random.u8(..8) {
        0 => pick(
            random,
            &[r#"{"a":1,"a":2}"#, r#"{"big":123456789012345678901234567890}"#, r#"{"n":1e3}"#, r#"{"a": oops}"#],
        )
        .into(),
        1 | 2 => format!("{value:#}"),
        _ => value.to_string(),
    }
}

fn part(random: &mut Rng) -> (&'static str, String) {
    let (name, value) = field(random);
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
    let content = match random.u8(..7) {
        0 => return ("--form-string", format!("{name}={value}")),
        1 => format!("@{}", pick(random, &FILES)),
        2 => format!("@{}", quoted(pick(random, &FILES))),
        3 => format!("<{}", pick(random, &FILES)),
        4 | 5 => quoted(&value),
        _ => format!("x{}", value.replace(';', "")),
    };
    let settings = [
        "",
        "",
        "",
        ";type=application/json",
        "; type=text/plain; charset=utf-8",
        ";filename=b.pdf",
        ";filename=\"a; b\";type=a/b",
    ];
    (pick(random, &["-F", "--form"]), format!("{name}={content}{}", pick(random, &settings)))
}

fn header(random: &mut Rng) -> (&'static str, String) {
    match random.u8(..12) {
        0 => ("-u", format!("{}:{}", pick(random, &["ann", "ann@a.test"]), text(random))),
        1 => ("-H", format!("Authorization: {} k{}", pick(random, &["Bearer", "Token"]), text(random))),
        2 => one_of(
            random,
            &[
                ("-b", "a=1; b=2"),
                ("-A", "Tester/1"),
                ("-e", "http://b.test/"),
                ("-H", "Origin: http://b.test"),
                ("-H", "Sec-Fetch-Mode: cors"),
            ],
        ),
        3 => ("-H", pick(random, &["X-Empty;", "X-Gone:", "Accept: text/csv", "x-note:tight"]).into()),
        4 => ("-H", format!("X-Api-Key: k{}", text(random))),
        _ => (pick(random, &["-H", "--header"]), format!("{}: v{}", pick(random, &["X-Note", "Title"]), text(random))),
    }
}

fn one_of(random: &mut Rng, options: &[(&'static str, &str)]) -> (&'static str, String) {
    let (option, value) = pick(random, options);
    (option, value.to_owned())
}

/// A piece of data that is fit for a query too.
fn encoded_data(random: &mut Rng) -> (&'static str, String) {
    let (name, value) = field(random);
    match random.u8(..8) {
        0 => ("--data-urlencode", format!("=x{}", text(random))),
        1..4 => ("--data-urlencode", format!("{name}={value}")),
        _ => (pick(random, &["-d", "--data", "--data-raw", "--data-ascii", "--data-binary"]), encoded_pairs(random)),
    }
}

fn body(random: &mut Rng) -> Vec<(&'static str, String)> {
    let several =
        |random: &mut Rng, one: fn(&mut Rng) -> _| Vec::from_iter((0..random.usize(1..5)).map(|_| one(random)));
    let data = pick(random, &["-d", "--data-raw", "--data-binary"]);
    let mut words = match random.u8(..9) {
        0 => Vec::new(),
        1 | 2 => several(random, encoded_data),
        3 | 4 => return several(random, part),
        5 => vec![("--json", json_text(random))],
        6 => vec![(data, json_text(random))],
        7 => vec![(data, format!("{}{}", pick(random, &["a=", "cpu,host=a v=", "x "]), lines(random)))],
        _ => vec![one_of(random, &[("-d", ""), ("--data-binary", "@notes.txt"), ("--data-urlencode", "a@notes.txt")])],
    };
    let types = [
        "application/json",
        "application/json; charset=utf-8",
        "application/x-ndjson",
        "text/plain",
        super::wire::FORM,
    ];
    // The content of a file is text, which a tool for JSON would put in quotes.
    let types = &types[if words.iter().any(|(_, value)| value.ends_with("@notes.txt")) { 4 } else { 0 }..];
    words.extend(random.bool().then(|| ("-H", format!("Content-Type: {}", pick(random, types)))));
    words
}

/// The URL is first, as browsers have it.
pub fn words(random: &mut Rng, origin: &str) -> Vec<String> {
    let path = String::from_iter((0..random.usize(..3)).map(|_| format!("/p{}", string(random, &IN_URL, 2))));
    let query = if random.bool() { format!("?{}", encoded_pairs(random)) } else { String::new() };
    let mut words = vec![format!("{origin}{path}{query}"), pick(random, &["-g", "--globoff", "-sSg"]).to_owned()];
    let mut options = Vec::from_iter((0..random.usize(..4)).map(|_| header(random)));
    if random.u8(..7) == 0 {
        words.push(pick(random, &["-G", "--get"]).into());
        options.extend((0..random.usize(1..4)).map(|_| encoded_data(random)));
    } else {
        options.extend(body(random));
        options.extend((random.u8(..6) == 0).then(|| ("--url-query", format!("q={}", text(random)))));
    }
    options
        .extend((random.u8(..3) == 0).then(|| ("-X", pick(random, &["POST", "PUT", "PATCH", "DELETE", "GET"]).into())));
    words.extend(options.into_iter().flat_map(|(option, value)| [option.to_owned(), value]));
    words.extend(random.bool().then(|| pick(random, &["--compressed", "--location"]).into()));
    words
}
