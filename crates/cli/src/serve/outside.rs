//! The world as the command line gives it to a server's runs.

use std::path::PathBuf;

use futures::{FutureExt, future::LocalBoxFuture};
use planwire_connect::provider::ModelSettings;
use planwire_run::{Entry, RunOptions};
use planwire_server::{Folder, Outside, RunHost};
use url::Url;

use crate::terminal::{Failure, note};
use crate::{model::ModelArgs, output_folder::OutputFolder, programs::ProgramHost, tools::ToolArgs};

pub struct CommandLine {
    tools: &'static ToolArgs,
    host: ProgramHost<'static>,
    options: RunOptions,
}

impl CommandLine {
    /// Relative URLs, as those of the sample tools, lead to `own` unless --base-url says otherwise, as they do in the page.
    pub fn read(tools: &'static ToolArgs, model: &ModelArgs, own: Url) -> Result<Self, Failure> {
        let mut options = tools.options_without_connections()?;
        options.base.get_or_insert(own);
        Ok(Self { tools, host: tools.host(model)?, options })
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

    fn folder(&self, path: PathBuf, journal: &[Entry]) -> Box<dyn Folder> {
        let folder = OutputFolder::new(Some(path));
        folder.remember(journal);
        Box::new(folder)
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

impl Folder for OutputFolder {
    fn save(&self, name: &str, bytes: &[u8]) -> Result<String, String> {
        self.save_file(name, bytes).map_err(|error| error.to_string())
    }
}
