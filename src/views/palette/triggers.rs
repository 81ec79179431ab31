//! The palette's triggers: the kinds in a few short rows, or those that a search finds, ready-made ones too.

use leptos::prelude::*;
use planwire_document::Document;

use super::offer::Offer;
use crate::state::{stage::NewTrigger, use_catalog, use_stage};
use crate::ui::{icons::trigger_icon, search};

const MOST_FOUND: usize = 12;

/// `None` if none of them matches, and in the body of a workflow tool, which has no triggers. Tracked.
pub fn section(query: &str, workflow: &Document) -> Option<AnyView> {
    let (stage, is_searching) = (use_stage(), !query.trim().is_empty());
    if stage.editor.open_tool().is_some() {
        return None;
    }
    let all = if is_searching { NewTrigger::all(workflow, use_catalog()) } else { NewTrigger::kinds() };
    let found = search(query, all.iter().map(|new| (new.title.as_str(), new.about.as_str())));
    // A closure is built afresh. A view would be patched, and its button would keep the last trigger's handlers.
    let entry = |new: NewTrigger| {
        move || {
            let (NewTrigger { kind, title, about, .. }, new) = (new.clone(), new.clone());
            let add = move |at| stage.add_trigger(&new, at);
            view! { <li class="palette-entry"><Offer name=title description=about icon=trigger_icon(kind) add /></li> }
                .into_any()
        }
    };
    let entries = Vec::from_iter(found.iter().take(MOST_FOUND).map(|index| entry(all[*index].clone())));
    let more =
        (found.len() > MOST_FOUND).then(|| format!("{} more. Type to narrow the list.", found.len() - MOST_FOUND));
    (!found.is_empty()).then(|| {
        view! {
            <section aria-label="Triggers">
                <div class="palette-heading section-title">"Triggers"</div>
                <ul class="palette-list" class:palette-triggers=!is_searching>{entries}</ul>
                {more.map(|text| view! { <p class="hint palette-more">{text}</p> })}
            </section>
        }
        .into_any()
    })
}
