//! The frame of the screen, into which every part is set.

mod dock;
mod header;
mod server_run;
mod splitter;

use leptos::{context::Provider, prelude::*};

use self::splitter::{Splitter, size_style};
use crate::state::monitor::{Place, use_monitor};
use crate::state::{self, panels::Pane, use_editor, use_stage};
use crate::ui::NoticeList;
use crate::views::canvas::Canvas;
use crate::views::catalog::AddTools;
use crate::views::commands::{CommandLayer, Commands, Repertoire};
use crate::views::connections::{ConnectionsDialog, SignInDialog};
use crate::views::inspector::{AgentDialog, Inspector};
use crate::views::library::{Banners, DropTarget, Gallery};
use crate::views::monitor::{InViewer, RunsScreen};
use crate::views::palette::Palette;
use crate::views::planner::{LearningDialogs, TaskBox};
use crate::views::secrets::SecretsDialog;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Screen {
    Editor,
    Runs,
    Run(String),
}

#[component]
pub fn App() -> impl IntoView {
    state::provide();
    let monitor = use_monitor();
    let shown = Memo::new(move |_| match monitor.place() {
        Place::Editor => Screen::Editor,
        Place::Tab(_) => Screen::Runs,
        Place::Run(id) => Screen::Run(id),
    });
    let with_commands = |repertoire, screen: fn() -> AnyView| {
        view! { <Provider value=Commands::new(repertoire)>{screen()}<CommandLayer /></Provider> }.into_any()
    };
    let screen = move |screen| match screen {
        Screen::Editor => with_commands(Repertoire::Editing, editor_screen),
        Screen::Runs => with_commands(Repertoire::Lists, || RunsScreen().into_any()),
        Screen::Run(id) => view! { <InViewer><server_run::ServerRun id /></InViewer> }.into_any(),
    };
    view! {
        <div class="app">
            <For each=move || [shown.get()] key=Screen::clone children=screen />
            <DropTarget />
            <AddTools />
            <LearningDialogs />
            <AgentDialog />
            <SecretsDialog />
            <ConnectionsDialog />
            <SignInDialog />
        </div>
    }
}

fn editor_screen() -> AnyView {
    let (editor, stage) = (use_editor(), use_stage());
    let [tools_size, inspector_size] = [Pane::Tools, Pane::Inspector].map(size_style);
    view! {
        <header::Header />
        <Banners />
        <div class="workspace">
            <Show when=move || editor.shows_tools.get()>
                <aside id="tools" class="side tools" aria-label="Tools" style=("--size", tools_size)>
                    <Palette />
                </aside>
            </Show>
            <main class="stage">
                <Splitter pane=Pane::Tools />
                <Canvas />
                <div node_ref=stage.cover() class="stage-bottom" hidden=move || editor.open_tool().is_some()>
                    <Gallery />
                    <TaskBox />
                </div>
                <div node_ref=stage.cover() class="stage-top">
                    <NoticeList notices=editor.notices />
                </div>
                <Splitter pane=Pane::Inspector />
            </main>
            <Show when=move || editor.shows_inspector.get()>
                <aside id="inspector" class="side details" aria-label="Inspector" style=("--size", inspector_size)>
                    <Inspector />
                </aside>
            </Show>
        </div>
        <dock::Dock />
    }
    .into_any()
}
