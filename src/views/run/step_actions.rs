//! What can be done from the Run panel about the step that it shows: opening its form, pinning it and running it again.

use leptos::prelude::*;
use planwire_document::pin::{can_pin, pin_of};
use planwire_run::debug::Aim;

use super::pin::set_pin;
use crate::state::{use_editor, use_runs};
use crate::ui::{Tone, icons, small_button};

/// Nothing for a call inside a body, or for a step that has been deleted since.
pub fn step_actions(id: String) -> AnyView {
    let (editor, runs, id) = (use_editor(), use_runs(), StoredValue::new(id));
    // Whether it is pinned, if it can be.
    let pin = Memo::new(move |_| {
        let document = editor.content.read();
        let step = document.step(&id.read_value())?;
        Some(can_pin(&document, step).then(|| pin_of(&document, step).is_some()))
    });
    let output = move || runs.output_to_pin(&id.read_value());
    let set = move |is_pinned: bool| {
        let value = untrack(output).filter(|_| is_pinned);
        _ = set_pin(editor, &id.get_value(), value.as_deref())
            .map_err(|error| editor.notices.show(Tone::Warning, error));
    };
    let buttons = move || {
        let pin = pin.get()?.map(|is_pinned| match is_pinned {
            true => small_button(icons::LuPinOff, "Remove its pin", false.into(), move || set(false)),
            false => {
                small_button(icons::LuPin, "Pin its output", Signal::derive(move || output().is_none()), move || {
                    set(true)
                })
            }
        });
        let is_running = Signal::derive(move || runs.is_running());
        Some(view! {
            <div class="step-buttons" role="group" aria-label="Step actions">
                {small_button(icons::LuPencil, "Open its form", false.into(), move || editor.reveal(&id.get_value()))}
                {pin}
                {small_button(icons::LuPlay, "Run it again", is_running, move || runs.request(Aim::Only(id.get_value())))}
            </div>
        })
    };
    buttons.into_any()
}
