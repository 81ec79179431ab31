//! Real Temporal and Postgres servers. Tests share one of each, with a task queue and a database to themselves.

use std::{
    fs::File,
    net::{TcpListener, TcpStream},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{LazyLock, Mutex},
};

use serde_json::Value;

use super::waiting::until;
use crate::support::scratch;

const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts");
const FILE: &str = "file";

pub struct Service {
    child: Child,
    kind: &'static str,
    pub port: u16,
    folder: PathBuf,
}

pub static TEMPORAL: LazyLock<Service> = LazyLock::new(|| Service::start("temporal", "shared"));
pub static POSTGRES: LazyLock<Service> = LazyLock::new(|| Service::start("postgres", "shared"));

impl Service {
    pub fn start(kind: &'static str, name: &str) -> Self {
        // One at a time, as the first may have to install the programs.
        static STARTING: Mutex<()> = Mutex::new(());
        let _starting = STARTING.lock();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        Self::start_at(kind, port, scratch(&format!("{kind}-{name}")))
    }

    fn start_at(kind: &'static str, port: u16, folder: PathBuf) -> Self {
        let mut command = Command::new(Path::new(SCRIPTS).join("service.sh"));
        command.args([kind, &port.to_string()]).arg(folder.join(FILE));
        let log = File::create(folder.join("log")).unwrap();
        let child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log).spawn().unwrap();
        let mut service = Self { child, kind, port, folder };
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert!(
                service.child.try_wait().unwrap().is_none(),
                "{:?}",
                std::fs::read_to_string(service.folder.join("log"))
            );
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        let probe = if kind == "temporal" { "operator namespace describe -n default" } else { "-c SELECT" };
        until(|| service.try_tool(&Vec::from_iter(probe.split(' '))), Result::is_ok).unwrap();
        service
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    /// Temporal's data, or the certificate of a Postgres with TLS.
    pub fn file(&self) -> String {
        self.folder.join(FILE).display().to_string()
    }

    pub fn kill(&mut self) {
        drop(self.child.stdin.take());
        self.child.wait().unwrap();
    }

    pub fn start_again(&mut self) {
        *self = Self::start_at(self.kind, self.port, self.folder.clone());
    }

    /// What `temporal` or `psql` prints.
    #[track_caller]
    pub fn tool(&self, arguments: &[&str]) -> String {
        self.try_tool(arguments).unwrap()
    }

    fn try_tool(&self, arguments: &[&str]) -> Result<String, String> {
        let mut command = Command::new("bash");
        command.args(["-c", r#". "$0/setup.sh" && set_up_temporal && "$@""#, SCRIPTS]);
        match self.kind {
            "temporal" => command.args(["temporal", "--address", &self.address()]),
            _ => command.args(["psql", &format!("postgres://planwire@{}/postgres", self.address())]),
        };
        let ended = command.args(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if ended.status.success() { Ok(text(ended.stdout)) } else { Err(text(ended.stderr)) }
    }

    /// Those of all executions with this id, oldest first, once the last has ended.
    pub fn histories(&self, id: &str) -> Vec<Value> {
        let show = |run: &[&str]| -> Value {
            serde_json::from_str(&self.tool(&[&["workflow", "show", "-o", "json", "-w", id], run].concat())).unwrap()
        };
        let has_ended = |last: &Value| last.to_string().contains("EVENT_TYPE_WORKFLOW_EXECUTION_COMPLETED");
        let mut all = vec![until(|| show(&[]), has_ended)];
        while let Some(run) =
            all[0]["events"][0]["workflowExecutionStartedEventAttributes"]["continuedExecutionRunId"].as_str()
        {
            all.insert(0, show(&["-r", run]));
        }
        all
    }
}

/// The URL of a new, empty one.
pub fn database(name: &str) -> String {
    POSTGRES.tool(&["-c", &format!("CREATE DATABASE \"{name}\"")]);
    format!("postgres://planwire@{}/{name}", POSTGRES.address())
}
