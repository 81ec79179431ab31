//! Switching a step between modes whose arguments exclude each other, without losing what the old mode held.

use planwire_document::Edit;
use planwire_value::Path;
use serde_json::Value;

use crate::state::Editor;

/// The arguments that a choice in the form decides.
pub struct Modes {
    pub editor: Editor,
    pub step: String,
    /// The first names the choice.
    pub keys: &'static [&'static str],
}

impl Modes {
    /// Sets the arguments of mode `from` aside. The edit gives the step those that it last had in mode `to`, or else `fresh`.
    pub fn switching(&self, from: &str, to: &str, fresh: Value) -> Edit {
        let Self { editor, step, keys } = self;
        let spot = editor.step_spot(step.clone().into(), Path::arg(keys[0]));
        let args = editor.document_untracked().step(step).map(|it| it.args().clone()).unwrap_or_default();
        spot.set_aside(from, &keys.iter().filter_map(|key| Some((*key, args.get(key)?.clone()))).collect());
        let wanted = spot.take_back(to).unwrap_or(fresh);
        let set =
            |key: &&str| Edit::SetValue { step: step.clone(), at: Path::arg(key), value: wanted.get(key).cloned() };
        Edit::Batch { edits: keys.iter().map(set).collect() }
    }
}
