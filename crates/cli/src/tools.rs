//! The options that let a workflow reach its tools, which the commands that run one share.

use std::path::{Path, PathBuf};

use planwire_check::Checked;
use planwire_check::review::ANY_HOST;
use planwire_check::review::{MAIL_SERVER, MODEL_SERVER, Review, Targets};
use planwire_connect::provider::ModelSettings;
use planwire_document::{Document, http::SecretName};
use planwire_run::{Pass, Refusal, Run, RunOptions, SavedRun};
use planwire_server::{TOKEN_VARIABLE, key::KEY_VARIABLE};
use url::Url;

use crate::cluster::HIDDEN_VARIABLES;
use crate::input::web_address;
use crate::knowledge::KnowledgeArgs;
use crate::model::ModelArgs;
use crate::programs::{Program, ProgramHost};
use crate::secrets::SecretArgs;
use crate::signing_in::{command_for, first_time, is_stored};
use crate::terminal::{Failure, note};
use crate::vault::{DiskVault, Keeping};

#[derive(clap::Args)]
pub struct ToolArgs {
    /// What the tools' relative URLs resolve against
    #[arg(long, value_name = "URL", value_parser = web_address)]
    base_url: Option<Url>,
    #[command(flatten)]
    secrets: SecretArgs,
    /// Use the sign-ins and mail accounts that `planwire connect` has stored in this folder
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Start COMMAND as the stdio MCP server that the workflow's tools call NAME. May be repeated
    #[arg(long, value_name = "NAME=COMMAND", value_parser = Program::parse)]
    mcp: Vec<Program>,
    #[command(flatten)]
    pub knowledge: KnowledgeArgs,
}

impl ToolArgs {
    /// With the connections as they are stored now.
    pub fn options(&self) -> Result<RunOptions, Failure> {
        let mut options = self.options_without_connections()?;
        if let Some(vault) = self.vault() {
            vault.connections()?.iter().for_each(|connection| options.secrets.connect(connection));
        }
        Ok(options)
    }

    pub fn options_without_connections(&self) -> Result<RunOptions, Failure> {
        Ok(RunOptions { base: self.base_url.clone(), secrets: self.secrets.read()?, ..RunOptions::default() })
    }

    pub fn data(&self) -> Option<&Path> {
        self.data.as_deref()
    }

    pub fn vault(&self) -> Option<DiskVault> {
        self.data.as_deref().map(DiskVault::new)
    }

    pub fn programs(&self) -> Vec<&str> {
        self.mcp.iter().map(|program| program.name.as_str()).collect()
    }

    pub fn prepare(&self, checked: &Checked<'_>, options: RunOptions) -> Result<Run, Refusal> {
        Run::prepare_checked(checked, options, &self.programs())
    }

    pub fn prepare_saved(
        &self,
        checked: &Checked<'_>,
        options: RunOptions,
        saved: SavedRun,
        pass: Option<Pass>,
    ) -> Result<Run, Refusal> {
        Run::prepare_saved(checked, options, &self.programs(), saved, pass)
    }

    /// A refusal has only words for a step that has nowhere to go, so the kind of that fault is asked for here.
    pub fn failure(&self, refusal: Refusal, document: &Document) -> Failure {
        match (&refusal, Targets::of(document, self.base_url.as_ref(), &self.programs())) {
            (Refusal::Unrunnable { .. }, Err(unbound)) => Failure::Unbound(unbound),
            (Refusal::Secret { secret, message }, _) if let Some(command) = self.sign_in_command(secret) => {
                Failure::usage(format!("{message}\nTo sign in again, run: {command}"))
            }
            (Refusal::Secret { secret, .. }, _)
                if let Some(advice) = first_time(self.vault().as_ref(), secret, document, self.base_url.as_ref()) =>
            {
                Failure::usage(format!("{}\n{advice}", Failure::from(refusal.clone())))
            }
            (Refusal::Secret { secret, .. }, _) => {
                let advice = match &self.data {
                    Some(folder) if !folder.exists() => {
                        format!("There is no folder {}, which --data names.", folder.display())
                    }
                    Some(folder) => {
                        format!("{} holds no connection `{}` for that origin.", folder.display(), secret.name)
                    }
                    None => "To use a sign-in that `planwire connect` has stored, pass its --data.".to_owned(),
                };
                Failure::usage(format!("{}\n{advice}", Failure::from(refusal.clone())))
            }
            _ => refusal.into(),
        }
    }

    /// If a stored connection stands for that secret.
    pub fn sign_in_command(&self, secret: &SecretName) -> Option<String> {
        self.vault().filter(|vault| is_stored(vault, secret)).map(|vault| command_for(&vault, secret))
    }

    pub fn host(&self, model: &ModelArgs) -> Result<ProgramHost<'_>, Failure> {
        self.host_with((!model.is_none()).then(|| model.settings()).transpose()?)
    }

    pub fn host_with(&self, model: Option<ModelSettings>) -> Result<ProgramHost<'_>, Failure> {
        let hidden = [self.secrets.variables(), vec![KEY_VARIABLE, TOKEN_VARIABLE], HIDDEN_VARIABLES.into()].concat();
        Ok(ProgramHost::new(&self.mcp, hidden, model, self.knowledge.read()?)
            .keeping(self.vault().map(Keeping::InFolder)))
    }
}

pub fn name_hosts(review: &Review, model: &ModelArgs) {
    let model_origin = model.settings().ok().filter(|_| !model.is_none()).and_then(|settings| settings.origin().ok());
    let in_sentence = |host: &String| match (host.strip_prefix(ANY_HOST), &model_origin) {
        (Some(reason), _) => format!("any host ({reason})"),
        (None, Some(origin)) if host == MODEL_SERVER => format!("your model server at {origin}"),
        (None, None) if host == MODEL_SERVER => "a model".to_owned(),
        _ if host == MAIL_SERVER => "your mail server".to_owned(),
        _ => host.clone(),
    };
    let hosts: Vec<String> = review.hosts.iter().map(in_sentence).collect();
    match hosts.as_slice() {
        [] => {}
        [only] => note(&format!("This workflow calls {only}")),
        [others @ .., last] => note(&format!("This workflow calls {} and {last}", others.join(", "))),
    }
}
