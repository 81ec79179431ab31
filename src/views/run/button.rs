//! The buttons that start a run: the header's, which is Stop during a run, and those for one step.

use leptos::prelude::*;
use planwire_run::debug::Aim;

use super::{blanks::BlanksDialog, dialog::RunDialog, foreign::ForeignRunDialog, history::HistoryDialog};
use crate::state::{use_editor, use_runs};
use crate::ui::{Badge, Icon, StateTag, StepState, icons, once, small_button};

#[component]
pub fn RunButton() -> impl IntoView {
    let (editor, runs) = (use_editor(), use_runs());
    let is_running = Memo::new(move |_| runs.is_running());
    // An answer holds only for the workflow that was shown, and a link or another tab can replace that.
    Effect::watch(
        move || (editor.workflow_id.track(), editor.content.track()),
        move |_, _, _| (runs.asked.set(None), runs.blanks.set(None)),
        false,
    );
    // The second click of a double click would stop the run that the first one started, or repeat it.
    let on_click = once(move || if is_running.get_untracked() { runs.stop() } else { runs.request(Aim::Whole) });
    let label = move || {
        let (icon, word) = if is_running.get() { (icons::LuSquare, "Stop") } else { (icons::LuPlay, "Run") };
        view! { <Icon icon /> {word} }
    };
    view! {
        <button type="button" class="button run-button" data-command="run" class:primary=move || !is_running.get() on:click=on_click>
            {label}
        </button>
        {move || runs.asked.get().map(|asked| view! { <RunDialog asked on_close=move |()| runs.asked.set(None) /> })}
        {move || runs.blanks.get().map(|blanks| view! { <BlanksDialog blanks /> })}
        <ForeignRunDialog />
        {move || runs.shows_history.get().then(HistoryDialog)}
    }
}

/// On a node, the buttons show their icons alone.
#[component]
pub fn StepButtons(#[prop(into)] step: Signal<String>, #[prop(optional)] on_node: bool) -> impl IntoView {
    let runs = use_runs();
    // The inspector gives the cause further down, which is often out of sight.
    let is_stale = Memo::new(move |_| !on_node && runs.stale.read().contains_key(&*step.read()));
    let button = move |icon, label: &'static str, aim: fn(String) -> Aim| {
        let on_click = move || runs.request(aim(step.get_untracked()));
        small_button(icon, label, Signal::derive(move || runs.is_running()), on_click)
    };
    view! {
        <div class="step-buttons" class:on-node=on_node>
            {button(icons::LuPlay, "Run this step", Aim::Only)}
            {button(icons::LuArrowRightToLine, "Run up to here", Aim::UpTo)}
            {move || is_stale.get().then(|| view! { <StateTag badge=Badge { state: StepState::Stale, text: String::new() } /> })}
        </div>
    }
}
