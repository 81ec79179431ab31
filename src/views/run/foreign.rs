//! The dialog that reviews an unfinished run from a library file.

use leptos::{ev, prelude::*};

use super::dialog::{ReviewList, RunActions};
use crate::state::runs::use_runs;
use crate::ui::{Callout, Dialog, Tone};

#[component]
pub fn ForeignRunDialog() -> impl IntoView {
    let asked = use_runs().foreign;
    let on_close = Callback::new(move |()| asked.set(None));
    let on_submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        _ = asked.write().take().map(|run| run.agree.send(()));
    };
    move || {
        let (review, document) = asked.read().as_ref().map(|run| (run.review.clone(), run.document.clone()))?;
        Some(view! {
            <Dialog title="Review before running" on_close>
                <form class="stack" on:submit=on_submit>
                    <p class="muted">"This run came in a library file, with its steps, results and approvals. Go on only if you expect all of this."</p>
                    <ReviewList review document />
                    <Callout tone=Tone::Warning>"If the run went on after the file was written, what it sent since then is sent again."</Callout>
                    <RunActions on_close />
                </form>
            </Dialog>
        })
    }
}
