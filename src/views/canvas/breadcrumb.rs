//! The breadcrumb that leads back out of the body of a workflow tool.

use leptos::prelude::*;

use crate::state::use_stage;
use crate::ui::{Icon, IconButton, icons};

#[component]
pub fn Breadcrumb() -> impl IntoView {
    let stage = use_stage();
    move || {
        let mut outer = stage.editor.trail.get();
        let open = outer.pop()?;
        outer.insert(0, "Main workflow".to_owned());
        let crumb = |(depth, name): (usize, String)| {
            view! {
                <button type="button" class="button small quiet" on:click=move |_| stage.leave_to(depth)>
                    <span class="truncate">{name}</span>
                </button>
                <Icon icon=icons::LuChevronRight />
            }
        };
        Some(view! {
            <nav class="breadcrumb" aria-label="Open workflow tool">
                <IconButton icon=icons::LuArrowLeft label="Go back out" on_click=move |_| stage.go_up() />
                {outer.into_iter().enumerate().map(crumb).collect_view()}
                <b class="truncate" aria-current="location">{open}</b>
            </nav>
        })
    }
}
