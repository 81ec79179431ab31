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

use leptos::{prelude::*, task::spawn_local};

pub use self::{
    banners::Banners,
    bar::WorkflowBar,
    gallery::Gallery,
    library::{Library, use_library},
    share::ShareButton,
};
use crate::editor::use_editor;

/// Opens the first workflow, and starts saving.
pub fn provide() {
    let library = Library::new(use_editor());
    provide_context(library);
    import::listen(library);
    import::open_link_in_address(library);
    spawn_local(library.start());
}
