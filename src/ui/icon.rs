//! Icons, and the buttons that show one.

use leptos::{ev, prelude::*};

#[component]
pub fn Icon(icon: icondata_core::Icon, #[prop(optional)] spin: bool) -> impl IntoView {
    view! { <svg class="icon" class:spin=spin viewBox="0 0 24 24" aria-hidden="true" inner_html=icon.data /> }
}

/// `label` is the accessible name, and by default the tooltip.
///
/// The handler is a property because Leptos keeps the old listener of an `on:click` that is spread onto a component
/// when it patches the view, so a row of a list would act on what stood there before.
#[component]
pub fn IconButton(
    icon: icondata_core::Icon,
    #[prop(into)] label: String,
    on_click: impl FnMut(leptos::ev::MouseEvent) + 'static,
    #[prop(optional)] tooltip: Option<String>,
    #[prop(optional, into)] disabled: Signal<bool>,
) -> impl IntoView {
    view! {
        <button type="button" class="icon-button" title=tooltip.unwrap_or(label.clone()) aria-label=label disabled=disabled on:click=on_click>
            <Icon icon />
        </button>
    }
}

/// A click handler that takes a double click as one.
pub fn once(act: impl Fn()) -> impl Fn(ev::MouseEvent) {
    move |click| _ = (click.detail() <= 1).then(&act)
}

/// It takes a double click as one.
pub fn small_button(
    icon: icondata_core::Icon,
    label: &'static str,
    disabled: Signal<bool>,
    act: impl Fn() + 'static,
) -> AnyView {
    fn draw(icon: icondata_core::Icon, label: &'static str, disabled: Signal<bool>, act: Box<dyn Fn()>) -> AnyView {
        view! {
            <button type="button" class="button small" title=label aria-label=label disabled=disabled on:click=once(act)>
                <Icon icon /><span>{label}</span>
            </button>
        }
        .into_any()
    }
    draw(icon, label, disabled, Box::new(act))
}
