//! Tells a proposed change to a step with Python by its lines, since its keys would mean nothing to the reader.

use indexmap::IndexSet;
use planwire_builtin::Construct;
use planwire_document::Document;
use planwire_plan::{ChangeKind, Revision, StepChange};
use planwire_program::{Detail, Written, write};

#[derive(Clone)]
pub struct Told {
    pub change: StepChange,
    /// Whether the details are lines of Python, each after `+` or `−`.
    pub is_code: bool,
    /// What the settings in such lines mean.
    pub meaning: Vec<String>,
}

/// A document with its text.
struct Side<'a>(&'a Document, Written);

impl Side<'_> {
    fn has_python_at(&self, key: &str) -> bool {
        let is_python = |id: &str| self.0.step(id).is_some_and(|step| step.uses_python() || step.has("inside"));
        is_python(key) || self.0.step(key).is_some_and(|step| step.dependencies().any(is_python))
    }

    /// The step whose line has this one: an expression stands in the call that reads it.
    fn holder_of(&self, key: &str) -> Option<&str> {
        self.0.step(key).filter(|step| step.is(Construct::Value))?;
        let mut steps = self.0.keyed_steps();
        steps.find(|(_, step)| step.references().any(|(_, wire)| wire.step == key)).map(|(key, _)| key.as_ref())
    }

    fn lines_of(&self, key: &str) -> Vec<&str> {
        let Written { text, lines } = &self.1;
        let index = self.0.step_index(key).filter(|index| !self.0.steps()[*index].is(Construct::EndFor));
        let Some(&first) = index.and_then(|index| lines.get(index)) else { return Vec::new() };
        let count = lines.iter().filter(|line| **line > first).min().map_or(usize::MAX, |next| next - first);
        let is_code = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
        text.lines().skip(first.saturating_sub(1)).take(count).filter(is_code).collect()
    }
}

pub fn told(before: &Document, revision: &Revision) -> Vec<Told> {
    let in_words = revision.in_words(before);
    let plain = |change: &StepChange| Told { change: change.clone(), is_code: false, meaning: Vec::new() };
    if !before.uses_python() && !revision.document.uses_python() {
        return in_words.iter().map(plain).collect();
    }
    let [old, new] = [before, &revision.document].map(|document| Side(document, write(document, Detail::Exact)));
    let keys = in_words.iter().map(|it| new.holder_of(&it.step).or(old.holder_of(&it.step)).unwrap_or(&it.step));
    let tell = |key: &str| {
        if !old.has_python_at(key) && !new.has_python_at(key) {
            return in_words.iter().find(|change| change.step == key).map(plain);
        }
        let (was, is) = (old.lines_of(key), new.lines_of(key));
        let kind = match (was.is_empty(), is.is_empty()) {
            _ if was == is => return None,
            (true, _) => ChangeKind::Added,
            (_, true) => ChangeKind::Removed,
            _ => ChangeKind::Changed,
        };
        let details = was.iter().map(|line| format!("− {line}")).chain(is.iter().map(|line| format!("+ {line}")));
        let change = StepChange { step: key.to_owned(), kind, details: details.collect() };
        Some(Told { change, is_code: true, meaning: revision.settings_in_words(before, key) })
    };
    let by_lines = Vec::from_iter(IndexSet::<&str>::from_iter(keys).into_iter().filter_map(tell));
    // Lines that have only changed places read the same.
    if by_lines.is_empty() { in_words.iter().map(plain).collect() } else { by_lines }
}
