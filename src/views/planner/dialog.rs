//! The form in which the user chooses a model server and a model.

use leptos::{ev, prelude::*};
use planwire_connect::provider::{ModelError, ModelSettings};

use super::server_fields::{ProviderField, ServerChoice, ServerFields};
use super::{model_field::ModelField, preferences::PreferenceFields};
use crate::state::Planning;
use crate::state::connection::{Connection, Preferences, Purpose};
use crate::ui::{Dialog, problem_callout};

#[component]
pub fn ModelDialog() -> impl IntoView {
    let (connection, planning): (Connection, Planning) = (expect_context(), expect_context());
    let saved = connection.settings.get_untracked();
    let was_connected = saved.is_some();
    let choice = ServerChoice::new(saved.unwrap_or_default(), connection.remembers_key.get_untracked());
    let ServerChoice { wants_none, remembers_key, model, server, .. } = choice;
    let preferences = RwSignal::new(connection.preferences.get_untracked());
    let problem = RwSignal::new(None::<String>);

    let close = move || connection.dialog.set(None);
    let disconnect = move || {
        planning.stop();
        connection.set(None, false, Preferences::default());
        close();
    };
    let submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        if wants_none.get() {
            return disconnect();
        }
        let model = model.get().trim().to_owned();
        let settings = match server.get() {
            Ok(_) if model.is_empty() => return problem.set(Some(ModelError::NoModel.to_string())),
            Ok(server) => ModelSettings { model, ..server },
            Err(error) => return problem.set(Some(error.to_string())),
        };
        connection.set(Some(settings), remembers_key.get(), preferences.get());
        let goes_on = connection.dialog.get() == Some(Purpose::Plan);
        close();
        if goes_on {
            planning.start();
        }
    };

    view! {
        <Dialog title="Connect a model" on_close=close>
            <form class="stack" on:submit=submit on:input=move |_| problem.set(None)>
                <p class="muted">{move || match wants_none.get() {
                    _ if connection.dialog.get() == Some(Purpose::Run) => "This workflow asks a model, and none is chosen. Choose one, then run it again. Its prompts and its tools' results go straight to that server.",
                    true => "With no model, Plan makes a draft by matching the task's words to the tools. Nothing is sent anywhere.",
                    false => "This page sends your task, the tools' descriptions and what model steps ask straight to the server you choose.",
                }}</p>
                <ProviderField choice />
                <div class="stack" hidden=wants_none>
                    <ServerFields choice />
                    <ModelField server model problem />
                    <PreferenceFields chosen=preferences />
                </div>
                {problem_callout(problem)}
                <div class="dialog-actions">
                    <button type="button" class="button" hidden=!was_connected on:click=move |_| disconnect()>"Disconnect"</button>
                    <button type="submit" class="button primary">{move || if was_connected || wants_none.get() { "Save" } else { "Connect" }}</button>
                </div>
            </form>
        </Dialog>
    }
}
