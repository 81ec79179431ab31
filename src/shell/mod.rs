//! The frame of the screen, into which every part is set.

mod dock;
mod header;

use leptos::prelude::*;

use crate::{
    state,
    ui::NoticeList,
    views::{
        canvas::Canvas,
        catalog::AddTools,
        commands::{CommandLayer, Commands},
        inspector::{AgentDialog, Inspector},
        library::{Banners, Gallery},
        palette::Palette,
        planner::{LearningDialogs, TaskBox},
        secrets::SecretsDialog,
    },
};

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
