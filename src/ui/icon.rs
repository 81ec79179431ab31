//! Icons, and buttons that show only an icon.

use leptos::prelude::*;

use super::{StepState, icons};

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

/// A step's state in a run, as a shape of its own so that colour is not the only sign.
#[component]
pub fn StateIcon(state: StepState) -> impl IntoView {
    let icon = match state {
        StepState::Waiting => icons::LuClock,
        StepState::Running => icons::LuLoaderCircle,
        StepState::Done => icons::LuCircleCheck,
        StepState::Failed => icons::LuCircleX,
        StepState::Skipped => icons::LuCircleSlash,
        StepState::Unknown => icons::LuCircleHelp,
        StepState::Asking => icons::LuHand,
        StepState::Partial => icons::LuTriangleAlert,
        StepState::Stale => icons::LuHistory,
        StepState::Pinned => icons::LuPin,
        StepState::Withheld => icons::LuFlaskConical,
        StepState::Part => icons::LuArrowRightToLine,
        StepState::Added => icons::LuPlus,
        StepState::Changed => icons::LuPencil,
        StepState::Removed => icons::LuMinus,
    };
    view! { <Icon icon spin=state == StepState::Running /> }
}
