//! Notes on the keywords of schemas that cannot be used as they are written.

use indexmap::IndexSet;
use planwire_value::schema::excerpt;
use serde_json::Value;

/// A generator's slip comes again in every schema, and would bury the other notes.
const MOST_TOLD: usize = 20;

#[derive(Default)]
pub(super) struct Oddities {
    notes: IndexSet<String>,
    /// Grows whenever a schema comes to allow more than it was written to.
    pub count: usize,
}

impl Oddities {
    /// `owner` names the definition or the argument that the keyword is in.
    pub fn keyword(&mut self, owner: &str, keyword: &str, value: &Value) {
        self.add(format!("`{keyword}` in `{owner}` is ignored, since {} is not valid there.", excerpt(value)));
    }

    pub fn pattern(&mut self, owner: &str, pattern: &str) {
        if regex_syntax::ast::parse::Parser::new().parse(pattern).is_err() {
            // The validator passes over it, so it can stay for whoever reads the schema.
            let pattern = excerpt(&pattern.into());
            self.notes.insert(format!("The `pattern` {pattern} in `{owner}` cannot be compiled, and is not checked."));
        }
    }

    pub fn add(&mut self, note: String) {
        self.count += 1;
        self.notes.insert(note);
    }

    pub fn into_notes(self) -> impl Iterator<Item = String> {
        let more = self.notes.len().saturating_sub(MOST_TOLD);
        let rest = (more > 0).then(|| format!("{more} more keywords of schemas are not checked, for such reasons."));
        self.notes.into_iter().take(MOST_TOLD).chain(rest)
    }
}
