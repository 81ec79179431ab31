//! The world as the command line gives it to the runs of a server or a worker.

use futures::{FutureExt, future::LocalBoxFuture};
use planwire_connect::provider::ModelSettings;
use planwire_run::RunOptions;
use planwire_server::{Outside, RunHost, Storage};
use url::Url;

use crate::terminal::{Failure, note};
use crate::{model::ModelArgs, programs::ProgramHost, tools::ToolArgs, vault::Keeping};

pub struct CommandLine {
    tools: &'static ToolArgs,
    host: ProgramHost<'static>,
    options: RunOptions,
}

impl CommandLine {
    /// Relative URLs, as those of the sample tools, lead to `own` unless --base-url says otherwise, as they do in the page.
    pub fn read(
        tools: &'static ToolArgs,
        model: &ModelArgs,
        storage: &Storage,
        own: Option<Url>,
    ) -> Result<Self, Failure> {
        let mut options = tools.options_without_connections()?;
        if storage.is_shared()
            && options.base.as_ref().is_some_and(|base| !base.username().is_empty() || base.password().is_some())
        {
            return Err(Failure::usage(
                "Temporal's history would keep the login in --base-url. Give it to the tools as a secret.",
            ));
        }
        options.base = options.base.or(own);
        let vault = storage.vault().map(Keeping::InDatabase).or(tools.vault().map(Keeping::InFolder));
        Ok(Self { tools, host: tools.host(model)?.keeping(vault), options })
    }
}

impl Outside for CommandLine {
    fn host(&self, model: Option<ModelSettings>) -> Box<dyn RunHost> {
        Box::new(self.host.for_another_run().with_model(model))
    }

    fn options(&self) -> RunOptions {
        self.options.clone()
    }

    fn programs(&self) -> Vec<&str> {
        self.tools.programs()
    }

    fn log(&self, line: &str) {
        note(line);
    }
}

impl RunHost for ProgramHost<'static> {
    fn close(self: Box<Self>) -> LocalBoxFuture<'static, ()> {
        self.stop().boxed_local()
    }
}
