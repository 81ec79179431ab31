//! The options that give a run its input, and what shells do to JSON on the way.

use std::path::{Path, PathBuf};

use planwire_import::LoadError;
use planwire_language::json::read_value;
use planwire_value::{encoding::Encoding, limits::MAX_BYTES};
use serde_json::Value;

use crate::input::{Workflow, is_standard_input, read_named};
use crate::terminal::Failure;

#[derive(clap::Args)]
pub struct InputArgs {
    /// The run's input, as JSON or as Python prints it
    #[arg(long, value_name = "JSON", default_value = "{}", value_parser = typed)]
    input: Value,
    /// Read the run's input from this file; `-` reads standard input
    #[arg(long, value_name = "FILE", conflicts_with = "input")]
    input_file: Option<PathBuf>,
    /// The encoding of --input-file, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME", requires = "input_file")]
    input_encoding: Option<Encoding>,
}

impl InputArgs {
    pub fn read(self, workflow: &Workflow) -> Result<Value, Failure> {
        let Some(path) = self.input_file else { return Ok(self.input) };
        if is_standard_input(&path) && workflow.takes_standard_input() {
            return Err(Failure::usage("Only one of FILE, --tools and --input-file can be standard input."));
        }
        let (name, bytes) = read_named(&path)?;
        if bytes.len() > MAX_BYTES {
            return Err(Failure::Invalid { name, cause: LoadError::TooLarge.into() });
        }
        match self.input_encoding.unwrap_or_default().decode(&bytes) {
            Ok(text) => read_value(&text).map_err(|error| Failure::Invalid { name, cause: error.into() }),
            Err(cause) => {
                let cause = format!("{cause}. Name its encoding with --input-encoding, such as windows-1252");
                Err(Failure::Unreadable { name, cause: cause.into() })
            }
        }
    }
}

fn typed(text: &str) -> Result<Value, String> {
    const USE_A_FILE: &str = "Or put the JSON in a file, and pass --input-file FILE.";
    // Read as Python, this would be one string.
    if text.starts_with("'{") {
        return Err(format!(
            "The single quotes around it came along, as they do in cmd.exe. Remove them. {USE_A_FILE}"
        ));
    }
    read_value(text).map_err(LoadError::from).map_err(|error| match shell_cause(text, &error) {
        Some(cause) => format!("{error} {cause} {USE_A_FILE}"),
        None if text == "-" || Path::new(text.trim_start_matches('@')).is_file() => {
            "This takes the JSON itself. For a file or standard input, pass --input-file.".to_owned()
        }
        None => error.to_string(),
    })
}

fn shell_cause(text: &str, error: &LoadError) -> Option<&'static str> {
    let inside = text.trim_start().strip_prefix('{').map(str::trim_start);
    match inside {
        _ if !matches!(error, LoadError::Syntax { .. }) => None,
        Some(inside) if inside.starts_with("\\\"") => {
            Some("The backslashes before its quotes came along, as they do from PowerShell 7.3 on. Remove them.")
        }
        Some(inside) if inside.starts_with(char::is_alphabetic) && !text.contains(['"', '\'']) => Some(
            "Its names have no quotes; Windows PowerShell and cmd.exe remove them. \
             Write it as \"{'city': 'Berlin'}\", which every shell passes on.",
        ),
        None if text.starts_with("@{") || text.starts_with("System.Collections.") => {
            Some("This is a PowerShell object. Pipe it through ConvertTo-Json -Depth 100 into --input-file -.")
        }
        _ => None,
    }
}
