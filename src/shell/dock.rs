//! The panels along the bottom, and the switches for those at the sides.

use leptos::prelude::*;

use super::splitter::{Splitter, size_style};
use crate::state::{Panel, panels::Pane, use_editor};
use crate::ui::{Icon, IconButton, Tone, counted, focus_neighbour, icons};
use crate::views::cases::TestsPanel;
use crate::views::chat::ChatPanel;
use crate::views::commands;
use crate::views::commands::CommandButton;
use crate::views::knowledge::KnowledgePanel;
use crate::views::planner::PlannerPanel;
use crate::views::problems::ProblemsPanel;
use crate::views::run::RunPanel;
use crate::views::text::TextPanel;

const TABS: [(Panel, &str); 7] = [
    (Panel::Problems, "Problems"),
    (Panel::Run, "Run"),
    (Panel::Chat, "Chat"),
    (Panel::Tests, "Tests"),
    (Panel::Knowledge, "Knowledge"),
    (Panel::Planner, "Planner"),
    (Panel::Text, "Text"),
];

#[component]
pub fn Dock() -> impl IntoView {
    let editor = use_editor();
    let open = Memo::new(move |_| editor.panel.get());
    let tab = move |(panel, title): (Panel, &'static str)| {
        let is_open = move || open.get() == Some(panel);
        view! {
            <button
                type="button"
                role="tab"
                class="dock-tab"
                aria-selected=move || is_open().to_string()
                on:click=move |_| editor.panel.set((!is_open()).then_some(panel))
            >
                {title}
                {(panel == Panel::Problems).then(ProblemCounts)}
            </button>
        }
    };
    let size = size_style(Pane::Dock);
    let content = move || {
        let (panel, title) = TABS.into_iter().find(|(panel, _)| open.get() == Some(*panel))?;
        let content = match panel {
            Panel::Problems => ProblemsPanel().into_any(),
            Panel::Run => RunPanel().into_any(),
            Panel::Chat => ChatPanel().into_any(),
            Panel::Tests => TestsPanel().into_any(),
            Panel::Knowledge => KnowledgePanel().into_any(),
            Panel::Text => TextPanel().into_any(),
            Panel::Planner => PlannerPanel().into_any(),
        };
        Some(view! {
            <div id="dock-panel" class="dock-panel" role="tabpanel" aria-label=title tabindex="0" style=("--size", size)>
                {content}
            </div>
        })
    };
    view! {
        <section class="dock" aria-label="Panels">
            <Splitter pane=Pane::Dock />
            <div class="dock-bar">
                <Switch icon=icons::LuPanelLeft label="Tools panel" shown=editor.shows_tools />
                <div class="header-group grow" role="tablist" on:keydown=focus_neighbour>
                    {TABS.map(tab)}
                </div>
                <Show when=move || open.get().is_some()>
                    <IconButton icon=icons::LuChevronDown label="Fold the panel" on_click=move |_| editor.panel.set(None) />
                </Show>
                <CommandButton command=&commands::THEME />
                <span class="wide-only">
                    <CommandButton command=&commands::SHORTCUTS />
                </span>
                <Switch icon=icons::LuPanelRight label="Inspector panel" shown=editor.shows_inspector />
            </div>
            {content}
        </section>
    }
}

#[component]
pub fn Switch(icon: icondata_core::Icon, label: &'static str, shown: RwSignal<bool>) -> impl IntoView {
    view! {
        <IconButton
            icon
            label
            attr:aria-pressed=move || shown.get().to_string()
            on_click=move |_| shown.update(|shown| *shown = !*shown)
        />
    }
}

#[component]
fn ProblemCounts() -> impl IntoView {
    let editor = use_editor();
    move || {
        let diagnostics = editor.diagnostics.get();
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
        let tag = |(tone, count, noun): (Tone, usize, &str)| {
            (count > 0).then(|| {
                view! {
                    <span class=format!("tag {}", tone.class()) role="img" aria-label=counted(count, noun)>
                        <Icon icon=tone.icon() />
                        {count}
                    </span>
                }
            })
        };
        [(Tone::Danger, errors, "error"), (Tone::Warning, diagnostics.len() - errors, "warning")].map(tag)
    }
}
