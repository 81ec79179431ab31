//! What a tab leaves behind in Web Storage, which unlike IndexedDB can still be written while the page closes.

use std::collections::HashMap;

use serde_json::Value;

use super::Save;
use super::web::{self, LAST_INPUT, LAST_OPEN, PARKED, UNSENT_MESSAGES, UNSENT_TASK};

/// The id of the workflow that this tab showed before it was reloaded.
pub fn last_open() -> Option<String> {
    web::tab()?.get_item(LAST_OPEN).ok()?
}

pub fn set_last_open(id: &str) {
    if let Some(storage) = web::tab() {
        _ = storage.set_item(LAST_OPEN, id);
    }
}

/// What this tab has in the chat's message box, by the workflow's id.
pub fn unsent_messages() -> HashMap<String, String> {
    web::read(web::tab(), UNSENT_MESSAGES).unwrap_or_default()
}

pub fn set_unsent_messages(messages: &HashMap<String, String>) {
    web::write(web::tab(), UNSENT_MESSAGES, Some(messages).filter(|all| !all.is_empty()));
}

/// The id of a workflow, and what this tab has in the task box for it.
pub fn unsent_task() -> Option<(String, String)> {
    web::read(web::tab(), UNSENT_TASK)
}

pub fn set_unsent_task(unsent: Option<(String, String)>) {
    web::write(web::tab(), UNSENT_TASK, unsent.as_ref());
}

/// The input of a workflow's latest run.
pub fn last_input(id: &str) -> Option<Value> {
    web::read(web::device(), &format!("{LAST_INPUT}{id}"))
}

/// `None` forgets it.
pub fn set_last_input(id: &str, input: Option<&Value>) {
    web::write(web::device(), &format!("{LAST_INPUT}{id}"), input);
}

/// Leaves a save for the next start to carry out, and says whether there was room for it.
pub fn park(save: &Save) -> bool {
    let text = serde_json::to_string(save).unwrap_or_default();
    web::device().is_some_and(|storage| storage.set_item(&parking_key(save), &text).is_ok())
}

/// Forgets what was parked of this workflow by this writer, unless it is newer than `done`.
pub fn unpark(done: &Save) {
    let (Some(storage), key) = (web::device(), parking_key(done)) else { return };
    if web::read::<Save>(web::device(), &key).is_some_and(|parked| parked.is_superseded_by(&done.record)) {
        _ = storage.remove_item(&key);
    }
}

/// The saves that any tab has parked.
pub fn parked() -> Vec<Save> {
    web::keys_starting(PARKED).iter().filter_map(|key| web::read(web::device(), key)).collect()
}

fn parking_key(save: &Save) -> String {
    format!("{PARKED}{}.{}", save.record.revision.writer, save.record.id)
}
