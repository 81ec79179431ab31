//! The Runs screen's frame and tabs, and the header's link to it.

use leptos::{html, prelude::*};
use planwire_api::RunList;

use super::{InViewer, inbox::Inbox, list::RunsList, words::number};
use crate::state::monitor::{Place, Tab, use_monitor};
use crate::state::{use_editor, use_server};
use crate::ui::{Icon, NoticeList, focus_neighbour, icons};
use crate::views::commands::{self, CommandButton};
use crate::views::publish::PublishedList;
use crate::views::server::NeedsServer;

/// How many entries the inbox has, unless it has none.
#[component]
fn InboxCount() -> impl IntoView {
    let list = use_server().watch::<RunList>(Signal::stored(Some("runs?limit=1".to_owned())));
    let count = Memo::new(move |_| list.read().iter().flatten().map(|list| list.inbox).find(|count| *count > 0));
    move || {
        let count = number(count.get()?);
        let label = format!("{count} in the inbox");
        Some(
            view! { <span class="tag warning" role="img" title=label.clone() aria-label=label><Icon icon=icons::LuInbox />{count}</span> },
        )
    }
}

#[component]
pub fn RunsLink() -> impl IntoView {
    view! {
        <a class="button quiet runs-link" href=Place::Tab(Tab::Runs).href() title="The server's runs, and what waits for you">
            <Icon icon=icons::LuActivity /><span>"Runs"</span><InboxCount />
        </a>
    }
}

pub fn back_link(to: &Place, label: &'static str) -> AnyView {
    let name = format!("Back to {label}");
    view! {
        <a class="button quiet" href=to.href() aria-label=name.clone() title=name><Icon icon=icons::LuArrowLeft /><span class="wide-only">{label}</span></a>
    }
    .into_any()
}

#[component]
pub fn RunsScreen() -> impl IntoView {
    let (monitor, notices) = (use_monitor(), use_editor().notices);
    let open = Memo::new(move |_| monitor.tab.get());
    Effect::new(move || document().set_title(&format!("{} · Planwire", open.get().title())));
    let tab = move |tab: Tab| {
        let button = NodeRef::<html::Button>::new();
        // What led here has gone from the screen, and the focus with it.
        if tab == open.get_untracked() {
            button.on_load(|button| _ = button.focus());
        }
        view! {
            <button
                node_ref=button
                type="button"
                role="tab"
                class="dock-tab"
                aria-selected=move || (open.get() == tab).to_string()
                on:click=move |_| monitor.go(Place::Tab(tab))
            >
                {tab.title()}
                {(tab == Tab::Inbox).then(InboxCount)}
            </button>
        }
    };
    let content = move |tab: Tab| match tab {
        Tab::Runs => RunsList().into_any(),
        Tab::Inbox => view! { <InViewer><Inbox /></InViewer> }.into_any(),
        Tab::Published => view! { <PublishedList on_opened=move |()| monitor.go(Place::Editor) /> }.into_any(),
    };
    view! {
        <header class="header">
            {back_link(&Place::Editor, "Editor")}
            <h1 class="monitor-title wide-only"><Icon icon=icons::LuServer />"Server"</h1>
            <div class="header-group grow" role="tablist" on:keydown=focus_neighbour>{Tab::ALL.map(tab)}</div>
            <span class="wide-only"><CommandButton command=&commands::THEME /></span>
        </header>
        <main class="monitor">
            <div class="monitor-tab" role="tabpanel" aria-label=move || open.get().title()>
                <NeedsServer purpose="The Runs screen">
                    <For each=move || [open.get()] key=|tab| *tab as u8 children=content />
                </NeedsServer>
            </div>
            <div class="stage-top"><NoticeList notices /></div>
        </main>
    }
}
