//! The small components that every part of the page is made of. Their styles are in `style/controls.css`.

mod badge;
mod dialog;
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

pub use self::{
    badge::{StateIcon, StateTag, headline_view},
    dialog::Dialog,
    focus::{focus_first_field, focus_last_row, focus_neighbour},
    icon::{Icon, IconButton, once, small_button},
    json_tree::{JsonTree, ShowMore, shortened},
    listbox::{Entry, Listbox, SearchDialog},
    markdown::{Markdown, is_markdown},
    menu::{Menu, MenuItem},
    notices::NoticeList,
    picker::{Picker, search},
    table::{Table, is_table},
    text::{Callout, Empty, Prose, callout, problem_callout},
};

/// So that a view has one place to import from.
pub use crate::vocabulary::{
    Badge, StepState, Tone, counted, duration, icons, kind_icon, local_time, named, node_name, tool_icon,
};
