//! Deleting steps as a person does. All that names them stays as it is, so the checker marks it and a paste heals it.

use std::collections::HashSet;

use indexmap::IndexSet;
use planwire_value::Path;
use serde_json::{Value, json};

use crate::edit::EditError;
use crate::keys::{Parsed, keys};
use crate::{DELETED_KEY, Document, Edit, OUTPUT_ID, Step, cases, step_path};

/// How far back from a deleted step its order and its guards are looked for, which keeps a large delete linear.
const MOST_LOOKED_BACK: usize = 500;

keys! {
    Open,
    /// What a deleted step passed on to those that name it, beside its output.
    #[derive(Default)]
    pub struct Deleted {
        /// The nearest steps before it that write, ask, wait or end the run.
        after: Option<Vec<String>>,
        /// Whether a condition could skip it, and its readers with it.
        guarded: Option<bool>,
    }
}

impl Deleted {
    pub fn of(document: &Document, id: &str) -> Parsed<Self> {
        Parsed::of(document.field(DELETED_KEY).map_or(&Value::Null, |all| &all[id]))
    }
}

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
    let named: HashSet<&str> =
        document.steps().iter().filter(|it| after.step(it.id()).is_some()).flat_map(|it| it.dependencies()).collect();
    let gone = document.steps().iter().map(|step| step.id()).filter(|id| after.step(id).is_none() && *id != OUTPUT_ID);
    let record = |id| (id, if named.contains(id) { passed_on(document, &after, id) } else { json!({}) });
    edits.push(listing(document.deleted_ids().into_iter().chain(gone).map(record).collect()));
    Edit::Batch { edits }
}

/// The [`Deleted`] of a step that `after` lacks, be it one of `before` or one that was deleted earlier.
fn passed_on(before: &Document, after: &Document, id: &str) -> Value {
    let (mut waited, mut is_guarded) = (IndexSet::new(), false);
    // Each with whether it is read all the way, as only a reader is skipped with its source.
    let mut met = IndexSet::from([(id.to_owned(), true)]);
    let mut next = 0;
    while let Some((id, is_read)) = met.get_index(next).filter(|_| next < MOST_LOOKED_BACK).cloned() {
        next += 1;
        let Some(index) = before.step_index(&id) else {
            let earlier = Deleted::of(before, &id);
            is_guarded |= is_read && earlier.guarded == Some(true);
            met.extend(earlier.after.iter().flatten().map(|id| (id.clone(), false)));
            continue;
        };
        let step = &before.steps()[index];
        is_guarded |= is_read && (step.has("when") || step.has("unless"));
        let is_waited = after.step(&id).is_some() && before.keeps_its_place(index);
        if is_waited {
            waited.insert(id);
        } else {
            met.extend(step.after().map(|id| (id.to_owned(), false)));
        }
        met.extend(step.references().filter(|_| is_read || !is_waited).map(|(_, wire)| (wire.step.clone(), is_read)));
    }
    let waited = (!waited.is_empty()).then(|| ("after", Value::from_iter(waited)));
    waited.into_iter().chain(is_guarded.then(|| ("guarded", true.into()))).collect()
}

fn listing(records: Vec<(&str, Value)>) -> Edit {
    Edit::SetField { key: DELETED_KEY.to_owned(), value: (!records.is_empty()).then(|| records.into_iter().collect()) }
}

/// Keeps the lists of deleted steps to those that something still names.
pub fn forget_unnamed(before: &Document, document: &mut Document) -> Result<(), EditError> {
    let mut edits = Vec::from_iter(relisting(document, None, document));
    let has_same_users =
        std::ptr::eq(before.tools(), document.tools()) && before.field(cases::KEY) == document.field(cases::KEY);
    for tool in
        document.tools().iter().filter(|tool| !has_same_users && tool.json()["workflow"][DELETED_KEY].is_object())
    {
        let edit = document.body_of(tool).and_then(|body| relisting(document, Some(tool.name()), &body));
        edits.extend(edit.map(|edit| Edit::Inside { tool: tool.name().to_owned(), edit: Box::new(edit) }));
    }
    if edits.is_empty() { Ok(()) } else { document.apply(&Edit::Batch { edits }) }
}

/// `part` is the body of the tool named `body`, or else the `whole` document.
fn relisting(whole: &Document, body: Option<&str>, part: &Document) -> Option<Edit> {
    let listed = part.field(DELETED_KEY)?.as_object()?;
    let mut named: HashSet<&str> = part.steps().iter().map(AsRef::as_ref).flat_map(Step::dependencies).collect();
    for case in cases::all(whole) {
        let paths = case.answers().into_iter().flat_map(|answers| answers.keys());
        named.extend(
            paths.flat_map(|path| step_path::hops(whole, path)).filter(|hop| hop.body == body).map(|hop| hop.id),
        );
        named.extend(case.expected_steps(whole).filter(|_| body.is_none()));
    }
    let kept = listed.iter().filter(|(id, _)| part.step(id).is_none() && named.contains(id.as_str()));
    let kept = Vec::from_iter(kept.map(|(id, record)| (id.as_str(), record.clone())));
    (kept.len() < listed.len()).then(|| listing(kept))
}
