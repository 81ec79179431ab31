//! Plans in Python: read into steps, checked, run, and written back.

mod checking;
mod comments;
mod differential;
pub mod generator;
mod merging;
mod running;
mod seams;
mod text;

use planwire_engine::{Document, host::Request};
use planwire_program::{Detail, read, write};
use serde_json::{Value, json};

use crate::fake_host::{Reply, json_body};
use crate::running::{Ran, run, tool, workflow};

pub fn catalog() -> Document {
    let number = json!({"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]});
    let user = json!({"type": "object", "required": ["id", "name", "email", "tags"], "properties": {
        "id": {"type": "integer"}, "name": {"type": "string"}, "email": {"type": ["string", "null"]},
        "nick": {"type": "string"}, "tags": {"type": "array", "items": {"type": "string"}},
    }});
    let mail = json!({"type": "object", "required": ["to"], "properties": {
        "to": {"type": "string"}, "text": {"type": "string"}, "from": {"type": "string"},
    }});
    let tools = json!([
        tool("get", "POST", json!({"read_only": true, "input_schema": number, "output_schema": number})),
        tool("put", "POST", json!({"input_schema": number, "output_schema": number})),
        tool("users", "GET", json!({"output_schema": {"type": "array", "items": user}})),
        tool("mail", "POST", json!({"input_schema": mail})),
    ]);
    workflow(tools, json!([]))
}

/// `get` gives one more than it is sent, and `put` what it is sent. Both fail for a multiple of 7.
pub fn server(request: &Request) -> Reply {
    let reply = match request.url.rsplit('/').next().unwrap() {
        "users" => Reply::json(json!([
            {"id": 1, "name": "Ada", "email": "ada@example.com", "tags": ["a"], "nick": "A"},
            {"id": 2, "name": "Bo", "email": null, "tags": []},
        ])),
        "mail" => Reply::json(json!({})),
        name => match json_body(request)["n"].as_i64().unwrap() {
            n if n % 7 == 0 => Reply::json(json!({"message": "no"})).status(422),
            n => Reply::json(json!({"n": n + i64::from(name == "get")})),
        },
    };
    reply.after_ms(10)
}

pub fn over(document: &Document, text: &str) -> Document {
    let reading = read(text, document).unwrap_or_else(|faults| panic!("{faults:?} in\n{text}"));
    let mut read = document.clone();
    read.apply(&reading.edit_for(document)).unwrap();
    read
}

pub fn plan(text: &str) -> Document {
    over(&catalog(), text)
}

pub fn text_of(document: &Document) -> String {
    write(document, Detail::Exact).text
}

fn ran(text: &str) -> Ran {
    run(&plan(text), server)
}

/// The bodies that one tool was sent, in order.
fn sent_to(ran: &Ran, name: &str) -> Value {
    ran.host.requests().iter().filter(|request| request.url.ends_with(name)).map(json_body).collect()
}
