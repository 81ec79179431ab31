//! A field for a name that others refer to. It takes effect when it is left, not on each half-typed key.

use std::{sync::Arc, time::Duration};

use leptos::{ev, prelude::*};
use planwire_document::{address::Control, edit::EditError};

use crate::form::unapplied_note;
use crate::state::editor::{Spot, Typed};
use crate::state::use_editor;

/// Why a name was refused.
#[derive(Debug, thiserror::Error)]
pub enum RenameError {
    #[error("Give the tool a name of its own, such as `label_ticket`.")]
    ToolNameUnfit,
    #[error("This field is gone.")]
    FieldGone,
    #[error("These options are numbers.")]
    OptionNoNumber,
    #[error(transparent)]
    Refused(#[from] planwire_document::rename::Refusal),
    #[error(transparent)]
    Edit(#[from] EditError),
}

/// `rename` may be called after the field is gone, so it must own its state.
#[component]
pub fn NameField(
    label: &'static str,
    #[prop(into)] name: Signal<String>,
    spot: Spot,
    rename: impl Fn(&str, &str) -> Result<(), RenameError> + Send + Sync + 'static,
) -> impl IntoView {
    name_field(label, name, spot.of(Control::Name), Box::new(rename))
}

type Rename = Box<dyn Fn(&str, &str) -> Result<(), RenameError> + Send + Sync>;

fn name_field(label: &'static str, name: Signal<String>, spot: Spot, rename: Rename) -> AnyView {
    let (editor, unapplied) = (use_editor(), spot.unapplied);
    let commit = Arc::new(move |old: &str, typed: Typed| {
        let outcome = if old == typed.text.trim() { Ok(()) } else { rename(old, typed.text.trim()) };
        match outcome {
            Ok(()) => {
                unapplied.remove(&typed.name);
                spot.take_over(&typed.address);
            }
            Err(error) => unapplied.put(Typed { reason: Some(error.to_string()), ..typed }),
        }
    });
    // Selecting another node removes the field before it hears that it was left. This is what it then commits: the old
    // name and the record of the new one, unless the canvas has gone on to another workflow or body.
    let (in_hand, visit) = (ArcRwSignal::new(None::<(String, String)>), editor.visit.get_untracked());
    let (typing, late) = (RwSignal::from(in_hand.clone()), commit.clone());
    on_cleanup(move || {
        let on_removal = move || {
            let Some((old, record)) = in_hand.get_untracked().filter(|_| editor.visit.get_untracked() == visit) else {
                return;
            };
            unapplied.named(&record).into_iter().for_each(|typed| late(&old, typed));
        };
        set_timeout(on_removal, Duration::ZERO);
    });
    let finish = Callback::new(move |()| {
        typing.set(None);
        spot.typed_untracked().into_iter().for_each(|typed| commit(&name.get_untracked(), typed));
    });
    let on_key = move |event: ev::KeyboardEvent| match event.key().as_str() {
        _ if event.is_composing() => {}
        "Enter" => finish.run(()),
        "Escape" if spot.typed_untracked().is_some() => {
            // Or it would also close the dialog, or leave the panel.
            event.prevent_default();
            spot.clear();
        }
        _ => {}
    };
    // A refusal goes at once. Were it to go when the field is left, what is below would move from under the click.
    let on_input = move |event| {
        let typed = spot.with_text(event_target_value(&event), &|| name.get());
        typing.set(Some((name.get_untracked(), typed.name.clone())));
        unapplied.put(typed);
    };
    let typed = Memo::new(move |_| spot.typed());
    view! {
        <div class="name-field grow">
            <input
                aria-label=label
                aria-invalid=move || typed.read().as_ref().is_some_and(|typed| typed.reason.is_some()).to_string()
                spellcheck="false"
                prop:value=move || typed.get().map_or_else(|| name.get(), |typed| typed.text)
                on:input=on_input
                on:keydown=on_key
                on:blur=move |_| _ = finish.try_run(())
            />
            {unapplied_note(spot, Signal::derive(move || typing.read().is_some()))}
        </div>
    }
    .into_any()
}
