//! A server with a folder of its own, which can be killed and started again, and an API for its runs to call.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command},
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{Json, Router, extract::Path as Route, http::StatusCode, routing::post};
use serde_json::{Value, json};

use super::services::{TEMPORAL, database};
pub use super::waiting::until;
use crate::support::{Ended, block_on, client, mock, planwire, scratch, start};

pub const TOKEN: &str = "a-token-for-the-tests-0123456789";

/// What carries out a server's runs, and where it keeps them.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "temporal"), expect(dead_code))]
pub enum Backing {
    Itself,
    TemporalInFolder,
    TemporalInPostgres,
}

/// Makes two tests of each function that takes a [`Backing`]: with the first, and with the one that is named.
macro_rules! on_both_back_ends {
    ($temporal:ident: $($test:ident),+ $(,)?) => {$(
        mod $test {
            use crate::server::harness::Backing;

            #[test]
            fn by_itself() {
                super::$test(Backing::Itself);
            }

            #[cfg(feature = "temporal")]
            #[test]
            fn on_temporal() {
                super::$test(Backing::$temporal);
            }
        }
    )+};
}
pub(super) use on_both_back_ends;

pub struct Server {
    pub child: Child,
    /// With no slash at the end. It changes with each start.
    pub url: String,
    pub folder: PathBuf,
    pub worker: Option<Worker>,
    /// The options that all processes of one installation have.
    pub shared: Vec<String>,
    arguments: Vec<String>,
}

pub struct Worker(pub Child);

impl Worker {
    pub fn start(folder: &Path, options: &[String], adjust: impl FnOnce(&mut Command)) -> Self {
        let log = File::options().append(true).create(true).open(folder.join("worker.log")).unwrap();
        let mut command = planwire(&["worker"]);
        adjust(command.args(options).current_dir(folder).stdout(log.try_clone().unwrap()).stderr(log));
        Self(command.spawn().unwrap())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub fn strings(all: &[&str]) -> Vec<String> {
    all.iter().map(|it| it.to_string()).collect()
}

impl Backing {
    /// A new folder, and the options for an installation in it. Its task queue is called `name`.
    pub fn prepare(self, name: &str) -> (PathBuf, Vec<String>) {
        let on_temporal =
            |store: [&str; 2]| strings(&[store, ["--temporal", &TEMPORAL.address()], ["--task-queue", name]].concat());
        let shared = match self {
            Self::Itself => strings(&["--data", "data"]),
            Self::TemporalInFolder => on_temporal(["--data", "data"]),
            Self::TemporalInPostgres => on_temporal(["--database", &database(name)]),
        };
        (scratch(&format!("server-{name}-{self:?}")), shared)
    }
}

impl Server {
    pub fn new(name: &str, arguments: &[&str]) -> Self {
        Self::on(Backing::Itself, name, arguments)
    }

    /// On Temporal, with one worker.
    pub fn on(backing: Backing, name: &str, arguments: &[&str]) -> Self {
        let (folder, shared) = backing.prepare(name);
        Self::sharing(folder, shared, arguments)
    }

    pub fn sharing(folder: PathBuf, shared: Vec<String>, arguments: &[&str]) -> Self {
        let worker = shared.contains(&"--temporal".to_owned()).then(|| Worker::start(&folder, &shared, |_| {}));
        let mut server = Self::start_alone(folder, shared, arguments, |_| {});
        server.worker = worker;
        server
    }

    /// Its data is in `folder/data`, and relative paths start at `folder`.
    pub fn in_folder(folder: PathBuf, arguments: &[&str], adjust: impl FnOnce(&mut Command)) -> Self {
        Self::start_alone(folder, strings(&["--data", "data"]), arguments, adjust)
    }

    pub fn start_alone(
        folder: PathBuf,
        shared: Vec<String>,
        arguments: &[&str],
        adjust: impl FnOnce(&mut Command),
    ) -> Self {
        let (mut command, log) = (Self::command_with(&folder, &shared, arguments), folder.join("log"));
        adjust(command.stderr(File::create(&log).unwrap()));
        let mut child = command.spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next();
        let line = line.unwrap_or_else(|| panic!("{}", fs::read_to_string(&log).unwrap())).unwrap();
        let url = line.rsplit(' ').next().unwrap().trim_end_matches('/').to_owned();
        Self { child, url, folder, worker: None, shared, arguments: strings(arguments) }
    }

    pub fn command(folder: &Path, arguments: &[&str]) -> Command {
        Self::command_with(folder, &strings(&["--data", "data"]), arguments)
    }

    pub fn command_with(folder: &Path, shared: &[String], arguments: &[&str]) -> Command {
        let mut command = planwire(&["serve", "--port", "0"]);
        if !arguments.contains(&"--dist") {
            command.args(["--dist", "no-such-folder"]);
        }
        command.args(shared).args(arguments).current_dir(folder).env("PLANWIRE_TOKEN", TOKEN);
        command
    }

    pub fn data(&self) -> String {
        self.folder.join("data").display().to_string()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.join("log")).unwrap()
    }

    /// With its worker.
    pub fn kill(&mut self) {
        self.worker = None;
        _ = self.child.kill();
        _ = self.child.wait();
    }

    /// Kills it, if it is running.
    pub fn restart(&mut self) {
        self.kill();
        let arguments = Vec::from_iter(self.arguments.iter().map(String::as_str));
        *self = Self::sharing(self.folder.clone(), self.shared.clone(), &arguments);
    }

    /// The status, and the body as JSON or else as text.
    pub fn request(&self, method: &str, path: &str, headers: &[(&str, &str)], body: Vec<u8>) -> (u16, Value) {
        block_on(async {
            let request = client().build().unwrap().request(method.parse().unwrap(), format!("{}{path}", self.url));
            let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
            let response = request.body(body).send().await.unwrap();
            let (status, text) = (response.status().as_u16(), response.text().await.unwrap());
            (status, serde_json::from_str(&text).unwrap_or(text.into()))
        })
    }

    /// As the owner. `path` follows `/api/`.
    pub fn call(&self, method: &str, path: &str, body: Value) -> (u16, Value) {
        let headers = [("authorization", &*format!("Bearer {TOKEN}")), ("content-type", "application/json")];
        self.request(
            method,
            &format!("/api/{path}"),
            &headers,
            if method == "GET" { vec![] } else { body.to_string().into() },
        )
    }

    #[track_caller]
    pub fn ok(&self, method: &str, path: &str, body: Value) -> Value {
        let (status, reply) = self.call(method, path, body);
        assert_eq!(status, 200, "{reply}");
        reply
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.ok("GET", path, Value::Null)
    }

    /// Its id and its name are both `id`.
    #[track_caller]
    pub fn publish(&self, id: &str, document: Value) -> Value {
        self.ok("POST", "workflows", json!({"id": id, "name": id, "document": document}))
    }

    pub fn hook(&self, path: &str, body: Value) -> (u16, Value) {
        self.request(
            "POST",
            &format!("/hooks/{path}"),
            &[("content-type", "application/json")],
            body.to_string().into(),
        )
    }

    /// Gives the run's id.
    #[track_caller]
    pub fn start(&self, path: &str, body: Value) -> String {
        let (status, reply) = self.hook(path, body);
        assert_eq!(status, 202, "{reply}");
        reply["run"].as_str().unwrap().to_owned()
    }

    /// The run, once it has this status.
    #[track_caller]
    pub fn run_when(&self, run: &str, status: &str) -> Value {
        // Asking a long run for its values again and again would slow it down.
        until(|| self.get(&format!("runs?ids={run}"))["runs"][0].take(), |row| row["status"] == status);
        until(|| self.get(&format!("runs/{run}")), |detail| detail["row"]["status"] == status)
    }

    /// Waits until the workflow's first trigger has a trouble with these words.
    #[track_caller]
    pub fn trouble_when(&self, workflow: &str, words: &str) {
        let of_it =
            |listed: &Value| listed.as_array().unwrap().iter().find(|it| it["id"] == workflow).cloned().unwrap();
        until(
            || of_it(&self.get("workflows"))["triggers"][0]["trouble"].to_string(),
            |trouble| trouble.contains(words),
        );
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.folder.join("data/planwire.db")).unwrap()
    }

    /// As `planwire runs` prints them, oldest first.
    pub fn runs(&self) -> Vec<Value> {
        Ended::of(start(planwire(&["runs"]).args(&self.shared).current_dir(&self.folder), ""))
            .json(0)
            .as_array()
            .unwrap()
            .clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Takes any `POST /NAME`, and answers with its body.
#[derive(Clone, Default)]
pub struct Api {
    pub origin: String,
    received: Arc<Mutex<Vec<(String, Value)>>>,
    /// By name, a status other than 200, or 0 to hold the reply back for as long as that stands.
    statuses: Arc<Mutex<Vec<(String, u16)>>>,
}

impl Api {
    pub fn start() -> Self {
        let api = Self::default();
        let shared = api.clone();
        let take = async move |Route(name): Route<String>, Json(body): Json<Value>| {
            shared.received.lock().unwrap().push((name.clone(), body.clone()));
            loop {
                let status = shared.statuses.lock().unwrap().iter().rfind(|(of, _)| *of == name).map_or(200, |it| it.1);
                match StatusCode::from_u16(status) {
                    Ok(status) => return (status, Json(body)),
                    Err(_) => tokio::time::sleep(Duration::from_millis(10)).await,
                }
            }
        };
        Self { origin: mock(Router::new().route("/{name}", post(take))), ..api }
    }

    pub fn answer(&self, name: &str, status: u16) {
        self.statuses.lock().unwrap().push((name.to_owned(), status));
    }

    pub fn received(&self, name: &str) -> Vec<Value> {
        self.received.lock().unwrap().iter().filter(|(of, _)| of == name).map(|(_, body)| body.clone()).collect()
    }

    /// A workflow on the hook `path`, with a tool that writes for each of `tools`.
    pub fn workflow(&self, path: &str, tools: &[&str], steps: Value) -> Value {
        let tool =
            |name: &&str| json!({"name": name, "http": {"method": "POST", "url": format!("{}/{name}", self.origin)}});
        let tools = Value::from_iter(tools.iter().map(tool));
        json!({"planwire": 2, "triggers": [{"type": "webhook", "path": path}], "tools": tools, "steps": steps})
    }
}
