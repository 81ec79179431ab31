//! Rule: each step has an id of its own, which references can spell.

use std::collections::HashMap;

use planwire_document::{Edit, INPUT_ID, OUTPUT_ID, RESERVED_IDS};
use planwire_language::is_valid_id;
use planwire_value::Path;

use super::report::{Report, error, fix, remove_step};
use crate::Code;

pub(super) fn check(report: &mut Report<'_>) {
    let document = report.document;
    let mut fresh_ids: HashMap<&str, String> = HashMap::new();
    for (key, step) in document.keyed_steps() {
        let id = step.id();
        let is_shared = key.as_ref() != id;
        if is_shared {
            report.shared_ids.insert(id);
        }
        let rename_to =
            |id: &str| fix(format!("Rename to `{id}`"), Edit::RenameStep { step: key.to_string(), id: id.to_owned() });
        let mut rename = |from| rename_to(fresh_ids.entry(from).or_insert_with(|| document.fresh_id(from)));
        let (code, message, fix) = if step.name() == INPUT_ID {
            let message =
                format!("`{INPUT_ID}` is the run's input, not a step. Steps read it as `source: {INPUT_ID}.output`.");
            (Code::ReservedId, message, remove_step(key))
        } else if step.is_output() && key.as_ref() != OUTPUT_ID && document.step(OUTPUT_ID).is_some() {
            (
                Code::DuplicateId,
                format!("There is more than one `{OUTPUT_ID}` step. Put all of the result in one."),
                remove_step(key),
            )
        } else if step.is_output() && id != OUTPUT_ID {
            (
                Code::InvalidId,
                format!("The `{OUTPUT_ID}` step cannot have another id, but has `{id}`."),
                rename_to(OUTPUT_ID),
            )
        } else if is_shared && RESERVED_IDS.contains(&id) {
            (
                Code::ReservedId,
                format!("The id `{id}` is reserved. Give this call of `{}` another.", step.name()),
                rename(step.name()),
            )
        } else if !is_valid_id(id) {
            let message =
                format!("`{id}` cannot be an id. Use letters, digits, `_` and `-`, and start with a letter or `_`.");
            (Code::InvalidId, message, rename(id))
        } else if is_shared && !step.name().is_empty() {
            (Code::DuplicateId, format!("More than one step has the id `{id}`. Give each its own `id`."), rename(id))
        } else {
            continue;
        };
        report.add(error(code, message).at(key, &Path::key("id")).fixes([fix]));
    }
}
