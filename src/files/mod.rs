//! How workflows come and go: start-up, files, links, autosave, the library, examples and sharing.

mod aside;
mod autosave;
mod backup;
mod banners;
mod bar;
mod dialog;
mod examples;
mod export;
mod gallery;
mod import;
mod library;
mod manage;
mod share;

pub use banners::Banners;
pub use bar::WorkflowBar;
pub use export::{download_bytes, file_stem};
pub use gallery::Gallery;
pub use import::{files_of, read};
pub use library::{Library, use_library};
pub use share::ShareButton;

use leptos::{prelude::*, task::spawn_local};

use crate::editor::use_editor;

/// Opens the first workflow, and starts saving.
pub fn provide() {
    let library = Library::new(use_editor());
    provide_context(library);
    import::listen(library);
    import::open_link_in_address(library);
    spawn_local(library.start());
}
