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
pub mod listening;
pub mod monitor;
pub mod notices;
pub mod panels;
mod picking;
pub mod planning;
pub mod publishing;
pub mod runs;
pub mod secrets;
pub mod server;
pub mod server_vault;
pub mod signing;
pub mod stage;
mod suite;
pub mod trace;
pub mod vault;

use leptos::prelude::*;

pub use self::appearance::{Appearance, use_appearance};
pub use self::catalog::{Catalog, use_catalog};
pub use self::connection::Connection;
pub use self::consent::Consent;
pub use self::editor::{Editor, Look, Panel, Selection, use_editor, use_shown};
pub use self::knowledge::{Knowledge, Removal, Shelf, use_knowledge};
pub use self::learning::Learning;
pub use self::library::{Library, use_library};
pub use self::listening::Listening;
pub use self::notices::Notices;
pub use self::picking::{Choice, Picking};
pub use self::planning::Planning;
pub use self::runs::{Runs, use_runs};
pub use self::secrets::{SecretStore, use_secrets};
pub use self::server::{Server, use_server};
pub use self::stage::{Stage, use_stage};
pub use self::suite::Suite;
use crate::browser::has_room_for_panels;

/// Sets up all that the page keeps while it is open. Each part finds those before it in the context, and effects first
/// run in this order.
pub fn provide() -> Editor {
    let editor = Editor::new(has_room_for_panels());
    provide_context(editor);
    provide_context(Appearance::restore());
    provide_context(Server::restore(editor.notices));
    provide_context(server_vault::ServerVault::new(use_server()));
    provide_context(vault::Connections::restore(editor.content.into()));
    provide_context(SecretStore::restore());
    provide_context(signing::Signing::new());
    provide_context(Stage::new(editor.shown()));
    connection::provide();
    let runs = Runs::new(editor);
    runs.look_at_failures();
    provide_context(runs);
    provide_context(panels::Panels::restore(editor));
    catalog::provide();
    provide_context(Suite::new());
    knowledge::provide();
    provide_context(Listening::new());
    library::provide();
    provide_context(publishing::Publishing::new());
    let planning = Planning::new(editor, expect_context());
    provide_context(planning);
    provide_context(Learning::new(planning));
    provide_context(monitor::Monitor::new(editor, runs));
    editor
}
