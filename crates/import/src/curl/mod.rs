//! `curl` commands, as API documentation and browsers write them, as tools.

mod address;
mod arguments;
mod body;
mod command;
pub(crate) mod credentials;
mod error;
mod lift;
mod shell;
mod tool;

use std::collections::HashMap;

use planwire_document::fresh_id;

pub(crate) use self::error::CurlError;
use self::{address::Address, command::Command, lift::Lifter, tool::Builder};
use crate::{Imported, LiftedSecret, Options};

const MOST_COMMANDS: usize = 200;
const BYTE_ORDER_MARK: char = '\u{feff}';

pub(super) fn recognises(text: &str) -> bool {
    let is_preamble = |line: &&str| match line.split_whitespace().find(|word| *word != "$") {
        Some(word) => {
            is_fence(line) || word.starts_with('#') || matches!(word, "export" | "set") || is_assignment(word)
        }
        None => true,
    };
    let start = text.trim_start_matches(BYTE_ORDER_MARK).lines().find(|line| !is_preamble(line)).unwrap_or_default();
    after_curl(&start.split_whitespace().take(3).map(str::to_owned).collect::<Vec<_>>()).is_some()
}

pub(super) fn import(text: &str, options: &Options) -> Result<Imported, CurlError> {
    let lines = text.trim_start_matches(BYTE_ORDER_MARK).split('\n');
    tools(&lines.filter(|line| !is_fence(line)).collect::<Vec<_>>().join("\n"), options)
}

fn is_fence(line: &str) -> bool {
    line.trim_start().starts_with("```")
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| name.chars().all(|next| next.is_ascii_alphanumeric() || next == '_'))
}

/// The arguments, if these words are a call of curl, perhaps after a prompt.
fn after_curl(words: &[String]) -> Option<&[String]> {
    let is_prompt = |word: &String| word.ends_with(['$', '>', '%', '❯']) || word == "PS";
    let (program, arguments) = words.get(words.iter().position(|word| !is_prompt(word))?..)?.split_first()?;
    let program = program.rsplit(['>', '/']).next()?;
    ["curl", "curl.exe"].iter().any(|name| program.eq_ignore_ascii_case(name)).then_some(arguments)
}

fn tools(script: &str, options: &Options) -> Result<Imported, CurlError> {
    let commands = shell::commands(script)?;
    let commands: Vec<&[String]> = commands.iter().filter_map(|words| after_curl(words)).collect();
    if !(1..=MOST_COMMANDS).contains(&commands.len()) {
        return Err(CurlError::Count);
    }
    let mut imported = Imported::default();
    let mut lifters = HashMap::<Option<String>, Lifter>::new();
    for words in commands {
        let command = Command::read(words)?;
        let address = Address::read(&command.url, options.base()?)?;
        let origin = address.root.as_ref().map(|root| root.origin().ascii_serialization());
        let lifter = lifters.entry(origin.clone()).or_default();
        let known = lifter.secrets.len();
        // Twice, since a token may stand in a harmless field before the one that gives it away.
        Builder::new(&command, &address, lifter).build();
        let (mut tool, notes) = Builder::new(&command, &address, lifter).build();
        if lifter.is_over_limit {
            return Err(CurlError::Credentials);
        }
        let is_taken = |name: &str| imported.tools.iter().any(|tool| tool["name"] == name);
        tool["name"] = fresh_id(tool["name"].as_str().unwrap_or_default(), is_taken).into();
        imported.tools.push(tool);
        imported.skipped.extend(command.skipped);
        imported.notes.extend(notes);
        imported.needs_base_url |= origin.is_none();
        for (name, value) in lifter.secrets.iter().skip(known) {
            match value.clone().zip(origin.clone()) {
                Some((value, origin)) => imported.secrets.push(LiftedSecret { name: name.clone(), origin, value }),
                None => imported.notes.push(format!("The secret `{name}` is asked for when the tool is first used.")),
            }
        }
        if imported.title.is_empty() {
            imported.title = address.root.as_ref().and_then(|root| root.host_str()).unwrap_or("cURL command").into();
        }
    }
    imported.notes = indexmap::IndexSet::<String>::from_iter(imported.notes).into_iter().collect();
    Ok(imported)
}
