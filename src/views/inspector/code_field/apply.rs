//! Takes the code that is typed in a field into the workflow.

use planwire_document::Document;
use planwire_document::address::{Address, Control, Owner};
use planwire_program::merge::{Side, merge};
use planwire_program::{Fault, argument_text};
use planwire_value::Path;

use super::revise::{expression_at, replacing, revised, stays_in_place};
use crate::state::editor::{Places, Spot, Typed};
use crate::state::{Editor, use_catalog};
use crate::views::code::refused;

/// The mode of an argument's field in which it is Python.
const EXPRESSION: &str = "expression";

pub fn code_in(document: &Document, key: &str, argument: Option<&Path>) -> Option<String> {
    match argument {
        Some(at) => argument_text(document, key, at),
        None => document.step(key).map(|step| step.code().to_owned()),
    }
}

/// Gives the code that the workflow now has, if it does. While the typing goes on, only what stays in the field is applied.
fn apply(editor: Editor, typed: &Typed, is_done: bool) -> Result<Option<String>, Vec<Fault>> {
    let Address { owner: Owner::Step(key), at, .. } = &typed.address else { return Ok(None) };
    let (document, argument) = (editor.document_untracked(), Some(at).filter(|at| !at.is_empty()));
    if typed.text.trim().is_empty() && !is_done {
        return Ok(None);
    }
    if let Some(at) = argument.filter(|_| typed.text.trim().is_empty()) {
        let removal = replacing(&document, key.clone(), at.clone(), None);
        return editor.try_apply(removal, Some("inspector")).map(|()| Some(String::new())).map_err(|it| refused(&it));
    }
    // A rename may have changed the code while this was broken.
    let text = match typed.base_text().zip(code_in(&document, key, argument)).filter(|(base, now)| base != now) {
        Some((base, now)) if !base.is_empty() => {
            merge(base, &typed.text, &now).map_err(|it| refused(&it))?.text(Side::Typed).trim_end().to_owned()
        }
        _ => typed.text.clone(),
    };
    let wide = use_catalog().widened_for(&document, &text);
    let reading = revised(&wide, key, argument, &text)?;
    if !is_done && !stays_in_place(&document, &reading, key, argument, &text) {
        return Ok(None);
    }
    let applied = editor.apply_reading(&reading, &wide, &mut Places::default(), Some("inspector"));
    if applied.map_err(|it| refused(&it))? && !typed.is_own {
        editor.distrust();
    }
    Ok(Some(text))
}

/// As [`apply`], and the record goes or is given the reason.
pub fn settle(editor: Editor, typed: Typed, is_done: bool) -> Result<Option<String>, Vec<Fault>> {
    let outcome = apply(editor, &typed, is_done);
    match &outcome {
        Ok(None) => editor.unapplied.put(Typed { reason: None, ..typed }),
        Ok(Some(_)) => editor.unapplied.remove(&typed.name),
        Err(faults) => {
            let reason = faults.first().map(|fault| format!("Not applied. {}", fault.message));
            editor.unapplied.put(Typed { reason, ..typed });
        }
    }
    outcome
}

/// Empties an argument that is an expression. Its code comes back when the field is next turned into one.
pub fn take_out(editor: Editor, key: String, at: Path) {
    let (document, spot) =
        (editor.document_untracked(), editor.step_spot(key.clone().into(), at.clone()).of(Control::Code));
    let is_computed = expression_at(&document, &key, &at).is_some();
    let computed = || code_in(&document, &key, Some(&at)).filter(|_| is_computed);
    if let Some(code) = spot.typed_untracked().map(|typed| typed.text).or_else(computed) {
        spot.set_aside(EXPRESSION, &code.into());
    }
    spot.clear();
    if is_computed {
        editor.apply(replacing(&document, key, at, None));
    }
}

pub fn take_back(spot: Spot) {
    if let Some(serde_json::Value::String(code)) = spot.take_back(EXPRESSION) {
        // It may have been read from storage.
        spot.unapplied.put(Typed { is_own: false, ..spot.with_text(code, &String::new) });
    }
}
