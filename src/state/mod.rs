//! The page's signals, and the actions that change them. Nothing here draws.

mod appearance;
pub mod catalog;
pub mod chats;
pub mod connection;
mod consent;
pub mod editor;
mod knowledge;
pub mod learning;
pub mod library;
pub mod notices;
mod picking;
pub mod planning;
pub mod runs;
pub mod secrets;
pub mod stage;
mod suite;
pub mod trace;

use leptos::prelude::*;

pub use self::{
    appearance::{Appearance, use_appearance},
    catalog::{Catalog, use_catalog},
    connection::Connection,
    consent::Consent,
    editor::{Editor, Look, Panel, Selection, use_editor, use_shown},
    knowledge::{Knowledge, Shelf, use_knowledge},
    learning::Learning,
    library::{Library, use_library},
    notices::Notices,
    picking::{Choice, Picking},
    planning::Planning,
    runs::{Runs, use_runs},
    secrets::{SecretStore, use_secrets},
    stage::{Stage, use_stage},
    suite::Suite,
};
use crate::browser::has_room_for_panels;

/// Sets up all that the page keeps while it is open. Each part finds those before it in the context, and effects first
/// run in this order.
pub fn provide() -> Editor {
    let editor = Editor::new(has_room_for_panels());
    provide_context(editor);
    provide_context(Appearance::restore());
    provide_context(SecretStore::restore());
    provide_context(Stage::new(editor.shown()));
    connection::provide();
    provide_context(Runs::new(editor));
    // A small screen has room for the dock's panel or the inspector, not both.
    Effect::new(move || {
        if editor.panel.get().is_some() && !has_room_for_panels() {
            editor.shows_inspector.set(false);
        }
    });
    Effect::new(move || {
        if editor.shows_inspector.get() && !has_room_for_panels() {
            editor.panel.set(None);
        }
    });
    catalog::provide();
    provide_context(Suite::new());
    knowledge::provide();
    library::provide();
    let planning = Planning::new(editor, expect_context());
    provide_context(planning);
    provide_context(Learning::new(planning));
    editor
}
