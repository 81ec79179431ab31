//! The small components that every part of the page is made of. Their styles are in `style/controls.css`.

mod badge;
mod copy;
mod dialog;
mod encoding;
mod file;
mod focus;
mod icon;
mod json_tree;
mod listbox;
mod markdown;
mod menu;
mod notices;
mod picker;
mod table;
mod text;

pub use self::badge::{StateIcon, StateTag, headline_view};
pub use self::copy::{copy_field, to_copy};
pub use self::dialog::Dialog;
pub use self::encoding::encoding_choice;
pub use self::focus::{focus_first_field, focus_last_row, focus_neighbour, keep_focus_in_dialog};
pub use self::icon::{Icon, IconButton, once, small_button};
pub use self::json_tree::{JsonTree, ShowMore, shortened};
pub use self::listbox::{Entry, Listbox, SearchDialog};
pub use self::markdown::{Markdown, is_markdown};
pub use self::menu::{Menu, MenuItem};
pub use self::notices::NoticeList;
pub use self::picker::Picker;
pub use self::table::{Table, is_table};
pub use self::text::{Callout, Empty, Prose, callout, problem_callout};

/// So that a view has one place to import from.
pub use crate::vocabulary::{
    Badge, StepState, Tone, counted, duration, icons, kind_icon, local_time, named, node_name, search, tool_icon,
};
