//! The frame of the screen, into which every part is set.

mod dock;
mod header;

use leptos::prelude::*;

use crate::state;
use crate::ui::NoticeList;
use crate::views::canvas::Canvas;
use crate::views::catalog::AddTools;
use crate::views::commands::{CommandLayer, Commands};
use crate::views::inspector::{AgentDialog, Inspector};
use crate::views::library::{Banners, Gallery};
use crate::views::palette::Palette;
use crate::views::planner::{LearningDialogs, TaskBox};
use crate::views::secrets::SecretsDialog;

#[component]
pub fn App() -> impl IntoView {
    let editor = state::provide();
    provide_context(Commands::new());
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
