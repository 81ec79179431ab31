//! Rule: a field that a built-in step names is one that its list's elements have. Also the fix that adds `to_number`.

use planwire_builtin::Stray;
use planwire_document::{Document, Edit, ITEM_ID};
use planwire_language::Reference;
use planwire_value::Path;
use planwire_value::schema::{Kind, shape::Shape};
use serde_json::json;

use super::report::{Report, did_you_mean, error, fix, names, set_value};
use crate::{Code, Fix, wire_type::place};

pub(super) fn check(report: &mut Report<'_>, key: &str) {
    let strays = report.document.inferred(key).into_iter().flat_map(|inferred| &inferred.strays);
    for Stray { at, name, list, phrase, fields } in strays {
        let known = || fields.iter().map(String::as_str);
        let guess = report.suggester.closest(name, known());
        let advice = match guess {
            Some(_) => did_you_mean(guess),
            None if fields.is_empty() => format!(" Each is {phrase}."),
            None if !report.suggester.may_list(known()) => String::new(),
            None => format!(" They have {}.", names(known())),
        };
        let message =
            format!("{} is `{name}`, but the elements of `{list}` have no such field.{advice}", place(key, at));
        let mend = guess.map(|guess| fix(format!("Use `{guess}`"), set_value(key, at, Some(guess.into()))));
        report.add(error(Code::UnknownField, message).at(key, at).fixes(mend));
    }
}

/// For text wired into a number: a `to_number` step in between.
pub(super) fn convert(
    document: &Document,
    (key, at): (&str, &Path),
    wire: &Reference,
    given: &[Shape<'_>],
    wanted: &[Shape<'_>],
) -> Option<Fix> {
    let has = |shapes: &[Shape<'_>], kind| shapes.iter().any(|shape| shape.kind == Some(kind));
    let is_due = has(given, Kind::String) && (has(wanted, Kind::Number) || has(wanted, Kind::Integer));
    // A loop's element cannot be read from another step.
    if !is_due || wire.step == ITEM_ID || at.within_args().is_none() || !document.tool("to_number")?.is_builtin() {
        return None;
    }
    // Named after its reader, so that the fixes for many steps need no search for a free id.
    let id = document.fresh_id(&format!("{key}_{}", at.label()));
    let mut step = json!({"id": id, "name": "to_number", "args": {"text": wire.source()}});
    if !has(wanted, Kind::Number) {
        step["args"]["whole"] = true.into();
    }
    let to = Reference::output(&id, Path::default());
    let rewire = Edit::Retarget { from: wire.clone(), step: key.to_owned(), at: at.clone(), to };
    Some(fix("Convert it with `to_number`", Edit::Batch { edits: vec![Edit::AddSteps { steps: vec![step] }, rewire] }))
}
