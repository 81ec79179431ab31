//! The options that choose a model.

use clap::builder::{PossibleValue, PossibleValuesParser};
use planwire_connect::provider::{ModelSettings, PRESETS, Preset};
use planwire_plan::{Options, Syntax};

use crate::terminal::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ModelArgs {
    /// The model's server. Its key comes from its own variable of the environment, and no other
    #[arg(long, value_parser = providers(), default_value = "ollama")]
    provider: String,
    /// Ollama's root, or an OpenAI-compatible base, which often ends in /v1 [default: the provider's usual one]
    #[arg(long)]
    url: Option<String>,
    /// The model's name [default: the server's only model]
    #[arg(long)]
    model: Option<String>,
}

const NO_PROVIDER: &str = "none";

fn providers() -> PossibleValuesParser {
    let presets = PRESETS.iter().map(|preset| {
        let key = preset.key_variable.map(|variable| format!(". Key: {variable}")).unwrap_or_default();
        PossibleValue::new(preset.name).help(format!("{}, at {}{key}", preset.label, preset.example_url()))
    });
    PossibleValuesParser::new(
        presets.chain([PossibleValue::new(NO_PROVIDER).help("Draft by matching words and types")]),
    )
}

#[derive(clap::Args)]
#[command(next_help_heading = "Planner")]
pub struct PlannerArgs {
    /// The form that the model is asked to answer in. A JSON list is accepted either way
    #[arg(long, value_enum, default_value = "auto")]
    syntax: SyntaxName,
    /// How many tokens the model can hold [default: shorten the prompt when the server finds it too long]
    #[arg(long, value_name = "TOKENS")]
    context: Option<usize>,
    /// Leave even the certain fixes to the model
    #[arg(long)]
    no_mends: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SyntaxName {
    /// `values` for a model whose name gives it 3 billion parameters at most, and else `calls`
    Auto,
    Calls,
    Json,
    /// Draft without the model, and ask it only for the arguments' values
    Values,
}

impl PlannerArgs {
    pub fn options(&self) -> Options {
        let syntax = match self.syntax {
            SyntaxName::Auto => Syntax::Auto,
            SyntaxName::Values => Syntax::Values,
            SyntaxName::Calls => Syntax::Calls,
            SyntaxName::Json => Syntax::Json,
        };
        Options { syntax, mends: !self.no_mends, context_tokens: self.context, lookups: None }
    }
}

impl ModelArgs {
    pub fn is_none(&self) -> bool {
        self.provider == NO_PROVIDER
    }

    pub fn settings(&self) -> Result<ModelSettings, Failure> {
        let Some(preset) = Preset::named(&self.provider) else {
            return Err(Failure::usage("This needs a model. Name its server, as with `--provider ollama`."));
        };
        if self.url.is_none() && preset.usual_url().is_empty() {
            let (name, example) = (preset.name, preset.example_url());
            return Err(Failure::usage(format!("`--provider {name}` needs its address, such as `--url {example}`.")));
        }
        let server = ModelSettings::of_preset(preset, self.url.as_deref().unwrap_or_default());
        let api_key = preset.key_variable.and_then(|variable| std::env::var(variable).ok());
        Ok(ModelSettings { model: self.model.clone().unwrap_or_default(), api_key, ..server.map_err(Failure::usage)? })
    }
}
