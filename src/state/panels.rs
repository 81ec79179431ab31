//! How large the user has made the panels, and which sides are shown. It is kept for this browser.

use leptos::prelude::*;

use super::{Editor, Panel};
use crate::browser::has_room_for_panels;
use crate::storage::web::{self, PANELS};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pane {
    Tools,
    Inspector,
    Dock,
}

/// In pixels, in the order of [`Pane`]. With none, the style sheet decides.
type Sizes = [Option<u32>; 3];

#[derive(Clone, Copy)]
pub struct Panels {
    editor: Editor,
    sizes: RwSignal<Sizes>,
    /// What the dock opens on when it is pulled up.
    last_panel: StoredValue<Panel>,
}

pub fn use_panels() -> Panels {
    expect_context()
}

impl Panels {
    /// At their usual sizes, and not kept.
    pub fn new(editor: Editor) -> Self {
        let panels = Self { editor, sizes: RwSignal::default(), last_panel: StoredValue::new(Panel::Problems) };
        Effect::new(move || _ = editor.panel.get().map(|panel| panels.last_panel.set_value(panel)));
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
        panels
    }

    pub fn restore(editor: Editor) -> Self {
        let sides = [editor.shows_tools, editor.shows_inspector];
        let panels = Self::new(editor);
        panels.show_stored();
        let keep = move |state: &(Sizes, [bool; 2]), _: Option<&_>, _| {
            // On a small screen the sides come and go with the selection, which is no choice of the user's.
            if has_room_for_panels() {
                web::write(web::device(), PANELS, Some(state));
            }
        };
        Effect::watch(move || (panels.sizes.get(), sides.map(|side| side.get())), keep, false);
        panels
    }

    pub fn show_stored(self) {
        let (sizes, shown): (Sizes, [bool; 2]) = web::read(web::device(), PANELS).unwrap_or(([None; 3], [true; 2]));
        self.sizes.maybe_update(|shown| std::mem::replace(shown, sizes) != sizes);
        if has_room_for_panels() {
            [Pane::Tools, Pane::Inspector]
                .into_iter()
                .zip(shown)
                .for_each(|(side, is_shown)| self.set_open(side, is_shown));
        }
    }

    /// Tracked.
    pub fn size(self, pane: Pane) -> Option<u32> {
        self.sizes.read()[pane as usize]
    }

    pub fn resize(self, pane: Pane, size: Option<u32>) {
        self.sizes.maybe_update(|sizes| std::mem::replace(&mut sizes[pane as usize], size) != size);
    }

    /// Tracked.
    pub fn is_open(self, pane: Pane) -> bool {
        match pane {
            Pane::Tools => self.editor.shows_tools.get(),
            Pane::Inspector => self.editor.shows_inspector.get(),
            Pane::Dock => self.editor.panel.read().is_some(),
        }
    }

    pub fn set_open(self, pane: Pane, is_open: bool) {
        match pane {
            _ if untrack(|| self.is_open(pane)) == is_open => {}
            Pane::Tools => self.editor.shows_tools.set(is_open),
            Pane::Inspector => self.editor.shows_inspector.set(is_open),
            Pane::Dock => self.editor.panel.set(is_open.then(|| self.last_panel.get_value())),
        }
    }

    pub fn reset(self) {
        self.sizes.set([None; 3]);
        [Pane::Tools, Pane::Inspector].into_iter().for_each(|side| self.set_open(side, has_room_for_panels()));
    }
}
