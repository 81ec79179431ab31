//! The stdio MCP servers that the command line names, and a host that reaches them. A document only has their names.

use std::{cell::OnceCell, rc::Rc, time::Duration};

use futures::{
    FutureExt, StreamExt,
    future::{LocalBoxFuture, join_all},
    stream,
};
use planwire_connect::connection::Vault;
use planwire_connect::exchange::{HostError, HostErrorKind, Request, Response};
use planwire_connect::host::Host;
use planwire_connect::library::Library;
use planwire_connect::mail::Mailer;
use planwire_connect::provider::ModelSettings;
use planwire_document::keys::Parsed;
use planwire_document::mcp::{STDIO_PREFIX, Server};
use serde_json::json;
use tokio::process::Command;

use crate::{host::NativeHost, knowledge::Shelf, stdio::Process, vault::Keeping};

#[derive(Clone)]
pub struct Program {
    pub name: String,
    file: String,
    arguments: Vec<String>,
}

impl Program {
    /// Reads `NAME=COMMAND`. Quotes group words as in a shell, but no shell runs it.
    pub fn parse(option: &str) -> Result<Self, String> {
        let usage = || "expected NAME=COMMAND with a plain name, as in 'files=node server.js'".to_owned();
        let (name, command) = option.split_once('=').ok_or_else(usage)?;
        let server = Server::of(&Parsed::of(&json!({"server": name})), None).map_err(|_| usage())?;
        let mut words = shlex::split(command).ok_or("the command has a quote that is never closed")?.into_iter();
        let (name, file) = server.program().zip(words.next()).ok_or_else(usage)?;
        Ok(Self { name: name.to_owned(), file, arguments: words.collect() })
    }
}

/// Starts each program when it is first called.
pub struct ProgramHost<'a> {
    native: Rc<NativeHost>,
    programs: Vec<(&'a Program, OnceCell<Result<Process, HostError>>)>,
    hidden_variables: Vec<&'a str>,
    model: Option<ModelSettings>,
    shelf: Rc<Shelf>,
}

impl<'a> ProgramHost<'a> {
    /// The programs get this process's environment, without `hidden_variables`.
    pub fn new(
        programs: &'a [Program],
        hidden_variables: Vec<&'a str>,
        model: Option<ModelSettings>,
        shelf: Shelf,
    ) -> Self {
        let programs = programs.iter().map(|program| (program, OnceCell::new())).collect();
        Self { native: Rc::default(), programs, hidden_variables, model, shelf: Rc::new(shelf) }
    }

    pub fn keeping(self, vault: Option<Keeping>) -> Self {
        Self { native: Rc::new(NativeHost::keeping(vault)), ..self }
    }

    /// It shares the connections and the knowledge, but starts its own programs, since a program serves one client.
    pub fn for_another_run(&self) -> Self {
        Self {
            native: self.native.clone(),
            programs: self.programs.iter().map(|(program, _)| (*program, OnceCell::new())).collect(),
            hidden_variables: self.hidden_variables.clone(),
            model: self.model.clone(),
            shelf: self.shelf.clone(),
        }
    }

    /// `None` leaves it as it is.
    pub fn with_model(self, model: Option<ModelSettings>) -> Self {
        Self { model: model.or(self.model), ..self }
    }

    pub async fn stop(self) {
        join_all(self.programs.into_iter().filter_map(|(_, process)| Some(process.into_inner()?.ok()?.stop()))).await;
    }

    fn start(&self, Program { name, file, arguments }: &Program) -> Result<Process, HostError> {
        let mut command = Command::new(file);
        for variable in &self.hidden_variables {
            command.env_remove(variable);
        }
        Process::start(name, command.args(arguments)).map_err(|error| {
            let message = format!("The MCP server `{name}` could not be started with `{file}`: {error}.");
            HostError::new(HostErrorKind::Unreachable, message)
        })
    }
}

impl Host for ProgramHost<'_> {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, HostError>> {
        let name = request.url.strip_prefix(STDIO_PREFIX);
        let Some((program, process)) = self.programs.iter().rfind(|(program, _)| Some(&*program.name) == name) else {
            return self.native.send(request);
        };
        async move {
            let process = process.get_or_init(|| self.start(program)).as_ref().map_err(Clone::clone)?;
            let answer = process.exchange(request.body.unwrap_or_default()).await?;
            Ok(Response { status: 200, headers: Vec::new(), body: stream::iter([Ok(answer)]).boxed_local() })
        }
        .boxed_local()
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'_, ()> {
        self.native.sleep(duration)
    }

    fn model(&self) -> Option<ModelSettings> {
        self.model.clone()
    }

    fn keeps_real_time(&self) -> bool {
        true
    }

    fn embedding_model(&self) -> Option<String> {
        self.shelf.embedding_model()
    }

    fn knowledge(&self) -> Option<&dyn Library> {
        Some(&*self.shelf)
    }

    fn vault(&self) -> Option<&dyn Vault> {
        self.native.vault()
    }

    fn mailer(&self) -> Option<&dyn Mailer> {
        self.native.mailer()
    }

    fn time_zone(&self) -> Option<String> {
        crate::host::machine_zone()
    }

    fn now_ms(&self) -> u64 {
        self.native.now_ms()
    }
}
