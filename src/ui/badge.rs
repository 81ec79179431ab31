//! A step's or a run's state, as a shape, a colour and words.

use leptos::prelude::*;

use super::{Badge, Icon, Prose, StepState, icons};

/// A step's state in a run, as a shape of its own so that colour is not the only sign.
#[component]
pub fn StateIcon(state: StepState) -> impl IntoView {
    let icon = match state {
        StepState::Waiting => icons::LuClock,
        StepState::Running => icons::LuLoaderCircle,
        StepState::Done => icons::LuCircleCheck,
        StepState::Failed => icons::LuCircleX,
        StepState::Rejected => icons::LuBan,
        StepState::Skipped => icons::LuCircleSlash,
        StepState::Unknown => icons::LuCircleHelp,
        StepState::Asking => icons::LuHand,
        StepState::Partial => icons::LuTriangleAlert,
        StepState::Handled => icons::LuShield,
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

#[component]
pub fn StateTag(badge: Badge) -> impl IntoView {
    let Badge { state, text } = badge;
    let words = match state {
        _ if text.is_empty() => state.word().to_owned(),
        StepState::Skipped => text,
        _ => format!("{} · {text}", state.word()),
    };
    view! { <span class=format!("tag {}", state.tone_class())><StateIcon state />{words}</span> }
}

pub fn headline_view(state: StepState, text: String) -> AnyView {
    view! { <span class=format!("run-headline {}", state.tone_class())><StateIcon state /><span><Prose text /></span></span> }
        .into_any()
}
