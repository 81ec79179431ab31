//! A server on loopback that records what curl sends, and requests as a server would read them.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{Receiver, Sender, channel};

use planwire_engine::host::Request;
use serde_json::Value;

use super::commands::{FILE_CONTENT, FILES};

pub const FORM: &str = "application/x-www-form-urlencoded";

/// A name, and its value unless it has no `=`. Both are decoded, to one character for each byte.
type Pairs = Vec<(String, Option<String>)>;

#[derive(Debug, Clone)]
pub struct Sent {
    pub method: String,
    pub path: Vec<String>,
    pub query: Pairs,
    /// By name in lower case, with repeats joined as HTTP allows.
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

#[derive(PartialEq)]
pub enum Body {
    /// With its numbers and colons as they are written, which a value would round and merge.
    Json(Value, String),
    Form(Pairs),
    /// Each with its head.
    Parts(Vec<String>),
    Text(String),
}

fn decoded(text: &str) -> String {
    let (mut decoded, mut rest) = (String::new(), text.as_bytes());
    while let [first, after @ ..] = rest {
        let digit = |at: usize| char::from(*after.get(at)?).to_digit(16);
        let escaped = digit(0).zip(digit(1)).filter(|_| *first == b'%').map(|(high, low)| (high * 16 + low) as u8);
        decoded.push(char::from(escaped.unwrap_or(*first)));
        rest = &after[if escaped.is_some() { 2 } else { 0 }..];
    }
    decoded
}

fn pairs(text: &str) -> Pairs {
    let text = text.replace('+', " ");
    let pair = |pair: &str| {
        pair.split_once('=').map_or((decoded(pair), None), |(name, value)| (decoded(name), Some(decoded(value))))
    };
    text.split('&').filter(|pair| !pair.is_empty()).map(pair).collect()
}

impl Sent {
    fn new(method: &str, target: &str, lines: &[(String, String)], body: Vec<u8>) -> Self {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let mut headers = BTreeMap::<String, String>::new();
        for (name, value) in lines {
            headers.entry(name.to_lowercase()).and_modify(|all| *all += &format!(", {value}")).or_insert(value.clone());
        }
        // What every client adds by itself.
        headers.retain(|name, value| match name.as_str() {
            "host" | "content-length" | "accept-encoding" => false,
            "accept" => value != "*/*",
            "user-agent" => !value.starts_with("curl/"),
            _ => true,
        });
        let (path, body) = (path.split('/').map(decoded).collect(), String::from_utf8(body).unwrap());
        Self { method: method.into(), path, query: pairs(query), headers, body }
    }

    pub fn of(request: &Request) -> Self {
        let target = request.url.splitn(4, '/').last().unwrap();
        Self::new(&request.method, &format!("/{target}"), &request.headers, request.body.clone().unwrap_or_default())
    }

    /// Without the boundary, which each client makes up.
    pub fn plain_headers(&self) -> Vec<(&str, &str)> {
        self.headers
            .iter()
            .map(|(name, value)| (name.as_str(), value.split("; boundary=").next().unwrap().trim_end()))
            .collect()
    }

    pub fn media_type(&self) -> &str {
        self.headers.get("content-type").map_or("", |stated| stated.split(';').next().unwrap())
    }

    pub fn json(&self) -> Option<Value> {
        serde_json::from_str(&self.body).ok()
    }

    pub fn read_body(&self) -> Body {
        let boundary = self.headers.get("content-type").and_then(|stated| stated.split_once("; boundary="));
        let is_field = |pair: &str| pair.split_once('=').is_some_and(|(name, _)| !name.contains([' ', ',']));
        match (boundary, self.json()) {
            (Some((_, boundary)), _) => Body::Parts(self.body.split(boundary).map(str::to_owned).collect()),
            (_, Some(json)) if self.media_type().ends_with("/json") || self.body.starts_with(['{', '[']) => {
                let unquoted = regex::Regex::new(r#""(\\.|[^"\\])*"|\s"#).unwrap().replace_all(&self.body, "");
                Body::Json(json, unquoted.into_owned())
            }
            _ if self.media_type() == FORM && self.body.split('&').all(|pair| pair.is_empty() || is_field(pair)) => {
                Body::Form(pairs(&self.body))
            }
            _ => Body::Text(self.body.clone()),
        }
    }
}

pub struct Server {
    pub origin: String,
    received: Receiver<Sent>,
    /// Where curl runs. It holds the files that commands name.
    folder: PathBuf,
}

impl Server {
    pub fn start(name: &str) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("real-curl-{name}"));
        std::fs::create_dir_all(&folder).unwrap();
        FILES.iter().for_each(|file| std::fs::write(folder.join(file), FILE_CONTENT).unwrap());
        let (listener, (sender, received)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
        let origin = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || listener.incoming().for_each(|stream| record(&stream.unwrap(), &sender)));
        Self { origin, received, folder }
    }

    pub fn sent_by_script(&self, script: &str) -> Result<Sent, String> {
        self.sent_by(Command::new("bash").args(["-c", script]))
    }

    pub fn sent_by_words(&self, words: &[String]) -> Result<Sent, String> {
        self.sent_by(Command::new("curl").args(words))
    }

    /// No proxy and no `.curlrc` of this machine plays a part.
    fn sent_by(&self, command: &mut Command) -> Result<Sent, String> {
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default()).env("LC_ALL", "C.UTF-8");
        std::fs::write(self.folder.join(".curlrc"), "").unwrap();
        let output = command.env("CURL_HOME", &self.folder).current_dir(&self.folder).output().unwrap();
        self.received.try_iter().last().ok_or_else(|| String::from_utf8_lossy(&output.stderr).into_owned())
    }
}

fn record(mut stream: &TcpStream, sender: &Sender<Sent>) {
    let mut reader = BufReader::new(stream);
    let head = Vec::from_iter(reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()));
    let header =
        |line: &String| line.split_once(':').map(|(name, value)| (name.to_owned(), value.trim_ascii().to_owned()));
    let headers = Vec::from_iter(head[1..].iter().filter_map(header));
    let length = headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-length"));
    let mut body = vec![0; length.map_or(0, |(_, length)| length.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    let start = Vec::from_iter(head[0].split(' '));
    _ = sender.send(Sent::new(start[0], start[1], &headers, body));
    _ = stream.write_all(b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n");
}
