//! The frame of the screen, into which every part is set.

mod dock;
mod header;

use leptos::prelude::*;

use crate::{
    appearance::Appearance,
    browser::has_room_for_panels,
    canvas::{Canvas, Stage},
    catalog::{AddTools, provide_catalog},
    commands::{CommandLayer, Commands},
    editor::Editor,
    files::{self, Banners, Gallery},
    inspector::{AgentDialog, Inspector},
    palette::Palette,
    planner::{self, LearningDialogs, TaskBox},
    run,
    secrets::{SecretStore, SecretsDialog},
    ui::NoticeList,
};

#[component]
pub fn App() -> impl IntoView {
    let editor = Editor::new(has_room_for_panels());
    provide_context(editor);
    provide_context(Appearance::restore());
    provide_context(SecretStore::restore());
    provide_context(Stage::new(editor.shown()));
    planner::provide_connection();
    run::provide();
    provide_context(Commands::new());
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
    provide_catalog();
    crate::cases::provide();
    crate::knowledge::provide();
    files::provide();
    planner::provide();

    view! {
        <div class="app">
            <header::Header />
            <Banners />
            <div class="workspace">
                <Show when=move || editor.shows_tools.get()>
                    <aside class="side tools" aria-label="Tools">
                        <Palette />
                    </aside>
                </Show>
                <main class="stage">
                    <Canvas />
                    <div class="stage-bottom" hidden=move || editor.open_tool().is_some()>
                        <Gallery />
                        <TaskBox />
                    </div>
                </main>
                <Show when=move || editor.shows_inspector.get()>
                    <aside class="side details" aria-label="Inspector">
                        <Inspector />
                    </aside>
                </Show>
            </div>
            <dock::Dock />
            <AddTools />
            <LearningDialogs />
            <AgentDialog />
            <CommandLayer />
            <SecretsDialog />
            <NoticeList notices=editor.notices />
        </div>
    }
}
