//! Running the program, and the servers that it talks to.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use serde_json::Value;

pub const BIRD_REPORT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../public/examples/bird-report.json");
pub const PUBLIC: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../public");

/// So that no test makes a key in the home folder.
pub const KEY: &str = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=";

pub fn planwire(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_planwire"));
    command.args(arguments).env_remove("OPENAI_API_KEY").env("NO_PROXY", "127.0.0.1").env("PLANWIRE_KEY", KEY);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[derive(Debug)]
pub struct Ended {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    pub fn of(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn json(&self, status: i32) -> Value {
        assert_eq!(self.status, Some(status), "{self:#?}");
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn assert_failed(&self, status: i32, saying: &str) {
        assert!(self.status == Some(status) && self.stdout.is_empty() && self.stderr.contains(saying), "{self:#?}");
    }
}

pub fn start(command: &mut Command, stdin: &str) -> Child {
    let mut child = command.spawn().unwrap();
    // The program may end before it reads.
    _ = child.stdin.take().unwrap().write_all(stdin.as_bytes());
    child
}

pub fn finish(arguments: &[&str], stdin: &str) -> Ended {
    Ended::of(start(&mut planwire(arguments), stdin))
}

pub fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// Reports the test as skipped, in the form that `./dev test` lists.
pub fn skip(reason: &str) {
    // Written past the test harness's capture, so that it shows in a passing run.
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    std::io::stderr().write_all(format!("SKIPPED {test}: {reason}\n").as_bytes()).unwrap();
}

/// The path of a file in the `shared` folder beside the project. Where it is absent, reports the test as skipped.
pub fn shared_data(relative: &str) -> Option<String> {
    let path = format!("{}/../../../shared/{relative}", env!("CARGO_MANIFEST_DIR"));
    if !Path::new(&path).exists() {
        skip(&format!("../shared/{relative} is absent"));
        return None;
    }
    Some(path)
}

/// A new, empty folder.
pub fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

/// `planwire serve`, until it is dropped.
pub struct Served {
    child: Child,
    pub url: String,
}

impl Served {
    pub fn new(dist: &Path) -> Self {
        Self::spawn(planwire(&["serve", "--port", "0", "--dist"]).arg(dist))
    }

    /// With no `--dist`, in a folder whose `dist/index.html` holds `page`.
    pub fn beside_dist(name: &str, page: &str) -> Self {
        let folder = scratch(name);
        std::fs::create_dir(folder.join("dist")).unwrap();
        std::fs::write(folder.join("dist/index.html"), page).unwrap();
        // Linked to where no checkout's `dist` is above it.
        let program = folder.join("planwire");
        std::fs::hard_link(env!("CARGO_BIN_EXE_planwire"), &program).unwrap();
        let mut command = Command::new(program);
        Self::spawn(command.args(["serve", "--port", "0"]).current_dir(folder).stdout(Stdio::piped()))
    }

    fn spawn(command: &mut Command) -> Self {
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, url: line.split(' ').next_back().unwrap().to_owned() }
    }

    pub fn samples() -> Self {
        Self::new(Path::new("no-such-folder"))
    }

    pub fn get(&self, path: &str, headers: &[(&str, &str)]) -> (u16, String) {
        self.send(|client| {
            let request = client.get(format!("{}{path}", self.url));
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value))
        })
    }

    pub fn post(&self, path: &str, body: &Value) -> (u16, String) {
        let url = format!("{}{path}", self.url);
        self.send(|client| client.post(url).header("content-type", "application/json").body(body.to_string()))
    }

    pub fn emails(&self) -> Vec<Value> {
        let outbox: Value = serde_json::from_str(&self.get("samples/outbox", &[]).1).unwrap();
        outbox["emails"].as_array().unwrap().clone()
    }

    fn send(&self, request: impl FnOnce(reqwest::Client) -> reqwest::RequestBuilder) -> (u16, String) {
        block_on(async {
            let response = request(client().build().unwrap()).send().await.unwrap();
            (response.status().as_u16(), response.text().await.unwrap())
        })
    }
}

pub fn client() -> reqwest::ClientBuilder {
    #[allow(deprecated, reason = "reqwest wants a provider even for plain HTTP")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().no_proxy().no_brotli().no_deflate().no_zstd().tls_certs_only([])
}

impl Drop for Served {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Serves `router` until the tests end, and gives its origin.
pub fn mock(router: axum::Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(|| {
        block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), router).await })
    });
    origin
}

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future)
}

/// A document of built-in steps.
pub fn of_steps(steps: Value) -> String {
    serde_json::json!({"planwire": 1, "steps": steps}).to_string()
}
