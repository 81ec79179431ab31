//! The bar along the top.

use leptos::prelude::*;

use crate::state::use_editor;
use crate::ui::{Icon, icons};
use crate::views::commands;
use crate::views::commands::CommandButton;
use crate::views::library::{ShareButton, WorkflowBar};
use crate::views::monitor::RunsLink;
use crate::views::planner::ModelStatus;
use crate::views::publish::{PublishButton, PublishedTag};
use crate::views::run::RunButton;

#[component]
pub fn Header() -> impl IntoView {
    let editor = use_editor();
    view! {
        <header class="header">
            <h1 class="brand wide-only" title="Planwire">
                <Icon icon=icons::LuSpline />
                <span class="visually-hidden">"Planwire"</span>
            </h1>
            <div class="header-workflow">
                <WorkflowBar />
                <PublishedTag />
            </div>
            <div class="header-group wide-only">
                <CommandButton command=&commands::UNDO disabled=Signal::derive(move || !editor.can_undo()) />
                <CommandButton command=&commands::REDO disabled=Signal::derive(move || !editor.can_redo()) />
            </div>
            <ModelStatus />
            <RunsLink />
            <ShareButton />
            <PublishButton />
            <RunButton />
        </header>
    }
}
