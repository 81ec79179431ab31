//! Looks among the saved workflows for one that answers a task already.

use planwire_document::Document;
use planwire_import::load::load;
use planwire_plan::{Plan, reuse};

use crate::storage::workflows;

/// The newest such workflow's title, and its plan. Nobody has named it, so it has to show that it is unedited. One
/// from outside counts only once it has been reviewed. The open one never does, since what is stored of it may have
/// been undone. Storage that cannot be read has none.
pub async fn find(task: &str, catalog: &Document, open_id: &str) -> Option<(String, Plan)> {
    // Most are ruled out without being parsed.
    let word = task.split(|character: char| !character.is_ascii_alphanumeric()).max_by_key(|word| word.len())?;
    for record in workflows::list().await.ok()? {
        if record.trusted
            && record.id != open_id
            && let Ok(Some((record, text))) = workflows::read(&record.id).await
            && record.trusted
            && text.contains(word)
            && let Ok(saved) = load(text.as_bytes(), None)
            && saved.is_as_planned()
            && (!saved.is_checked_on_demand() || planwire_on_demand::fetch().await.is_ok())
            && let Some(plan) = reuse(&saved, task, catalog)
        {
            return Some((record.title, plan));
        }
    }
    None
}
