//! Messages and empty states.

use leptos::prelude::*;

use super::{Icon, Tone};

/// A message from the engine, with what stands between backticks set as code. It is never read as HTML.
#[component]
pub fn Prose(#[prop(into)] text: String) -> impl IntoView {
    let piece = |(index, piece): (usize, &str)| match index % 2 {
        0 => piece.to_owned().into_any(),
        _ => view! { <code>{piece.to_owned()}</code> }.into_any(),
    };
    text.split('`').enumerate().map(piece).collect_view()
}

#[component]
pub fn Callout(tone: Tone, children: Children) -> impl IntoView {
    view! {
        <div class=format!("callout {}", tone.class()) role=(tone == Tone::Danger).then_some("alert")>
            <Icon icon=tone.icon() />
            <div class="grow">{children()}</div>
        </div>
    }
}

pub fn callout(tone: Tone, text: String) -> AnyView {
    view! { <Callout tone><Prose text /></Callout> }.into_any()
}

/// The failure that `problem` holds, for as long as it does.
pub fn problem_callout(problem: RwSignal<Option<String>>) -> impl IntoView {
    move || problem.get().map(|text| callout(Tone::Danger, text))
}

/// What stands in an empty panel. The children say what to do next.
#[component]
pub fn Empty(icon: icondata_core::Icon, #[prop(into)] title: String, children: Children) -> impl IntoView {
    view! {
        <div class="empty">
            <Icon icon />
            <strong>{title}</strong>
            <div>{children()}</div>
        </div>
    }
}
