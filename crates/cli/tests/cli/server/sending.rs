//! Requests as strangers make them, and workflows that answer with their input.

use axum::http::HeaderMap;
use serde_json::{Value, json};

use super::harness::Server;
use crate::support::{block_on, client};

pub const JSON: (&str, &str) = ("content-type", "application/json");
pub const FORM: (&str, &str) = ("content-type", "application/x-www-form-urlencoded");
pub const MULTIPART: (&str, &str) = ("content-type", "multipart/form-data; boundary=cut");

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Answer {
    #[track_caller]
    pub fn json(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{self:#?}");
        serde_json::from_str(&self.text).unwrap()
    }

    #[track_caller]
    pub fn assert_says(&self, status: u16, words: &str) {
        assert!(self.status == status && self.text.contains(words), "{words}: {self:#?}");
    }

    /// What an [`echoing`] workflow got.
    #[track_caller]
    pub fn input(&self) -> Value {
        self.json(200)["got"].take()
    }
}

/// It follows no redirect.
pub fn send(server: &Server, method: &str, path: &str, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> Answer {
    block_on(async {
        let client = client().redirect(reqwest::redirect::Policy::none()).build().unwrap();
        let request = client.request(method.parse().unwrap(), format!("{}{path}", server.url));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let response = request.body(body.as_ref().to_vec()).send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Answer { status, headers, text: response.text().await.unwrap() }
    })
}

pub fn post(server: &Server, path: &str, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> Answer {
    send(server, "POST", path, headers, body)
}

/// Each part is a name, a file's name if it is one, and the content.
pub fn multipart(parts: &[(&str, Option<&str>, &str)]) -> String {
    let part = |(name, file, content): &(&str, Option<&str>, &str)| {
        let file = file.map(|file| format!("; filename=\"{file}\"")).unwrap_or_default();
        format!("--cut\r\nContent-Disposition: form-data; name=\"{name}\"{file}\r\n\r\n{content}\r\n")
    };
    parts.iter().map(part).chain(["--cut--\r\n".to_owned()]).collect()
}

/// Its result has its input as `got`. `schema` may be `null`.
pub fn echoing(trigger: Value, schema: Value) -> Value {
    let steps = json!([{"name": "output_model", "args": {"got": "source: input_model.output"}}]);
    json!({"planwire": 2, "triggers": [trigger], "input_schema": schema, "steps": steps})
}

/// Publishes an [`echoing`] webhook that replies with its result.
pub fn publish_echo(server: &Server, path: &str, schema: Value) {
    server.publish(path, echoing(json!({"type": "webhook", "path": path, "reply": "result"}), schema));
}

/// Publishes a webhook on the path `scheme`, with the further keys of `trigger`.
pub fn publish_signed(server: &Server, scheme: &str, secret: &str, mut trigger: Value) {
    (trigger["type"], trigger["path"]) = (json!("webhook"), json!(scheme));
    trigger["verify"] = json!({"scheme": scheme, "secret": "HOOK"});
    let (document, secrets) = (echoing(trigger, Value::Null), json!({"hooks": {"HOOK": secret}}));
    server.ok("POST", "workflows", json!({"id": scheme, "name": scheme, "document": document, "secrets": secrets}));
}

pub fn trouble(server: &Server, workflow: &str) -> Value {
    let workflows = server.get("workflows");
    workflows.as_array().unwrap().iter().find(|it| it["id"] == workflow).unwrap()["triggers"][0]["trouble"].clone()
}
