//! What must stay in sight under the header: a failed save, what an import did, and a sample API that is not there.

use gloo_net::http::Request;
use leptos::{prelude::*, task::spawn_local};

use super::restored::Restored;
use crate::state::library::{SaveState, download_whole, examples, use_library};
use crate::ui::{Callout, IconButton, Prose, Tone, icons};

#[component]
pub fn Banners() -> impl IntoView {
    (FailedSave(), Restored(), MissingSampleApi())
}

#[component]
fn FailedSave() -> impl IntoView {
    let library = use_library();
    let cause = Memo::new(move |_| match library.autosave.state.get() {
        SaveState::Failed(cause) => Some(cause),
        _ => None,
    });
    move || {
        let text = format!("{} Download it before you close this tab.", cause.get()?);
        Some(view! {
            <div class="banner">
                <Callout tone=Tone::Danger>
                    <p><strong>"This workflow is not saved. "</strong><Prose text /></p>
                    <div class="row">
                        <button type="button" class="button small" on:click=move |_| download_whole(&library.editor.document_untracked())>
                            "Download"
                        </button>
                        <button type="button" class="button small" on:click=move |_| library.autosave.flush()>"Try again"</button>
                    </div>
                </Callout>
            </div>
        })
    }
}

#[component]
fn MissingSampleApi() -> impl IntoView {
    let library = use_library();
    let is_needed = Memo::new(move |_| examples::needs_sample_api(&library.editor.content.read()));
    let is_absent = RwSignal::new(false);
    let dismissed_for = RwSignal::new(String::new());
    Effect::new(move || {
        if is_needed.get() {
            spawn_local(async move { is_absent.set(!has_sample_api().await) });
        }
    });
    let is_shown =
        move || is_needed.get() && is_absent.get() && dismissed_for.get() != library.editor.workflow_id.get();
    view! {
        <Show when=is_shown>
            <div class="banner">
                <Callout tone=Tone::Info>
                    <p>
                        <strong>"The sample tools cannot run here. "</strong>
                        <Prose text="They need `planwire serve`. You can still plan, edit and share." />
                    </p>
                    <button type="button" class="button small" on:click=move |_| library.open_example(examples::city_guide())>
                        "Open an example that works here"
                    </button>
                </Callout>
                <IconButton icon=icons::LuX label="Dismiss" on_click=move |_| dismissed_for.set(library.editor.workflow_id.get()) />
            </div>
        </Show>
    }
}

/// The answer is read because some static hosts give their index page for any address.
async fn has_sample_api() -> bool {
    let Ok(response) = Request::get("samples/status").send().await else { return false };
    let text = response.text().await.unwrap_or_default();
    serde_json::from_str::<serde_json::Value>(&text).is_ok_and(|status| status["sample_api"] == true)
}
