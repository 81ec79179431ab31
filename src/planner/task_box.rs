//! The box that floats on the canvas, where a task is typed and planned.

use std::time::Duration;

use leptos::{ev, prelude::*};
use planwire_engine::{
    host::Host,
    plan::{Attempt, MAX_REPAIRS},
};

use super::{
    connection::{Connection, Purpose},
    draft::DraftNote,
    learn::Learning,
    notes::repairs_in,
    planning::{Cause, Failure, Planning, landing::has_room_for},
};
use crate::{
    browser::BrowserHost,
    catalog::use_catalog,
    editor::{Panel, use_editor},
    ui::{Callout, Icon, IconButton, Prose},
    vocabulary::{Tone, icons},
};

const TAIL_CHARACTERS: usize = 120;

#[component]
pub fn TaskBox() -> impl IntoView {
    let planning: Planning = expect_context();
    let is_running = Memo::new(move |_| planning.is_running());
    let (editor, learning) = (use_editor(), expect_context::<Learning>());
    let has_steps = Memo::new(move |_| !editor.content.read().steps().is_empty());
    let is_replanning =
        Memo::new(move |_| has_steps.get() && has_room_for(&editor.content.read(), &planning.task.read()));
    // Enter presses the highlighted button.
    let enter_changes = Memo::new(move |_| has_steps.get() && planning.has_model());
    let on_key = move |event: ev::KeyboardEvent| match event.key().as_str() {
        "Enter" if !event.shift_key() && !event.is_composing() => {
            event.prevent_default();
            // Only the button plans a workflow's own task again, since that replaces its steps.
            match enter_changes.get() || is_replanning.get() {
                _ if is_running.get() => {}
                true => learning.change(),
                false => planning.start(),
            }
        }
        _ => {}
    };
    // One button for both, so that it keeps the focus. A double click must not undo its own first half.
    let on_click = move |event: ev::MouseEvent| match is_running.get() {
        _ if event.detail() > 1 => {}
        true => planning.stop(),
        false => planning.start(),
    };
    let plan_hint = move || match is_replanning.get() {
        _ if is_running.get() || !has_steps.get() => None,
        true => Some("Plan this again, in place of these steps"),
        false => Some("Plan this as a new workflow, and keep the open one"),
    };
    view! {
        <div class="task-box" on:keydown=move |event| _ = (event.key() == "Escape").then(|| planning.stop())>
            {move || planning.failure.get().map(|failure| view! { <FailureNote failure /> })}
            <DraftNote />
            <RemarksNote />
            <Show when=move || is_running.get()>
                <ProgressLine />
            </Show>
            <div class="task-entry">
                <textarea
                    aria-label="Task"
                    data-command="task"
                    rows="1"
                    placeholder=move || if has_steps.get() { "Describe a change, or a new task…" } else { "Describe the task…" }
                    readonly=is_running
                    bind:value=planning.task
                    on:keydown=on_key
                />
                <button
                    type="button"
                    class="button"
                    title="Have the model change this workflow as the text says"
                    class:primary=enter_changes
                    hidden=move || is_running.get() || !has_steps.get()
                    on:click=move |_| learning.change()
                >
                    "Change"
                </button>
                <button
                    type="button"
                    class="button"
                    class:primary=move || !is_running.get() && !enter_changes.get()
                    title=plan_hint
                    on:click=on_click
                >
                    {move || view! { <Icon icon=if is_running.get() { icons::LuCircleStop } else { icons::LuSparkles } /> }}
                    {move || if is_running.get() { "Stop" } else { "Plan" }}
                </button>
            </div>
        </div>
    }
}

#[component]
fn ProgressLine() -> impl IntoView {
    let planning: Planning = expect_context();
    let about = move |describe: fn(&[Attempt]) -> Option<String>| {
        Memo::new(move |_| describe(&planning.attempts.read()).unwrap_or_default())
    };
    let (started_ms, seconds) = (BrowserHost.now_ms(), RwSignal::new(0));
    // By the clock, since a tab in the background is woken less often.
    let tick = move || seconds.set(BrowserHost.now_ms().saturating_sub(started_ms) / 1000);
    if let Ok(timer) = set_interval_with_handle(tick, Duration::from_millis(500)) {
        on_cleanup(move || timer.clear());
    }
    view! {
        <div class="task-progress row">
            <Icon icon=icons::LuLoaderCircle spin=true />
            <span role="status">{about(activity)}</span>
            <span class="task-elapsed" role="timer">{move || elapsed(seconds.get())}</span>
            <span class="task-stream mono grow" aria-hidden="true"><span>{about(latest_words)}</span></span>
        </div>
    }
}

fn elapsed(seconds: u64) -> String {
    if seconds < 60 { format!("{seconds} s") } else { format!("{} min {} s", seconds / 60, seconds % 60) }
}

fn activity(attempts: &[Attempt]) -> Option<String> {
    let attempt = attempts.last()?;
    let doing = match attempt.retries.last() {
        _ if !attempt.reply.is_empty() => "Writing the plan",
        _ if !attempt.thinking.is_empty() => "Thinking",
        Some(reason) => reason,
        None => "Waiting for the model",
    };
    Some(match repairs_in(attempts) {
        0 => doing.to_owned(),
        number => format!("Repair {number} of {MAX_REPAIRS} · {doing}"),
    })
}

fn latest_words(attempts: &[Attempt]) -> Option<String> {
    let attempt = attempts.last()?;
    let text = if attempt.reply.is_empty() { &attempt.thinking } else { &attempt.reply };
    Some(text[text.char_indices().nth_back(TAIL_CHARACTERS).map_or(0, |(start, _)| start)..].to_owned())
}

#[component]
fn FailureNote(failure: Failure) -> impl IntoView {
    let (editor, planning, connection) = (use_editor(), expect_context::<Planning>(), expect_context::<Connection>());
    let Failure { message, draft, cause } = failure;
    let (lacks_tools, is_planners) = (cause == Cause::Tools, cause != Cause::Request);
    let (has_model, has_asked) =
        untrack(|| (connection.settings.read().is_some(), !planning.attempts.read().is_empty()));
    let open_dialog = move |purpose| move || connection.dialog.set(Some(purpose));
    let buttons = [
        draft.map(|draft| note_button("Open the draft", move || planning.open_draft(&draft))),
        lacks_tools.then(|| note_button("Add tools", || use_catalog().adding.is_open.set(true))),
        (lacks_tools && !has_model).then(|| note_button("Use a model", open_dialog(Purpose::Plan))),
        (has_model && cause == Cause::Model).then(|| note_button("Model settings", open_dialog(Purpose::Settings))),
        (has_asked && is_planners).then(|| note_button("See attempts", move || editor.panel.set(Some(Panel::Planner)))),
    ];
    let buttons = Vec::from_iter(buttons.into_iter().flatten());
    let row = (!buttons.is_empty()).then(|| view! { <div class="row">{buttons}</div> }.into_any());
    view! {
        <div class="task-note">
            <Callout tone=Tone::Danger>
                <p><Prose text=message /></p>
                {row}
            </Callout>
            <IconButton icon=icons::LuX label="Dismiss" on_click=move |_| planning.failure.set(None) />
        </div>
    }
}

#[component]
fn RemarksNote() -> impl IntoView {
    let remarks = expect_context::<Planning>().remarks;
    let remark = |text: String| view! { <p><Prose text /></p> };
    view! {
        <Show when=move || !remarks.read().is_empty()>
            <div class="task-note" role="status">
                <Callout tone=Tone::Warning>
                    <div class="task-remarks" tabindex="0">{move || remarks.get().into_iter().map(remark).collect_view()}</div>
                </Callout>
                <IconButton icon=icons::LuX label="Dismiss the remarks" on_click=move |_| remarks.set(Vec::new()) />
            </div>
        </Show>
    }
}

pub fn note_button(label: &'static str, act: impl Fn() + 'static) -> AnyView {
    let act: Box<dyn FnMut(ev::MouseEvent)> = Box::new(move |_| act());
    view! { <button type="button" class="button small" on:click=act>{label}</button> }.into_any()
}
