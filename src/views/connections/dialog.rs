//! The Connections screen: it lists, tests, signs in again and removes. It shows no token or password.

use leptos::{html, prelude::*, task::spawn_local};
use planwire_connect::connection::{Account, Connection};
use planwire_connect::sign_in::{self, Draft, Need};
use planwire_document::http::SecretName;

use super::mail::MailDialog;
use super::on_server::OnServer;
use super::summary::{Summary, summary};
use crate::browser::{BrowserHost, has_locks, test_mail_account};
use crate::state::signing::use_signing;
use crate::state::vault::{needs_of, use_connections};
use crate::state::{use_editor, use_secrets};
use crate::ui::{Dialog, Empty, Icon, Tone, callout, icons, once, problem_callout};

#[component]
pub fn ConnectionsDialog() -> impl IntoView {
    let shows = use_connections().shows_dialog;
    view! {
        <Show when=move || shows.get()>
            <Dialog title="Connections" on_close=move |()| shows.set(false) class:connections=true>
                <Contents />
                <OnServer />
            </Dialog>
        </Show>
        <MailDialog />
    }
}

#[component]
fn Contents() -> impl IntoView {
    let (connections, signing) = (use_connections(), use_signing());
    let ids = Memo::new(move |_| Vec::from_iter(connections.all.read().iter().map(Connection::id)));
    let (removed, problem) = (RwSignal::new(None::<Connection>), RwSignal::new(None));
    let add = NodeRef::<html::Button>::new();
    let remove = Callback::new(move |id: String| {
        _ = add.get_untracked().map(|button| button.focus());
        spawn_local(async move {
            let outcome = connections.remove(&id).await;
            problem.try_set(outcome.as_ref().err().map(ToString::to_string));
            removed.try_set(outcome.ok().flatten());
        });
    });
    let put_back = move |_| {
        let Some(connection) = removed.write().take() else { return };
        _ = add.get_untracked().map(|button| button.focus());
        spawn_local(
            async move { _ = problem.try_set(connections.store(&connection).await.err().map(|it| it.to_string())) },
        );
    };
    let removal = move || {
        let Connection { name, account, .. } = removed.get().filter(|removed| !ids.read().contains(&removed.id()))?;
        let rest = if let Account::OAuth(_) = account {
            " The provider keeps the grant until you revoke it there."
        } else {
            ""
        };
        Some(view! {
            <span class="grow">{format!("Removed {name}.{rest}")}</span>
            <button type="button" class="button small" on:click=put_back>"Put back"</button>
        })
    };
    let empty = || {
        view! {
            <Empty icon=icons::LuCable title="No connections yet">
                "A tool that can sign in offers to when you first run it. You can also add a connection by hand."
            </Empty>
        }
    };
    let unlocked = (!has_locks()).then(|| {
        let text = "On plain http, tabs cannot take turns to renew a token, and two that do so at once may be signed out. Run in one tab at a time, or open Planwire over https or on localhost.";
        callout(Tone::Warning, text.to_owned())
    });
    view! {
        <p class="muted">"A connection renews its own token. It stays in this browser, and out of exports, links, results and prompts."</p>
        {unlocked}
        {problem_callout(connections.problem)}
        {unmet_needs()}
        <Show when=move || !ids.read().is_empty() fallback=empty>
            <ul class="secret-list" aria-label="Connections">
                <For each=move || ids.get() key=String::clone children=move |id| row(id, remove) />
            </ul>
        </Show>
        {problem_callout(problem)}
        <div class="row hint connection-said" role="status">{removal}</div>
        <div class="dialog-actions">
            <button type="button" class="button" on:click=move |_| connections.mail_form.set(Some(String::new()))>
                <Icon icon=icons::LuMail />"Add a mail account"
            </button>
            <button node_ref=add type="button" class="button" on:click=move |_| signing.open(Draft::by_hand())>
                <Icon icon=icons::LuPlus />"Add by hand"
            </button>
        </div>
    }
}

/// What the open workflow's tools could sign in to, and have neither a connection nor a key for.
fn unmet_needs() -> AnyView {
    let (store, signing) = (use_secrets(), use_signing());
    let needs = needs_of(&use_editor().document_untracked());
    let is_unmet = move |need: &&Need| {
        let lacks = |origin: &String| {
            let secret = SecretName { name: need.name.clone(), origin: origin.clone() };
            !store.has(&secret) && store.connections.serving(&secret).is_none_or(|it| !need.lacking(&it).is_empty())
        };
        !need.sign_in.offered_flows().is_empty() && need.origins.iter().any(lacks)
    };
    let unmet = Memo::new(move |_| Vec::from_iter(needs.iter().filter(is_unmet).cloned()));
    let offer = move |need: Need| {
        let who = need.sign_in.title.clone().unwrap_or_else(|| need.name.clone());
        view! {
            <div class="row sign-in-offer">
                <Icon icon=icons::LuCable />
                <p class="grow">{format!("This workflow needs access to {who}.")}</p>
                <button type="button" class="button primary" on:click=move |_| signing.open_for(&need)>"Sign in"</button>
            </div>
        }
    };
    (move || unmet.get().into_iter().map(offer).collect_view()).into_any()
}

fn row(id: String, remove: Callback<String>) -> Option<AnyView> {
    let (store, signing, id) = (use_secrets(), use_signing(), StoredValue::new(id));
    let connections = store.connections;
    let current = move || connections.all.read().iter().find(|it| it.id() == *id.read_value()).cloned();
    let first = untrack(current)?;
    let (name, is_mail) = (first.name.clone(), first.grant().is_none());
    let shown = Memo::new(move |_| Some(summary(current()?, &|secret| store.has(secret))));
    let about = move || shown.get().map(Summary::view);
    let verdict = RwSignal::new(None::<(Tone, String)>);
    Effect::watch(move || signing.signed_in.track(), move |(), _, _| verdict.set(None), false);
    let test = move || {
        let Some(connection) = untrack(current) else { return };
        verdict.set(Some((Tone::Info, "Testing…".to_owned())));
        spawn_local(async move {
            let outcome = match &connection.account {
                Account::Mail(account) => test_mail_account(account).await.map_err(|cause| cause.to_string()),
                Account::OAuth(_) => sign_in::test(&BrowserHost, &connection).await.map_err(|cause| match cause {
                    // The row gives the reason.
                    sign_in::SignInError::SignedOut { .. } => "Sign in again to use it.".to_owned(),
                    other => other.to_string(),
                }),
            };
            verdict.try_set(Some(outcome.map_or_else(|cause| (Tone::Danger, cause), |text| (Tone::Success, text))));
        });
    };
    let renew = move || {
        let Some(connection) = untrack(current) else { return };
        match Draft::again(&connection) {
            Some(draft) => signing.open(draft),
            None => connections.mail_form.set(Some(connection.name)),
        }
    };
    let button = |label: &'static str, class: &'static str, act: Box<dyn Fn()>| {
        view! { <button type="button" class=class aria-label=format!("{label}: {name}") on:click=once(act)>{label}</button> }
    };
    let view = view! {
        <li class="connection">
            {about}
            <div class="row">
                {button("Test", "button small", Box::new(test))}
                {button(if is_mail { "Edit" } else { "Sign in again" }, "button small", Box::new(renew))}
                {button("Remove", "button small danger", Box::new(move || remove.run(id.get_value())))}
            </div>
            <div class="connection-said" role="status">{move || verdict.get().map(|(tone, text)| callout(tone, text))}</div>
        </li>
    };
    Some(view.into_any())
}
