//! The screen of one of the server's runs: the editor's frame, around parts that only show.

use std::sync::Arc;

use leptos::prelude::*;
use planwire_api::RunDetail;

use super::dock::Switch;
use super::splitter::{Splitter, size_style};
use crate::state::monitor::{Place, use_monitor};
use crate::state::panels::{Pane, use_panels};
use crate::state::publishing::use_publishing;
use crate::state::{use_editor, use_runs, use_server, use_stage};
use crate::ui::{Empty, Icon, IconButton, NoticeList, Prose, icons, local_time};
use crate::views::canvas::Canvas;
use crate::views::commands::{CommandLayer, Commands, Repertoire};
use crate::views::monitor::{RunActions, RunInspector, ServerRunDetails, ServerRunSummary, WayToWorkflow, back_link};
use crate::views::server::NeedsServer;

/// It stands within the viewer.
#[component]
pub fn ServerRun(id: String) -> impl IntoView {
    let (monitor, server) = (use_monitor(), use_server());
    provide_context(Commands::new(Repertoire::Viewing));
    let watched = monitor.viewer.watch(server, Signal::stored(Some(id)));
    let has_run = Memo::new(move |_| watched.run.read().is_some());
    let tab = monitor.tab.get_untracked();
    let back = move || back_link(&Place::Tab(tab), tab.title());
    let missing = move || {
        let text = watched.problem.get()?;
        Some(view! { <Empty icon=icons::LuCircleAlert title="This run cannot be shown"><Prose text /></Empty> })
    };
    let content = move || {
        match has_run.get().then(|| watched.run.get_untracked()).flatten() {
        Some(first) => {
            let run = Memo::new_with_compare(move |_| watched.run.get().unwrap_or_else(|| first.clone()), |_, _| true);
            untrack(|| on_canvas(run, back(), watched.problem))
        }
        None => view! {
            <header class="header">{back()}</header>
            <main class="monitor"><div class="monitor-tab"><NeedsServer purpose="A server's run">{missing}</NeedsServer></div></main>
        }
        .into_any(),
    }
    };
    view! { {content}<CommandLayer /> }
}

fn on_canvas(run: Memo<Arc<RunDetail>>, back: AnyView, problem: Memo<Option<String>>) -> AnyView {
    let (editor, stage, runs, panels, server) = (use_editor(), use_stage(), use_runs(), use_panels(), use_server());
    let row = Memo::new(move |_| run.read().row.clone());
    let workflows = use_publishing().all;
    let workflow = Memo::new(move |_| {
        workflows.read().iter().flatten().flatten().find(|workflow| workflow.id == row.read().workflow_id).cloned()
    });
    Effect::new(move || document().set_title(&format!("A run of {} · Planwire", row.read().workflow)));
    // A look needs the canvas to have been measured.
    let is_measured = Memo::new(move |_| stage.size.get().x > 0.0);
    Effect::new(move || _ = is_measured.get().then(|| runs.look_at_failures()));
    stage.root.on_load(move |_| stage.focus());
    let [inspector_size, dock_size] = [Pane::Inspector, Pane::Dock].map(size_style);
    let is_open = Memo::new(move |_| panels.is_open(Pane::Dock));
    let fold = move || {
        let is_open = is_open.get();
        let (icon, label) =
            if is_open { (icons::LuChevronDown, "Fold the panel") } else { (icons::LuChevronUp, "Unfold the panel") };
        view! { <IconButton icon label on_click=move |_| panels.set_open(Pane::Dock, !is_open) /> }
    };
    let outdated = move || {
        let text = problem.get().or_else(|| server.is_away().then(|| "The server does not answer.".to_owned()))?;
        Some(
            view! { <span class="tag warning" role="status" title=text><Icon icon=icons::LuTriangleAlert />"May be out of date"</span> },
        )
    };
    view! {
        <header class="header server-run-header">
            {back}
            <h1 class="truncate">{move || row.read().workflow.clone()}</h1>
            <span class="tag info"><Icon icon=icons::LuServer />"Run on the server"</span>
            <span class="grow muted truncate">
                {move || row.with(|row| format!("Run {} · Version {} · {} · read-only", row.id, row.version, local_time(row.accepted_ms)))}
            </span>
            {outdated}
            <WayToWorkflow row workflow />
        </header>
        <div class="workspace">
            <main class="stage">
                <Canvas />
                <div node_ref=stage.cover() class="stage-top"><NoticeList notices=editor.notices /></div>
                <Splitter pane=Pane::Inspector />
            </main>
            <Show when=move || editor.shows_inspector.get()>
                <aside id="inspector" class="side details" aria-label="Inspector" tabindex="0" style=("--size", inspector_size)>
                    <RunInspector run />
                </aside>
            </Show>
        </div>
        <section class="dock" aria-label="Run">
            <Splitter pane=Pane::Dock />
            <div class="run-summary server-run-summary">
                <ServerRunSummary row />
                <span class="grow" />
                <RunActions row workflow />
                <div class="header-group">{fold}<Switch icon=icons::LuPanelRight label="Inspector panel" shown=editor.shows_inspector /></div>
            </div>
            <Show when=move || is_open.get()>
                <div id="dock-panel" class="dock-panel" style=("--size", dock_size)><ServerRunDetails run /></div>
            </Show>
        </section>
    }
    .into_any()
}
