//! The options that choose a model.

use planwire_connect::provider::{ModelSettings, Provider};
use planwire_plan::{Options, Syntax};

use crate::terminal::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ModelArgs {
    /// The server's protocol. For openai, the key comes from OPENAI_API_KEY
    #[arg(long, value_enum, default_value = "ollama")]
    provider: ProviderName,
    /// Ollama's root, or an OpenAI-compatible base ending in /v1 [default: the provider's usual one]
    #[arg(long)]
    url: Option<String>,
    /// The model's name [default: the server's only model]
    #[arg(long)]
    model: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ProviderName {
    Ollama,
    Openai,
    /// Draft by matching words and types
    None,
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
        matches!(self.provider, ProviderName::None)
    }

    pub fn settings(&self) -> Result<ModelSettings, Failure> {
        let (provider, api_key) = match self.provider {
            ProviderName::Ollama => (Provider::Ollama, None),
            ProviderName::Openai => (Provider::OpenAi, std::env::var("OPENAI_API_KEY").ok()),
            ProviderName::None => {
                return Err(Failure::usage("This needs a model. Use `--provider ollama` or `--provider openai`."));
            }
        };
        let (url, model) = (self.url.clone().unwrap_or_default(), self.model.clone().unwrap_or_default());
        let settings = ModelSettings { provider, url, model, api_key };
        settings.base_url().map_err(Failure::usage)?;
        Ok(settings)
    }
}
