//! What becomes of the comments of steps that are removed.

use planwire_builtin::Construct;

use crate::wording::{self, END, Wording, Wordings};
use crate::{Document, Step};

/// The wordings of `document` once the steps that `goes` picks by key are removed. Their comments go above the next line,
/// since one may be about more than that step, or be a step that was commented out. `None` if they have no wording.
pub(super) fn wordings_without(document: &Document, goes: impl Fn(&str) -> bool) -> Option<Wordings> {
    let mut wordings = wording::read(document.field(wording::KEY));
    document.keyed_steps().find(|(key, _)| goes(key) && wordings.contains_key(&***key))?;
    let has_line = |step: &Step| !step.is(Construct::Value) && !step.is(Construct::EndFor);
    let lines = document.keyed_steps().filter(|(key, step)| goes(key) || has_line(step));
    let mut loose = Vec::new();
    for key in lines.map(|(key, _)| &**key).chain([END]) {
        if goes(key) {
            let Wording { above, beside, .. } = wordings.remove(key).unwrap_or_default();
            let has_words = above.iter().any(|row| !row.is_empty());
            loose.extend(above.into_iter().filter(|_| has_words).chain(beside));
        } else if !loose.is_empty() {
            wordings.entry(key.to_owned()).or_default().above.splice(..0, loose.drain(..));
        }
    }
    Some(wordings)
}
