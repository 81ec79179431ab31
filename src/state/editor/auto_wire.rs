//! Auto-wire: gives the arguments that have no value the sources that the matcher finds for them.

use leptos::prelude::*;
use planwire_document::Edit;
use planwire_value::{Path, schema::some_of};

use super::Editor;
use crate::vocabulary::Tone;

/// Wires the selected steps of what the canvas shows or, with `is_for_all`, every one, as one undo step.
pub fn auto_wire(editor: Editor, is_for_all: bool) {
    let (document, selection) = (editor.document_untracked(), editor.selection.get_untracked());
    let keys = Vec::from_iter(
        document.keyed_steps().map(|(key, _)| &**key).filter(|key| is_for_all || selection.contains(*key)),
    );
    if keys.is_empty() && !is_for_all {
        return editor.notices.show(Tone::Info, "Select a step first.");
    }
    let wirings = planwire_check::wiring::auto_wire(&document, &keys);
    if wirings.is_empty() {
        return editor.notices.show(Tone::Info, "Found nothing to wire: no empty argument has an evident source.");
    }
    let edits = wirings.iter().map(|wiring| Edit::SetValue {
        step: wiring.step.clone(),
        at: Path::arg(&wiring.argument),
        value: Some(wiring.reference.as_str().into()),
    });
    if editor.apply(Edit::Batch { edits: edits.collect() }) {
        let wired = wirings.iter().map(|wiring| {
            format!("`{}.{}` from `{}`", wiring.step, wiring.argument, wiring.reference.trim_start_matches("source: "))
        });
        editor.notices.show(Tone::Success, format!("Wired {}.", some_of(wired)));
    }
}
