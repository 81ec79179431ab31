//! A secret's value that was also typed as plain text, into an argument, an input or a chat.

use planwire_connect::http::HIDDEN;
use planwire_language::json::read_stored;
use serde_json::Value;

use super::LibraryFile;

/// A shorter value, such as `demo`, occurs by chance.
const SHORTEST: usize = 8;

pub struct Exposure {
    /// Which of the values.
    pub value: usize,
    /// Which workflow has it. `None` for the catalog and the settings.
    pub workflow: Option<usize>,
}

impl LibraryFile {
    /// Hides each of `values` wherever a text holds it, and says where that was.
    pub fn mask(&mut self, values: &[&str]) -> Vec<Exposure> {
        let mut found = Vec::new();
        for (value, secret) in values.iter().enumerate().filter(|(_, secret)| secret.len() >= SHORTEST) {
            // A journal holds its workflow as text, so there it is escaped twice.
            let spellings = [escaped(&escaped(secret)), escaped(secret), (*secret).to_owned()];
            let mask_all =
                |texts: Vec<&mut String>| texts.into_iter().fold(false, |any, it| mask(it, &spellings) | any);
            for (index, workflow) in self.workflows.iter_mut().enumerate() {
                let mut is_exposed = mask_all(workflow.texts_mut());
                let summaries = workflow.runs.iter_mut().map(|run| &mut run.summary);
                for label in summaries.chain(workflow.kept.iter_mut().map(|kept| &mut kept.name)) {
                    is_exposed |= mask_within(label, &spellings);
                }
                found.extend(is_exposed.then_some(Exposure { value, workflow: Some(index) }));
            }
            let mut rest =
                Vec::from_iter(self.catalog.iter_mut().chain(self.settings.iter_mut().map(|it| &mut it.text)));
            rest.extend(self.model.as_mut().map(|model| &mut model.settings.url));
            found.extend(mask_all(rest).then_some(Exposure { value, workflow: None }));
        }
        found
    }
}

fn escaped(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// JSON stays JSON, with the keys that it had.
fn mask(text: &mut String, spellings: &[String]) -> bool {
    if !spellings.iter().any(|spelling| text.contains(spelling)) {
        return false;
    }
    match read_stored::<Value>(text).ok().filter(|json| !json.is_number()) {
        Some(mut json) => mask_within(&mut json, spellings).then(|| *text = json.to_string()).is_some(),
        None => {
            *text = spellings.iter().fold(text.clone(), |text, spelling| text.replace(spelling, HIDDEN));
            true
        }
    }
}

fn mask_within(json: &mut Value, spellings: &[String]) -> bool {
    let each = |any, part: &mut Value| mask_within(part, spellings) | any;
    match json {
        Value::String(text) => mask(text, spellings),
        Value::Array(items) => items.iter_mut().fold(false, each),
        Value::Object(fields) => fields.values_mut().fold(false, each),
        Value::Number(number) if spellings.contains(&number.to_string()) => {
            *json = HIDDEN.into();
            true
        }
        _ => false,
    }
}
