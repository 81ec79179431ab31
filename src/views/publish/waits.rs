//! The steps at which a run on the server stops for a person.

use leptos::prelude::*;
use planwire_builtin::Work;
use planwire_check::review::Targets;
use planwire_document::Document;

use crate::ui::{Icon, Prose, icons};

/// `None` if there are none. Those in bodies count, and so do an agent's tools.
pub(super) fn waits_view(document: &Document, targets: &Targets) -> Option<AnyView> {
    let mut rows = Vec::new();
    for (id, step) in &targets.steps {
        let approval = (step.keys().approve == Some(true)).then_some((icons::LuUserCheck, "your approval"));
        let question = match document.tool(step.name()).and_then(|tool| tool.work()) {
            Some(Work::Ask) => Some((icons::LuHand, "your answer")),
            Some(Work::PickFile) => Some((icons::LuHand, "a file")),
            _ => None,
        };
        for (icon, need) in approval.into_iter().chain(question) {
            let text = format!("`{id}` waits for {need}.");
            rows.push(view! { <li class="row"><Icon icon /><span class="grow"><Prose text /></span></li> });
        }
    }
    (!rows.is_empty()).then(|| {
        view! {
            <h3 class="section-title">"What waits in the inbox"</h3>
            <ul class="secret-list" aria-label="What waits in the inbox">{rows}</ul>
        }
        .into_any()
    })
}
