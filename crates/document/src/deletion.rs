//! Deleting steps as a person does. All that names them stays as it is, so the checker marks it and a paste heals it.

use std::collections::HashSet;

use planwire_value::Path;
use serde_json::Value;

use crate::edit::EditError;
use crate::{DELETED_KEY, Document, Edit, OUTPUT_ID, Step, cases, step_path};

/// The edit that deletes these steps, with those that are nothing without them.
pub fn deleting(document: &Document, keys: Vec<String>) -> Edit {
    let going = document.going_with(&keys);
    let removal = Edit::RemoveSteps { steps: keys };
    let mut after = document.clone();
    if after.apply(&removal).is_err() {
        return removal;
    }
    let mut edits = vec![removal];
    let staying = document.keyed_steps().filter(|(key, _)| !going.contains(*key));
    for ((_, step), (key, unwired)) in staying.zip(after.keyed_steps()) {
        let written = step.json().as_object().into_iter().flatten().filter(|_| step != unwired);
        edits.extend(written.filter(|(name, value)| unwired.json()[name] != **value).map(|(name, value)| {
            Edit::SetValue { step: key.to_string(), at: Path::key(name), value: Some(value.clone()) }
        }));
    }
    let gone = document.steps().iter().map(|step| step.id()).filter(|id| after.step(id).is_none() && *id != OUTPUT_ID);
    edits.push(listing(document.deleted_ids().into_iter().chain(gone).collect()));
    Edit::Batch { edits }
}

fn listing(ids: Vec<&str>) -> Edit {
    Edit::SetField { key: DELETED_KEY.to_owned(), value: (!ids.is_empty()).then(|| ids.into()) }
}

/// Keeps the lists of deleted steps to those that something still names.
pub fn forget_unnamed(before: &Document, document: &mut Document) -> Result<(), EditError> {
    let mut edits = Vec::from_iter(relisting(document, None, document));
    let has_same_users =
        std::ptr::eq(before.tools(), document.tools()) && before.field(cases::KEY) == document.field(cases::KEY);
    for tool in
        document.tools().iter().filter(|tool| !has_same_users && tool.json()["workflow"][DELETED_KEY].is_array())
    {
        let edit = document.body_of(tool).and_then(|body| relisting(document, Some(tool.name()), &body));
        edits.extend(edit.map(|edit| Edit::Inside { tool: tool.name().to_owned(), edit: Box::new(edit) }));
    }
    if edits.is_empty() { Ok(()) } else { document.apply(&Edit::Batch { edits }) }
}

/// `part` is the body of the tool named `body`, or else the `whole` document.
fn relisting(whole: &Document, body: Option<&str>, part: &Document) -> Option<Edit> {
    let listed = part.field(DELETED_KEY)?.as_array()?;
    let mut named: HashSet<&str> = part.steps().iter().map(AsRef::as_ref).flat_map(Step::dependencies).collect();
    for case in cases::all(whole) {
        let paths = case.answers().into_iter().flat_map(|answers| answers.keys());
        named.extend(
            paths.flat_map(|path| step_path::hops(whole, path)).filter(|hop| hop.body == body).map(|hop| hop.id),
        );
        named.extend(case.expected_steps(whole).filter(|_| body.is_none()));
    }
    let kept = Vec::from_iter(part.deleted_ids().into_iter().filter(|id| named.contains(id)));
    (kept.len() < listed.iter().filter_map(Value::as_str).count()).then(|| listing(kept))
}
