//! The form that connects to an MCP server, and hands its tools to the catalog's picker.

use leptos::{ev, html, prelude::*, task::spawn_local_scoped_with_cancellation};
use planwire_import::Imported;
use planwire_import::mcp::{Connection, list_tools};

use crate::browser::BrowserHost;
use crate::state::catalog::{Source, offer};
use crate::state::use_secrets;
use crate::ui::{Icon, icons, problem_callout};

#[component]
pub fn ConnectForm(
    /// The address, the header and the key.
    fields: [RwSignal<String>; 3],
) -> impl IntoView {
    let store = use_secrets();
    let [address, header, key] = fields;
    let (is_listing, problem) = (RwSignal::new(false), RwSignal::new(None::<String>));
    let field = NodeRef::<html::Input>::new();
    field.on_load(|field| request_animation_frame(move || _ = field.focus()));

    let list = move || async move {
        let Connection { server, secrets: lifted } =
            Connection::of(&address.get_untracked(), &header.get_untracked(), &key.get_untracked())?;
        // The store gets them only when the user accepts the tools, so a mistyped key replaces nothing.
        let mut secrets = store.secrets();
        for secret in &lifted {
            secrets.bind(&secret.name, &secret.origin, &secret.value)?;
        }
        let listed = list_tools(&BrowserHost, &server, &secrets).await?;
        Ok::<_, Box<dyn std::error::Error>>(Imported { secrets: lifted, ..listed })
    };
    let on_submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        is_listing.set(true);
        problem.set(None);
        spawn_local_scoped_with_cancellation(async move {
            problem.set(list().await.map(|listed| offer(listed, Source::Listed)).err().map(|error| error.to_string()));
            is_listing.set(false);
        });
    };
    view! {
        <form class="stack" on:submit=on_submit>
            <label class="field">
                <span class="field-label">"Server address"</span>
                <input node_ref=field required inputmode="url" spellcheck="false" placeholder="https://example.com/mcp" bind:value=address />
            </label>
            <div class="row">
                <label class="field">
                    <span class="field-label">"Auth header"</span>
                    <input spellcheck="false" bind:value=header />
                </label>
                <label class="field grow">
                    <span class="field-label">"Key or token, if it needs one"</span>
                    <input type="password" autocomplete="off" bind:value=key />
                </label>
            </div>
            <p class="hint">
                "A key becomes a secret: it goes only to this server, and never into a file or link. \
                 Next you choose which tools to allow."
            </p>
            {problem_callout(problem)}
            <div class="dialog-actions">
                <span class="row hint grow" role="status">
                    <Show when=move || is_listing.get()><Icon icon=icons::LuLoaderCircle spin=true />"Asking the server…"</Show>
                </span>
                <button type="submit" class="button primary" disabled=is_listing>"List tools"</button>
            </div>
        </form>
    }
}
