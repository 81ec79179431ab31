//! Where workflows come and go: the header's menu, the library dialog, examples, dropped files and sharing.

mod banners;
mod bar;
mod dialog;
mod drop_target;
mod gallery;
mod left_out;
mod restored;
mod share;
mod summary;

pub use self::{banners::Banners, bar::WorkflowBar, drop_target::DropTarget, gallery::Gallery, share::ShareButton};
