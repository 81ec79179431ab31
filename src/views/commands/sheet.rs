//! The sheet that lists every shortcut and gesture.

use leptos::prelude::*;

use super::{GROUPS, keys::written};
use crate::ui::Dialog;

/// What the browser or the pointer delivers, rather than the table of commands.
const GESTURES: [(&str, &str); 12] = [
    ("Copy, cut and paste", "Mod+C, X, V"),
    ("Move the selection, or pan", "Arrows"),
    ("Add to the selection", "Shift+click"),
    ("Select with a box", "Shift+drag"),
    ("Move without snapping", "Alt+drag"),
    ("Pan", "Drag or scroll"),
    ("Zoom", "Pinch or Mod+scroll"),
    ("Add a step here", "Double-click"),
    ("Commit a field", "Enter"),
    ("Start a new line in it", "Shift+Enter"),
    ("Cancel the typing of a name", "Escape"),
    ("Cancel a drag, or leave a panel", "Escape"),
];

#[component]
pub fn ShortcutSheet(#[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let group = |title: &'static str, rows: Vec<(&'static str, String)>| {
        let rows = rows.into_iter().map(|(what, keys)| view! { <div><dt>{what}</dt><dd><kbd>{keys}</kbd></dd></div> });
        view! { <section><h3 class="section-title">{title}</h3><dl>{rows.collect_view()}</dl></section> }
    };
    let commands = GROUPS.map(|(title, commands)| {
        group(title, commands.iter().filter_map(|command| Some((command.title, command.shortcut()?))).collect())
    });
    let gestures = group("Pointer and more", GESTURES.map(|(what, keys)| (what, written(keys))).to_vec());
    view! {
        <Dialog title="Keyboard shortcuts" on_close wide=true>
            <div class="shortcuts" tabindex="0">{commands}{gestures}</div>
        </Dialog>
    }
}
