//! The model's name: typed, or picked from the server's list once the user has asked for it.

use futures::future::{AbortHandle, abortable};
use leptos::{prelude::*, task::spawn_local};
use planwire_connect::model::Client;
use planwire_connect::provider::{ModelError, ModelSettings, Provider};

use crate::browser::BrowserHost;
use crate::state::planning::explain;
use crate::ui::{Icon, icons};

#[component]
pub fn ModelField(
    server: Memo<Result<ModelSettings, ModelError>>,
    model: RwSignal<String>,
    problem: RwSignal<Option<String>>,
) -> impl IntoView {
    let names = RwSignal::new(Vec::<String>::new());
    let request = RwSignal::new(None::<AbortHandle>);
    let abort = move || request.try_update(Option::take).flatten().inspect(AbortHandle::abort);
    // A list, or a request for one, belongs to the server that it was asked of.
    let forget = move || {
        abort();
        names.set(Vec::new());
    };
    Effect::watch(move || server.get(), move |_, _, _| forget(), false);
    on_cleanup(move || _ = abort());

    let list = move |_| {
        abort();
        problem.set(None);
        let settings = match server.get() {
            Ok(settings) => settings,
            Err(error) => return problem.set(Some(error.to_string())),
        };
        let (work, handle) = abortable(async move {
            match Client::new(&BrowserHost, &settings).models().await {
                Ok(listed) if listed.is_empty() => problem.set(Some(no_models(settings.provider).to_owned())),
                Ok(listed) => {
                    if let [only] = listed.as_slice() {
                        model.set(only.clone());
                    }
                    names.set(listed);
                }
                Err(error) => problem.set(Some(explain(&error))),
            }
            request.set(None);
        });
        request.set(Some(handle));
        spawn_local(async move { _ = work.await });
    };
    // Typing narrows the list, unless that would leave nothing more to choose.
    let shown = move || {
        let (all, typed) = (names.get(), model.get());
        let wanted = typed.trim().to_lowercase();
        let matching: Vec<String> = all.iter().filter(|name| name.to_lowercase().contains(&wanted)).cloned().collect();
        if matching.is_empty() || all.contains(&typed) { all } else { matching }
    };
    let choice = move |name: String| {
        let name = StoredValue::new(name);
        let is_chosen = move || name.try_get_value() == Some(model.get());
        let choose = move |_| {
            model.set(name.get_value());
            problem.set(None);
        };
        view! {
            <button
                type="button"
                class="menu-item"
                aria-pressed=move || is_chosen().to_string()
                on:click=choose
            >
                <Icon icon=icons::LuCheck />
                <span class="truncate">{name.get_value()}</span>
            </button>
        }
    };

    view! {
        <div class="field">
            <label class="field-label" for="model-name">"Model"</label>
            <div class="row">
                <input
                    id="model-name"
                    autocomplete="off"
                    autocapitalize="off"
                    spellcheck="false"
                    placeholder="Type a name, or list the server's"
                    bind:value=model
                />
                <button type="button" class="button" on:click=list>
                    {move || match request.read().is_some() {
                        true => view! { <Icon icon=icons::LuLoaderCircle spin=true /> },
                        false => view! { <Icon icon=icons::LuList /> },
                    }}
                    "List models"
                </button>
            </div>
            <div class="model-list" role="group" aria-label="On this server" hidden=move || names.read().is_empty()>
                <For each=shown key=String::clone children=choice />
            </div>
        </div>
    }
}

fn no_models(provider: Provider) -> &'static str {
    match provider {
        Provider::Ollama => "Ollama is running, but has no models. Download one with `ollama pull`, then list again.",
        Provider::OpenAi => "The server lists no models. Load one there, or type its name.",
    }
}
