//! The server's own connections, and the owner's token that lets this browser manage them.

use leptos::{prelude::*, task::spawn_local};
use planwire_connect::{connection::Connection, sign_in::Draft};
use planwire_document::http::SecretName;

use super::summary::summary;
use crate::state::server_vault::use_server_vault;
use crate::state::{signing::use_signing, use_server};
use crate::ui::{Icon, Tone, callout, icons, keep_focus_in_dialog, once, problem_callout};

/// A part of the Connections screen. Nothing where the page is not with its server.
#[component]
pub(super) fn OnServer() -> impl IntoView {
    let server = use_server();
    let is_ready = Memo::new(move |_| server.is_ready());
    move || is_ready.get().then(|| untrack(section))
}

fn section() -> AnyView {
    let (server, vault, problem) = (use_server(), use_server_vault(), RwSignal::new(None));
    let ids = Memo::new(move |_| Vec::from_iter(vault.all().iter().map(Connection::id)));
    Effect::watch(move || ids.track(), |(), _, _| keep_focus_in_dialog(), false);
    on_cleanup(keep_focus_in_dialog);
    view! {
        <section class="stack server-connections" aria-label="On the server">
            <h3>"On the server"</h3>
            <p class="muted">"Published workflows use these. The server signs in for itself, and keeps them encrypted."</p>
            {move || vault.problem().map(|text| callout(Tone::Danger, text))}
            <ul class="secret-list" aria-label="The server's connections" hidden=move || ids.read().is_empty()>
                <For each=move || ids.get() key=String::clone children=move |id| row(id, problem) />
            </ul>
            {problem_callout(problem)}
            <div class="dialog-actions">
                <button type="button" class="button" on:click=move |_| server.forget_token()>"Forget the owner's token"</button>
                <button type="button" class="button" on:click=move |_| vault.mail_form.set(Some(String::new()))>
                    <Icon icon=icons::LuMail />"Give the server a mail account"
                </button>
            </div>
        </section>
    }
    .into_any()
}

fn row(id: String, problem: RwSignal<Option<String>>) -> Option<AnyView> {
    let (vault, signing, id) = (use_server_vault(), use_signing(), StoredValue::new(id));
    let current = move || vault.all().into_iter().find(|it| it.id() == *id.read_value());
    let first = untrack(current)?;
    let shown = Memo::new(move |_| Some(summary(current()?, &|_| false)));
    let renew = move || {
        let Some(connection) = untrack(current) else { return };
        match Draft::again(&connection) {
            Some(draft) => signing.open_for_server(draft),
            None => vault.mail_form.set(Some(connection.name)),
        }
    };
    // The page never had its secrets, so it could not put it back.
    let is_asking = RwSignal::new(false);
    let remove = move || {
        let id = id.get_value();
        if is_asking.try_update(|is_asking| std::mem::replace(is_asking, true)) == Some(true) {
            spawn_local(async move { _ = problem.try_set(vault.remove(&id).await.err().map(|it| it.to_string())) });
        }
    };
    let (renewal, name) = (if first.grant().is_some() { "Sign in again" } else { "Edit" }, first.name);
    let removal = move || if is_asking.get() { "Remove for good" } else { "Remove" };
    let warning = move || {
        let text = "Published workflows that use it will fail. Press again to remove it.";
        is_asking.get().then(|| callout(Tone::Warning, text.to_owned()))
    };
    let view = view! {
        <li class="connection">
            {move || shown.get().map(|summary| summary.view())}
            <div class="row">
                <button type="button" class="button small" aria-label=format!("{renewal}: {name} on the server") on:click=once(renew)>{renewal}</button>
                <button
                    type="button"
                    class="button small danger"
                    aria-label=move || format!("{}: {name} on the server", removal())
                    on:click=once(remove)
                    on:blur=move |_| _ = is_asking.try_set(false)
                >
                    {removal}
                </button>
            </div>
            <div class="connection-said" role="status">{warning}</div>
        </li>
    };
    Some(view.into_any())
}

/// A button that signs the server in to what stands for `secret`. The runs that wait for that then go on by themselves.
#[component]
pub fn SignServerInAgain(secret: SecretName) -> impl IntoView {
    let (vault, signing, secret) = (use_server_vault(), use_signing(), StoredValue::new(secret));
    let draft = move || signing.draft_for_server(&secret.read_value(), None);
    let is_possible = Memo::new(move |_| vault.is_read().then(|| draft().is_some()));
    let sign_in = move || untrack(draft).into_iter().for_each(|draft| signing.open_for_server(draft));
    let shown = move || {
        match is_possible.get() {
        Some(false) => {
            let text = "The server no longer has this connection. Publish the workflow again to make one.";
            callout(Tone::Warning, vault.problem().unwrap_or_else(|| text.to_owned()))
        }
        known => view! {
            <button type="button" class="button primary" disabled=known.is_none() on:click=once(sign_in)>"Sign the server in again"</button>
        }
        .into_any(),
    }
    };
    shown.into_any()
}
