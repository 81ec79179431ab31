//! Importing cURL commands: their values are listed, and the user says which are secrets.

use planwire_document::{Document, catalog::name_apart};
use planwire_import::{CommandValue, HeldSecret, Imported, Marks, Options, ValuePlace, import_commands};
use planwire_value::text::shortened;

use crate::terminal::{Failure, note};

const LONGEST_SHOWN: usize = 200;

#[derive(clap::Args)]
pub struct Marking {
    /// Makes a value of a cURL command a secret, by the label that it is listed under, such as query.code or path.2
    #[arg(long, value_name = "LABEL")]
    mark: Vec<String>,
    /// Keeps a value of a cURL command in the tool, though it looks like a key
    #[arg(long, value_name = "LABEL")]
    unmark: Vec<String>,
}

impl Marking {
    pub fn is_given(&self) -> bool {
        !self.mark.is_empty() || !self.unmark.is_empty()
    }

    /// `None` unless `text` is cURL. Its tools and secrets take no name that `catalog` uses for another.
    pub fn import(
        &self,
        text: &str,
        options: &Options,
        catalog: Option<&Document>,
    ) -> Result<Option<Imported>, Failure> {
        // A secret's value is read from the variable of its name, whatever its origin.
        let held = catalog.into_iter().flat_map(HeldSecret::named_in).map(|held| HeldSecret { origin: None, ..held });
        let held = Vec::from_iter(held);
        let import = |marks: &Marks| import_commands(text, options, marks, &held).transpose().map_err(Failure::failed);
        let Some(mut found) = import(&Marks::default())? else { return Ok(None) };
        if self.is_given() {
            found = import(&self.marks(&found.1)?)?.unwrap_or(found);
        }
        let (mut imported, values) = found;
        let kept = catalog.into_iter().flat_map(Document::tools).map(|tool| (tool.name(), tool.json()));
        name_apart(&mut imported.tools, &Vec::from_iter(kept));
        list(&values);
        Ok(Some(imported))
    }

    fn marks(&self, values: &[CommandValue]) -> Result<Marks, Failure> {
        let mut spots = Vec::new();
        for (labels, is_secret) in [(&self.mark, true), (&self.unmark, false)] {
            for label in labels {
                let before = spots.len();
                let named = values.iter().filter(|value| value.spot.label() == *label);
                spots.extend(named.map(|value| (value.spot.clone(), is_secret)));
                if spots.len() == before {
                    return Err(Failure::usage(format!(
                        "The command has no value `{label}`. Import it without --mark and --unmark to list the labels."
                    )));
                }
            }
        }
        Ok(Marks { spots, texts: Vec::new() })
    }
}

fn list(values: &[CommandValue]) {
    if !values.is_empty() {
        note("The command's values. --mark LABEL makes one a secret, and --unmark LABEL keeps it in the tool:");
    }
    for CommandValue { spot, secrets, is_partly_saved } in values {
        let fate = match spot.place {
            ValuePlace::Cookie => "left out".to_owned(),
            _ if secrets.is_empty() => format!("saved as {:?}", shortened(&spot.value, LONGEST_SHOWN, "…")),
            _ if *is_partly_saved => format!("saved, but for the secret {}", secrets.join(", ")),
            _ => format!("secret {}", secrets.join(", ")),
        };
        note(&format!("  {}: {fate}", spot.label()));
    }
}
