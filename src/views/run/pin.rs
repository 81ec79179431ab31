//! Pinning a step's output in the inspector: from its last result, or typed.

use std::sync::Arc;

use leptos::prelude::*;
use planwire_document::pin::{PIN, can_pin, pin_edit, pin_of};
use planwire_run::debug::misfit;
use planwire_value::Path;
use serde_json::Value;

use crate::form::{JsonEditor, SubmitError, blank, submitting, unapplied_note};
use crate::state::{Editor, trace::without_internals, use_editor, use_runs};
use crate::ui::{Dialog, JsonTree, Tone, callout, icons, problem_callout, small_button};

/// `None` unpins it.
pub(super) fn set_pin(editor: Editor, step: &str, value: Option<&Value>) -> Result<(), SubmitError> {
    editor.try_apply(pin_edit(step, value).map_err(SubmitError::Pin)?, None).map_err(SubmitError::Edit)
}

#[component]
pub fn PinnedOutput(#[prop(into)] step: Signal<String>) -> impl IntoView {
    let (editor, runs, is_typing) = (use_editor(), use_runs(), RwSignal::new(false));
    let spot = editor.step_spot(step, Path::key(PIN));
    Effect::new(move || _ = (spot.is_sought() && !is_typing.get_untracked()).then(|| is_typing.set(true)));
    let finish = move || {
        is_typing.set(false);
        spot.clear();
    };
    // `None` for a step that cannot have one.
    let pin = Memo::new(move |_| {
        let document = editor.content.read();
        let own = document.step(&step.read()).filter(|own| can_pin(&document, own))?;
        let fault = |pin| misfit(&document, &step.read(), pin);
        Some(pin_of(&document, own).map(|pin| (Arc::new(pin.clone()), fault(pin))))
    });
    let output = move || runs.output_to_pin(&step.read());
    let set = move |value: Option<&Value>| set_pin(editor, &step.get_untracked(), value);
    let set_or_tell =
        move |value: Option<&Value>| _ = set(value).map_err(|error| editor.notices.show(Tone::Warning, error));
    let content = move || {
        let (pin, type_one) = (pin.get()?, move || is_typing.set(true));
        let (hint, buttons) = match pin {
            Some(_) => (
                "Runs in this page use it and do not call the step. It is saved and shared with the workflow.",
                [
                    small_button(icons::LuPencil, "Edit the pin", false.into(), type_one),
                    small_button(icons::LuPinOff, "Unpin", false.into(), move || set_or_tell(None)),
                ],
            ),
            None => (
                "Pin an output to work on the later steps without calling this one.",
                [
                    small_button(
                        icons::LuPin,
                        "Pin the last output",
                        Signal::derive(move || output().is_none()),
                        move || {
                            set_or_tell(untrack(output).as_deref());
                        },
                    ),
                    small_button(icons::LuPencil, "Type an output", false.into(), type_one),
                ],
            ),
        };
        let (value, fault) = pin.unzip();
        Some(view! {
            <section class="inspector-section" aria-label="Pinned output">
                <h2 class="section-title">"Pinned output"</h2>
                <p class="hint">{hint}</p>
                {fault.flatten().map(|text| callout(Tone::Warning, text))}
                {value.map(|value| view! { <JsonTree value=without_internals(&value) /> })}
                <div class="step-buttons">{buttons}</div>
                <Show when=move || !is_typing.get()>{unapplied_note(spot, false.into())}</Show>
            </section>
        })
    };
    let dialog = move || {
        let (document, key) = (editor.content.get_untracked(), step.get_untracked());
        let start = pin.get_untracked().flatten().map(|(pin, _)| pin).or_else(|| untrack(output));
        let start = start
            .as_ref()
            .map(without_internals)
            .as_deref()
            .cloned()
            .or_else(|| document.output_schema_of(&key).map(blank));
        let (typed, problem, title) = (RwSignal::new(start), RwSignal::new(None), format!("Pin the output of {key}"));
        let on_submit = submitting(problem, move || {
            let value = typed.get_untracked().ok_or(SubmitError::NoOutput)?;
            misfit(&document, &key, &value)
                .map_or_else(|| set(Some(&value)), |fault| Err(SubmitError::Misfit(fault)))?;
            finish();
            Ok(())
        });
        view! {
            <Dialog title on_close=move |()| is_typing.set(false)>
                <form class="stack" on:submit=on_submit>
                    <div><JsonEditor label="Output" value=typed on_input=move |value| typed.set(value) spot is_held=true /></div>
                    {problem_callout(problem)}
                    <div class="dialog-actions">
                        <button type="button" class="button" on:click=move |_| finish()>"Cancel"</button>
                        <button type="submit" class="button primary">"Pin"</button>
                    </div>
                </form>
            </Dialog>
        }
    };
    view! { {content} {move || is_typing.get().then(dialog)} }
}
