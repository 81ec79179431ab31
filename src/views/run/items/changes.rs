//! The arguments of a call that were not sent as they were proposed, and why.

use leptos::prelude::*;
use planwire_run::{Change, debug::Notes};
use planwire_value::text::start_of;
use serde_json::Value;

use crate::ui::{Icon, icons};

const LONGEST_VALUE: usize = 240;

pub fn changes_view(notes: &Notes, path: &str) -> Option<AnyView> {
    let quoted = |value: &Value| start_of(&value.to_string(), LONGEST_VALUE);
    let row = |is_edit: bool, Change { name, proposed, sent }: &Change| {
        let (class, icon, word, before) = match is_edit {
            true => ("tag warning", icons::LuPencil, "edited", "in place of"),
            false => ("tag", icons::LuPin, "fixed", "though the model asked for"),
        };
        let now = sent.as_ref().map_or_else(|| "left out".to_owned(), quoted);
        let before = proposed.as_ref().map(|proposed| format!(", {before} {}", quoted(proposed)));
        view! {
            <li>
                <span class=class><Icon icon />{word}</span>" "
                <span class="mono">{format!("{name}: {now}")}</span><span class="muted">{before}</span>
            </li>
        }
    };
    let fixed = notes.fixed(path).iter().map(|change| row(false, change));
    let rows = Vec::from_iter(fixed.chain(notes.edits(path).iter().map(|change| row(true, change))));
    (!rows.is_empty()).then(|| view! { <ul class="call-changes" aria-label="Changes">{rows}</ul> }.into_any())
}
